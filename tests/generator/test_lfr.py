import itertools
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from scipy import optimize, stats

import gpucd
from gpucd.generator import within

USUAL = {"max_degree": 200, "min_community": 20, "max_community": 1000}


def degrees_of(graph, truth):
    """Each node's degree and external degree, once the graph is found to be simple."""
    matrix, n = graph.adjacency, graph.n_nodes
    rows = np.repeat(np.arange(n), np.diff(matrix.indptr))
    assert (np.diff(rows * n + matrix.indices) > 0).all()
    assert (rows != matrix.indices).all() and (matrix.data == 1).all() and (matrix != matrix.T).nnz == 0
    assert graph.n_edges == len(rows) // 2 and graph.nodes == range(n)
    return np.bincount(rows, minlength=n), np.bincount(rows, truth[rows] != truth[matrix.indices], n)


def assert_as_asked(n, seed=0, **settings):
    graph, truth = gpucd.lfr(n, seed=seed, **settings)
    (degrees, outside), sizes, mu = degrees_of(graph, truth), np.bincount(truth), settings["mu"]
    total = n * settings.get("average_degree", 20)
    assert np.abs(outside - mu * degrees).max() <= 1
    assert abs(outside.sum() - mu * degrees.sum()) <= 0.005 * degrees.sum() + 2
    assert abs(degrees.sum() - total) <= max(0.02 * total, 2)
    assert 1 <= degrees.min() <= degrees.max() <= settings.get("max_degree", n)
    assert settings.get("min_community", 1) <= sizes.min() <= sizes.max() <= settings.get("max_community", n)
    assert (np.diff(sizes) <= 0).all()


@pytest.mark.parametrize("mu", [0, 0.1, 0.3, 0.5, 0.8, 1])
@pytest.mark.parametrize("n", [50, 200, 1000, 10_000])
def test_the_defaults_work_at_every_size(n, mu):
    assert_as_asked(n, mu=mu)


@pytest.mark.parametrize(
    "settings",
    [
        {"n": 128, "average_degree": 16, "max_degree": 16, "min_community": 32, "max_community": 32},  # Girvan-Newman
        {"n": 1000, "max_degree": 50, "min_community": 10, "max_community": 50},
        {"n": 1000, "max_degree": 50, "min_community": 10, "max_community": 50, "tau1": 3, "tau2": 2},
        {"n": 1000, "min_community": 500, "max_community": 500},
        {"n": 1000, "min_community": 1},  # too small for any node, so never drawn
        {"n": 1000, "average_degree": 2},
        {"n": 250, "average_degree": 5.5, "min_community": 20, "tau1": 3, "tau2": 1.5},
        {"n": 10_000, **USUAL},
        {"n": 5000, "max_degree": 1000, "tau2": 2},  # sizes as drawn have no room for the hubs
    ],
)
def test_usual_and_tight_settings_work_for_every_seed(settings):
    for seed, mu in enumerate([0.1, 0.3, 0.5] * 2):
        assert_as_asked(**settings, mu=mu, seed=seed)


def test_the_settings_alone_decide_whether_there_is_a_graph():
    chance, verdicts = np.random.default_rng(0), Counter()
    for _ in range(300):
        average = int(chance.integers(2, 12))
        smallest = int(chance.integers(2, 30))
        settings = {
            "n": int(chance.integers(10, 200)),
            "mu": round(chance.random(), 1),
            "average_degree": average,
            "max_degree": int(chance.integers(average, 4 * average)),
            "min_community": smallest,
            "max_community": int(chance.integers(smallest, 4 * smallest)),
        }
        outcomes = set()
        for seed in range(3):
            try:
                outcomes.add(assert_as_asked(**settings, seed=seed))
            except gpucd.SettingsError as error:
                outcomes.add(str(error))
        assert len(outcomes) == 1, settings
        verdicts[outcomes == {None}] += 1
    assert min(verdicts[True], verdicts[False]) > 50


def test_the_seed_alone_fixes_the_graph():
    (first, truth), *others = (gpucd.lfr(20_000, seed=7, threads=threads) for threads in (1, 2, 5))
    for graph, labels in others:
        assert (graph.adjacency != first.adjacency).nnz == 0 and (labels == truth).all()
    assert first.adjacency.multiply(gpucd.lfr(20_000, seed=8)[0].adjacency).nnz < 0.01 * first.adjacency.nnz


def fitted_exponent(values, least, most):
    """By maximum likelihood, for a power law on the whole numbers from least to most."""
    support, mean_log = np.arange(least, most + 1.0), np.log(values[values >= least]).mean()
    return optimize.minimize_scalar(lambda tau: tau * mean_log + np.log((support**-tau).sum()), bounds=(-1, 6)).x


@pytest.mark.parametrize(("tau1", "tau2"), [(2, 1), (3, 2), (2.5, 0)])
def test_degrees_and_sizes_follow_their_power_laws(tau1, tau2):
    settings = {"average_degree": 8, "max_degree": 40, "min_community": 20, "max_community": 200}
    graph, truth = gpucd.lfr(100_000, tau1=tau1, tau2=tau2, **settings)
    degrees, sizes = np.diff(graph.adjacency.indptr), np.bincount(truth)
    assert fitted_exponent(degrees, degrees.min() + 1, 40) == pytest.approx(tau1, abs=0.02)
    assert fitted_exponent(sizes, 20, 200) == pytest.approx(tau2, abs=0.12)
    for values, least, most, tau in ((degrees, degrees.min() + 1, 40, tau1), (sizes, 20, 200, tau2)):
        law = np.cumsum(np.arange(least, most + 1.0) ** -tau)
        found = np.cumsum(np.bincount(values, minlength=most + 1)[least:])
        assert np.abs(found / found[-1] - law / law[-1]).max() < 1.63 / np.sqrt(found[-1])  # Kolmogorov, at 1%


def test_a_node_s_number_tells_nothing():
    graph, truth = gpucd.lfr(20_000)
    for values in (truth, np.diff(graph.adjacency.indptr)):
        assert abs(stats.spearmanr(np.arange(20_000), values).statistic) < 0.03
    assert np.mean(truth[1:] == truth[:-1]) < 0.03


def test_communities_are_as_random_as_after_many_more_switches():
    graph, truth = gpucd.lfr(600, mu=0, average_degree=8, max_degree=40, min_community=100, max_community=100)
    whole = nx.from_scipy_sparse_array(graph.adjacency)
    parts = [whole.subgraph(np.flatnonzero(truth == label).tolist()).copy() for label in range(6)]

    def figures():
        return np.mean([(nx.transitivity(part), nx.degree_assortativity_coefficient(part)) for part in parts], axis=0)

    made = figures()
    for part in parts:
        nx.double_edge_swap(part, 5 * within.SWEEPS * part.number_of_edges(), max_tries=10**6, seed=0)
    assert (np.abs(made - figures()) < [0.012, 0.04]).all()


def test_every_graph_with_the_degrees_comes_up():
    """Six nodes of degree 2 make 60 rings and 10 pairs of triangles."""
    settings = {"mu": 0, "average_degree": 2, "max_degree": 2, "min_community": 6, "max_community": 6}
    graph, truth = gpucd.lfr(6 * 5000, **settings)
    nodes = np.argsort(truth, kind="stable").reshape(-1, 6)
    pairs = np.array(list(itertools.combinations(range(6), 2))).T
    shapes = graph.adjacency[nodes[:, pairs[0]].ravel(), nodes[:, pairs[1]].ravel()].reshape(-1, 15)
    counts = np.unique(shapes, axis=0, return_counts=True)[1]
    assert len(counts) == 70 and stats.chisquare(counts).pvalue > 0.001


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n": 20, "mu": 0.5, "min_community": 20, "max_community": 20}, "n=20 and min_community=20 .* mu=0.5"),
        ({"n": 15}, "average_degree=20 is more than the number of other nodes, with n=15"),
        ({"max_degree": 10}, "average_degree=20 is more than max_degree=10"),
        ({"min_community": 60, "max_community": 50}, "min_community=60 is more than max_community=50"),
        ({"min_community": 2000}, "min_community=2000 is more than n=1000"),
        ({"min_community": 300, "max_community": 320}, "no sizes between .* add up to n=1000"),
        ({"max_degree": 100, "max_community": 50}, "max_degree=100 and mu=0.3 .* 70 .* max_community=50"),
        ({"average_degree": 2, "max_degree": 300, "max_community": 400}, "above average_degree=2"),
        ({"mu": 1, "max_degree": 600, "min_community": 500}, "600 neighbours outside its community"),
        ({"max_degree": 20, "min_community": 2, "max_community": 15}, "communities of 15 nodes or more"),
        ({"n": 10**9}, "n must be at most"),
        ({"n": 4 * 10**8}, "more than the limit of 2,000,000,000 edges"),
        ({"mu": 1.5}, "mu must be at most 1"),
        ({"mu": float("nan")}, "mu must be a finite number"),
        ({"tau1": -2}, "tau1 must be at least 0"),
        ({"seed": 0.5}, "seed must be a whole number"),
    ],
)
def test_conflicts_are_named(settings, message):
    with pytest.raises(gpucd.SettingsError, match=message):
        gpucd.lfr(**{"n": 1000, **settings})


def test_a_graph_beyond_the_memory_is_refused(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: type("Memory", (), {"available": 10**9}))
    with pytest.raises(gpucd.MemoryLimitError, match="100,000,000 edges"):
        gpucd.lfr(10_000_000)
