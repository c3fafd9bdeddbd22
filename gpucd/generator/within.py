"""The edges of one community: Havel and Hakimi's graph, which always exists, made random by switches."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucd import jit, rng
from gpucd.generator.stubs import Stubs, edges_between, join, lay_out, make_stubs, owner_of, switch
from gpucd.workers import Ticket, stopped

SWEEPS = 2  # over all stubs; in each, an edge is offered a switch four times


class Workshop(NamedTuple):
    """One thread's space for a community, whose nodes are numbered from 0."""

    graph: Stubs
    order: NDArray[np.uint32]  # [size]: the nodes that are left, those with the most free stubs first
    free: NDArray[np.uint32]  # [size]: each node's number of free stubs
    at_least: NDArray[np.uint32]  # [size + 1]: the nodes that are left with each number of free stubs or more


def make_workshop(size: int, stubs: int) -> Workshop:
    return Workshop(make_stubs(size, stubs), *np.empty((3, size + 1), np.uint32))


@jit.helper
def wire(ticket: Ticket, shop: Workshop, degrees: NDArray[np.int32], key: Any) -> None:
    """Leave a random simple graph with these degrees in `shop.graph`."""
    graph, stubs = shop.graph, lay_out(shop.graph, degrees)
    _havel_hakimi(shop, degrees)
    for sweep in range(SWEEPS):
        for stub in range(np.uint64(stubs)):
            if stopped(ticket):
                return
            other = np.uint64(rng.pick(key, sweep * stubs + np.int64(stub), stubs))
            node, partner = owner_of(graph, stub), owner_of(graph, other)
            left, other_left = graph.neighbours[stub], graph.neighbours[other]
            if node == partner or left == other_left:
                continue
            if not edges_between(graph, node, partner) | edges_between(graph, left, other_left):
                switch(graph, stub, other)


@jit.helper
def _havel_hakimi(shop: Workshop, degrees: NDArray[np.int32]) -> None:
    """Join the node with the fewest free stubs to those with the most, again and again."""
    graph, order, free, at_least = shop
    size = len(degrees)
    for degree in range(size + 1):
        at_least[degree] = 0
    for node in range(size):  # a counting sort, which shifts the counts by one place
        free[node] = degrees[node]
        if degrees[node]:
            at_least[degrees[node] - 1] += 1
    for degree in range(size, 0, -1):
        at_least[degree - 1] += at_least[degree]
    for node in range(size):
        order[at_least[free[node]]] = node
        at_least[free[node]] += 1

    for last in range(size - 1, 0, -1):
        node = order[last]
        for place in range(np.int64(free[node]) - 1, -1, -1):
            at_least[place + 1] -= 1
        for place in range(np.int64(free[node]) - 1, -1, -1):
            other = order[place]
            at_least[free[other]] -= 1
            end = at_least[free[other]]  # of its equals, where it can lose a stub and keep the order
            order[place], order[end] = order[end], other
            free[other] -= 1
            join(graph, graph.offsets[node] + np.uint32(place), node, graph.offsets[other] + free[other], other)
