"""The GPU benchmark and its report must work on the day that a GPU is at hand."""

import sys

import pytest

import gpucd
from bench import gpu, gpu_report
from tests.host import cupy
from tests.support import SMALL, triangles


def test_the_gpu_benchmark_runs_and_checks_its_answers(cuda):
    timings = list(gpu.trials(gpucd.Graph(triangles()), SMALL, runs=1, n=50, members=2))
    assert len(timings) == 8
    assert all(on_gpu > 0 and on_cpu > 0 for _, on_gpu, on_cpu in timings)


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
