"""What leiden, bees and wolves promise beyond the published methods."""

import dataclasses
import math

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import gpucd
from gpucd.budget import OutOfTime
from gpucd.cpu.backend import CpuBackend
from gpucd.devices import open_backend
from gpucd.methods.protocol import Problem
from gpucd.objective import modularity_objective
from tests.support import MULTILEVEL, assert_sound, canonical, random_graph, start, triangles

every_method = pytest.mark.parametrize("method", ["leiden", "bees", "wolves"])
both_swarms = pytest.mark.parametrize("kind", [gpucd.Bees, gpucd.Wolves])

HARD = nx.gnm_random_graph(300, 1200, seed=1)


def partitions(n):
    rows = np.zeros((1, 1), np.int8)
    for _ in range(n - 1):
        rows = np.array([[*row, label] for row in rows.tolist() for label in range(max(row) + 2)], np.int8)
    return rows


def test_the_default_is_a_multilevel_swarm():
    assert gpucd.detect(triangles()).method == gpucd.Wolves()


@every_method
@pytest.mark.parametrize(("resolution", "communities"), [(0, 1), (0.25, 1), (1, 2), (3, 4), (4, 6), (1e300, 6)])
def test_resolution(method, resolution, communities):
    assert gpucd.detect(triangles(), method=method, resolution=resolution).n_communities == communities


@both_swarms
def test_tiny_graphs_get_the_optimum_of_an_exhaustive_search(kind):
    every_partition = partitions(8)
    for seed in range(12):
        graph, resolution = gpucd.Graph(random_graph(seed, n=8, weights="float")), 0.5 + seed / 4
        best = gpucd.reference.modularity(graph, every_partition, resolution=resolution).max()
        result = gpucd.detect(graph, method=kind(effort=0.2), resolution=resolution)
        assert result.modularity == pytest.approx(best, abs=1e-12)


@pytest.mark.parametrize(("name", "record"), [("adjnoun", 0.313367), ("celegans_metabolic", 0.453248)])
def test_the_default_reaches_records(graphs, name, record):
    result = gpucd.detect(graphs / f"{name}.graph", weight=None, runs=6)
    assert (result.run_modularity.round(6) >= record).sum() >= 5


def test_leiden_is_above_louvain():
    louvain = [nx.community.modularity(HARD, nx.community.louvain_communities(HARD, seed=seed)) for seed in range(5)]
    assert gpucd.detect(HARD, method="leiden", runs=5).run_modularity.mean() > np.mean(louvain)


def test_nodes_numbered_along_a_lattice_do_as_well_as_shuffled_ones():
    ring = nx.to_scipy_sparse_array(nx.watts_strogatz_graph(30_000, 8, 0.05, seed=1))
    order = np.random.default_rng(0).permutation(30_000)
    along, shuffled = (gpucd.detect(m, method="leiden", runs=4).run_modularity for m in (ring, ring[order][:, order]))
    assert along.mean() > shuffled.mean() - 2e-4


@both_swarms
def test_a_swarm_is_above_as_many_cycles_of_restarts(kind):
    swarm = gpucd.detect(HARD, method=kind())
    assert swarm.modularity > gpucd.detect(HARD, method="leiden", runs=swarm.evaluations // 2).modularity


@every_method
def test_the_triangles_from_a_bad_start(method):
    assert gpucd.detect(triangles(), method=method, initial=[0, 1, 1, 2, 2, 0]).modularity == pytest.approx(5 / 14)


@pytest.mark.parametrize("method", MULTILEVEL, ids=lambda method: method.name)
@pytest.mark.parametrize("options", [{}, {"time_limit": 1e-9}])
def test_no_run_ends_below_its_start(method, options):
    good = gpucd.detect(HARD, runs=2, seed=9).run_labels
    starts = np.vstack([good, np.zeros(300, np.int32), np.arange(300, dtype=np.int32) % 2])
    given, before = starts.copy(), gpucd.modularity(HARD, starts)
    result = gpucd.detect(HARD, method=method, runs=4, initial=given, **options)
    assert result.run_history[:2, 0].tolist() == before[:2].tolist()
    assert (result.run_modularity >= before).all()
    assert given.tolist() == starts.tolist()
    assert_sound(HARD, result)


@every_method
def test_initial_labels_of_any_type(method):
    names = pd.Series(list("aaabbb"))
    assert (
        canonical(gpucd.detect(triangles(), method=method, runs=2, initial=names).run_labels)
        == [[0, 0, 0, 1, 1, 1]] * 2
    )
    assert gpucd.detect(nx.empty_graph(2), method=method, initial=[7, 7]).labels.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "bsodcs", "initial": [0] * 6}, "bsodcs cannot start from given labels"),
        ({"method": "gwo-lp", "initial": [0] * 6}, "gwo-lp cannot start from given labels"),
        ({"initial": [0] * 5}, "6 nodes, and 5 labels"),
        ({"initial": [[0] * 6] * 2, "runs": 3}, "2 rows"),
        ({"initial": [0, 0, 0, 1, 1, None]}, "position 5 is missing"),
        ({"initial": {0: 0}}, "initial: there is no label for the node 1"),
    ],
)
def test_a_bad_start_is_refused(options, message):
    with pytest.raises(gpucd.GpucdError, match=message):
        gpucd.detect(triangles(), **options)


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        (gpucd.Leiden, {"cycles": 0}),
        (gpucd.Wolves, {"wolves": 2}),
        (gpucd.Wolves, {"effort": math.inf}),
        (gpucd.Wolves, {"merge": "no"}),
        (gpucd.Bees, {"bees": 0}),
        (gpucd.Bees, {"flip": 0}),
        (gpucd.Bees, {"heat": -1}),
        (gpucd.Bees, {"scouts": 1.5}),
    ],
)
def test_bad_settings(kind, settings):
    with pytest.raises(gpucd.SettingsError, match=next(iter(settings))):
        kind(**settings)


@both_swarms
@pytest.mark.parametrize("change", [{"heat": 0}, {"scouts": 0}, {"single": 1}, {"merge": False}])
def test_each_operator_can_be_left_out(kind, change):
    graph, method = nx.convert_node_labels_to_integers(nx.grid_2d_graph(40, 40)), kind(effort=0.2)
    whole, without = (gpucd.detect(graph, method=m, runs=2) for m in (method, dataclasses.replace(method, **change)))
    assert whole.run_labels.tolist() != without.run_labels.tolist()
    assert_sound(graph, without)


@both_swarms
def test_effort_buys_work(kind):
    little, much = (gpucd.detect(HARD, method=kind(effort=effort)) for effort in (0.1, 0.8))
    assert 4 < much.evaluations / little.evaluations < 20
    assert much.stop_reason == "iterations"


@both_swarms
def test_the_population_grows_with_the_time(kind):
    objective = modularity_objective(gpucd.Graph(nx.gnm_random_graph(5000, 20_000, seed=0)))
    sizes = [kind().size(objective, seconds).members for seconds in (0.01, 1, 30, 1e9, 1e300)]
    assert 4 == sizes[0] < sizes[1] < sizes[2] < sizes[3] == sizes[4]


@both_swarms
def test_a_time_limit_is_used_up(ticking_clock, kind):
    result = gpucd.detect(triangles(), method=kind(), time_limit=500, threads=1)
    assert result.stop_reason == "time_limit"
    assert 500 <= result.seconds <= 550


@every_method
def test_the_shortest_time_limit_waits_for_one_cycle_on_each_thread(method):
    result = gpucd.detect(HARD, method=method, runs=5, time_limit=1e-9, threads=2)
    assert (result.stop_reason, result.run_evaluations.tolist()) == ("time_limit", [2, 2, 1, 1, 1])
    assert result.run_modularity[:2].min() > 0.3
    assert_sound(HARD, result)


@every_method
@pytest.mark.parametrize("ending", [OutOfTime, KeyboardInterrupt])
def test_members_that_finished_before_a_cut_count(monkeypatch, method, ending):
    improve, finished = CpuBackend.improve, []

    def cut_off(*arguments):
        improve(*arguments)
        finished.append(arguments[-1].qualities.max())
        raise ending

    monkeypatch.setattr(CpuBackend, "improve", cut_off)
    try:
        result = gpucd.detect(HARD, method=method, runs=2)
    except gpucd.Interrupted as interruption:
        result = interruption.result
    assert result.modularity >= finished[0] > 0.3


def test_numpy_settings_mean_what_python_ones_do():
    given, usual = gpucd.Wolves(effort=np.int8(1), merge=np.True_, heat=np.float16(0.5)), gpucd.Wolves(heat=0.5)
    assert repr(given) == repr(usual)


def test_a_huge_resolution_parts_a_given_community():
    assert gpucd.detect(nx.karate_club_graph(), method="leiden", resolution=1e300, initial=[0] * 34).n_communities == 34


@both_swarms
def test_a_population_for_a_time_limit_gives_way_to_the_memory_limit(kind):
    with pytest.raises(gpucd.MemoryLimitError) as refusal:
        gpucd.detect(HARD, method=kind(), time_limit=1e6, memory_limit=1000)
    result = gpucd.detect(HARD, method=kind(), time_limit=1e6, memory_limit=refusal.value.needed, callback=bool)
    assert result.evaluations < gpucd.detect(HARD, method=kind(), time_limit=1e6, callback=bool).evaluations / 10


def test_the_default_takes_a_gpu(machine, monkeypatch):
    monkeypatch.setattr("gpucd.cuda.gpu.is_present", lambda: True)
    result = gpucd.detect(triangles(), callback=bool)
    assert (result.method.name, result.device, result.modularity) == ("wolves", "cuda:0", pytest.approx(5 / 14))


def test_the_default_passes_leiden_where_its_first_generation_gains_nothing():
    tails, heads = np.random.default_rng(0).integers(20_000, size=(2, 100_000))
    arcs = sparse.csr_array((tails != heads, (tails, heads)), shape=(20_000, 20_000))
    result = gpucd.detect(arcs, directed=False, device="cpu")
    assert result.history[2] == result.history[1]
    assert result.modularity > gpucd.detect(arcs, directed=False, method="leiden", device="cpu").modularity + 0.005


@pytest.mark.parametrize("method", ["wolves", "bees"])
def test_among_uneven_weights_a_swarm_ends_with_plain_cycles_in_place_of_long_annealing(method):
    chance = np.random.default_rng(0)
    arcs = sparse.csr_array((chance.lognormal(size=100_000), chance.integers(20_000, size=(2, 100_000))))
    graph = gpucd.Graph(arcs, directed=False)
    result = gpucd.detect(graph, method=method, runs=2, device="cpu")
    assert (
        result.run_modularity.mean() > gpucd.detect(graph, method="leiden", runs=2, device="cpu").run_modularity.mean()
    )
    assert result.run_evaluations.max() < 45
    assert (result.run_labels[1] == gpucd.detect(graph, method=method, seed=1, device="cpu").labels).all()


@pytest.mark.parametrize(("spread", "is_vague"), [(1e-5, False), (1e-3, True)])
def test_a_spent_budget_is_extended_only_where_the_starts_differ(workers, spread, is_vague):
    objective = modularity_objective(gpucd.Graph(nx.path_graph(9)))
    with open_backend("cpu", objective, workers) as backend:
        pace = start(Problem(objective, backend, workers), gpucd.Wolves()).pace
    pace._work[:], pace.annealing_work[:], pace.spread[:] = 10**9, 10**6, spread
    pace.adapt(np.arange(1), np.zeros(1), np.zeros(1))
    assert pace.vague.tolist() == [is_vague]
