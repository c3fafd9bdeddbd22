import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import gpucd
from gpucd.cluster import backlog
from gpucd.runs import run_job
from gpucd.study import run_study
from gpucd.study.folder import open_folder
from tests.study.support import STUDY, assert_same_figures, chunks, study_command, write_study

FORMAT_1 = Path(__file__).parent / "format-1"


@pytest.fixture
def searched(monkeypatch):
    """The seeds of every search."""
    seeds = []

    def counting(part, *rest):
        runs = run_job(part, *rest)
        seeds.extend(part.seeds.tolist())
        return runs

    monkeypatch.setattr(backlog, "run_job", counting)
    return seeds


def test_runs_and_methods_can_be_added_and_taken_away(searched):
    first = run_study("study.toml", "out")
    stored = chunks()
    more = write_study(
        STUDY.replace("runs = 5\nseed = 3", "runs = 8\nseed = 1") + '[[methods]]\nmethod = "leiden"\ncycles = 1'
    )
    searched.clear()
    extended = run_study(more, "out")
    assert sorted(searched) == sorted([1, 2, 8] * 6 + [*range(1, 9)] * 3)
    assert stored.items() <= chunks().items()
    assert_same_figures(extended, run_study(more, "fresh"))
    again = run_study(write_study(), "out")
    assert (again.runs_made, again.cells_apart) == (0, 3)
    assert_same_figures(first, again)


def test_seeds_go_round_past_the_last():
    study = run_study(write_study(STUDY.replace("seed = 3", "seed = -2")), "out")
    assert study.runs.seed.tolist()[:5] == [2**64 - 2, 2**64 - 1, 0, 1, 2]
    assert str(2**64 - 2) in Path("out/runs.csv").read_text()


@pytest.mark.parametrize(
    ("file", "old", "new", "notice", "remade"),
    [
        ("club.txt", "0 1 4", "0 1 5", "the graph 'club' has changed", 10),
        ("club.txt", "0 1 4", "0 9 4", "the graph 'club' has changed", 10),
        ("study.toml", "iterations = 3", "iterations = 4", "the settings of 'bee' have changed", 15),
        ("study.toml", "seed = 3", "seed = 3\nresolution = 2", "the resolution of 'bee' has changed", 30),
        ("study.toml", "seed = 3", 'seed = 3\nobjective = "cpm"', "the objective of 'bee' has changed", 30),
        ("study.toml", "seed = 3", "seed = 3\ntime_limit = 50", "the time_limit of 'bee' has changed", 30),
        ("study.toml", "average_degree = 8", "average_degree = 9", "the graph 'LFR n=120 mu=0.2 seed=0' has", 20),
        ("study.toml", '"bee"', '"renamed"\nbees = 20\nresolution = 1.0', "", 0),
        ("club.txt", "\n", "\r\n", "", 0),
        ("club.csv", "0,Mr. Hi", "0,Officer", "", 0),
    ],
)
def test_a_change_is_noticed_and_never_mixed(caplog, file, old, new, notice, remade):
    run_study("study.toml", "out")
    stored, before = chunks(), Path(file).read_text()
    Path(file).write_bytes(before.replace(old, new).encode())
    changed = run_study("study.toml", "out")
    assert (changed.runs_made, notice in caplog.text, "changed" in caplog.text) == (remade, True, remade > 0)
    assert_same_figures(changed, run_study("study.toml", "fresh"))
    assert stored.items() <= chunks().items()


def test_so_is_another_kind_of_device(cuda, caplog):
    study = {"runs": 2, "plots": False, "graphs": [{"file": "club.txt"}], "methods": [{"method": "leiden"}]}
    assert set(run_study(study, "out", device=cuda).runs.device) == {"cuda:0"}
    on_the_cpu = run_study(study, "out", device="cpu")
    assert (on_the_cpu.runs_made, set(on_the_cpu.runs.device)) == (2, {"cpu"})
    assert "the kind of device has changed" in caplog.text
    assert run_study(study, "out", device=cuda).runs_made == 0


def test_time_limited_runs_have_the_limit_each_and_are_kept():
    method = {"method": "wolves", "time_limit": 0.05, "resolution": "auto"}
    study = {"runs": 3, "plots": False, "graphs": [{"file": "club.txt"}], "methods": [method]}
    first = run_study(study, "out")
    assert (first.runs.seconds > 0.045).all()
    assert set(first.runs.stop_reason) == {"time_limit"}
    assert run_study(study | {"runs": 4}, "out").runs[:3].equals(first.runs)
    assert first.runs.resolution[0] == gpucd.detect("club.txt", method="leiden", resolution="auto").resolution


@pytest.mark.parametrize("fault", ["full disk", "ctrl-c"])
def test_the_same_command_goes_on_after_a_fault_at_any_write(monkeypatch, fault):
    whole, sync = run_study("study.toml", "whole"), os.fsync
    error, status = (
        (OSError(errno.ENOSPC, "No space left on device"), 2) if fault == "full disk" else (KeyboardInterrupt, 130)
    )
    allowed, endings = 0, []

    def failing(descriptor):
        nonlocal allowed
        if (allowed := allowed - 1) < 0:
            raise error
        sync(descriptor)

    monkeypatch.setattr(os, "fsync", failing)
    for writes in (0, 1, 1, 1, 2, 1, 3, 2, 4, 5, 100):
        allowed, stored = writes, chunks()
        endings.append(study_command())
        assert stored.items() <= chunks().items()
    assert [(ending.exit_code, ending.stderr.count("\n")) for ending in endings[:8]] == [(status, 1)] * 8
    assert endings[-1].exit_code == 0
    assert sum(int(path.stem.partition("+")[2]) for path in chunks()) == 30
    allowed = 100
    assert_same_figures(whole, run_study("study.toml", "out"))


def test_runs_that_ctrl_c_cut_short_are_not_stored(monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(backlog, "run_job", lambda part, _, budget: run_job(part, interrupt, budget))
    assert study_command().exit_code == 130
    assert not chunks()


STUCK_IN_THE_FOURTH_SEARCH = """
import itertools, gpucd
from gpucd.cluster import backlog

searches, run_job = itertools.count(1), backlog.run_job
def stuck(_):
    input("stuck\\n")
backlog.run_job = lambda job, quiet, budget: run_job(job, stuck if next(searches) == 4 else quiet, budget)
gpucd.run_study("study.toml", "out", device="cpu", threads=1)
"""


def test_a_second_process_is_refused_until_the_first_is_killed(searched):
    environment = os.environ | {"PYTHONPATH": str(Path(gpucd.__file__).parents[1])}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", STUCK_IN_THE_FOURTH_SEARCH], env=environment, **pipes) as process:
        try:
            assert process.stdout.readline().strip() == b"stuck"
            refusal = study_command()
        finally:
            process.kill()
            process.wait()
    assert (refusal.exit_code, "in use by another study" in refusal.stderr) == (2, True)
    stored = chunks()
    draft = next(iter(stored)).with_name(".gpucd-0123.tmp")
    draft.write_bytes(b"PK")
    resumed = run_study("study.toml", "out")
    assert 0 < len(searched) == 30 - sum(int(path.stem.partition("+")[2]) for path in stored)
    assert stored.items() <= chunks().items()
    assert not draft.exists()
    assert_same_figures(resumed, run_study("study.toml", "whole"))


def test_damage_anywhere_in_a_chunk_is_never_taken_for_a_result(caplog):
    study = {"runs": 1, "plots": False, "graphs": [{"file": "club.txt"}], "methods": [{"method": "leiden"}]}
    whole, chance = run_study(study, "whole"), np.random.default_rng(0)
    run_study(study, "out")
    for trial in range(12):
        (path,) = chunks()
        data = bytearray(path.read_bytes())
        data[place := int(chance.integers(len(data)))] ^= 1 << int(chance.integers(8))
        path.write_bytes(data[:place] if trial % 4 == 0 else data)
        assert_same_figures(whole, run_study(study, "out"))
    assert caplog.text.count("is damaged") == len(list(path.parent.glob("*.damaged"))) >= 3


def test_a_damaged_description_loses_no_run():
    run_study("study.toml", "out")
    for path in Path("out").glob("cells/*/cell.json"):
        path.write_text("{")
    assert run_study("study.toml", "out").runs_made == 0


def test_a_folder_of_other_files_or_of_a_later_format_is_left_alone():
    for output in (".", "club.txt", "club.txt/out"):
        assert study_command(f"study.toml -o {output}").exit_code == 2
    assert sorted(path.name for path in Path().iterdir()) == ["club.csv", "club.txt", "study.toml"]
    with open_folder("out"):
        Path("out/gpucd-study.json").write_text('{"format": 2}')
    assert "has format 2" in study_command().stderr


def test_the_labels_can_be_read_without_gpucd():
    Path("named.csv").write_text("source,target\nb,a\nc,a\nb,c\nd,e\n")
    study = run_study(
        {"runs": 1, "plots": False, "graphs": [{"file": "named.csv"}], "methods": [{"method": "leiden"}]}, "out"
    )
    cell = Path("out/cells", study.runs.cell[0])
    nodes = json.loads(Path("out/nodes", json.loads((cell / "cell.json").read_text())["graph"] + ".json").read_text())
    with np.load(cell / "0+1.npz", allow_pickle=False) as chunk:
        assert dict(zip(nodes, chunk["labels"][0], strict=True)) == {"a": 0, "b": 0, "c": 0, "d": 1, "e": 1}


def test_a_folder_of_format_1_opens_and_goes_on(searched):
    """Never write that folder afresh: it stands for what users have stored."""
    shutil.copytree(FORMAT_1, "old")
    study = run_study("old/study.toml", "old/results", device="cpu")
    assert not searched
    assert study.labels("triangles", "leiden").tolist() == [[0, 0, 0, 1, 1, 1]] * 3
    assert study.summary.best[0] == pytest.approx(5 / 14)
    Path("old/study.toml").write_text(Path("old/study.toml").read_text().replace("runs = 3", "runs = 4"))
    assert run_study("old/study.toml", "old/results", device="cpu").runs_made == 2


def test_a_setting_that_the_folder_does_not_know_has_its_default():
    run_study("study.toml", "out")
    for path in list(Path("out").glob("cells/*/cell.json")):
        path.write_text(path.read_text().replace('"flip": 5, ', ""))
        path.parent.rename(path.parent.with_name(path.parent.name[::-1]))
    assert run_study("study.toml", "out").runs_made == 0
