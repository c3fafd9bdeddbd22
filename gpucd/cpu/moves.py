"""Local moves and Leiden's refinement, on one level. For `pull`, see `gpucd.objective.pull_of`."""

from typing import Any

import numpy as np

from gpucd import jit
from gpucd.backend import GUMBEL, NOISE_BITS, VISIT
from gpucd.cpu.level import (
    ONE,
    ZERO,
    Index,
    Level,
    Space,
    add_sizes,
    arcs_of,
    look_ahead,
    next_bits,
    random_bits,
    sum_sizes,
    take_gain,
    tally,
)
from gpucd.objective import weight_at
from gpucd.workers import Ticket, stopped

_TOLERANCE = 1e-13  # a move must gain this share of the terms that it is worked out from, or ties might never end
_NOISE_SHIFT = Index(64 - NOISE_BITS)


@jit.routine
def move_nodes(ticket: Ticket, level: Level, space: Space, count: Any, pull: float, heat: float, visits: Any) -> Any:
    """Move each of the first `count` nodes of the queue to its best community, whose sizes the cells hold.

    With heat, that is all. Without, a move queues the neighbours that it leaves behind, so that this ends in a
    local optimum or after that many `visits`, and the gain in internal weight is returned.
    """
    labels, cells, queue, queued = level.labels, space.cells, space.queue, space.marks
    n, head, tail, empty = Index(len(labels)), ZERO, Index(count), ZERO
    for place in range(count):
        queued[queue[place]] = 1
    bits, gained, work = random_bits(space), 0, np.int64(0)
    while head != tail and not stopped(ticket):
        look_ahead(level, queue, head, labels, cells)
        node = queue[head]
        head = head + ONE if head < n else ZERO
        queued[node], visits = 0, visits - 1
        if visits < 0:  # the rest of the queue is only unmarked
            continue
        own, out_size, in_size = labels[node], level.out_sizes[node], level.in_sizes[node]
        found, strength = tally(level, node, labels, space, ZERO, False)
        work += VISIT + np.int64(level.offsets[node + ONE] - level.offsets[node])
        add_sizes(cells, own, -out_size, -in_size)

        own_weight, out_pull, in_pull = cells[own, 0], pull * out_size, pull * in_size
        own_gain = take_gain(cells, own, out_pull, in_pull)
        own_gain += _TOLERANCE * (2 * own_weight - own_gain)
        if heat:
            bits = next_bits(bits)
            own_gain += heat * strength * GUMBEL[bits >> _NOISE_SHIFT]
            best, gain, bits = _draw_best(space, found, own, own_gain, out_pull, in_pull, heat * strength, bits)
        else:
            best, gain = _best(space, found, own, own_gain, out_pull, in_pull)
        if gain < 0:  # better off alone; with the node taken out, some label is free
            while cells[empty, 1] | cells[empty, -1]:
                empty = empty + ONE if empty + ONE < n else ZERO
            best = np.uint32(empty)

        add_sizes(cells, best, out_size, in_size)
        level.on_border[node] = (own_weight != strength) | (best != own)
        if best != own:
            labels[node] = best
            if not heat:
                gained -= own_weight
                for arc in arcs_of(level, node):
                    neighbour = queue[tail] = level.neighbours[arc]
                    inside = labels[neighbour] == best
                    gained += weight_at(level.weights, arc) & -np.int64(inside)
                    joins = np.uint8(not inside) & np.uint8(queued[neighbour] == 0)
                    queued[neighbour] |= joins
                    tail += Index(joins)
                    tail = tail if tail <= n else ZERO
    space.work[0] += work
    return gained


@jit.helper
def _best(space: Space, found: Any, best: Any, best_gain: Any, out_pull: Any, in_pull: Any) -> tuple[Any, Any]:
    """The tallied label with the highest gain, if that beats the one given. Clears the tallies."""
    for place in range(found):
        label = space.seen[place]
        gain = take_gain(space.cells, label, out_pull, in_pull)
        if gain > best_gain:
            best, best_gain = label, gain
    return best, best_gain


@jit.helper
def _draw_best(
    space: Space, found: Any, best: Any, best_gain: Any, out_pull: Any, in_pull: Any, temperature: Any, bits: Any
) -> tuple[Any, Any, Any]:
    """As `_best`, with noise on each gain. Also returns the generator's state."""
    for place in range(found):
        label, bits = space.seen[place], next_bits(bits)
        gain = take_gain(space.cells, label, out_pull, in_pull) + temperature * GUMBEL[bits >> _NOISE_SHIFT]
        if gain > best_gain:
            best, best_gain = label, gain
    return best, best_gain, bits


@jit.routine
def refine(level: Level, space: Space, pull: float) -> bool:
    """Split each community into connected `space.groups`: a node that is still alone joins its best group.

    Returns whether any node did.
    """
    groups, cells, joined, n = space.groups, space.cells, space.marks, len(level.labels)
    for node in range(n):
        groups[node] = node
    sum_sizes(level, groups[:n], cells)
    merged, work = False, np.int64(0)
    for place in range(n):
        node = space.order[place]
        if joined[node]:
            continue
        found, _ = tally(level, node, groups, space, ZERO, True)
        work += VISIT + np.int64(level.offsets[node + ONE] - level.offsets[node])
        out_size, in_size = level.out_sizes[node], level.in_sizes[node]
        best, _ = _best(space, found, node, np.float64(0), pull * out_size, pull * in_size)
        if best != node:
            groups[node], joined[best], merged = best, 1, True
            add_sizes(cells, best, out_size, in_size)
    for node in range(n):
        joined[node] = 0
    space.work[0] += work
    return merged
