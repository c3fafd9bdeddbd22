"""The one objective, in integers.

    quality = internal weight / total weight - factor * sum over communities of (out-share * in-share)

A community's share is the sum of its nodes' sizes over the sum of all sizes. With degrees as both sizes and
the resolution as the factor, this is modularity; with out- and in-degrees, directed modularity; and with sizes of
1, the constant Potts model. Which way an internal edge points never matters. Both sums are exact integers, so they
do not depend on the order of addition, and updating them after a move gives the same bits as computing them again.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gpucd.adjacency import both_ways
from gpucd.errors import SettingsError
from gpucd.graph import Graph
from gpucd.jit import helper

_TOTAL_BITS = 61  # fixed-point totals stay below 2^61, which leaves room for rounding and for differences
_LARGEST_FACTOR = 1e100  # it parts all nodes, as a larger one would, and its gains do not overflow


class Edges(NamedTuple):
    """The signed incidence matrix: each edge between two different nodes, once."""

    tails: NDArray[np.uint32]  # [edges]
    heads: NDArray[np.uint32]  # [edges]
    weights: NDArray[np.int64]  # [edges], or empty when every weight is 1


class Arcs(NamedTuple):
    """The same edges in both directions, as sorted adjacency lists."""

    offsets: NDArray[np.uint32]  # [n + 1]
    neighbours: NDArray[np.uint32]  # [2 * edges]
    weights: NDArray[np.int64]  # [2 * edges], or empty when every weight is 1


class Scale(NamedTuple):
    """What turns the two integer sums into a quality."""

    loop_weight: int  # loops are internal in every partition
    edge_weight: int  # of all other edges
    total_weight: float
    pair_unit: float  # a power of two that brings out-size * in-size into fixed point
    total_pairs: float


class Objective(NamedTuple):
    edges: Edges
    arcs: Arcs
    sizes: NDArray[np.int64]  # [sides, n]: out-sizes first and in-sizes last, in one row if they are the same
    scale: Scale

    @property
    def n_nodes(self) -> int:
        return int(self.sizes.shape[1])

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in (*self.edges, *self.arcs, self.sizes))

    def with_sizes(self, sizes: NDArray[np.int64]) -> "Objective":
        """The objective on the same edges with other node sizes."""
        pairs = float(sizes[0].sum()) * float(sizes[-1].sum()) or 1.0
        unit = math.ldexp(1.0, _TOTAL_BITS - math.frexp(pairs)[1])
        return self._replace(sizes=sizes, scale=self.scale._replace(pair_unit=unit, total_pairs=pairs * unit))


@helper
def weight_at(weights: NDArray[np.int64], index: Any) -> Any:
    return weights[index] if weights.size else 1


@helper
def pair_term(scale: Scale, out_size: Any, in_size: Any) -> Any:
    """One community's out-size * in-size, in fixed point."""
    return np.int64(np.float64(out_size) * np.float64(in_size) * scale.pair_unit)


@helper
def quality(scale: Scale, internal: Any, pairs: Any, factor: Any) -> Any:
    """Combine the weight of the internal edges and the sum of the communities' pair terms."""
    return (internal + scale.loop_weight) / scale.total_weight - factor * (pairs / scale.total_pairs)


@helper
def pull_of(scale: Scale, factor: Any) -> Any:
    """What turns out-size * in-size into units of weight.

    Joining a community gains the weight towards it, less pull * (the node's out-size * its in-size + the node's
    in-size * its out-size).
    """
    return np.minimum(factor, _LARGEST_FACTOR) * scale.total_weight * scale.pair_unit / scale.total_pairs


def row_sums(offsets: NDArray[np.uint32], weights: NDArray[np.int64]) -> NDArray[np.int64]:
    """Each node's total over its arcs, where no weights mean that all are 1."""
    running = np.concatenate(([0], np.cumsum(weights)))[offsets] if weights.size else offsets
    return np.diff(running).astype(np.int64)


def to_fixed_point(values: NDArray[np.float64]) -> NDArray[np.int64]:
    """Scale positive values by the largest power of two at which twice their sum fits. No value becomes 0."""
    relative = np.ldexp(values, -math.frexp(values.max(initial=0))[1])  # so that the sum cannot overflow
    shift = _TOTAL_BITS - math.frexp(2 * relative.sum())[1]
    return np.maximum(np.rint(np.ldexp(relative, shift)).astype(np.int64), 1)


_objectives: WeakKeyDictionary[Graph, Objective] = WeakKeyDictionary()


def modularity_objective(graph: Graph) -> Objective:
    """Modularity on `graph`, built once for as long as the graph lives."""
    if graph not in _objectives:
        _objectives[graph] = _build(graph)
    return _objectives[graph]


def _build(graph: Graph) -> Objective:
    matrix = graph.adjacency
    all_equal = (matrix.data == matrix.data[:1]).all()
    weights = np.empty(0, np.int64) if all_equal else to_fixed_point(matrix.data)
    if not graph.directed:
        return _undirected(matrix, weights)
    values = np.ones(matrix.nnz, np.int64) if all_equal else weights
    arcs = sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)
    folded = both_ways(arcs)
    objective = _undirected(folded, folded.data if folded.data.max(initial=1) > 1 else folded.data[:0])
    return objective.with_sizes(np.stack([arcs.sum(axis=1), arcs.sum(axis=0)]))


def _undirected(matrix: sparse.csr_array, weights: NDArray[np.int64]) -> Objective:
    n = matrix.shape[0]
    offsets, columns = matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32)
    rows = np.repeat(np.arange(n, dtype=np.uint32), np.diff(matrix.indptr))

    def weights_of(chosen: NDArray[Any]) -> NDArray[np.int64]:
        return weights[chosen] if weights.size else weights

    upper, is_loop = np.flatnonzero(rows < columns), rows == columns
    edges, arcs = Edges(rows.take(upper), columns.take(upper), weights_of(upper)), Arcs(offsets, columns, weights)
    loops = np.zeros(n, np.int64)
    if is_loop.any():
        loops[rows[is_loop]] = weights[is_loop] if weights.size else 1
        offsets[1:] -= np.cumsum(loops > 0, dtype=np.uint32)
        arcs = Arcs(offsets, columns[~is_loop], weights_of(~is_loop))
    degrees = row_sums(offsets, arcs.weights) + 2 * loops
    sizes = degrees[None]
    loop_weight, total_weight = int(loops.sum()), int(degrees.sum()) // 2
    scale = Scale(loop_weight, total_weight - loop_weight, float(total_weight) or 1.0, 1.0, 1.0)
    return Objective(edges, arcs, sizes, scale).with_sizes(sizes)


class Measure(NamedTuple):
    """An objective as users state it: its value is unit * quality + offset * resolution."""

    objective: Objective
    factor: float = 1.0  # at resolution 1
    unit: float = 1.0
    offset: float = 0.0

    def factors(self, resolutions: NDArray[np.float64]) -> NDArray[np.float64]:
        if not math.isfinite(self.factor * float(resolutions.max()) + self.unit):
            raise SettingsError("the resolution and the weights are too far apart in scale to be compared")
        return self.factor * resolutions

    def values(self, qualities: Any, resolutions: Any) -> Any:
        return self.unit * qualities + self.offset * resolutions


def _potts(graph: Graph) -> Measure:
    """The sum, over communities, of the internal weight less the resolution for each pair of nodes.

    V. A. Traag, P. Van Dooren and Y. Nesterov, Physical Review E 84, 016114, 2011. If directed, pairs are ordered.
    """
    n, share = graph.n_nodes, 1 if graph.directed else 0.5
    with np.errstate(over="ignore"):
        total = share * float(graph.adjacency.data.sum() + (0 if graph.directed else graph.adjacency.trace())) or 1.0
    objective = modularity_objective(graph).with_sizes(np.ones((1, n), np.int64))
    return Measure(objective, share * n * n / total, total, share * n)


OBJECTIVES: dict[str, Callable[[Graph], Measure]] = {
    "modularity": lambda graph: Measure(modularity_objective(graph)),
    "cpm": _potts,
}
