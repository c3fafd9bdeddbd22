"""Adjacency matrices: their limits and checks, and telling directed ones from undirected ones."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gpucd import jit, rng
from gpucd.budget import Budget
from gpucd.errors import InputError
from gpucd.workers import Ticket, Workers, claim

# A header can declare any number of nodes in a few bytes, so the limit is what a large machine can hold.
MAX_NODES = 500_000_000
# Both directions of every edge must have a 32-bit position.
MAX_EDGES = 2_000_000_000

UNWEIGHTED = "unweighted"
FOLDED = "directions ignored"

_ROUNDING_STEPS = 8


class Parts(NamedTuple):
    """What a `Graph` is made of, once it is checked."""

    nodes: Sequence[Hashable]
    matrix: sparse.csr_array  # float64, with sorted rows and positive entries
    directed: bool
    notes: tuple[str, ...]  # where the weights came from, and then what was merged or left out


def check_size(n_nodes: int, n_edges: int) -> None:
    """Refuse a graph beyond the limits, before anything of that size is allocated."""
    for count, limit, kind in ((n_nodes, MAX_NODES, "nodes"), (n_edges, MAX_EDGES, "edges")):
        if count > limit:
            raise InputError(f"the graph has {count:,} {kind}, and the limit is {limit:,}")


def check_shape(shape: tuple[int, ...], entries: int = 0) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(f"an adjacency matrix must be square, and this one has shape {shape}")
    check_size(shape[0], entries // 2)


def from_matrix(
    source: Any, nodes: Sequence[Hashable] | None, *, weighted: bool, directed: bool | None, note: str = ""
) -> Parts:
    """`source` is a sparse or dense array, and is left alone. By default it is directed unless it is symmetric.

    `note` says where the weights came from. By default, a matrix of zeros and ones has none.
    """
    check_shape(source.shape, getattr(source, "nnz", 0))
    if source.dtype.kind not in "biuf":
        raise InputError(f"weights must be real numbers, and this matrix holds {source.dtype}")
    nodes = _names(nodes, source.shape[0])
    matrix = _own_copy(source)
    if not weighted or source.dtype.kind == "b":
        matrix.data[:] = 1
    check_weights(matrix, nodes)
    notes = (note or (UNWEIGHTED if is_all_ones(matrix) else "weights from the matrix"),)
    if (symmetric := _symmetric(matrix, source.dtype)) is not None:
        return Parts(nodes, symmetric, bool(directed), notes)
    check_size(len(nodes), matrix.nnz)
    if directed is not False:
        return Parts(nodes, matrix, True, notes)
    edges = fold(matrix.astype(bool) if notes == (UNWEIGHTED,) else matrix).astype(np.float64, copy=False)
    check_weights(edges, nodes)
    return Parts(nodes, edges, False, (*notes, FOLDED))


def is_all_ones(matrix: sparse.csr_array) -> bool:
    return bool(matrix.data.min(initial=1) == matrix.data.max(initial=1) == 1)


def fold(arcs: sparse.csr_array) -> sparse.csr_array:
    """Arcs as undirected edges. Opposite ones merge if they are boolean, or if all are mirrored; else they add up."""
    if arcs.dtype == bool:
        return sparse.csr_array(arcs + arcs.T)  # between booleans, + is "or"
    return arcs if is_symmetric(arcs) else both_ways(arcs)


def both_ways(arcs: sparse.csr_array) -> sparse.csr_array:
    """The adjacency in which each arc is an undirected edge. Opposite arcs add up, and a loop stays as it is."""
    loops = arcs.diagonal()
    back = arcs - sparse.diags_array(loops, dtype=arcs.dtype) if loops.any() else arcs
    return _canonical(arcs + back.T)


def is_symmetric(matrix: sparse.csr_array) -> bool:
    """Compares a 64-bit checksum of the float64 entries with that of their mirror images, in one pass."""
    difference = np.zeros(1, np.uint64)
    arrays = matrix.indptr, matrix.indices, matrix.data.view(np.uint64)
    index = np.int32 if matrix.nnz < 2**31 else np.int64
    owned = (np.require(array, kind, ["C", "W"]) for array, kind in zip(arrays, (index, index, None), strict=True))
    with Workers(1, Budget()) as workers:
        workers.run(_sum_asymmetry, *owned, difference, items=1, work=0)
    return not difference[0]


@jit.kernel
def _sum_asymmetry(
    ticket: Ticket, offsets: NDArray[Any], columns: NDArray[Any], bits: NDArray[np.uint64], total: NDArray[np.uint64]
) -> None:
    for _ in claim(ticket, 1):
        difference = np.uint64(0)
        for row in range(len(offsets) - 1):
            for entry in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
                column: Any = np.int64(columns[entry])
                term = rng.draw(rng.draw(bits[entry], 0), min(row, column) << 32 | max(row, column))
                difference += term * np.uint64((row < column) - (row > column))
        total[0] = difference


def bad_weight(tail: Hashable, head: Hashable, value: object) -> InputError:
    return InputError(
        f"the edge between {tail!r} and {head!r} has weight {value!r}; weights must be finite and not negative"
    )


def check_weights(matrix: sparse.csr_array, nodes: Sequence[Hashable]) -> None:
    if not (matrix.data.min(initial=1) > 0 and matrix.data.max(initial=1) < np.inf):
        entry = int(((matrix.data > 0) & (matrix.data < np.inf)).argmin())
        row, column = ends_of(matrix, entry)
        raise bad_weight(nodes[row], nodes[column], float(matrix.data[entry]))


def ends_of(matrix: sparse.csr_array, entry: int) -> tuple[int, int]:
    return int(np.searchsorted(matrix.indptr, entry, side="right")) - 1, int(matrix.indices[entry])


def _names(nodes: Sequence[Hashable] | None, size: int) -> Sequence[Hashable]:
    if nodes is None:
        return range(size)
    if not isinstance(nodes, range):
        nodes = tuple(nodes.tolist() if hasattr(nodes, "tolist") else nodes)
        if len(set(nodes)) != len(nodes):
            raise InputError("node names must be distinct")
    if len(nodes) != size:
        raise InputError(f"{len(nodes):,} node names were given for {size:,} rows")
    return nodes


def _own_copy(source: Any) -> sparse.csr_array:
    if isinstance(source, np.ndarray):
        rows, columns = np.nonzero(source)
        return sparse.csr_array((source[rows, columns].astype(np.float64), (rows, columns)), shape=source.shape)
    if source.format not in ("csr", "csc"):
        return _canonical(source.astype(np.float64, copy=True))
    arrays = source.data.astype(np.float64), source.indices.copy(), source.indptr.copy()
    try:
        matrix = (sparse.csr_array if source.format == "csr" else sparse.csc_array)(arrays, shape=source.shape)
        matrix.check_format()  # SciPy's own loops trust the indices, as gpucd's do
    except ValueError as error:
        raise InputError(f"the sparse matrix is damaged: {error}") from None
    return _canonical(matrix)


def _canonical(owned: Any) -> sparse.csr_array:
    """Sort the rows, add up repeated entries and drop zeros, in place where possible."""
    matrix = sparse.csr_array(owned)
    matrix.sum_duplicates()
    if not matrix.data.all():
        matrix.eliminate_zeros()
    return matrix


def _symmetric(matrix: sparse.csr_array, dtype: np.dtype[Any]) -> sparse.csr_array | None:
    """The matrix, with the two directions made equal if they differ only by rounding in `dtype`; otherwise None."""
    if is_symmetric(matrix):
        return matrix
    if dtype.kind != "f":
        return None
    in_degrees = np.bincount(matrix.indices, minlength=matrix.shape[0])
    if not np.array_equal(in_degrees, np.diff(matrix.indptr)):
        return None
    larger = _canonical(matrix.maximum(matrix.T))
    rounding = _ROUNDING_STEPS * float(np.finfo(dtype).eps)
    return None if (abs(matrix - matrix.T) > rounding * larger).nnz else larger
