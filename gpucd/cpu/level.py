"""One level of a multilevel search, the scratch space for working on it, and the reading of a node's arcs."""

from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from gpucd import jit, rng
from gpucd.labelling import Row

# Numba checks a signed index for being negative, and makes a float of unsigned + signed.
Index: Any = np.uint64
ZERO, ONE = Index(0), Index(1)

_BLOCKS = 512  # of consecutive nodes, which a random order keeps together, for the sake of the cache
_NODES_IN_CACHE = 2**15


class Level(NamedTuple):
    """A graph without loops, and a partition of it. Level 0 is the objective's own arrays and a member's row."""

    offsets: NDArray[np.uint32]  # [n + 1]
    neighbours: NDArray[np.uint32]  # [arcs or more]
    weights: NDArray[np.int64]  # [arcs or more], or empty when every weight is 1
    out_sizes: NDArray[np.int64]  # [n]
    in_sizes: NDArray[np.int64]  # [n]
    labels: Row  # below n
    parents: Row  # each node's node on the next level; numbers beyond that level are finished communities
    on_border: NDArray[np.uint8]  # [n]: whether the node was next to another community when it was last visited


class Space(NamedTuple):
    """One thread's scratch space, which all levels share."""

    # [n, 1 + sides], for each label: the weight tallied towards it, which is 0 between uses, then its total
    # out-size and, last, its in-size. Side by side, they cost one cache miss.
    cells: NDArray[np.int64]
    seen: Row  # [n + 1]: the labels with a tally
    queue: Row  # [n + 1]
    marks: NDArray[np.uint8]  # [n]: 0 between uses
    order: Row  # the nodes, shuffled
    groups: Row
    numbers: Row  # [n + 2]
    stream: NDArray[np.uint64]  # [1]: the key of the next random number
    work: NDArray[np.int64]  # [1]: see backend.VISIT


def make_space(n: int, sides: int) -> Space:
    def row(extra: int = 0) -> Row:
        return np.empty(n + extra, np.uint32)

    cells, marks = np.empty((n, 1 + sides), np.int64), np.empty(n, np.uint8)
    return Space(cells, row(1), row(1), marks, row(), row(), row(2), np.empty(1, np.uint64), np.empty(1, np.int64))


@jit.helper
def random_bits(space: Space) -> Any:
    space.stream[0] += ONE
    return rng.draw(space.stream[0], 0)


@jit.helper
def next_bits(bits: Any) -> Any:
    return bits * Index(6364136223846793005) + ONE  # Knuth's congruential generator, far cheaper than a hash


@jit.routine
def shuffle(space: Space, n: int) -> None:
    """Put the nodes in `space.order`: blocks in random order, and each block's nodes in random order.

    Within a block that was left in sequence, one community would swallow node after node of a lattice.
    """
    width, bits = -(-n // _BLOCKS), random_bits(space)
    blocks, count = space.numbers, -(-n // max(width, 1))
    for block in range(count):
        bits = _insert_at_random(blocks, ZERO, Index(block), block, bits)
    place = ZERO
    for block in range(count):
        start = place
        for node in range(blocks[block] * width, min((blocks[block] + 1) * width, n)):
            bits = _insert_at_random(space.order, start, place, node, bits)
            place += ONE


@jit.helper
def _insert_at_random(row: Row, start: Any, end: Any, value: Any, bits: Any) -> Any:
    """A step of Fisher and Yates's shuffle, which makes row[start:end] one longer. Returns the generator's state."""
    bits = next_bits(bits)
    other = start + rng.below(rng.high(bits), end - start + ONE)
    row[end] = row[other]
    row[other] = value
    return bits


@jit.helper
def arcs_of(level: Level, node: Any) -> range:
    return range(Index(level.offsets[node]), Index(level.offsets[node + ONE]))


@jit.helper
def tally(level: Level, node: Any, labels: Row, space: Space, found: Any, inside: bool) -> tuple[Any, Any]:
    """Add the node's arcs to the cells of its neighbours' `labels`; if `inside`, only those in its community.

    New labels join the `found` ones in `space.seen`. Returns their new count, and the weight that was added.
    """
    own, total, cells, arcs = level.labels[node], np.int64(0), space.cells, arcs_of(level, node)
    if level.weights.size:  # LLVM does not lift this test out of the loop
        for arc in arcs:
            weight = level.weights[arc] & -np.int64(not inside or level.labels[level.neighbours[arc]] == own)
            found, total = _add(cells, space.seen, found, labels[level.neighbours[arc]], weight), total + weight
    else:
        for arc in arcs:
            weight = np.int64(not inside or level.labels[level.neighbours[arc]] == own)
            found, total = _add(cells, space.seen, found, labels[level.neighbours[arc]], weight), total + weight
    return found, total


@jit.helper
def _add(cells: NDArray[np.int64], seen: Row, found: Any, label: Any, weight: Any) -> Any:
    """No branch in here depends on the data."""
    before = cells[label, 0]
    seen[found], cells[label, 0] = label, before + weight
    return found + Index(np.uint64(before) < np.uint64(weight != 0))


@jit.helper
def add_sizes(cells: NDArray[np.int64], label: Any, out_size: Any, in_size: Any) -> None:
    last = Index(cells.shape[1] - 1)
    cells[label, 1], cells[label, last] = cells[label, 1] + out_size, cells[label, last] + in_size


@jit.helper
def take_gain(cells: NDArray[np.int64], label: Any, out_pull: Any, in_pull: Any) -> Any:
    """What a node gains, in units of weight, by joining a label that it is not in. Clears the tally."""
    gain = cells[label, 0] - (out_pull * cells[label, Index(cells.shape[1] - 1)] + in_pull * cells[label, 1])
    cells[label, 0] = 0
    return gain


@jit.routine
def sum_sizes(level: Level, labels: Row, cells: NDArray[np.int64]) -> None:
    last = Index(cells.shape[1] - 1)
    for label in range(len(labels)):
        cells[label, 1] = cells[label, last] = 0
    for node in range(len(labels)):
        add_sizes(cells, labels[node], level.out_sizes[node], level.in_sizes[node])


@jit.helper
def look_ahead(level: Level, nodes: Row, place: Any, labels: Row, cells: NDArray[np.int64]) -> None:
    """Fetch what the tallies of the nodes after `place` will read, in stages, each of which needs the one before.

    Past the end of a queue lies junk, which must not be followed out of bounds.
    """
    n = Index(len(labels))
    if n > _NODES_IN_CACHE and place + Index(12) < n:
        far = Index(nodes[place + Index(12)])
        _prefetch(level.offsets, far)
        _prefetch(level.out_sizes, far)
        _prefetch(level.labels, far)
        arc = Index(level.offsets[min(Index(nodes[place + Index(6)]), n)])
        for ahead in (ZERO, Index(8), Index(16)):
            _prefetch(level.neighbours, arc + ahead)
            _prefetch(level.weights, arc + ahead if level.weights.size else ZERO)
        near, nearest = Index(nodes[place + Index(3)]), Index(nodes[place + ONE])
        if n > 4 * _NODES_IN_CACHE and max(near, nearest) < n:
            for arc in arcs_of(level, near):
                _prefetch(labels, Index(level.neighbours[arc]))
            for arc in arcs_of(level, nearest):
                _prefetch(cells, Index(labels[level.neighbours[arc]]) * Index(cells.shape[1]))


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """A hint to load an element into the cache. It is harmless out of bounds."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = context.make_array(array)(context, builder, arguments[0]).data
        address, flag = builder.bitcast(builder.gep(first, [arguments[1]]), cgutils.voidptr_t), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, flag(0), flag(3), flag(1)])  # to read, into every cache, as data
        return context.get_dummy_value()

    return numba.void(array, numba.uint64), generate
