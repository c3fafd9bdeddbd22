import sys
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pandas as pd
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


@pytest.mark.parametrize(
    "make",
    [
        T.toarray,
        lambda: T.toarray().astype(bool),
        lambda: np.asfortranarray(T.toarray(), np.float16),
        lambda: sparse.csr_matrix(T).todense(),
        lambda: pd.DataFrame(T.toarray()),
        lambda: pd.DataFrame(T.toarray()).iloc[:, ::-1],
        lambda: pd.DataFrame(T.toarray(), columns=list("012345")).convert_dtypes(),
        lambda: pd.DataFrame(np.where(T.toarray(), 1, np.nan)),
        lambda: pd.DataFrame(T_EDGES[::-1]),
        lambda: pd.DataFrame(T_EDGES * 2, columns=["target", "source"], dtype="category"),
        lambda: pd.DataFrame(T_EDGES, columns=["a", "b"], dtype="Int64").assign(Weight=1.0),
    ],
)
def test_dense_arrays_and_tables_give_the_same_graph_and_are_left_alone(make):
    given = make()
    graph = gpucd.Graph(given)
    assert (list(graph.nodes), graph.directed, (graph.adjacency != T).nnz) == (list(range(6)), False, 0)
    np.testing.assert_array_equal(given, make())


def test_a_square_table_with_named_rows():
    graph = gpucd.Graph(pd.DataFrame(T.toarray(), index=list("abcdef")))
    assert (graph.nodes, (graph.adjacency != T).nnz) == (tuple("abcdef"), 0)


@pytest.mark.parametrize("base", ["spmatrix", "sparray"])
def test_cupy_s_arrays(request, monkeypatch, base):
    if request.config.getoption("--gpu"):
        import cupy
        from cupyx.scipy.sparse import csr_matrix

        given = cupy.asarray(T.toarray()), csr_matrix(sparse.csr_matrix(T, dtype=float))
    else:  # both kinds have `get`, which gives NumPy's and SciPy's
        request.getfixturevalue("machine")
        monkeypatch.setitem(sys.modules, "cupyx.scipy.sparse", SimpleNamespace(**{base: SimpleNamespace}))
        given = sys.modules["cupy"].asarray(T.toarray()), SimpleNamespace(get=lambda: T)
    assert [(gpucd.Graph(matrix).adjacency != T).nnz for matrix in given] == [0, 0]


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize("library", ["networkx", "igraph"])
@pytest.mark.parametrize("weight", ["weight", None])
def test_graph_objects_agree_with_networkx(kind, library, weight):
    chance, expected = np.random.default_rng(0), kind()
    expected.add_nodes_from("jihgfedcba")
    for tail, head in chance.choice(list("abcdefghi"), (40, 2)).tolist():
        expected.add_edge(tail, head, **({"weight": chance.integers(1, 9) / 4} if chance.random() < 0.8 else {}))
    given = expected
    if library == "igraph":
        given = pytest.importorskip("igraph").Graph.from_networkx(expected, vertex_attr_hashable="name")
    graph = gpucd.Graph(given, weight=weight)
    assert (graph.nodes, graph.directed) == (tuple(expected), expected.is_directed())
    np.testing.assert_array_equal(graph.adjacency.toarray(), nx.to_numpy_array(expected, weight=weight))


def test_a_table_keeps_its_names_and_takes_named_columns():
    table = pd.DataFrame({"year": [1, 2, 3], "boss": ["b", 7, "b"], "clerk": [(0, 1), "b", (0, 1)], "n": [1, 2, 3]})
    graph = gpucd.Graph(table, source="boss", target="clerk", weight="n", directed=True)
    assert graph.nodes == ("b", (0, 1), 7)
    assert graph.adjacency.toarray().tolist() == [[0, 4, 0], [0, 0, 0], [2, 0, 0]]
    assert gpucd.Graph(table[:0], source="boss", target="clerk").n_nodes == 0


@pytest.mark.parametrize("seed", range(20))
def test_any_asymmetry_makes_a_matrix_directed(seed):
    chance, matrix = np.random.default_rng(seed), T.toarray().astype(float)
    row, column = chance.permutation(6)[:2]
    matrix[row, column] += 1e-9 if matrix[row, column] else 1e-300
    assert gpucd.Graph(matrix).directed


def test_folding():
    arcs = np.array([[1, 1, 1], [1, 0, 0], [0, 0, 0]])
    assert gpucd.Graph(arcs, directed=False).adjacency.toarray().tolist() == [[1, 1, 1], [1, 0, 0], [1, 0, 0]]
    for given in (2 * arcs, nx.DiGraph(2 * arcs), gpucd.Graph(2 * arcs)):
        assert gpucd.Graph(given, directed=False).adjacency.toarray().tolist() == [[2, 4, 2], [4, 0, 0], [2, 0, 0]]
    assert gpucd.Graph(nx.DiGraph(arcs), directed=False).adjacency[0, 1] == 2  # it has weights, though all are 1
    assert gpucd.Graph(nx.MultiDiGraph([(0, 1), (1, 0), (1, 2), (1, 2)]), directed=False).adjacency[0, 1] == 1
    assert gpucd.Graph(T, directed=True).n_edges == 14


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
        (T[:4], {}, r"square.*\(4, 6\)"),
        (T * 1j, {}, "real numbers"),
        (np.array(T_EDGES), {}, r"square.*\(7, 2\)"),
        (sparse.csr_array(([1.0], [9], [0, 1, 1]), shape=(2, 2)), {}, "damaged"),
        (pd.DataFrame({"from": [1, 2], "to": [2, None]}), {}, "row 1: an edge needs two nodes"),
        (pd.DataFrame({"from": [1, 2], "to": ["2", "x"]}), {}, "the node 2, and the other '2'"),
        (pd.DataFrame({"from": [1], "to": [2], "weight": [-1]}), {}, "row 0: the weight"),
        (pd.DataFrame({"from": [1], "to": [2], "count": [3]}), {}, "may hold weights"),
        (pd.crosstab(pd.Series(list("abca")), pd.Series(list("bcbc"))), {}, "not square"),
        (pd.DataFrame(T.toarray()[:5]), {}, "could be a matrix"),
        (pd.DataFrame({"from": [1], "to": [[2, 3]]}), {}, "must name one node"),
        (pd.DataFrame([[0, 1], [1, 2]]), {}, "edges or a matrix"),
        (T_EDGES, {}, "from a list"),
        (None, {}, "from a NoneType"),
        (triangles("heavy"), {}, "between 0 and 1 has weight 'heavy'"),
        (triangles(None), {}, "has weight None"),
        (nx.MultiGraph([(0, 1, {"weight": 5}), (0, 1, {"weight": -1})]), {}, "has weight -1"),
        (triangles(), {"weight": "wieght"}, "no edge has the attribute 'wieght'"),
        (T, {"weight": "strength"}, "does not apply to a matrix"),
        (T, {"nodes": "abc"}, "3 node names were given for 6 rows"),
        (T, {"nodes": "aabbcc"}, "distinct"),
        (sparse.coo_array((2_000_000_000, 2_000_000_000)), {}, "limit is 500,000,000"),
    ],
)
def test_refusals(source, options, message):
    with pytest.raises(gpucd.InputError, match=message):
        gpucd.Graph(source, **options)
