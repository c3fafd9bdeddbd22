"""Directed modularity and the constant Potts model, for every method on every backend."""

import networkx as nx
import numpy as np
import pytest

import gpucd
from tests.support import triangles

CYCLES = nx.DiGraph([(0, 1), (1, 2), (2, 0), (3, 4), (4, 5), (5, 3), (2, 3)])


def potts(graph, communities, resolution):
    pairs = sum(len(nodes) * (len(nodes) - 1) for nodes in communities) / (1 if graph.is_directed() else 2)
    return sum(graph.subgraph(nodes).size("weight") for nodes in communities) - resolution * pairs


def partitions(nodes):
    if not nodes:
        yield []
        return
    for rest in partitions(nodes[1:]):
        yield [{nodes[0]}, *rest]
        yield from ([*rest[:at], part | {nodes[0]}, *rest[at + 1 :]] for at, part in enumerate(rest))


def random_graph(seed, n, directed=True):
    """With a loop and an isolated node, and with weights for odd seeds."""
    graph, chance = nx.gnm_random_graph(n - 1, 2 * n, seed, directed), np.random.default_rng(seed)
    graph.add_edge(0, 0)
    graph.add_node(n - 1)
    for *_, attributes in graph.edges(data=True) if seed % 2 else ():
        attributes["weight"] = chance.lognormal()
    return graph


def test_known_optima(method_and_device):
    options = dict(zip(("method", "device"), method_and_device, strict=True))
    assert gpucd.detect(CYCLES, **options).modularity == pytest.approx(18 / 49)
    assert gpucd.detect(CYCLES, directed=False, **options).modularity == pytest.approx(5 / 14)
    result = gpucd.detect(triangles(), objective="cpm", resolution=0.5, **options)
    assert (result.quality, result.modularity) == pytest.approx((3, 5 / 14))


@pytest.mark.parametrize("seed", [0, 1])
def test_the_figures_are_those_of_the_labels(method_and_device, seed):
    graph, (method, device) = random_graph(seed, 24), method_and_device
    for objective, resolution in (("modularity", 1.3), ("cpm", 0.2)):
        result = gpucd.detect(graph, method=method, device=device, objective=objective, resolution=resolution)
        found = result.communities()
        assert all(nx.is_weakly_connected(graph.subgraph(nodes)) for nodes in found)
        expected = nx.community.modularity(graph, found, resolution=1 if objective == "cpm" else resolution)
        assert result.modularity == pytest.approx(expected, abs=1e-13)
        assert result.quality == pytest.approx(potts(graph, found, resolution) if objective == "cpm" else expected)


@pytest.mark.parametrize("seed", range(6))
def test_the_default_finds_what_exhaustive_search_does(seed):
    graph = random_graph(seed, 7, directed=seed < 4)
    everything = list(partitions(list(graph)))
    best = max(nx.community.modularity(graph, parts) for parts in everything)
    assert gpucd.detect(graph).quality == pytest.approx(best)
    best = max(potts(graph, parts, 0.6) for parts in everything)
    assert gpucd.detect(graph, objective="cpm", resolution=0.6).quality == pytest.approx(best)


def test_scoring_a_directed_graph():
    graph, labels = random_graph(1, 30), np.arange(30) % 4
    expected = nx.community.modularity(graph, nx.utils.groups(dict(enumerate(labels))).values())
    assert gpucd.modularity(graph, labels) == pytest.approx(expected, abs=1e-14)
    assert gpucd.reference.modularity(gpucd.Graph(graph), [labels]) == pytest.approx([expected])


def test_cpm_ranks_the_runs_and_reports_in_its_own_units():
    seen, graph = [], random_graph(0, 200, directed=False)
    result = gpucd.detect(graph, method="leiden", objective="cpm", resolution=0.1, runs=20, callback=seen.append)
    assert result.best_run == result.run_quality.argmax() != result.run_modularity.argmax()
    assert seen[-1].quality == pytest.approx(result.quality) and result.history[0] == pytest.approx(1)  # the loop


@pytest.mark.parametrize("n", [0, 3])
def test_no_edges(n):
    for objective in ("modularity", "cpm"):
        result = gpucd.detect(nx.empty_graph(n, nx.DiGraph), objective=objective)
        assert (result.n_communities, result.modularity, result.quality) == (n, 0, pytest.approx(0))


def test_the_resolution_of_a_directed_graph_can_be_fitted():
    graph = nx.planted_partition_graph(20, 15, 0.5, 0.005, seed=0, directed=True)
    result = gpucd.detect(graph, method="leiden", resolution="auto")
    assert (result.resolution_settled, result.compare(np.arange(300) // 15).ari) == (True, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"objective": "map"}, "'modularity' or 'cpm'"),
        ({"objective": "cpm", "resolution": "auto"}, "give cpm a number"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(gpucd.SettingsError, match=message):
        gpucd.detect(CYCLES, **options)
