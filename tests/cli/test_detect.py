import csv
import json
import os
import select
import signal
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from click.testing import CliRunner

import gpucd
from gpucd.cli import main
from tests.support import command

ON_POSIX = pytest.mark.skipif(os.name != "posix", reason="needs terminals and signals")


def restore_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job ignores it


def labels_in(text):
    header, *rows = csv.reader(text.splitlines())
    assert header in (["node", "community"], ["node", "community", "stability"])
    return {node: int(label) for node, label, *_ in rows}


def test_the_example_prints_labels_and_a_summary():
    done = command("detect --example karate --runs 3 -o -")
    communities = nx.utils.groups({int(node): label for node, label in labels_in(done.stdout).items()}).values()
    assert nx.community.modularity(nx.karate_club_graph(), communities, weight=None) == pytest.approx(
        0.419790, abs=1e-6
    )
    assert "best modularity 0.419790, with 4 communities" in done.stderr
    assert "mean 0.419790, standard deviation 0.000000, 3 of 3 runs hit the best" in done.stderr
    assert "%" not in done.stderr  # no bar, as this is no terminal


@pytest.mark.parametrize(("flag", "weight"), [("", "weight"), ("--unweighted", None)])
def test_the_command_mirrors_the_library(folder, flag, weight):
    options = "--method gwo-lp --set wolves=5 --set crossover=0.25 --runs 4 --seed 9 --resolution 1.5 --threads 1"
    done = command(f"detect novel.txt {options} --device cpu --memory-limit 0.5M {flag} --json -o labels.csv")
    method = gpucd.GwoLp(wolves=5, crossover=0.25)
    result = gpucd.detect("novel.txt", method=method, runs=4, seed=9, resolution=1.5, weight=weight)
    assert labels_in((folder / "labels.csv").read_text()) == dict(zip(result.nodes, result.labels, strict=True))
    figures = json.loads(done.stdout)
    assert figures["run_modularity"] == result.run_modularity.tolist()
    assert figures["standard_deviation"] == np.std(result.run_modularity, ddof=1)
    assert (figures["nodes"], figures["edges"], figures["run_seeds"]) == (77, 254, [9, 10, 11, 12])


@pytest.mark.parametrize("flag", ["", "--consensus"])
def test_several_runs_add_stability_and_the_file_reads_back(folder, flag):
    done = command(f"detect novel.txt --method leiden --runs 9 --resolution 4 --unweighted {flag} --json -o a.csv")
    runs = gpucd.detect("novel.txt", method="leiden", runs=9, resolution=4, weight=None)
    result, (header, *rows) = (
        runs.consensus() if flag else runs,
        csv.reader((folder / "a.csv").read_text().splitlines()),
    )
    assert header == ["node", "community", "stability"]
    assert [float(row[2]) for row in rows] == pytest.approx(runs.stability(), abs=1e-6)
    figures = json.loads(done.stdout)
    assert (figures["agreement"], "consensus_of" in figures) == (runs.stability().mean(), bool(flag))
    assert figures["agreement"] < 1
    assert result.compare("a.csv").nmi == 1


def test_one_run_has_no_stability_and_can_be_plotted(folder):
    done = command("detect novel.txt --method leiden --plot a.svg --plot-kind convergence")
    assert done.stdout.startswith("node,community\n")
    assert "1 run of leiden" in (folder / "a.svg").read_text()


def test_settings_of_every_type():
    done = command("detect novel.txt --set wolves=5 --set merge=false --set effort=0.1 --json")
    assert json.loads(done.stdout)["settings"] == vars(gpucd.Wolves(wolves=5, merge=False, effort=0.1))


def test_the_time_limit():
    done = command("detect novel.txt --time-limit 0.05 --json")
    assert (done.exit_code, json.loads(done.stdout)["stop_reason"]) == (0, "time_limit")
    assert "stopped by the time limit after" in done.stderr


def test_football(graphs, folder):
    done = CliRunner().invoke(main, ["detect", str(graphs / "football.graph"), "--runs", "30", "-o", "labels.csv"])
    labels = labels_in((folder / "labels.csv").read_text())
    assert (done.exit_code, done.stdout, list(labels)) == (0, "", [str(node) for node in range(1, 116)])
    assert gpucd.modularity(graphs / "football.graph", list(labels.values())) >= 0.6043


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("missing.txt", "missing.txt"),
        ("novel.txt --method louvain", "'leiden', 'bsodcs', 'gwo-lp'"),
        ("novel.txt --set bees=4", "wolves has no setting 'bees'; it has effort"),
        ("novel.txt --set wolves=many", "such as wolves=8"),
        ("novel.txt --set merge=perhaps", "such as merge=True"),
        ("novel.txt --method leiden --set cycles=1.5", "such as cycles=2"),
        ("novel.txt --runs 0", "runs must be at least 1"),
        ("novel.txt --memory-limit 1K", "bytes of memory"),
        ("novel.txt --method bsodcs --device cuda:99", "does not work"),
        ("novel.txt -o nowhere/labels.csv", "cannot write"),
        ("novel.txt -o labels.csv.gz", "plain CSV"),
        ("novel.txt -o - --json", "both write"),
        ("novel.txt -o novel.txt", "an input file"),
        ("novel.txt --plot nowhere/plot.png", "cannot write"),
        ("novel.txt --plot plot.csv", "ends in .png"),
        ("novel.txt --plot a.svg -o ./a.svg", "the same file"),
        ("novel.txt --plot-kind both", "needs --plot"),
        ("novel.txt --consensus", "several runs"),
        ("novel.txt --memory-limit lots", "such as 500M"),
        ("novel.txt --example karate", "either FILE or"),
        ("", "either FILE or"),
    ],
)
def test_errors_are_one_line_and_lose_nothing(folder, line, cause):
    (folder / "kept.csv").write_text("kept")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    done = command(f"detect -o kept.csv {line}")
    assert (done.exit_code, done.stdout) == (2, "")
    assert cause in done.stderr.splitlines()[-1]
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_info():
    lines = command("info").stdout.splitlines()
    assert lines[1].startswith("cpu: works")
    assert lines[2].startswith("cuda")


@ON_POSIX
def test_a_terminal_shows_a_bar_and_ctrl_c_writes_the_best_so_far(folder):
    import pty
    import termios

    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    line = "-m gpucd detect novel.txt --time-limit 300 --runs 2 --json -o labels.csv"
    with subprocess.Popen(
        [sys.executable, *line.split()],
        stdout=subprocess.PIPE,
        stderr=terminal,
        preexec_fn=restore_ctrl_c,
    ) as process:
        shown = b""
        while b", best 0.5" not in shown and select.select([screen], [], [], 120)[0]:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        figures = json.loads(process.communicate(timeout=60)[0])
    assert b"% |" in shown
    assert (process.returncode, figures["stop_reason"]) == (130, "interrupted")
    labels = list(labels_in((folder / "labels.csv").read_text()).values())
    assert gpucd.modularity("novel.txt", labels) == figures["modularity"] > 0.5


@ON_POSIX
def test_ctrl_c_while_compiling_ends_cleanly(folder):
    with subprocess.Popen(
        [sys.executable, "-m", "gpucd", "detect", "novel.txt", "--time-limit", "300", "-o", "labels.csv"],
        env=os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")},
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=restore_ctrl_c,
    ) as process:
        assert any("compiling" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert process.stderr.read() == "gpucd: interrupted; nothing was written\n"
    assert (process.returncode, (folder / "labels.csv").exists()) == (130, False)


def test_string_nodes_do_not_depend_on_the_hash_seed():
    line = [sys.executable, "-m", "gpucd", "detect", "novel.txt"]
    first, second = (subprocess.check_output(line, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12")
    assert first == second
    assert len(labels_in(first.decode())) == 77


def test_ctrl_c_during_the_analysis_writes_the_best_run(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("gpucd.result.stability", interrupt)
    done = command("detect --example karate --method leiden --runs 5 --consensus")
    assert (done.exit_code, len(set(labels_in(done.stdout).values()))) == (130, 4)
