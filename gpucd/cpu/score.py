"""The objective as two sparse products, each fused with its reduction. A thread takes a tile of members."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucd import jit
from gpucd.backend import Floats
from gpucd.cpu.components import Population
from gpucd.cpu.simd import LANES, SQUARE, sum_internal_weights, transpose_square
from gpucd.labelling import Row
from gpucd.objective import Edges, Objective, pair_term, quality, weight_at
from gpucd.workers import Ticket, Workers, claim


class Sums(NamedTuple):
    """One thread's scratch space for scoring."""

    tile: NDArray[np.uint32]  # [n, LANES]: labels, with the members contiguous
    internal: NDArray[np.int64]  # [LANES]
    totals: NDArray[np.int64]  # [sides, n]: the sizes of one member's communities


def make_sums(objective: Objective) -> Sums:
    n = objective.n_nodes
    padded = np.empty((n + 1) * LANES, np.uint32)
    start = -padded.ctypes.data % 64 // 4  # on a cache line, or every node would straddle two
    tile = padded[start : start + n * LANES].reshape(n, LANES)
    return Sums(tile, np.empty(LANES, np.int64), np.empty_like(objective.sizes))


def tiling(members: int, threads: int) -> tuple[int, int]:
    """The members per tile and the number of tiles, so that all threads get as many."""
    rounds = max(-(-members // (LANES * threads)), 1)
    width = max(-(-members // (rounds * threads)), 1)
    return width, -(-members // width)


@jit.helper
def weigh_tile(edges: Edges, labels: Population, sums: Sums) -> None:
    """The incidence product B L is zero on internal edges: put their weight, per member, in `sums.internal`."""
    lanes, n = labels.shape
    if lanes == 1:  # a tile would be 16 times the memory to fetch
        row, internal = labels[0], 0
        for edge in range(len(edges.tails)):
            internal += weight_at(edges.weights, edge) * (row[edges.tails[edge]] == row[edges.heads[edge]])
        sums.internal[0] = internal
        return
    square_lanes, square_nodes = lanes - lanes % SQUARE, n - n % SQUARE
    for node in range(0, square_nodes, SQUARE):
        for lane in range(0, square_lanes, SQUARE):
            transpose_square(labels, sums.tile, lane, node)
    for lane in range(lanes):
        for node in range(square_nodes if lane < square_lanes else 0, n):
            sums.tile[node, lane] = labels[lane, node]
    sum_internal_weights(sums.tile, edges.tails, edges.heads, edges.weights, sums.internal)


@jit.helper
def sum_pairs(objective: Objective, labels: Row, bound: Any, totals: NDArray[np.int64]) -> Any:
    """Put the one-hot product S^T k for labels below `bound` in `totals`, and return the pair terms' sum."""
    for side in range(len(totals)):
        sizes, sums = objective.sizes[side], totals[side]
        for label in range(bound):
            sums[label] = 0
        for node in range(len(labels)):
            sums[labels[node]] += sizes[node]
    pairs = 0
    for label in range(bound):
        pairs += pair_term(objective.scale, totals[0, label], totals[-1, label])
    return pairs


def score(workers: Workers, objective: Objective, labels: Population, factors: Floats) -> Floats:
    members = len(labels)
    qualities = np.empty(members)
    width, tiles = tiling(members, workers.threads)
    workers.run(
        _score,
        objective,
        labels,
        factors,
        qualities,
        width,
        tiles,
        items=tiles,
        work=2 * labels.size + 2 * tiles * len(objective.edges.tails),
        scratch=lambda: (make_sums(objective),),
    )
    return qualities


@jit.kernel
def _score(
    ticket: Ticket,
    objective: Objective,
    labels: Population,
    factors: Floats,
    qualities: Floats,
    width: int,
    tiles: int,
    sums: Sums,
) -> None:
    for tile in claim(ticket, tiles):
        first = tile * width
        rows = labels[first : first + width]
        weigh_tile(objective.edges, rows, sums)
        for lane in range(len(rows)):
            row, largest = rows[lane], np.uint32(0)
            for node in range(len(row)):
                largest = max(largest, row[node])
            pairs = sum_pairs(objective, row, min(np.int64(largest) + 1, len(row)), sums.totals)
            qualities[first + lane] = quality(objective.scale, sums.internal[lane], pairs, factors[first + lane])
