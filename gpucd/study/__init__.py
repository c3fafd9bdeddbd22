"""Graphs x methods x seeds, stored as they finish, with a report."""

from gpucd.study.outcome import Study
from gpucd.study.run import run_study

__all__ = ["Study", "run_study"]
