"""Small inputs with known answers, for every method on every backend."""

import dataclasses

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

import gpucd
from tests.support import SMALL, canonical, triangles


@pytest.fixture
def detect(method_and_device):
    """The CPU runs the default settings, and CUDA, which may be on the host, small ones."""
    small, device = method_and_device
    method = small if device == "cuda" else small.name
    return lambda graph, **options: gpucd.detect(graph, **{"method": method, "device": device, **options})


def test_a_cycle_has_several_optima_and_the_runs_repeat(detect):
    method = detect(nx.path_graph(2)).method
    if method in SMALL:
        method = dataclasses.replace(method, iterations=2)
    first, second = (detect(nx.cycle_graph(6), runs=30, method=method) for _ in range(2))
    assert first.run_modularity == pytest.approx([1 / 6] * 30)
    assert first.hits == 30
    assert len(np.unique(canonical(first.run_labels), axis=0)) >= 2
    np.testing.assert_array_equal(first.run_labels, second.run_labels)


@pytest.mark.parametrize("graph", [nx.path_graph(2), nx.star_graph(40)], ids=["edge", "star"])
def test_one_community(detect, graph):
    result = detect(graph)
    assert (result.n_communities, result.modularity) == (1, 0)


def test_an_isolated_node(detect):
    graph = triangles()
    graph.add_node(6)
    result = detect(graph)
    assert result.labels.tolist() == [0, 0, 0, 1, 1, 1, 2]
    assert result.modularity == pytest.approx(5 / 14)


@pytest.mark.parametrize("n", [0, 1, 3])
def test_no_edges(detect, n):
    result = detect(nx.empty_graph(n), runs=2)
    assert result.run_labels.tolist() == [list(range(n))] * 2
    assert result.run_modularity.tolist() == [0, 0]
    assert result.communities() == [{node} for node in range(n)]


def test_only_loops(detect):
    assert detect(nx.Graph([(0, 0), (1, 1)])).modularity == 1 / 2


@pytest.mark.parametrize("kind", ["networkx", "matrix", "file"])
def test_a_loop_counts_twice_in_the_degree(detect, kind, tmp_path):
    graph = triangles()
    graph.add_edge(0, 0)
    nx.write_edgelist(graph, tmp_path / "t.txt", data=False)
    source = {"networkx": graph, "matrix": nx.to_scipy_sparse_array(graph), "file": tmp_path / "t.txt"}[kind]
    assert detect(source).modularity == pytest.approx(47 / 128)


@pytest.mark.parametrize("weight", [1e-30, 1e20, np.int32(10000), 1e308, 5e-324])
def test_the_scale_of_the_weights_does_not_matter(detect, weight):
    assert detect(nx.to_scipy_sparse_array(triangles()).astype(type(weight)) * weight).modularity == pytest.approx(
        5 / 14
    )


def test_light_edges_beside_a_heavy_one(detect):
    graph = nx.Graph([(0, 1, {"weight": 2**40}), (2, 3), (4, 5)])
    assert detect(graph).labels.tolist() == [0, 0, 1, 1, 2, 2]


def test_a_graph_of_ties_ends(detect):
    assert detect(nx.to_scipy_sparse_array(nx.complete_bipartite_graph(3, 3)) * 0.1).modularity == pytest.approx(0)


@pytest.mark.parametrize(("resolution", "communities", "modularity"), [(0.25, 1, 3 / 4), (1, 2, 5 / 14)])
def test_resolution(detect, resolution, communities, modularity):
    result = detect(triangles(), resolution=resolution)
    assert (result.n_communities, result.modularity) == (communities, pytest.approx(modularity))


@pytest.mark.parametrize("seed", [2**31, 2**63 - 1, 2**64 - 1, -1, np.uint64(2**63)])
def test_large_seeds(detect, seed):
    result = detect(triangles(), seed=seed, runs=2)
    assert result.run_modularity == pytest.approx([5 / 14] * 2)
    assert result.run_seeds.tolist() == [int(seed) % 2**64, (int(seed) + 1) % 2**64]


@pytest.mark.parametrize("weight", [-7, np.nan, np.inf])
@pytest.mark.parametrize(
    "convert", [nx.Graph, nx.to_scipy_sparse_array, lambda g: sparse.coo_matrix(nx.to_numpy_array(g))]
)
def test_a_bad_weight_is_named(detect, weight, convert):
    graph = triangles()
    graph[2][3]["weight"] = weight
    with pytest.raises(gpucd.InputError, match="edge between 2 and 3 has weight"):
        detect(convert(graph))
