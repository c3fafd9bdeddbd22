import networkx as nx
import numpy as np
import pytest
from scipy import sparse

import gpucd
from tests.support import T_EDGES, triangles

T = nx.to_scipy_sparse_array(triangles())


def untidy_coo():
    """Unsorted, with an explicit zero, and the bridge in two halves."""
    entries = [(0, 5, 0), (2, 3, 0.5), (2, 3, 0.5), (3, 2, 1)]
    entries += [(*ends, 1) for edge in T_EDGES[::-1] if edge != (2, 3) for ends in (edge, edge[::-1])]
    rows, columns, weights = zip(*entries, strict=True)
    return sparse.coo_array((weights, (rows, columns)))


def unsorted_csr():
    order = np.concatenate([np.arange(*T.indptr[row : row + 2])[::-1] for row in range(6)])
    return sparse.csr_array((np.ones(14), T.indices[order].astype(np.int64), T.indptr.astype(np.int64)))


@pytest.mark.parametrize(
    "make", [untidy_coo, unsorted_csr, T.tocsc, T.tolil, T.todok, T.todia, lambda: sparse.csr_matrix(T, dtype=bool)]
)
def test_any_sparse_matrix_gives_the_same_graph_and_is_left_alone(make):
    matrix, before = make(), make()
    graph = gpucd.Graph(matrix)
    assert (list(graph.nodes), graph.n_nodes, graph.n_edges, graph.directed) == (list(range(6)), 6, 7, False)
    assert (graph.adjacency != T).nnz == 0
    assert gpucd.detect(matrix).modularity == pytest.approx(5 / 14)
    for name in {"data", "indices", "row"} & set(dir(matrix)):
        np.testing.assert_array_equal(getattr(matrix, name), getattr(before, name))


def test_a_graph_shares_nothing_with_its_source_and_cannot_change():
    matrix = T.astype(float)
    graph = gpucd.Graph(matrix)
    matrix.data[:] = 7
    assert graph.adjacency.sum() == 14
    with pytest.raises(ValueError, match="read-only"):
        graph.adjacency.data[0] = 2
    with pytest.raises(AttributeError):
        graph.nodes = ()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_rounding_does_not_make_a_matrix_directed(dtype):
    adjacency = nx.to_scipy_sparse_array(nx.karate_club_graph(), dtype=dtype)
    scaling = sparse.diags_array(adjacency.sum(axis=1) ** -0.5)
    matrix = scaling @ adjacency @ scaling
    assert (matrix != matrix.T).nnz > 0
    np.testing.assert_array_equal(gpucd.Graph(matrix).adjacency.toarray(), matrix.maximum(matrix.T).toarray())


def test_parallel_edges_add_up():
    graph = nx.MultiGraph(T_EDGES + [(2, 3)] * 4)
    for weight in ("weight", None):
        result = gpucd.detect(graph, weight=weight)
        assert (result.communities(), result.modularity) == ([{0, 1}, {2, 3}, {4, 5}], pytest.approx(20 / 121))


def test_node_objects_come_back():
    names = [1, "1", "01", (0, 1), -5, 2**63]
    result = gpucd.detect(nx.relabel_nodes(triangles(), dict(enumerate(names))))
    assert list(result.nodes) == result.to_frame()["node"].tolist() == names
    assert result.communities() == [set(names[:3]), set(names[3:])]


def test_weights_count_unless_they_are_turned_off():
    club = nx.karate_club_graph()
    assert gpucd.detect(club, runs=5).modularity == pytest.approx(0.444904, abs=1e-6)
    for source in (club, gpucd.Graph(club), nx.to_scipy_sparse_array(club)):
        assert gpucd.detect(source, runs=5, weight=None).modularity == pytest.approx(0.419790, abs=1e-6)


def test_another_attribute_as_the_weight():
    graph = nx.Graph([(0, 1, {"strength": 3, "weight": 9}), (1, 2)])
    assert gpucd.Graph(graph, weight="strength").adjacency.data.tolist() == [3, 3, 1, 1]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (nx.DiGraph(T_EDGES), {}, "directed"),
        (sparse.triu(T), {}, "not symmetric: 0 to 1"),
        (T + 1e-9 * sparse.triu(T), {}, "not symmetric: 0 to 1"),
        (T[:4], {}, r"square.*\(4, 6\)"),
        (T * 1j, {}, "real numbers"),
        (T.toarray(), {}, "from a ndarray"),
        (T_EDGES, {}, "from a list"),
        (None, {}, "from a NoneType"),
        (triangles("heavy"), {}, "between 0 and 1 has weight 'heavy'"),
        (triangles(None), {}, "has weight None"),
        (nx.MultiGraph([(0, 1, {"weight": 5}), (0, 1, {"weight": -1})]), {}, "has weight -1"),
        (triangles(), {"weight": "wieght"}, "no edge has the attribute 'wieght'"),
        (T, {"weight": "strength"}, "only a NetworkX graph"),
        (T, {"nodes": "abc"}, "3 node names were given for 6 rows"),
        (T, {"nodes": "aabbcc"}, "distinct"),
        (sparse.coo_array((2_000_000_000, 2_000_000_000)), {}, "limit is 500,000,000"),
    ],
)
def test_refusals(source, options, message):
    with pytest.raises(gpucd.InputError, match=message):
        gpucd.Graph(source, **options)
