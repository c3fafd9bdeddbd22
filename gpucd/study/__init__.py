"""Graphs x methods x seeds, stored as they finish, with a report."""

from gpucd.study.run import run_study
from gpucd.study.tables import Study

__all__ = ["Study", "run_study"]
