"""How alike two partitions are: NMI, AMI and ARI, from their contingency table.

N. X. Vinh, J. Epps and J. Bailey, "Information theoretic measures for clusterings comparison", JMLR 11, 2837, 2010.
L. Hubert and P. Arabie, "Comparing partitions", Journal of Classification 2, 193, 1985.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucd import jit
from gpucd.labelling import Row
from gpucd.workers import Ticket, Workers, claim

Counts = NDArray[np.int64]

_NEGLIGIBLE = 1e-18  # odds, beside those of the likeliest overlap


class Agreement(NamedTuple):
    nmi: float
    ami: float
    ari: float


def agreement(workers: Workers, first: Row, second: Row) -> Agreement:
    """Mutual information is normalised by the arithmetic mean of the two entropies."""
    n = len(first)
    rows, columns = community_sizes(first), community_sizes(second)
    cells = np.unique(first.astype(np.int64) * n + second, return_counts=True)[1]
    if len(cells) == len(rows) == len(columns):  # the only case in which a divisor below can be 0
        return Agreement(1.0, 1.0, 1.0)
    entropies = entropy(rows) + entropy(columns)
    mutual = max(entropies - entropy(cells), 0.0)
    by_chance = _expected_mutual_information(workers, rows, columns)
    in_both, in_first, in_second, pairs = (int(sizes @ (sizes - 1)) for sizes in (cells, rows, columns, np.array([n])))
    return Agreement(
        nmi=2 * mutual / entropies,
        ami=(mutual - by_chance) / (entropies / 2 - by_chance),
        ari=2 * (in_both * pairs - in_first * in_second) / ((in_first + in_second) * pairs - 2 * in_first * in_second),
    )


def community_sizes(labels: NDArray[Any]) -> Counts:
    sizes = np.bincount(labels)
    return np.asarray(sizes[sizes > 0], np.int64)


def entropy(sizes: Counts) -> float:
    """In nats for each node. It does not depend on the order of the sizes."""
    distinct, counts = np.unique(sizes, return_counts=True)
    shares = distinct / sizes.sum()
    return -math.fsum(counts * shares * np.log(shares))


def _expected_mutual_information(workers: Workers, rows: Counts, columns: Counts) -> float:
    """Communities of one size contribute alike, and n nodes allow fewer than sqrt(2 n) sizes."""
    (sizes, counts), others = np.unique(rows, return_counts=True), np.unique(columns, return_counts=True)
    logs = np.log(np.maximum(np.arange(min(rows.max(), columns.max()) + 1), 1))
    sums = np.empty(len(sizes))
    work = 100 * len(sizes) * len(others[0])
    workers.run(_sum_expectations, sizes, *others, int(rows.sum()), logs, sums, items=len(sizes), work=work)
    return math.fsum(counts * sums)


@jit.kernel
def _sum_expectations(
    ticket: Ticket,
    sizes: Counts,
    other_sizes: Counts,
    other_counts: Counts,
    n: int,
    logs: NDArray[np.float64],
    sums: NDArray[np.float64],
) -> None:
    for row in claim(ticket, len(sizes)):
        sums[row] = 0.0
        for column in range(len(other_sizes)):
            mean = sizes[row] * other_sizes[column] / n
            information = _expect_k_log_k(sizes[row], other_sizes[column], n, logs) - mean * math.log(mean)
            sums[row] += other_counts[column] * information / n


@jit.helper
def _expect_k_log_k(a: Any, b: Any, n: int, logs: NDArray[np.float64]) -> Any:
    """For the overlap k of random sets of a and b nodes, by the hypergeometric odds outwards from the mode."""
    mode, outside = (a + 1) * (b + 1) // (n + 2), n - a - b
    total, expected = 1.0, mode * logs[mode]
    k, odds = mode, 1.0
    while k < min(a, b) and odds > _NEGLIGIBLE:
        odds *= (a - k) * (b - k) / ((k + 1) * (outside + k + 1))
        k += 1
        total, expected = total + odds, expected + odds * k * logs[k]
    k, odds = mode, 1.0
    while k > max(-outside, 0) and odds > _NEGLIGIBLE:
        odds *= k * (outside + k) / ((a - k + 1) * (b - k + 1))
        k -= 1
        total, expected = total + odds, expected + odds * k * logs[k]
    return expected / total
