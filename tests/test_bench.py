"""The GPU benchmark and its report must work on the day that a GPU is at hand."""

import sys

import pytest

import gpucd
from bench import gpu, gpu_multilevel, gpu_report, parallel
from tests.host import cupy
from tests.support import BRIEF, SMALL, triangles


def test_the_gpu_benchmark_runs_and_checks_its_answers(cuda):
    timings = list(gpu.trials(gpucd.Graph(triangles()), SMALL, runs=1, n=50, members=2))
    assert len(timings) == 8
    assert all(on_gpu > 0 and on_cpu > 0 for _, on_gpu, on_cpu in timings)


def test_the_multilevel_benchmarks_run_and_check_their_answers(cuda):
    graph = gpucd.Graph(triangles())
    assert len(list(gpu_multilevel.cycle_rows(50, 60, 70, members=2))) == 4
    assert "0.357143 and 0.357143" in gpu_multilevel.many_runs("T", graph, 2, BRIEF[2])[1]
    assert gpu_multilevel.to_the_record("T", graph, 0.357143, seconds=0.5)[1].startswith("0.357143 at 0.")
    assert parallel.leiden_row(graph)[1:3] == ("0.35714", "0.35714")


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ([sys.executable, "-c", ""], "passed"),
        ([sys.executable, "-c", "1 / 0"], "FAILED"),
        (["no-such-tool"], "not run"),
    ],
)
def test_the_report_names_the_card_and_fails_with_any_step(machine, monkeypatch, tmp_path, command, verdict):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cupy, "__version__", "0", raising=False)
    monkeypatch.setattr(gpu_report, "STEPS", {"Step": command})
    with pytest.raises(SystemExit) as ending:
        gpu_report.main()
    assert bool(ending.value.code) == (verdict != "passed")
    assert "Host stand-in" in gpu_report.REPORT.read_text()
    assert f"## Step: {verdict}" in gpu_report.REPORT.read_text()
