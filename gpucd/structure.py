"""Facts about a graph's edges that a method works out once, on the host."""

import numpy as np
from numpy.typing import NDArray

from gpucd import jit, rng
from gpucd.objective import Arcs
from gpucd.workers import Ticket, Workers, claim, stopped

_NODES_PER_CLAIM = 64


def common_neighbours(workers: Workers, arcs: Arcs) -> NDArray[np.uint32]:
    """For each arc, the number of nodes adjacent to both its ends."""
    n = len(arcs.offsets) - 1
    counts = np.empty(len(arcs.neighbours), np.uint32)
    claims = -(-n // _NODES_PER_CLAIM)
    workers.run(
        _common_neighbours,
        arcs,
        counts,
        claims,
        items=claims,
        work=20 * len(counts),
        scratch=lambda: (np.zeros(n, np.uint8),),
    )
    return counts


@jit.kernel
def _common_neighbours(
    ticket: Ticket, arcs: Arcs, counts: NDArray[np.uint32], claims: int, marked: NDArray[np.uint8]
) -> None:
    offsets, neighbours = arcs.offsets, arcs.neighbours
    for block in claim(ticket, claims):
        for node in range(block * _NODES_PER_CLAIM, min((block + 1) * _NODES_PER_CLAIM, len(marked))):
            start, stop = offsets[node], offsets[node + 1]
            for arc in range(start, stop):
                marked[neighbours[arc]] = 1
            for arc in range(start, stop):
                other = neighbours[arc]
                first, last = offsets[other], offsets[other + 1]
                # The end of higher degree does the edge, so that a hub's list is not read once per leaf.
                if last - first > stop - start or (last - first == stop - start and other > node):
                    continue
                shared, way_back = 0, np.int64(first)
                for second_arc in range(first, last):
                    shared += marked[neighbours[second_arc]]
                    way_back += neighbours[second_arc] < node
                counts[arc] = counts[way_back] = shared
            for arc in range(start, stop):
                marked[neighbours[arc]] = 0
            if stopped(ticket):
                return


def independent_sets(workers: Workers, arcs: Arcs) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """Colour the nodes greedily, in a hashed order. Returns the nodes by colour, and each colour's offset."""
    n = len(arcs.offsets) - 1
    order = np.argsort(rng.draw(np.uint64(0), np.arange(n))).astype(np.uint32)
    colours = np.full(n, n, np.uint32)  # n stands for none yet
    workers.run(_colour, arcs, order, colours, np.full(n + 1, -1), items=1, work=2 * len(arcs.neighbours))
    offsets = np.concatenate(([0], np.cumsum(np.bincount(colours))))
    return np.argsort(colours, kind="stable").astype(np.uint32), offsets.astype(np.uint32)


@jit.kernel
def _colour(
    ticket: Ticket,
    arcs: Arcs,
    order: NDArray[np.uint32],
    colours: NDArray[np.uint32],
    barred_for: NDArray[np.int64],
) -> None:
    for node in order:
        if stopped(ticket):
            return
        for arc in range(arcs.offsets[node], arcs.offsets[node + 1]):
            barred_for[colours[arcs.neighbours[arc]]] = node
        colour = 0
        while barred_for[colour] == node:
            colour += 1
        colours[node] = colour
