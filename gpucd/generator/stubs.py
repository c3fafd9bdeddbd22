"""A graph with fixed degrees, held as paired stubs, and the switch that changes its edges."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucd import jit

_SHORT_ROW = 32  # stubs, which are read sooner than another node's degree


class Stubs(NamedTuple):
    """Node i owns the stubs from offsets[i] up to offsets[i + 1]. Two stubs that are mates make an edge."""

    offsets: NDArray[np.uint32]  # [nodes + 1]
    mates: NDArray[np.uint32]  # [stubs]
    neighbours: NDArray[np.uint32]  # [stubs]: the node that owns the mate


def make_stubs(nodes: int, stubs: int) -> Stubs:
    return Stubs(np.empty(nodes + 1, np.uint32), np.empty(stubs, np.uint32), np.empty(stubs, np.uint32))


@jit.helper
def lay_out(graph: Stubs, degrees: NDArray[np.int32]) -> Any:
    """Set the offsets, and return the number of stubs."""
    total = graph.offsets[0] = 0
    for node in range(len(degrees)):
        total += degrees[node]
        graph.offsets[node + 1] = total
    return total


@jit.helper
def join(graph: Stubs, stub: Any, owner: Any, other_stub: Any, other_owner: Any) -> None:
    graph.mates[stub], graph.neighbours[stub] = other_stub, other_owner
    graph.mates[other_stub], graph.neighbours[other_stub] = stub, owner


@jit.helper
def owner_of(graph: Stubs, stub: Any) -> Any:
    return graph.neighbours[graph.mates[stub]]


@jit.helper
def switch(graph: Stubs, stub: Any, other: Any) -> None:
    """Join two stubs of different edges, and also their former mates."""
    mate, other_mate = graph.mates[stub], graph.mates[other]
    left, other_left = graph.neighbours[stub], graph.neighbours[other]
    join(graph, stub, graph.neighbours[mate], other, graph.neighbours[other_mate])
    join(graph, mate, left, other_mate, other_left)


@jit.helper
def edges_between(graph: Stubs, node: Any, other: Any) -> Any:
    offsets, one = graph.offsets, np.uint64(1)
    start, stop, sought = offsets[node], offsets[node + one], np.uint32(other)
    if stop - start > _SHORT_ROW and offsets[other + one] - offsets[other] < stop - start:
        start, stop, sought = offsets[other], offsets[other + one], np.uint32(node)
    count = np.uint32(0)
    for stub in range(np.uint64(start), np.uint64(stop)):
        count = np.uint32(count + (graph.neighbours[stub] == sought))
    return count
