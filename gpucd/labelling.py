"""Numbering communities, on the host."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpucd import jit
from gpucd.workers import Ticket, Workers, claim

Row = NDArray[np.uint32]  # [n]

UNNUMBERED = 0xFFFFFFFF


@jit.helper
def number_by_first_node(labels: Row, numbered: Row, numbers: Row) -> Any:
    """Write labels 0, 1, ... in the order of the communities' first nodes, and return their count."""
    for label in range(len(labels)):
        numbers[label] = UNNUMBERED
    count = np.uint32(0)
    for node in range(len(labels)):
        label = labels[node]
        number = numbers[label]
        if number == UNNUMBERED:
            number = numbers[label] = count
            count = np.uint32(count + 1)
        numbered[node] = number
    return count


@jit.helper
def label_by_first_node(labels: Row, relabelled: Row, firsts: Row) -> None:
    """Write each community's first node as its label, which may be in place. `firsts` has a place for each label."""
    for label in range(len(firsts)):
        firsts[label] = UNNUMBERED
    for node in range(len(labels)):
        label = labels[node]
        relabelled[node] = firsts[label] = min(firsts[label], np.uint32(node))


def number_by_size(workers: Workers, labels: NDArray[np.uint32], numbered: NDArray[np.int32]) -> None:
    """Write each row's labels with 0 for the largest community. Equal sizes go by their first nodes."""
    members, n = labels.shape
    workers.run(
        _number_by_size,
        labels,
        numbered.view(np.uint32),
        items=members,
        work=4 * labels.size,
        scratch=lambda: (np.empty(n, np.uint32), np.empty(n + 1, np.uint32)),
    )


@jit.kernel
def _number_by_size(
    ticket: Ticket, labels: NDArray[np.uint32], numbered: NDArray[np.uint32], sizes: Row, next_rank: Row
) -> None:
    n = labels.shape[1]
    for member in claim(ticket, len(labels)):
        row = numbered[member]
        count = number_by_first_node(labels[member], row, sizes)
        # A counting sort of the communities, after which `sizes` holds their ranks.
        for node in range(n):
            sizes[node] = next_rank[node + 1] = 0
        for label in row:
            sizes[label] += 1
        for label in range(count):
            next_rank[sizes[label]] += 1
        larger = 0
        for size in range(n, 0, -1):
            larger, next_rank[size] = larger + next_rank[size], larger
        for label in range(count):
            size = sizes[label]
            sizes[label] = next_rank[size]
            next_rank[size] += 1
        for node in range(n):
            row[node] = sizes[row[node]]
