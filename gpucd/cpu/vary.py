"""Copying and varying genes. A thread takes one member at a time."""

import numpy as np
from numpy.typing import NDArray

from gpucd import jit
from gpucd.backend import Hunt, Rows, Spans
from gpucd.rng import Keys, draw, high, low
from gpucd.workers import Ticket, claim

Genes = NDArray[np.uint32]  # [members, n]

_COEFFICIENT_BITS = 21  # one draw holds a random coefficient for each of the three leaders


@jit.kernel
def copy_rows(ticket: Ticket, target: Genes, target_rows: Rows, source: Genes, source_rows: Rows) -> None:
    for pair in claim(ticket, len(target_rows)):
        written, read = target[target_rows[pair]], source[source_rows[pair]]
        for node in range(len(read)):
            written[node] = read[node]


@jit.kernel
def redraw(ticket: Ticket, genes: Genes, keys: Keys, spans: Spans) -> None:
    for member in claim(ticket, len(genes)):
        row, key, threshold = genes[member], keys[member], spans.thresholds[member]
        for node in range(spans.starts[member], spans.stops[member], spans.strides[member]):
            bits = draw(key, node)
            if low(bits) < threshold:
                row[node] = high(bits)


@jit.kernel
def hunt(ticket: Ticket, moved: Genes, genes: Genes, leaders: Rows, keys: Keys, rule: Hunt) -> None:
    wolves = len(genes) // len(leaders)
    for member in claim(ticket, len(genes)):
        row, written, key, pack = genes[member], moved[member], keys[member], member // wolves
        alpha, beta, delta = genes[leaders[pack, 0]], genes[leaders[pack, 1]], genes[leaders[pack, 2]]
        for node in range(len(row)):
            first, second, third = draw(key, 3 * node), draw(key, 3 * node + 1), draw(key, 3 * node + 2)
            old = row[node]
            total = (
                follow(alpha[node], old, rule.a, _coefficient(first, 0), _coefficient(second, 0))
                + follow(beta[node], old, rule.a, _coefficient(first, 1), _coefficient(second, 1))
                + follow(delta[node], old, rule.a, _coefficient(first, 2), _coefficient(second, 2))
            )
            encircled = np.uint32(min(max(total / 3.0, 0.0), 4294967295.0))
            crossed = old if high(third) < rule.crossover else encircled
            written[node] = high(first) if low(third) < rule.mutation else crossed


@jit.helper
def follow(leader: float, position: float, a: float, r1: float, r2: float) -> float:
    """X_L = L - A |C L - X|, with A = 2 a r1 - a and C = 2 r2."""
    return leader - (2.0 * a * r1 - a) * abs(2.0 * r2 * leader - position)


@jit.helper
def _coefficient(bits: np.uint64, leader: int) -> float:
    field = (bits >> np.uint64(_COEFFICIENT_BITS * leader)) & np.uint64((1 << _COEFFICIENT_BITS) - 1)
    return np.float64(np.int32(field)) / (1 << _COEFFICIENT_BITS)
