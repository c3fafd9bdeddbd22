"""The stack of ever coarser graphs, and the contraction that adds one."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucd import jit
from gpucd.backend import VISIT
from gpucd.cpu.level import ONE, ZERO, Index, Level, Space, look_ahead, tally
from gpucd.labelling import UNNUMBERED, Row, label_by_first_node
from gpucd.objective import Objective

_MOST_LEVELS = 64
# Where arcs shrink slowly, levels that find no room are skipped on the way down, which costs some quality.
_ROOMY_COPIES, _ROOMY_ARCS = 10, 2**23


class Stack(NamedTuple):
    """The levels, end to end in one set of arrays. These have room for at least two levels as large as the graph."""

    arena: Level
    node_starts: NDArray[np.int64]  # [levels + 1]: a level has one place more than nodes, for its last offset
    arc_starts: NDArray[np.int64]  # [levels + 1]


def arc_capacity(objective: Objective) -> int:
    arcs = len(objective.arcs.neighbours)
    return max(2 * arcs, min(_ROOMY_COPIES * arcs, _ROOMY_ARCS)) + 1


def make_stack(objective: Objective) -> Stack:
    n = objective.n_nodes
    nodes, arcs = 3 * (n + 1), arc_capacity(objective)
    sizes = np.empty((len(objective.sizes), nodes), np.int64)
    offsets, labels, parents = np.empty((3, nodes), np.uint32)
    neighbours, weights = np.empty(arcs, np.uint32), np.empty(arcs, np.int64)
    arena = Level(offsets, neighbours, weights, sizes[0], sizes[-1], labels, parents, np.empty(nodes, np.uint8))
    node_starts, arc_starts = np.zeros((2, _MOST_LEVELS + 1), np.int64)
    node_starts[1] = n + 1
    return Stack(arena, node_starts, arc_starts)


@jit.routine
def level_at(finest: Level, stack: Stack, depth: Any) -> Level:
    if depth == 0:
        return finest
    arena, first_arc = stack.arena, stack.arc_starts[depth]
    start, stop = stack.node_starts[depth], stack.node_starts[depth + 1] - 1
    return Level(
        arena.offsets[start : stop + 1],
        arena.neighbours[first_arc:],
        arena.weights[first_arc:],
        arena.out_sizes[start:stop],
        arena.in_sizes[start:stop],
        arena.labels[start:stop],
        arena.parents[start:stop],
        arena.on_border[start:stop],
    )


@jit.helper
def finest_level(objective: Objective, labels: Row, stack: Stack) -> Level:
    arcs, sizes, arena, n = objective.arcs, objective.sizes, stack.arena, len(labels)
    parents, on_border = arena.parents[:n], arena.on_border[:n]
    return Level(arcs.offsets, arcs.neighbours, arcs.weights, sizes[0], sizes[-1], labels, parents, on_border)


@jit.routine
def push_level(finest: Level, stack: Stack, space: Space, depth: Any, groups: Row) -> Any:
    """Contract the groups of the top level, which is at `depth`. Returns the depth of the new top."""
    fine = level_at(finest, stack, depth)
    count = _number_groups(fine, groups, space.numbers)
    if (
        depth + 1 == _MOST_LEVELS
        or stack.node_starts[depth + 1] + count >= len(stack.arena.labels)
        or stack.arc_starts[depth + 1] + fine.offsets[-1] >= len(stack.arena.neighbours)
    ):  # The graph shrinks slowly. The new level, which is no larger, takes the place of the top one.
        depth -= 1
        top, fine = fine, level_at(finest, stack, depth)
        for node in range(len(fine.labels)):
            parent = fine.parents[node]
            if parent < len(top.labels):
                fine.labels[node], fine.parents[node] = top.labels[parent], top.parents[parent]
    stack.node_starts[depth + 2] = stack.node_starts[depth + 1] + count + 1
    coarse = level_at(finest, stack, depth + 1)
    _contract(fine, coarse, space)
    stack.arc_starts[depth + 2] = stack.arc_starts[depth + 1] + coarse.offsets[-1]
    return depth + 1


@jit.helper
def _number_groups(level: Level, groups: Row, numbers: Row) -> Any:
    """Set the parents, and count them. A node with no arcs is finished, and gets a number past the count."""
    n, count = len(level.labels), 0
    for node in range(n):
        numbers[node] = UNNUMBERED
    for node in range(n):
        if level.offsets[node] != level.offsets[node + 1]:
            known = numbers[groups[node]]
            level.parents[node] = numbers[groups[node]] = min(known, np.uint32(count))
            count += known == UNNUMBERED
    finished = count
    for node in range(n):
        if level.offsets[node] == level.offsets[node + 1]:
            level.parents[node] = finished
            finished += 1
    return count


@jit.routine
def _contract(fine: Level, coarse: Level, space: Space) -> None:
    """Fill in the coarse graph. Each of its communities is labelled with its first node."""
    n, count = len(fine.labels), np.uint32(len(coarse.labels))
    cells, children, ends = space.cells, space.queue, space.numbers
    for group in range(count + 2):  # a counting sort, with the finished nodes last
        ends[group] = 0
    for node in range(n):
        ends[min(fine.parents[node], count) + ONE] += 1
    for group in range(count):
        ends[group + 1] += ends[group]
    for node in range(n):
        parent = min(fine.parents[node], count)
        children[ends[parent]] = node
        ends[parent] += 1

    place, arc = ZERO, ZERO
    coarse.offsets[0] = 0
    for group in range(count):
        coarse.labels[group] = fine.labels[children[place]]
        found, out_size, in_size = ZERO, 0, 0
        cells[group, 0] = 1  # so that it does not find itself
        while place < ends[group]:
            look_ahead(fine, children, place, fine.parents, cells)
            child = children[place]
            found, _ = tally(fine, child, fine.parents, space, found, False)
            out_size, in_size, place = out_size + fine.out_sizes[child], in_size + fine.in_sizes[child], place + ONE
        cells[group, 0] = 0
        for candidate in range(found):
            other = coarse.neighbours[arc + Index(candidate)] = space.seen[candidate]
            coarse.weights[arc + Index(candidate)], cells[other, 0] = cells[other, 0], 0
        arc += found
        coarse.offsets[group + 1], coarse.out_sizes[group], coarse.in_sizes[group] = arc, out_size, in_size
    space.work[0] += VISIT * n + fine.offsets[n]
    label_by_first_node(coarse.labels, coarse.labels, space.numbers[:n])
