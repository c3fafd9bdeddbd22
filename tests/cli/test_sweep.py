import csv
import json

import pytest

import gpucd
from tests.support import command


def test_the_command_mirrors_the_library(folder):
    done = command(
        "sweep novel.txt --resolutions 0.5:2:5 --runs 3 --seed 4 --method leiden --json -o a.csv --plot a.pdf"
    )
    resolutions = [0.5, 0.707107, 1.0, 1.41421, 2.0]
    found = gpucd.sweep("novel.txt", resolutions, runs=3, seed=4, method="leiden")
    assert json.loads(done.stdout) | {"seconds": found.seconds} == found.figures()
    header, *rows = csv.reader((folder / "a.csv").read_text().splitlines())
    assert header == ["node", *(f"resolution_{value}" for value in resolutions)]
    assert [list(map(int, row[1:])) for row in rows] == found.labels.T.tolist()
    assert done.stderr.splitlines()[2:] == repr(found).splitlines()[1:]
    assert (folder / "a.pdf").read_bytes().startswith(b"%PDF")


def test_standard_output_gets_the_table_or_the_labels():
    assert "90 runs at 9 resolutions" in command("sweep --example karate --method leiden").stdout
    done = command("sweep --example karate --method leiden --objective cpm --resolutions 0.2,0 -o -")
    assert done.stdout.startswith("node,resolution_0.0,resolution_0.2\n0,0,")
    assert "CPM" in done.stderr


def test_the_labels_to_start_from_are_not_overwritten():
    command("detect novel.txt --method leiden -o start.csv")
    assert "an input file" in command("sweep novel.txt --initial start.csv -o start.csv").stderr


def test_ctrl_c_while_plotting_keeps_the_labels(folder, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(gpucd.Sweep, "plot", interrupt)
    done = command("sweep novel.txt --method leiden -o a.csv --plot a.png")
    assert (done.exit_code, done.stderr.splitlines()[-1]) == (130, "gpucd: interrupted; the plot was not written")
    assert [path.name for path in folder.glob("a.*")] == ["a.csv"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--resolutions 1,,2", "neither a list"),
        ("--resolutions 1:2", "neither a list"),
        ("--resolutions 0:2:5", "0 < LOW < HIGH"),
        ("--resolutions 1:2:1", "COUNT from 2"),
        ("--resolutions 1,-2", "at least 0"),
        ("--resolutions nan", "finite"),
        ("--objective cpm", "give --resolutions"),
        ("--plot plot.bmp", "ends in .png"),
        ("-o novel.txt", "an input file"),
    ],
)
def test_errors_come_before_the_graph_is_read(line, cause):
    done = command(f"sweep novel.txt {line}")
    assert (done.exit_code, done.stdout) == (2, "")
    assert cause in done.stderr.splitlines()[-1]
    assert "77 nodes" not in done.stderr
