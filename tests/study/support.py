"""A small study, and the command."""

from pathlib import Path

import numpy as np
from click.testing import CliRunner

from gpucd.cli import main

STUDY = """
runs = 5
seed = 3
plots = false

[[graphs]]
file = "club.txt"
truth = "club.csv"

[[lfr]]
n = 120
mu = [0.2, 0.5]
average_degree = 8

[[methods]]
method = "leiden"

[[methods]]
name = "bee"
method = "bsodcs"
iterations = 3
neighbours = 5
"""


def write_study(text=STUDY):
    Path("study.toml").write_text(text, encoding="utf-8")
    return "study.toml"


def study_command(line="study.toml -o out"):
    return CliRunner().invoke(main, ["study", *line.split()], catch_exceptions=False)


def chunks(folder="out"):
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in Path(folder).glob("cells/*/*.npz")}


def assert_same_figures(first, second):
    times = ["seconds", "fit_seconds"]
    assert first.summary.drop(columns=times).equals(second.summary.drop(columns=times))
    assert first.tests.equals(second.tests)
    for names in first.summary[["graph", "method"]].to_numpy():
        np.testing.assert_array_equal(first.labels(*names), second.labels(*names))
