"""The graph value, and its making from a SciPy matrix or a NetworkX graph."""

import sys
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from gpucd.errors import InputError

# A header can declare any number of nodes in a few bytes, so the limit is what a large machine can hold.
MAX_NODES = 500_000_000
# Both directions of every edge must have a 32-bit position.
MAX_EDGES = 2_000_000_000

_ROUNDING_STEPS = 8


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Graph:
    """An undirected graph with positive weights, checked once so that it can be used many times.

    `source` is a symmetric SciPy sparse matrix or an undirected NetworkX graph, and is never changed.
    `weight` names NetworkX's edge attribute; None ignores weights. `nodes` names a matrix's rows.

    As in NetworkX, parallel edges add up, and a loop of weight w is stored as w and adds 2w to the degree.
    An edge of weight zero is no edge.
    """

    nodes: Sequence[Hashable]
    adjacency: sparse.csr_array  # float64 [n, n], symmetric, rows sorted, read-only
    n_edges: int  # loops included
    directed: bool

    def __init__(
        self, source: object, *, weight: str | None = "weight", nodes: Sequence[Hashable] | None = None
    ) -> None:
        if _is_networkx(source):
            if nodes is not None:
                raise InputError("nodes= names the rows of a matrix; a NetworkX graph has its own names")
            nodes, matrix = _from_networkx(source, weight)
        elif isinstance(source, Graph):
            nodes, matrix = _from_matrix(source.adjacency, weight, source.nodes if nodes is None else nodes)
        elif sparse.issparse(source):
            nodes, matrix = _from_matrix(source, weight, nodes)
        else:
            raise InputError(
                f"cannot make a graph from a {type(source).__name__}: give a SciPy sparse matrix, "
                "an undirected NetworkX graph, or a file through gpucd.read_graph"
            )
        _check_weights(matrix, nodes)
        self._keep(_symmetric(matrix, nodes, getattr(source, "dtype", matrix.dtype)), nodes)

    @classmethod
    def trusted(cls, adjacency: sparse.csr_array) -> Self:
        """Take over a matrix that gpucd made to be an `adjacency`, with no copy and no check."""
        graph = cls.__new__(cls)
        graph._keep(adjacency, range(adjacency.shape[0]))
        return graph

    def _keep(self, matrix: sparse.csr_array, nodes: Sequence[Hashable]) -> None:
        for array in (matrix.data, matrix.indices, matrix.indptr):
            array.flags.writeable = False
        n_edges = (matrix.nnz + int(np.count_nonzero(matrix.diagonal()))) // 2
        vars(self).update(nodes=nodes, adjacency=matrix, n_edges=n_edges, directed=False)

    @property
    def n_nodes(self) -> int:
        return len(self.nodes)

    def __repr__(self) -> str:
        return f"Graph({self.n_nodes:,} nodes, {self.n_edges:,} edges)"


def check_size(n_nodes: int, n_edges: int) -> None:
    """Refuse a graph beyond the limits, before anything of that size is allocated."""
    for count, limit, kind in ((n_nodes, MAX_NODES, "nodes"), (n_edges, MAX_EDGES, "edges")):
        if count > limit:
            raise InputError(f"the graph has {count:,} {kind}, and the limit is {limit:,}")


def both_ways(arcs: sparse.csr_array) -> sparse.csr_array:
    """The adjacency in which each arc is an undirected edge. Opposite arcs add up, and a loop stays as it is."""
    return _canonical(arcs + (sparse.triu(arcs, 1) + sparse.tril(arcs, -1)).T)


def _is_networkx(source: object) -> bool:
    networkx = sys.modules.get("networkx")  # whoever holds such a graph has imported it
    return networkx is not None and isinstance(source, networkx.Graph)


def _from_networkx(source: Any, weight: str | None) -> tuple[Sequence[Hashable], sparse.csr_array]:
    if source.is_directed():
        raise InputError("directed graphs are not supported: pass graph.to_undirected()")
    nodes = tuple(source)
    position = {node: index for index, node in enumerate(nodes)}
    rows, columns, weights = [], [], []
    weight_found = weight in (None, "weight") or source.number_of_edges() == 0
    for tail, head, attributes in source.edges(data=True):
        weight_found = weight_found or weight in attributes
        value = attributes.get(weight, 1)
        try:
            number = float(value)
        except (TypeError, ValueError, OverflowError):
            raise _bad_weight(tail, head, value) from None
        if number < 0:  # a parallel edge could hide it in the sum
            raise _bad_weight(tail, head, value)
        rows.append(position[tail])
        columns.append(position[head])
        weights.append(number)
    if not weight_found:
        raise InputError(f"no edge has the attribute {weight!r}")
    one_way = sparse.csr_array((weights, (rows, columns)), shape=(len(nodes), len(nodes)), dtype=np.float64)
    return nodes, both_ways(one_way)


def _from_matrix(
    source: Any, weight: str | None, nodes: Sequence[Hashable] | None
) -> tuple[Sequence[Hashable], sparse.csr_array]:
    if source.ndim != 2 or source.shape[0] != source.shape[1]:
        raise InputError(f"an adjacency matrix must be square, and this one has shape {source.shape}")
    if source.dtype.kind not in "biuf":
        raise InputError(f"weights must be real numbers, and this matrix holds {source.dtype}")
    if weight not in (None, "weight"):
        raise InputError(f"weight={weight!r} names an edge attribute, which only a NetworkX graph has")
    size = source.shape[0]
    check_size(size, source.nnz // 2)
    if nodes is None:
        nodes = range(size)
    elif not isinstance(nodes, range):
        nodes = tuple(nodes)
        if len(set(nodes)) != len(nodes):
            raise InputError("node names must be distinct")
    if len(nodes) != size:
        raise InputError(f"{len(nodes):,} node names were given for {size:,} rows")
    matrix = _canonical(source.astype(np.float64, copy=True))
    if weight is None or source.dtype.kind == "b":
        matrix.data[:] = 1
    return nodes, matrix


def _canonical(owned: Any) -> sparse.csr_array:
    """Sort the rows, add up repeated entries and drop zeros, in place where possible."""
    matrix = sparse.csr_array(owned)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix


def _ends(matrix: sparse.csr_array, entry: int) -> tuple[int, int]:
    return int(np.searchsorted(matrix.indptr, entry, side="right")) - 1, int(matrix.indices[entry])


def _bad_weight(tail: Hashable, head: Hashable, value: object) -> InputError:
    return InputError(
        f"the edge between {tail!r} and {head!r} has weight {value!r}; weights must be finite and not negative"
    )


def _check_weights(matrix: sparse.csr_array, nodes: Sequence[Hashable]) -> None:
    good = (matrix.data > 0) & (matrix.data < np.inf)
    if not good.all():
        entry = int(good.argmin())
        row, column = _ends(matrix, entry)
        raise _bad_weight(nodes[row], nodes[column], float(matrix.data[entry]))


def _symmetric(matrix: sparse.csr_array, nodes: Sequence[Hashable], dtype: np.dtype[Any]) -> sparse.csr_array:
    """The matrix, with the two directions made equal where they differ only by rounding in `dtype`."""
    difference = abs(matrix - matrix.T)
    if not difference.nnz:
        return matrix
    larger = _canonical(matrix.maximum(matrix.T))
    rounding = _ROUNDING_STEPS * float(np.finfo(dtype).eps) if dtype.kind == "f" else 0.0
    unequal = _canonical(difference > rounding * larger)
    if unequal.nnz:
        row, column = _ends(unequal, 0)
        raise InputError(
            f"the adjacency is not symmetric: {nodes[row]!r} to {nodes[column]!r} has weight "
            f"{matrix[row, column]}, and the way back {matrix[column, row]}; directed graphs are not supported"
        )
    return larger
