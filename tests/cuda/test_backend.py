"""What only the stand-in can show of the CUDA backend: thread orders, traffic, memory and bounds."""

import dataclasses
import os
import subprocess
import sys
from pathlib import Path

import pytest

import gpucd
from gpucd.cuda import backend
from tests.support import SMALL, random_graph

GRAPH = gpucd.Graph(random_graph(0, n=50, weights="float"))

every_method = pytest.mark.parametrize("method", SMALL, ids=lambda method: method.name)


def assert_equal_to_the_cpu(method, runs=2):
    on_gpu, on_cpu = (gpucd.detect(GRAPH, method=method, runs=runs, device=device) for device in ("cuda", "cpu"))
    assert on_gpu.run_labels.tolist() == on_cpu.run_labels.tolist()
    assert on_gpu.run_history.tolist() == on_cpu.run_history.tolist()


@every_method
@pytest.mark.parametrize("shuffle", [1, 2, 3])
def test_thread_order_does_not_matter(machine, method, shuffle):
    machine.shuffle = shuffle
    assert_equal_to_the_cpu(method)


@every_method
def test_slabs_spans_and_small_grids_do_not_matter(machine, monkeypatch, method):
    monkeypatch.setattr(backend, "_SLAB_CELLS", 11 * GRAPH.n_nodes)
    monkeypatch.setattr(backend, "_STEPS_PER_LAUNCH", 4)
    monkeypatch.setattr(backend, "_NODES_PER_LAUNCH", 17)
    monkeypatch.setattr("gpucd.cuda.context._SPAN", 40)
    monkeypatch.setattr("gpucd.cuda.launcher._BLOCKS_PER_MULTIPROCESSOR", 1)
    assert_equal_to_the_cpu(method)


@pytest.mark.parametrize(("method", "launches"), [(SMALL[0], 13), (SMALL[1], 12)])
@pytest.mark.parametrize("runs", [1, 6])
def test_an_iteration_waits_once_and_brings_back_only_two_sums_for_each_member(machine, method, launches, runs):
    counts = []
    gpucd.detect(GRAPH, method=method, runs=runs, device="cuda", callback=lambda _: counts.append(+machine.counts))
    second = counts[1] - counts[0]
    assert (second["waits"], second["bytes downloaded"]) == (1, 16 * runs * method.size(None, 0).members)
    assert launches - 2 <= second["launches"] <= launches  # copying no rows takes no launch


@every_method
def test_chunks_fit_the_free_memory(machine, method):
    graph, seen = gpucd.Graph(random_graph(0, n=400)), []
    machine.free_bytes, machine.peak_bytes = 500_000, 0
    before = machine.live_bytes
    gpucd.detect(graph, method=dataclasses.replace(method, iterations=1), runs=8, device="cuda", callback=seen.append)
    assert len(seen) > 1
    assert machine.free_bytes / 4 < machine.peak_bytes - before < machine.free_bytes * 3 / 4


@pytest.mark.skipif(sys.platform != "linux", reason="preloads GCC's sanitizer")
def test_the_contract_holds_under_the_sanitizers(machine):
    def under_sanitizers(*arguments):
        library = subprocess.check_output(["g++", "-print-file-name=libasan.so"], text=True).strip()
        environment = os.environ | {
            "LD_PRELOAD": f"{library} libstdc++.so.6",
            "ASAN_OPTIONS": "detect_leaks=0",
            "HOST_KERNEL_FLAGS": "-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all",
        }
        command = [sys.executable, *arguments]
        return subprocess.run(command, cwd=Path(__file__).parents[2], env=environment, capture_output=True, text=True)

    planted = under_sanitizers("-c", "from tests.host.test_shim import *; run('out[threadIdx.x + 1] = 1;')")
    assert "heap-buffer-overflow" in planted.stderr
    files = "tests/test_backend.py", "tests/test_multilevel_backend.py", "tests/test_cases.py"
    contract = under_sanitizers("-m", "pytest", "-sq", "-p", "no:cacheprovider", *files, "-k", "cuda and not lengthy")
    assert contract.returncode == 0, contract.stdout + contract.stderr
