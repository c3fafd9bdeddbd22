"""From the edges that a file or a table lists to an adjacency: directions, and what repeats mean."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gpucd.adjacency import FOLDED, UNWEIGHTED, Parts, check_size, check_weights, fold
from gpucd.errors import counted

Ends = NDArray[np.int32]  # [edges, 2]: positions among the nodes
OneWay = bool | NDArray[np.bool_] | None  # for all edges, for each, or None where the source does not say


class Weights(NamedTuple):
    values: NDArray[np.float64]  # [edges], finite and not negative
    origin: str  # such as "column 3"


def from_edges(
    nodes: Sequence[Hashable], ends: Ends, weights: Weights | None, one_way: OneWay, directed: bool | None
) -> Parts:
    """Without weights, a repeated pair is one edge. With them, repeats add up, unless every edge is mirrored."""
    one_way = bool(directed) if one_way is None else one_way
    has_arcs = bool(np.any(one_way))
    directed = has_arcs if directed is None else directed
    values = None if weights is None else weights.values
    notes = [UNWEIGHTED if weights is None else f"weights from {weights.origin}"]
    if has_arcs and not directed:
        notes.append(FOLDED)
    if has_arcs and directed and not np.all(one_way):
        back = np.logical_not(one_way) & (ends[:, 0] != ends[:, 1])
        ends = np.concatenate((ends, ends[back, ::-1]))
        values = None if values is None else np.concatenate((values, values[back]))
        notes.append(f"{counted(int(back.sum()), 'undirected edge')} taken both ways")
    if values is not None and not values.all():
        notes.append(f"{counted(int((values == 0).sum()), 'edge')} of weight 0 left out")
        ends, values = ends[values > 0], values[values > 0]
    check_size(len(nodes), len(ends) // 2)

    matrix = _pattern(len(nodes), ends) if values is None else _sums(len(nodes), ends, values)
    repeats = len(ends) - matrix.nnz
    if not (has_arcs and directed):
        arcs, matrix = matrix, fold(matrix)
        loops = int(np.count_nonzero(arcs.diagonal()))
        is_mirrored = matrix.nnz == arcs.nnz if values is None else matrix is arcs
        if not is_mirrored:
            repeats += arcs.nnz - (matrix.nnz + loops) // 2
        elif arcs.nnz > loops:
            notes.append("every edge listed both ways")
    check_size(len(nodes), matrix.nnz if directed else matrix.nnz // 2)
    if values is None:
        matrix.data = np.ones(matrix.nnz)
    else:
        check_weights(matrix, nodes)  # a sum can overflow
    if repeats:
        notes.append(f"{counted(repeats, 'repeated pair')} {'merged' if values is None else 'added up'}")
    return Parts(nodes, matrix, directed, tuple(notes))


def _pattern(size: int, ends: Ends) -> sparse.csr_array:
    """Each distinct arc, as a boolean. Sorting pairs as single words is quicker than SciPy's way."""
    keys = ends[:, 0].astype(np.int64)
    keys <<= 32
    keys |= ends[:, 1]
    keys.sort()
    is_new = np.concatenate(([True], keys[1:] != keys[:-1]))
    keys = keys if is_new.all() else keys[is_new]
    offsets = keys.searchsorted(np.arange(size + 1) << 32).astype(sparse.get_index_dtype(maxval=len(keys)))
    return sparse.csr_array((np.ones(len(keys), bool), keys.astype(np.int32), offsets), shape=(size, size))


def _sums(size: int, ends: Ends, values: NDArray[np.float64]) -> sparse.csr_array:
    arcs = sparse.csr_array((values, (ends[:, 0], ends[:, 1])), shape=(size, size))
    if len(ends) - arcs.nnz < 2 or (values.max() < 2**53 / len(values) and not (values % 1).any()):
        return arcs
    # Rounding makes a sum depend on the order of its terms, and the order of the rows must not matter.
    order = np.lexsort((values, ends[:, 0].astype(np.int64) << 32 | ends[:, 1]))
    starts = np.flatnonzero(np.diff(ends[order], axis=0, prepend=-1).any(axis=1))
    with np.errstate(over="ignore"):
        arcs.data = np.add.reduceat(values[order], starts)
    return arcs
