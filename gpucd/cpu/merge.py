"""The block-wise merge of two partitions. A thread takes one member at a time."""

import numpy as np
from numpy.typing import NDArray

from gpucd import jit
from gpucd.backend import Floats
from gpucd.cpu.components import Population, flatten, unite
from gpucd.cpu.score import sum_pairs
from gpucd.labelling import label_by_first_node
from gpucd.objective import Objective, pair_term, quality, weight_at
from gpucd.workers import Ticket, Workers, claim


def scratch_bytes(objective: Objective) -> int:
    """What one thread takes."""
    return (28 + 8 * len(objective.sizes)) * objective.n_nodes


def merge(workers: Workers, objective: Objective, labels: Population, others: Population, factors: Floats) -> Floats:
    members, n = labels.shape
    qualities = np.empty(members)
    workers.run(
        _merge,
        objective,
        labels,
        others,
        factors,
        qualities,
        items=members,
        work=members * (15 * n + 2 * len(objective.edges.tails)),
        scratch=lambda: (np.empty((3, n), np.uint32), np.empty((2, n), np.int64), np.empty_like(objective.sizes)),
    )
    return qualities


@jit.kernel
def _merge(
    ticket: Ticket,
    objective: Objective,
    labels: Population,
    others: Population,
    factors: Floats,
    qualities: Floats,
    rows: Population,
    changes: NDArray[np.int64],
    totals: NDArray[np.int64],
) -> None:
    edges, scale, n = objective.edges, objective.scale, labels.shape[1]
    other, blocks = rows[0], rows[1]
    weight_change, pairs_change = changes[0], changes[1]  # of each block, if it takes the other side
    for member in claim(ticket, len(labels)):
        # Labelled by its first node, a community keeps clear of all labels outside its block.
        own = labels[member]
        label_by_first_node(own, own, rows[2])
        label_by_first_node(others[member], other, rows[2])
        for node in range(n):
            blocks[node] = own[node]
            weight_change[node] = pairs_change[node] = 0
        for node in range(n):
            if own[node] != own[other[node]]:
                unite(blocks, own[node], other[node])
        flatten(blocks)

        internal = 0
        for edge in range(len(edges.tails)):
            tail, head, weight = edges.tails[edge], edges.heads[edge], weight_at(edges.weights, edge)
            in_own, in_other = np.int64(own[tail] == own[head]), np.int64(other[tail] == other[head])
            internal += weight * in_own
            if in_own != in_other:
                weight_change[blocks[tail]] += weight * (in_other - in_own)
        pairs = 0
        for sign, side in ((1, other), (-1, own)):
            pairs = sum_pairs(objective, side, n, totals)
            for label in range(n):
                pairs_change[blocks[label]] += sign * pair_term(scale, totals[0, label], totals[-1, label])

        for node in range(n):
            block = blocks[node]
            if weight_change[block] / scale.total_weight >= factors[member] * (pairs_change[block] / scale.total_pairs):
                own[node] = other[node]
                internal += weight_change[node]  # 0 except at a block's first node
                pairs += pairs_change[node]
        qualities[member] = quality(scale, internal, pairs, factors[member])
