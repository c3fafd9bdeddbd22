"""Gene-level local search. A thread decodes and scores a tile of members, then climbs with each in turn.

A neighbour is scored by what it changes. Relinking a node moves exactly the nodes whose links lead to it, so
only their edges are read. The sums are integers, which makes the result that of a full evaluation.

A community's label is a node on its cycle of links. Nodes that break away close a new cycle through the
relinked node, whose number is therefore free to be their label.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucd import jit
from gpucd.backend import MOST_CHANGES, Floats, Neighbourhood
from gpucd.cpu.components import Population, express_member, find_roots
from gpucd.cpu.score import Sums, make_sums, sum_pairs, tiling, weigh_tile
from gpucd.cpu.simd import LANES
from gpucd.labelling import Row
from gpucd.objective import Arcs, Objective, Scale, pair_term, quality, weight_at
from gpucd.rng import Keys, below, draw, high, low
from gpucd.workers import Ticket, Workers, claim, stopped

# Links, labels and the tile; the journal's nodes; the totals. No other operation takes more.
SCRATCH_BYTES_PER_NODE = 4 * (3 * LANES + MOST_CHANGES) + 16

_CHANGE = np.dtype(
    [(name, np.uint32) for name in ("node", "gene", "old_link", "old_label", "new_label")]
    + [(name, np.int64) for name in ("first", "last", "out_size", "in_size")],
    align=True,
)


class Member(NamedTuple):
    genes: Row
    links: Row
    labels: Row
    totals: NDArray[np.int64]  # [sides, n]: the communities' sizes


class Journal(NamedTuple):
    """What the neighbour on trial has changed."""

    changes: NDArray[Any]  # _CHANGE [most changes]
    moved: NDArray[np.uint32]  # the nodes that a change moved lie from its `first` to its `last`


def climb(
    workers: Workers,
    objective: Objective,
    genes: Population,
    keys: Keys,
    factors: Floats,
    neighbourhood: Neighbourhood,
    steps: int,
) -> Floats:
    members, n = genes.shape
    most = neighbourhood.changes
    width, tiles = tiling(members, workers.threads)
    qualities = np.empty(members)

    def scratch() -> tuple[object, ...]:
        journal = Journal(np.empty(most, _CHANGE), np.empty(most * n + 1, np.uint32))
        return np.empty((width, n), np.uint32), np.empty((width, n), np.uint32), make_sums(objective), journal

    work = members * (8 * n + 200 * steps) + 2 * tiles * len(objective.edges.tails)
    arguments = objective, genes, keys, factors, neighbourhood, steps, qualities, tiles
    workers.run(_climb, *arguments, items=tiles, work=work, scratch=scratch)
    return qualities


@jit.kernel
def _climb(
    ticket: Ticket,
    objective: Objective,
    genes: Population,
    keys: Keys,
    factors: Floats,
    neighbourhood: Neighbourhood,
    steps: int,
    qualities: Floats,
    tiles: int,
    links: Population,
    labels: Population,
    sums: Sums,
    journal: Journal,
) -> None:
    for tile in claim(ticket, tiles):
        first = tile * len(links)
        width = min(len(links), len(genes) - first)
        for lane in range(width):
            express_member(objective.arcs, genes[first + lane], links[lane])
            find_roots(links[lane], labels[lane], journal.moved)
        weigh_tile(objective.edges, labels[:width], sums)
        for lane in range(width):
            row = first + lane
            member = Member(genes[row], links[lane], labels[lane], sums.totals)
            qualities[row] = _climb_member(
                ticket,
                objective,
                member,
                sums.internal[lane],
                keys[row],
                factors[row],
                neighbourhood,
                steps,
                journal,
            )


@jit.helper
def _climb_member(
    ticket: Ticket,
    objective: Objective,
    member: Member,
    internal: Any,
    key: np.uint64,
    factor: float,
    neighbourhood: Neighbourhood,
    steps: int,
    journal: Journal,
) -> Any:
    n = len(member.labels)
    pairs = sum_pairs(objective, member.labels, n, member.totals)
    best = quality(objective.scale, internal, pairs, factor)
    node, stride = _tour(key, n)
    for step in range(steps):
        if stopped(ticket):
            break
        count, moved, trial_internal, trial_pairs = 0, 0, internal, pairs
        for pick in range(neighbourhood.changes):
            node += stride if node + stride < n else stride - n
            pick_key = draw(key, step * neighbourhood.changes + pick)
            gene, target = _spin(objective.arcs, neighbourhood.roulette, np.uint32(node), pick_key)
            if target != member.links[np.uint32(node)]:
                change = journal.changes[count]
                change.node, change.gene, change.first = node, gene, moved
                internal_gain, pairs_gain = _relink(objective, member, change, target, journal.moved)
                count, moved = count + 1, change.last
                trial_internal, trial_pairs = trial_internal + internal_gain, trial_pairs + pairs_gain
        trial = quality(objective.scale, trial_internal, trial_pairs, factor) if moved else best
        if trial >= best:
            best, internal, pairs = trial, trial_internal, trial_pairs
            for place in range(count):
                member.genes[journal.changes[place].node] = journal.changes[place].gene
        else:
            for place in range(count - 1, -1, -1):
                _undo(objective.scale, member, journal.changes[place], journal.moved)
    return best


@jit.helper
def _tour(key: np.uint64, n: int) -> tuple[Any, Any]:
    """A random start, and a stride that reaches every node before it repeats one."""
    stride = np.int64(below(low(key), n))
    while math.gcd(stride, n) > 1:
        stride += 1
    return np.int64(below(high(key), n)), stride


@jit.helper
def _relink(objective: Objective, member: Member, change: Any, target: Any, queue: Row) -> tuple[Any, Any]:
    """Link the changed node to `target`. Returns the gains in internal weight and in pair terms."""
    node = change.node
    change.old_link, change.last = member.links[node], change.first
    change.old_label, change.new_label = member.labels[node], _label_after(member, node, target)
    internal_gain = pairs_gain = 0
    if change.new_label != change.old_label:
        internal_gain = _move_followers(objective, member, change, queue)
        pairs_gain = _transfer(objective.scale, member.totals, change, change.old_label, change.new_label)
    member.links[node] = target
    return internal_gain, pairs_gain


@jit.helper
def _spin(arcs: Arcs, roulette: NDArray[np.uint32], node: Any, key: np.uint64) -> tuple[Any, Any]:
    """Draw a gene and the neighbour that it picks: a roulette by stochastic acceptance."""
    start = arcs.offsets[node]
    degree = arcs.offsets[node + 1] - start
    if degree == 0:
        return np.uint32(0), node
    attempt = 0
    while True:
        bits = draw(key, attempt)
        arc = start + below(high(bits), degree)
        if roulette.size == 0 or low(bits) <= roulette[arc]:
            return high(bits), arcs.neighbours[arc]
        attempt += 1


@jit.helper
def _label_after(member: Member, node: Any, target: Any) -> Any:
    """The label that `node` will have once it links to `target`."""
    label = member.labels[target]
    if label != member.labels[node]:
        return label
    while target != node and target != label:
        target = member.links[target]
    return target


@jit.helper
def _move_followers(objective: Objective, member: Member, change: Any, queue: NDArray[np.uint32]) -> Any:
    """Relabel the changed node and all whose links lead to it. Returns the gain in internal weight."""
    arcs, links, labels = objective.arcs, member.links, member.labels
    old_label, new_label = change.old_label, change.new_label
    links[change.node] = queue[change.first] = change.node  # it follows no one, so it is not queued again
    front, back = np.uint64(change.first), np.uint64(change.first + 1)
    gain = out_size = in_size = 0
    while front < back:
        node = queue[front]
        front += np.uint64(1)
        for arc in range(arcs.offsets[node], arcs.offsets[node + 1]):
            other = arcs.neighbours[arc]
            label = labels[other]
            gain += weight_at(arcs.weights, arc) * (np.int64(label == new_label) - np.int64(label == old_label))
            queue[back] = other
            back += np.uint64(links[other] == node)
        labels[node] = new_label
        out_size += objective.sizes[0, node]
        in_size += objective.sizes[-1, node]
    change.last, change.out_size, change.in_size = back, out_size, in_size
    return gain


@jit.helper
def _transfer(scale: Scale, totals: NDArray[np.int64], change: Any, source: Any, target: Any) -> Any:
    """Move the changed nodes' sizes between two communities. Returns the gain in pair terms."""
    gain = _grow(scale, totals, source, -change.out_size, -change.in_size)
    return gain + _grow(scale, totals, target, change.out_size, change.in_size)


@jit.helper
def _grow(scale: Scale, totals: NDArray[np.int64], label: Any, out_size: Any, in_size: Any) -> Any:
    out_before, in_before = totals[0, label], totals[-1, label]  # both are read first, as they may be one
    totals[0, label], totals[-1, label] = out_before + out_size, in_before + in_size
    return pair_term(scale, out_before + out_size, in_before + in_size) - pair_term(scale, out_before, in_before)


@jit.helper
def _undo(scale: Scale, member: Member, change: Any, moved: NDArray[np.uint32]) -> None:
    member.links[change.node] = change.old_link
    if change.new_label != change.old_label:
        for place in range(np.uint64(change.first), np.uint64(change.last)):
            member.labels[moved[place]] = change.old_label
        _transfer(scale, member.totals, change, change.new_label, change.old_label)
