"""Multilevel cycles. A thread takes one member at a time through all of them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucd import jit, rng
from gpucd.backend import Floats, Genes, Improved, Schedule, heat_at, work_per_pass
from gpucd.cpu.components import Population
from gpucd.cpu.contract import Stack, arc_capacity, finest_level, level_at, make_stack, push_level
from gpucd.cpu.level import ZERO, Index, Level, Space, arcs_of, make_space, shuffle, sum_sizes
from gpucd.cpu.moves import move_nodes, refine
from gpucd.labelling import Row
from gpucd.objective import Objective, Scale, pair_term, pull_of, quality, weight_at
from gpucd.workers import Ticket, Workers, claim, stopped

_COLD = 0.0
# For each node of the finest level, on the way up. Most graphs settle sooner. On those that do not, borders creep a
# node at a time, which coarser levels do faster and better.
_FIRST_VISITS = 8
_ENDLESS = np.int64(2**62)
_LARGE_COMMUNITY = 24  # nodes, on average
_STEPS_PER_CYCLE = 30  # for each unit of work in a pass


class Scratch(NamedTuple):
    stack: Stack
    space: Space
    best: Row


def make_scratch(objective: Objective) -> Scratch:
    n = objective.n_nodes
    return Scratch(make_stack(objective), make_space(n, len(objective.sizes)), np.empty(n, np.uint32))


def scratch_bytes(objective: Objective) -> int:
    """What one thread takes."""
    return (72 + 32 * len(objective.sizes)) * (objective.n_nodes + 2) + 12 * arc_capacity(objective) + 2048


class Improver:
    """Keeps the threads' scratch space from call to call, since fresh pages cost as much as a cycle."""

    def __init__(self, objective: Objective, workers: Workers) -> None:
        self._objective = objective
        self._workers = workers
        self._scratch: list[Scratch] = []

    def __call__(
        self,
        labels: Population,
        keys: rng.Keys,
        factors: Floats,
        schedule: Schedule,
        genes: Genes | None,
        improved: Improved,
    ) -> None:
        self._workers.run(
            _improve,
            self._objective,
            labels,
            keys,
            factors,
            schedule,
            genes or Genes(labels[:0], np.empty(0, np.int64)),
            improved,
            items=len(labels),
            work=_STEPS_PER_CYCLE * int(schedule.cycles.sum()) * work_per_pass(self._objective),
            scratch=self._each_scratch().__next__,
        )

    def _each_scratch(self) -> Iterator[Scratch]:
        yield from self._scratch
        while True:
            self._scratch.append(make_scratch(self._objective))
            yield self._scratch[-1]


@jit.kernel
def _improve(
    ticket: Ticket,
    objective: Objective,
    labels: Population,
    keys: rng.Keys,
    factors: Floats,
    schedule: Schedule,
    genes: Genes,
    improved: Improved,
    stack: Stack,
    space: Space,
    best: Row,
) -> None:
    scale = objective.scale
    for member in claim(ticket, len(labels)):
        for node in range(len(best)):  # a search that was stopped leaves anything here
            space.cells[node, 0] = space.marks[node] = 0
        space.stream[0], space.work[0] = rng.draw(keys[member], 0), 0
        finest, depth = finest_level(objective, labels[member], stack), np.int64(0)
        if len(genes.groups):
            depth = push_level(finest, stack, space, depth, genes.groups[member])
        base = level_at(finest, stack, depth)
        if depth:
            _flip(base.labels, keys[member], genes.flips[member])

        pull = pull_of(scale, factors[member])
        best_quality, best_cut = -np.inf, 0
        last = schedule.cycles[member] - 1
        for cycle in range(last + 1):
            heat = heat_at(schedule.heat, cycle, last) if cycle < last else _COLD
            settled = schedule.settled or cycle > 0
            cut = _cycle(ticket, finest, stack, space, depth, pull, heat, settled)
            reached = _quality(scale, cut, space.cells[: len(base.labels)], factors[member])
            if stopped(ticket):
                return
            if reached >= best_quality:
                best_quality, best_cut = reached, cut
                _copy(best, base.labels, len(base.labels))
        _copy(base.labels, best, len(base.labels))
        if depth:
            queued = _descend(finest, base, space, np.bool_(True))
            best_cut -= move_nodes(ticket, finest, space, queued, pull, _COLD, _ENDLESS)
            best_quality = _quality(scale, best_cut, space.cells, factors[member])
        improved.qualities[member], improved.work[member] = best_quality, space.work[0]


@jit.routine
def _cycle(
    ticket: Ticket, finest: Level, stack: Stack, space: Space, base: Any, pull: float, heat: float, settled: bool
) -> Any:
    """Go up from the level at `base` and down again. Returns the cut weight, and leaves the sizes in the cells."""
    depth = base
    while True:
        level = level_at(finest, stack, depth)
        n = len(level.labels)
        shuffle(space, n)
        if heat or depth > base or not settled:
            sum_sizes(level, level.labels, space.cells)
            _copy(space.queue, space.order, n)
            move_nodes(ticket, level, space, Index(n), pull, heat, _ENDLESS if depth else _FIRST_VISITS * n)
        if stopped(ticket):
            return 0
        if depth == base and not (heat or settled) and _has_large_communities(space.cells[:n]):
            _copy(space.groups, level.labels, n)
        elif not refine(level, space, pull):
            break
        depth = push_level(finest, stack, space, depth, space.groups)
    cut = _cut_weight(level)
    sum_sizes(level, level.labels, space.cells)
    for above in range(depth, base, -1):
        coarse, level = level, level_at(finest, stack, above - 1)
        cut -= move_nodes(ticket, level, space, _descend(level, coarse, space, above == depth), pull, _COLD, _ENDLESS)
    return cut


@jit.routine
def _descend(fine: Level, coarse: Level, space: Space, everywhere: Any) -> Any:
    """Hand the labels down, and queue the children of the nodes on a border. Returns how many they are."""
    count = ZERO
    for node in range(len(fine.labels)):
        parent = fine.labels[node] = fine.parents[node]
        fine.on_border[node] = 0
        if parent < len(coarse.labels):
            fine.labels[node], space.queue[count] = coarse.labels[parent], node
            count += Index(everywhere or coarse.on_border[parent] != 0)
    sum_sizes(fine, fine.labels, space.cells)
    return count


@jit.helper
def _has_large_communities(cells: NDArray[np.int64]) -> bool:
    """If local moves alone found them, a first cycle contracts them whole: refining would take many levels."""
    communities = 0
    for label in range(len(cells)):
        communities += (cells[label, 1] | cells[label, -1]) != 0
    return 0 < communities < len(cells) // _LARGE_COMMUNITY


@jit.helper
def _flip(labels: Row, key: Any, threshold: Any) -> None:
    """Dissolve communities, each of which is labelled with its first node."""
    for node in range(len(labels)):
        if rng.high(rng.draw(key, 1 + labels[node])) < threshold:
            labels[node] = node


@jit.helper
def _cut_weight(level: Level) -> Any:
    both_ways = 0
    for node in range(len(level.labels)):
        for arc in arcs_of(level, Index(node)):
            if level.labels[level.neighbours[arc]] != level.labels[node]:
                both_ways += weight_at(level.weights, arc)
    return both_ways // 2


@jit.helper
def _quality(scale: Scale, cut: Any, cells: NDArray[np.int64], factor: float) -> Any:
    pairs = 0
    for label in range(len(cells)):
        pairs += pair_term(scale, cells[label, 1], cells[label, -1])
    return quality(scale, scale.edge_weight - cut, pairs, factor)


@jit.helper
def _copy(target: Row, source: Row, count: int) -> None:
    for place in range(count):
        target[place] = source[place]
