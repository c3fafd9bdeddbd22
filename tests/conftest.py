import importlib
import itertools
import os
import shutil
import sys
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import pytest

from gpucd import budget
from gpucd.budget import Budget
from gpucd.cuda import gpu
from gpucd.devices import open_backend
from gpucd.methods.protocol import Problem
from gpucd.objective import modularity_objective
from gpucd.workers import Workers
from tests.host import cupy
from tests.support import BRIEF, MULTILEVEL, SMALL


def pytest_addoption(parser):
    parser.addoption("--gpu", action="store_true", help="run the CUDA backend on a real GPU, not on the host")


@pytest.fixture(scope="session")
def graphs():
    """The folder of public graphs."""
    if not os.environ.get("GPUCD_GRAPHS"):
        pytest.skip("GPUCD_GRAPHS does not name the folder of public graphs")
    return Path(os.environ["GPUCD_GRAPHS"])


@pytest.fixture(autouse=True)
def _auto_means_the_cpu(request, monkeypatch):
    """Whatever the machine has, unless --gpu is given."""
    if not request.config.getoption("--gpu"):
        monkeypatch.setattr(gpu, "is_present", lambda: False)


@pytest.fixture
def machine(monkeypatch):
    """Puts the stand-in in CuPy's place, and gives its settings and counters."""
    if not shutil.which("g++"):
        pytest.skip("running kernels on the host needs g++")
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    settings = {"gpus": 1, "free_bytes": 2**33, "shuffle": 0, "counts": Counter(), "refuses": lambda nbytes: False}
    for name, value in settings.items():
        monkeypatch.setattr(cupy.machine, name, value)
    gpu._open.cache_clear()
    yield cupy.machine
    gpu._open.cache_clear()


@pytest.fixture
def cuda(request):
    """Makes device="cuda" work: on the host, or with --gpu for real."""
    if request.config.getoption("--gpu"):
        # CuPy's pool would hide a small overrun from compute-sanitizer.
        importlib.import_module("cupy").cuda.set_allocator(None)
    else:
        request.getfixturevalue("machine")
    return "cuda"


@pytest.fixture(
    params=[(method, "cpu") for method in SMALL + MULTILEVEL] + [(method, "cuda") for method in SMALL + BRIEF],
    ids=lambda pair: f"{pair[0].name}-{pair[1]}",
)
def method_and_device(request):
    """Small settings of every method, on both devices."""
    method, device = request.param
    return method, request.getfixturevalue("cuda") if device == "cuda" else device


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    return request.getfixturevalue("cuda") if request.param == "cuda" else "cpu"


@pytest.fixture
def ticking_clock(monkeypatch):
    """Each look at the clock takes a second."""
    monkeypatch.setattr(budget, "perf_counter", itertools.count().__next__)


@pytest.fixture
def workers():
    with Workers(2, Budget()) as pool:
        yield pool


@pytest.fixture
def make_problem(device, workers):
    """Opens each backend on a graph, for modularity or for other node sizes."""
    with ExitStack() as stack:

        def make(graph, sizes=None):
            objective = modularity_objective(graph)
            objective = objective if sizes is None else objective.with_sizes(sizes)
            return Problem(objective, stack.enter_context(open_backend(device, objective, workers)), workers)

        yield make
