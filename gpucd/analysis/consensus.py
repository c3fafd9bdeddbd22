"""One partition from many: weigh each edge by the share that keep it inside, search again, repeat until all agree.

A. Lancichinetti and S. Fortunato, "Consensus clustering in complex networks", Scientific Reports 2, 336, 2012.
A. Tandon, A. Albeshri, V. Thayananthan, W. Alhalabi and S. Fortunato, "Fast consensus clustering in complex
networks", Physical Review E 99, 042301, 2019, count only on the edges and a sample of further pairs.

Here no further pairs are taken, and what all partitions agree on is contracted, so each round has a smaller graph.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gpucd import jit
from gpucd.labelling import Row
from gpucd.workers import Ticket, Workers, claim

Labels = NDArray[np.int32]

# Given the arcs between groups and each node's group, it returns partitions of the groups [runs, groups], best first.
Solver = Callable[[sparse.csr_array, Labels], Labels]

MOST_ROUNDS = 12  # after which the best partition of the last one settles what is still disputed


def consensus(workers: Workers, arcs: sparse.csr_array, labels: Labels, threshold: float, solve: Solver) -> Labels:
    """Connected communities [n], from labels [runs, n]. `arcs` holds each edge once."""
    from scipy.sparse.csgraph import connected_components  # it imports SciPy's linear algebra

    group_of = np.arange(labels.shape[1], dtype=np.int32)
    for done in range(MOST_ROUNDS + 1):
        tails, heads = (ends.astype(np.uint32) for ends in arcs.tocoo().coords)
        shares = edge_shares(workers, tails, heads, labels[:1] if done == MOST_ROUNDS else labels)
        kept = (shares >= threshold) & (shares > 0)
        kept |= _lifelines(tails, heads, shares, labels, np.bincount(group_of) == 1, threshold)

        agreed = shares == 1
        joins = sparse.csr_array((shares[agreed], (tails[agreed], heads[agreed])), shape=arcs.shape)
        count, merged = connected_components(joins, directed=False)
        group_of, rows, columns = merged[group_of], merged[tails[kept]], merged[heads[kept]]
        if (rows == columns).all():
            break
        arcs = sparse.csr_array((arcs.data[kept] * shares[kept], (rows, columns)), shape=(count, count))
        labels = solve(arcs, group_of)
    return group_of


def edge_shares(workers: Workers, tails: Row, heads: Row, labels: Labels) -> NDArray[np.float64]:
    """The share of the partitions in which each edge lies inside a community."""
    tallies: list[Row] = []

    def scratch() -> tuple[Row]:
        tallies.append(np.zeros(len(tails), np.uint32))
        return (tallies[-1],)

    rows = np.require(labels, np.int32, ["C", "W"]).view(np.uint32)
    workers.run(_count_votes, tails, heads, rows, items=len(rows), work=len(rows) * len(tails), scratch=scratch)
    return np.asarray(sum(tallies) / len(rows))


@jit.kernel
def _count_votes(ticket: Ticket, tails: Row, heads: Row, rows: NDArray[np.uint32], votes: Row) -> None:
    for run in claim(ticket, len(rows)):
        labels = rows[run]
        for edge in range(len(tails)):
            votes[edge] += labels[tails[edge]] == labels[heads[edge]]


def _lifelines(
    tails: Row, heads: Row, shares: NDArray[np.float64], labels: Labels, is_node: NDArray[np.bool_], threshold: float
) -> NDArray[np.bool_]:
    """The strongest edges of each node that the threshold would cut off, unless the partitions leave it alone too."""
    links, strongest = np.where(tails == heads, 0, shares), np.zeros(len(is_node))
    for ends in (tails, heads):
        np.maximum.at(strongest, ends, links)
    strays = np.flatnonzero(is_node & (strongest > 0) & (strongest < threshold))
    if not len(strays):
        return np.zeros(len(tails), bool)
    in_company = sum(np.bincount(row)[row[strays]] > 1 for row in labels) / len(labels)
    saved, needed = strays[in_company >= threshold], np.full(len(is_node), np.inf)
    needed[saved] = strongest[saved]
    return np.asarray((links == needed[tails]) | (links == needed[heads]))
