"""How consistently several partitions place each node: its element-centric similarity, averaged over their pairs.

A. J. Gates, I. B. Wood, W. P. Hetrick and Y.-Y. Ahn, "Element-centric clustering comparison unifies overlaps and
hierarchy", Scientific Reports 9, 8574, 2019. For a node that is in community A of one partition and B of another,
the paper's measure comes to |A and B| / max(|A|, |B|), whatever its damping factor.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucd import jit
from gpucd.labelling import Row
from gpucd.workers import Ticket, Workers, claim, stopped

Counts = NDArray[np.int64]

# A run is compared with this many that follow it, in a circle. That covers all pairs of up to 257 runs, and beyond
# that keeps the cost in proportion to the search's.
MOST_PARTNERS = 128


class _Scratch(NamedTuple):
    """One thread's arrays, with a place for each group or label."""

    order: Row  # the groups, community after community
    ends: Row  # of each community in `order`
    overlaps: Row  # of the community at hand with each of the other run's; all 0 between uses
    totals: Counts  # each group's similarities so far, in fixed point


def stability(workers: Workers, labels: NDArray[np.int32]) -> NDArray[np.float64]:
    """[n] from labels [runs, n] without gaps. It is 1 for a node whose community is the same in every run."""
    runs, n = labels.shape
    if runs == 1 or n == 0:
        return np.ones(n)
    firsts, group_of, members = _groups(labels)
    rows = np.ascontiguousarray(labels.take(firsts, axis=1)).view(np.uint32)
    sizes = np.zeros((runs, int(rows.max()) + 1), np.uint32)
    for size, row in zip(sizes, rows, strict=True):
        size[:] = np.bincount(row, members, len(size))
    # In an even circle, two opposite runs follow each other, and only the first takes the pair.
    partners = np.minimum((runs - (np.arange(runs) >= runs // 2)) // 2, MOST_PARTNERS)
    pairs = int(partners.sum())
    unit = float(2 ** min(62 - pairs.bit_length(), 52))  # integer sums do not depend on the threads
    spaces: list[_Scratch] = []

    def scratch() -> tuple[_Scratch]:
        order, ends, overlaps = np.zeros((3, len(firsts)), np.uint32)
        spaces.append(_Scratch(order, ends, overlaps, np.zeros(len(firsts), np.int64)))
        return (spaces[-1],)

    work = 4 * pairs * len(firsts)
    workers.run(_sum_similarities, rows, members, sizes, partners, unit, items=runs, work=work, scratch=scratch)
    return np.asarray(np.sum([space.totals for space in spaces], axis=0)[group_of] / (pairs * unit))


def _groups(labels: NDArray[np.int32]) -> tuple[NDArray[np.intp], NDArray[np.intp], Row]:
    """Nodes that every run keeps together have one stability. Returns one node of each such group, each node's
    group, and the groups' sizes. Groups are told apart by a random 64-bit checksum of their labels."""
    checksums = np.zeros(labels.shape[1], np.uint64)
    bits = np.random.PCG64(0)
    for row in labels:
        checksums += bits.random_raw(int(row.max()) + 1).take(row)
    _, firsts, group_of, members = np.unique(checksums, return_index=True, return_inverse=True, return_counts=True)
    return firsts, group_of, members.astype(np.uint32)


@jit.kernel
def _sum_similarities(
    ticket: Ticket,
    rows: NDArray[np.uint32],
    members: Row,
    sizes: NDArray[np.uint32],
    partners: Counts,
    unit: float,
    scratch: _Scratch,
) -> None:
    """A thread takes a run, and adds its pairs to totals of its own."""
    order, ends, overlaps, totals = scratch
    for run in claim(ticket, len(rows)):
        _sort_by_label(rows[run], order, ends[: sizes.shape[1]])
        for step in range(partners[run]):
            if stopped(ticket):
                return
            other = (run + 1 + step) % len(rows)
            labels, other_sizes, start = rows[other], sizes[other], np.uint32(0)
            for label in range(sizes.shape[1]):
                community, size = order[start : ends[label]], sizes[run, label]
                for group in community:
                    overlaps[labels[group]] += members[group]
                for group in community:
                    there = labels[group]
                    totals[group] += np.int64(overlaps[there] / max(size, other_sizes[there]) * unit)
                for group in community:
                    overlaps[labels[group]] = 0
                start = ends[label]


@jit.helper
def _sort_by_label(labels: Row, order: Row, ends: Row) -> None:
    for label in range(len(ends)):
        ends[label] = 0
    for label in labels:
        ends[label] += 1
    start = 0
    for label in range(len(ends)):
        start, ends[label] = start + ends[label], start
    for group in range(len(labels)):
        order[ends[labels[group]]] = group
        ends[labels[group]] += 1
