"""The promises of `detect`, and the ways in which it stops."""

import dataclasses
import itertools
import multiprocessing
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest

import gpucd
from gpucd import budget
from gpucd.cpu.backend import CpuBackend
from gpucd.devices import open_backend
from gpucd.methods.protocol import Problem
from gpucd.objective import modularity_objective
from gpucd.plan import bytes_needed, make_plan
from gpucd.workers import Workers
from tests.support import MULTILEVEL, SMALL, assert_sound, random_graph, triangles

GRAPH = gpucd.Graph(random_graph(0, n=40, weights="float"))

every_method = pytest.mark.parametrize("method", SMALL + MULTILEVEL, ids=lambda method: method.name)
both_published = pytest.mark.parametrize("method", SMALL, ids=lambda method: method.name)


def assert_same_runs(one, other):
    for field in ("run_labels", "run_history", "run_evaluations", "run_seeds"):
        np.testing.assert_array_equal(getattr(one, field), getattr(other, field))


def memory_for(runs, graph, method, device):
    """The least limit at which `runs` runs go in one chunk."""
    objective = modularity_objective(graph)
    with Workers(None, budget.Budget()) as workers, open_backend(device, objective, workers) as backend:
        problem = Problem(objective, backend, workers)
        return bytes_needed(problem, method, method.size(objective, np.inf), runs)


@every_method
@pytest.mark.parametrize(("seed", "weights"), list(enumerate([None, "integer", "float", "float"])))
def test_results_are_sound(method, seed, weights):
    graph = random_graph(seed, n=60, weights=weights)
    assert_sound(graph, gpucd.detect(graph, method=method, runs=8, resolution=0.5 + seed), 0.5 + seed)


@every_method
def test_a_run_depends_only_on_its_own_seed(method):
    graph = gpucd.Graph(random_graph(0, n=200))
    together = gpucd.detect(graph, method=method, runs=5, seed=2**64 - 2)
    for run in range(5):
        alone = gpucd.detect(graph, method=method, seed=run - 2)
        assert alone.run_labels[0].tolist() == together.run_labels[run].tolist()
        assert alone.history[:-1].tolist() == together.run_history[run, : len(alone.history) - 1].tolist()
        assert (alone.modularity, alone.evaluations) == (together.run_modularity[run], together.run_evaluations[run])
    assert len(np.unique(together.run_labels, axis=0)) > 1


@pytest.mark.parametrize(
    "method",
    [
        gpucd.Bsodcs(iterations=6),
        gpucd.GwoLp(iterations=3),
        gpucd.Leiden(),
        gpucd.Bees(effort=0.2),
        gpucd.Wolves(effort=0.2),
    ],
)
def test_threads_do_not_change_the_labels(method):
    graph = gpucd.Graph(random_graph(1, n=3000, weights="float"))
    one, *others = (gpucd.detect(graph, method=method, runs=5, threads=count, device="cpu") for count in (1, 2, 7))
    for other in others:
        assert_same_runs(one, other)


@both_published
@pytest.mark.parametrize("weights", [None, "float"])
def test_both_backends_give_the_same_labels(cuda, method, weights):
    graph = random_graph(2, n=60, weights=weights)
    on_cpu, on_gpu = (gpucd.detect(graph, method=method, runs=3, resolution=1.3, device=d) for d in ("cpu", cuda))
    assert (on_cpu.device, on_gpu.device) == ("cpu", "cuda:0")
    assert_same_runs(on_cpu, on_gpu)


@pytest.mark.parametrize("method", MULTILEVEL, ids=lambda method: method.name)
def test_chunks_do_not_change_runs_of_unequal_length(method):
    graph, seen = gpucd.Graph(random_graph(0, n=200)), []
    limit = memory_for(4, graph, method, "cpu")
    chunked = gpucd.detect(graph, method=method, runs=30, memory_limit=limit, callback=seen.append)
    assert [progress.iteration for progress in seen].count(1) == 8
    assert [progress.fraction for progress in seen] == sorted(progress.fraction for progress in seen)
    assert seen[-1].fraction == 1
    assert_same_runs(chunked, gpucd.detect(graph, method=method, runs=30))


@both_published
def test_thirty_runs_with_memory_for_four(device, method):
    method = dataclasses.replace(method, iterations=1)
    graph, seen = gpucd.Graph(random_graph(0, n=12)), []
    limit = memory_for(4, graph, method, device)
    chunked = gpucd.detect(graph, method=method, runs=30, device=device, memory_limit=limit, callback=seen.append)
    assert [progress.fraction for progress in seen] == pytest.approx([*np.arange(4, 30, 4) / 30, 1])
    assert_same_runs(chunked, gpucd.detect(graph, method=method, runs=30, device="cpu"))


def test_by_default_a_cpu_chunk_stays_near_a_gibibyte(workers):
    objective = modularity_objective(gpucd.Graph(nx.path_graph(20_000)))
    problem, method = Problem(objective, CpuBackend(objective, workers), workers), gpucd.GwoLp()
    chunk = make_plan(problem, method, 1000, np.inf, None).chunk
    assert 2**29 < bytes_needed(problem, method, method.size(objective, np.inf), chunk) < 1.05 * 2**30


def test_a_job_that_cannot_fit_is_refused_with_its_size():
    with pytest.raises(gpucd.MemoryLimitError, match=r"one run of wolves on cpu needs [\d,]+ bytes") as refusal:
        gpucd.detect(GRAPH, memory_limit=1000, device="cpu")
    assert gpucd.detect(GRAPH, memory_limit=refusal.value.needed, device="cpu").stop_reason == "iterations"
    with pytest.raises(gpucd.MemoryLimitError):
        gpucd.detect(GRAPH, memory_limit=refusal.value.needed - 1, device="cpu")


@pytest.mark.parametrize("options", [{"runs": 2**31 - 1}, {"method": gpucd.GwoLp(wolves=2**31 - 1)}])
def test_a_job_beyond_the_machine_is_refused(options):
    with pytest.raises(gpucd.MemoryLimitError):
        gpucd.detect(nx.path_graph(20_000), **options)


@pytest.mark.parametrize(
    "method",
    [
        gpucd.Bsodcs(iterations=2),
        gpucd.GwoLp(iterations=2, wolves=20),
        gpucd.Bees(effort=0.05),
        gpucd.Wolves(effort=0.05),
    ],
)
def test_the_memory_limit_holds(method):
    graph, limit = gpucd.Graph(nx.grid_2d_graph(70, 70)), (16_000_000 if method.multilevel else 6_000_000)
    gpucd.detect(triangles(), method=method, device="cpu")
    tracemalloc.start()
    result = gpucd.detect(graph, method=method, runs=30, memory_limit=limit, threads=2, device="cpu")
    peak = tracemalloc.get_traced_memory()[1] - result.run_labels.nbytes
    tracemalloc.stop()
    assert limit / 2 < peak < limit


@pytest.mark.parametrize("method", [*SMALL, gpucd.Leiden(cycles=4)], ids=lambda method: method.name)
def test_the_callback_sees_progress_and_can_stop(method):
    seen = []
    whole = gpucd.detect(GRAPH, method=method, runs=3, callback=seen.append)
    assert [(progress.iteration, progress.fraction) for progress in seen] == [(1, 0.25), (2, 0.5), (3, 0.75), (4, 1)]
    assert [progress.quality for progress in seen[:3]] == whole.run_history.max(axis=0)[1:4].tolist()
    assert seen[0].evaluations < seen[-1].evaluations <= whole.evaluations
    assert whole.stop_reason == "iterations"

    stopped = gpucd.detect(GRAPH, method=method, runs=3, callback=lambda progress: progress.iteration == 2)
    assert (stopped.stop_reason, stopped.run_history.shape) == ("callback", (3, 3))
    assert_sound(random_graph(0, n=40, weights="float"), stopped)


def test_a_stop_between_chunks_returns_the_runs_that_started():
    method = SMALL[0]
    limit = memory_for(2, GRAPH, method, "cpu")
    options = {"method": method, "runs": 6, "device": "cpu"}
    stopped = gpucd.detect(GRAPH, memory_limit=limit, callback=lambda progress: progress.fraction > 0.4, **options)
    assert stopped.run_seeds.tolist() == [0, 1, 2, 3]
    assert stopped.run_history[:2].tolist() == gpucd.detect(GRAPH, **options).run_history[:2].tolist()
    assert (stopped.run_history[2:, 1:] == stopped.run_modularity[2:, None]).all()


def test_an_error_in_the_callback_comes_through():
    with pytest.raises(ZeroDivisionError):
        gpucd.detect(GRAPH, callback=lambda _: 1 / 0)


@pytest.mark.parametrize("limit", [1e-9, 5, 9, 12, 20])
def test_wherever_the_time_limit_falls_every_run_is_sound(ticking_clock, method_and_device, limit):
    method, device = method_and_device
    method = gpucd.Leiden(cycles=99) if method.name == "leiden" else method
    result = gpucd.detect(GRAPH, method=method, runs=2, time_limit=limit, device=device)
    assert (result.stop_reason, len(result.run_labels)) == ("time_limit", 2)
    assert_sound(random_graph(0, n=40, weights="float"), result)


def test_chunks_share_the_time_limit(ticking_clock):
    method = dataclasses.replace(SMALL[0], iterations=10**9)
    limit = memory_for(1, GRAPH, method, "cpu")
    result = gpucd.detect(GRAPH, method=method, runs=4, time_limit=1000, memory_limit=limit, device="cpu")
    assert 1000 <= result.seconds <= 1100
    assert result.run_evaluations == pytest.approx([result.evaluations / 4] * 4, rel=0.15)


def test_the_wolves_last_step_follows_a_time_limit_for_as_many_runs_as_it_can(ticking_clock):
    method, seen = gpucd.GwoLp(wolves=3, iterations=10**9, local_steps=0), []
    graph = nx.ring_of_cliques(60, 12)
    result = gpucd.detect(graph, method=method, runs=12, time_limit=100, callback=seen.append, device="cpu", threads=1)
    assert result.stop_reason == "time_limit"
    assert result.run_evaluations[:2].min() == result.run_evaluations[-1] + 1
    assert result.modularity > seen[-1].quality


def test_the_time_limit_stops_a_compiled_loop():
    result = gpucd.detect(GRAPH, method=gpucd.Bsodcs(neighbours=2**31 - 1), time_limit=0.1)  # hours otherwise
    assert (result.stop_reason, result.evaluations) == ("time_limit", 1)


@every_method
@pytest.mark.parametrize("calls", [2, 3, 4, 5])
def test_ctrl_c_anywhere_keeps_the_best_so_far(monkeypatch, method, calls):
    counter, copy_rows = itertools.count(1), CpuBackend.copy_rows

    def interrupted(*arguments):
        copy_rows(*arguments)
        if next(counter) == calls + 3 * method.multilevel:  # not while it starts
            raise KeyboardInterrupt

    monkeypatch.setattr(CpuBackend, "copy_rows", interrupted)
    with pytest.raises(KeyboardInterrupt) as interruption:
        gpucd.detect(GRAPH, method=method, runs=3, device="cpu")
    assert interruption.value.result.stop_reason == "interrupted"
    assert_sound(random_graph(0, n=40, weights="float"), interruption.value.result)


def labels_on_two_threads(_=None):
    return gpucd.detect(GRAPH, method=gpucd.Bsodcs(iterations=5), runs=8, threads=2, device="cpu").run_labels.tolist()


def test_calls_from_several_threads_leave_no_thread_behind():
    before = threading.active_count()
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(labels_on_two_threads, range(3))) == [labels_on_two_threads()] * 3
    assert threading.active_count() == before


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_call_after_a_fork():
    expected, context = labels_on_two_threads(), multiprocessing.get_context("fork")
    answers = context.Queue()
    child = context.Process(target=lambda: answers.put(labels_on_two_threads()))
    child.start()
    assert answers.get(timeout=60) == expected
    child.join()
