import math

import networkx as nx
import numpy as np
import pytest

import gpucd
from gpucd import resolution
from tests.support import SMALL, assert_sound, random_graph


def auto(graph, **options):
    return gpucd.detect(graph, **{"method": "leiden", "resolution": "auto", **options})


def with_random_weights(graph, spread):
    weights = np.random.default_rng(0).lognormal(0, spread, graph.number_of_edges())
    nx.set_edge_attributes(graph, dict(zip(graph.edges, weights, strict=True)), "weight")
    return graph


def newman(graph, communities):
    """The next resolution, from the observed and the expected weights."""
    total = graph.size("weight")
    inside = sum(graph.subgraph(nodes).size("weight") for nodes in communities)
    expected = sum(nx.volume(graph, nodes, "weight") ** 2 for nodes in communities) / (2 * total)
    omega_in, omega_out = 2 * inside / expected, 2 * (total - inside) / (2 * total - expected)
    return (omega_in - omega_out) / (math.log(omega_in) - math.log(omega_out))


@pytest.mark.parametrize("graph", [nx.karate_club_graph(), nx.ring_of_cliques(60, 4), nx.les_miserables_graph()])
def test_the_value_is_a_fixed_point(graph):
    result = auto(graph, method="wolves")
    assert result.resolution_settled is True
    assert result.resolution == pytest.approx(newman(graph, result.communities()), rel=0.02)


def test_cliques_that_resolution_1_merges_are_found():
    ring = nx.ring_of_cliques(60, 4)
    assert gpucd.detect(ring).n_communities < 60
    assert auto(ring).communities() == [set(range(first, first + 4)) for first in range(0, 240, 4)]


def test_planted_communities_are_recovered():
    graph, truth = gpucd.lfr(20_000, mu=0.4)
    assert gpucd.detect(graph, method="leiden").compare(truth).nmi < 0.99 < 0.999 < auto(graph).compare(truth).nmi


def test_football_has_twelve_conferences(graphs):
    assert auto(graphs / "football.graph", method="wolves").n_communities == 12


def test_every_method_seed_and_device_shares_one_value(method_and_device):
    method, device = method_and_device
    graph = nx.ring_of_cliques(8, 4)
    result = auto(graph, method=method, device=device, runs=3, seed=5, threads=2)
    assert result.resolution == auto(graph, threads=1).resolution > 1.5
    assert_sound(graph, result, result.resolution)
    given = gpucd.detect(graph, method=method, device=device, runs=3, seed=5, resolution=result.resolution)
    assert given.resolution_settled is None and (given.run_labels == result.run_labels).all()


@pytest.mark.parametrize(
    "graph",
    [
        *(nx.gnm_random_graph(n, m, seed=n) for n, m in ((100, 300), (300, 450), (1000, 5000), (5000, 50_000))),
        *(with_random_weights(nx.gnm_random_graph(2000, 20_000, seed=0), spread) for spread in (0.3, 1.5)),
        nx.barabasi_albert_graph(1000, 4, seed=0),
        nx.complete_graph(12),
        nx.star_graph(20),
        nx.complete_bipartite_graph(6, 9),
        nx.path_graph(2),
        nx.Graph([(0, 0), (1, 1)]),
        nx.empty_graph(5),
        nx.empty_graph(0),
    ],
)
def test_with_no_structure_the_resolution_stays_1(graph):
    result = auto(graph)
    assert (result.resolution, result.resolution_settled) == (1, False)


def test_separate_cliques_settle_at_once():
    result = auto(nx.caveman_graph(5, 4))
    assert (result.resolution, result.resolution_settled, result.n_communities) == (1, True, 5)


@pytest.mark.parametrize("seed", range(10))
def test_loops_weights_and_lone_nodes_give_a_sound_result(seed):
    graph = random_graph(seed, weights="float")
    result = auto(graph, method=SMALL[0])
    assert 0 < result.resolution < 24
    assert_sound(graph, result, result.resolution)


def test_a_fit_that_runs_out_of_steps_or_time_says_so(monkeypatch):
    graph = gpucd.lfr(20_000, mu=0.5)[0]
    whole, hurried = auto(graph), auto(graph, time_limit=1e-9)
    monkeypatch.setattr(resolution, "_MOST_STEPS", 1)
    short = auto(graph)
    assert (whole.resolution_settled, hurried.resolution_settled, short.resolution_settled) == (True, False, False)
    assert 1 < hurried.resolution == short.resolution < whole.resolution
    assert hurried.modularity > 0.35


def test_the_fit_gets_half_of_a_time_limit(monkeypatch):
    clock, pilot = [0], resolution._pilot
    monkeypatch.setattr("gpucd.budget.perf_counter", lambda: clock[-1])
    monkeypatch.setattr(resolution, "_pilot", lambda *given: clock.append(clock[-1] + 1) or pilot(*given))
    result = auto(nx.grid_2d_graph(40, 40), time_limit=5)
    assert (result.seconds, result.resolution_settled) == (3, False)


def test_clear_structure_needs_no_shuffled_copy(monkeypatch):
    monkeypatch.delattr(resolution, "_shuffled")
    assert auto(gpucd.lfr(5000, mu=0.5)[0]).resolution > 2


def test_the_fit_needs_no_more_memory_than_leiden():
    graph = gpucd.lfr(20_000, mu=1)[0]
    with pytest.raises(gpucd.MemoryLimitError) as refusal:
        gpucd.detect(graph, method="leiden", memory_limit=1)
    assert auto(graph, memory_limit=refusal.value.needed).resolution == 1
    with pytest.raises(gpucd.MemoryLimitError, match="fitting the resolution needs"):
        auto(graph, method="bsodcs", memory_limit=refusal.value.needed // 2)


def test_ctrl_c_in_the_pilot_ends_the_call(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("gpucd.methods.leiden.Climber.step", interrupt)
    with pytest.raises(KeyboardInterrupt) as caught:
        auto(nx.karate_club_graph(), method=SMALL[0])
    assert not isinstance(caught.value, gpucd.Interrupted)


def test_only_detect_takes_a_word():
    graph = nx.path_graph(2)
    with pytest.raises(gpucd.SettingsError, match="or 'auto' in detect, not 'best'"):
        gpucd.detect(graph, resolution="best")
    with pytest.raises(gpucd.SettingsError, match="or 'auto' in detect"):
        gpucd.modularity(graph, np.zeros(2), resolution="auto")
