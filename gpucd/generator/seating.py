"""Giving each node a community in which its degrees can be realised.

The communities' seats lie end to end, the largest community's first. Until the last step, a node is its seat.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucd import jit, rng
from gpucd.errors import SettingsError
from gpucd.generator.sequences import Counts, offsets_of, seats_above
from gpucd.generator.settings import Settings
from gpucd.workers import Ticket, Workers, claim, stopped

_PATIENCE = 1000  # exchanges in a row that do not help, after which a seating is given up
_STRICTLY_ONE = 1 - 1e-9


class Seating(NamedTuple):
    starts: Counts  # [communities + 1]: each community's first seat
    inside: NDArray[np.int32]  # [n]: internal degrees
    outside: NDArray[np.int32]  # [n]: external degrees


class _Rules(NamedTuple):
    mu: float
    min_degree: int
    max_degree: int
    seats: Counts  # see `seats_above`


def seat_nodes(
    settings: Settings, inside: Counts, outside: Counts, sizes: Counts, key: np.uint64, workers: Workers
) -> Seating:
    """A seating in which each community's internal degrees are those of some simple graph."""
    n = settings.n
    seating = Seating(offsets_of(sizes), *np.empty((2, n), np.int32))
    least = int((inside + outside).min())
    rules = _Rules(settings.mu, least, settings.max_degree, seats_above(sizes, int(inside[0]) + 1))
    done = np.zeros(1, bool)
    arguments = rules, inside, outside, seating, key, np.arange(n, dtype=np.int32), np.empty(sizes[0] + 1, np.int64)
    workers.run(_seat, *arguments, done, items=1, work=100 * n)
    if not done[0]:
        raise SettingsError(
            f"no simple graph was found with the degrees of {settings.named('average_degree', 'max_degree', 'tau1')} "
            f"in the communities of {settings.named('n', 'mu', 'min_community', 'max_community', 'tau2')}: "
            "try a narrower range of degrees, a higher mean, or other sizes"
        )
    return seating


@jit.kernel
def _seat(
    ticket: Ticket,
    rules: _Rules,
    inside: Counts,
    outside: Counts,
    seating: Seating,
    key: np.uint64,
    free: NDArray[np.int32],
    at_least: Counts,
    done: NDArray[np.bool_],
) -> None:
    for _ in claim(ticket, 1):
        # From the highest degree down, each node takes any free seat in a community that is large enough.
        for node in range(len(inside)):
            place = node + rng.pick(key, node, rules.seats[inside[node]] - node)
            seat, free[place] = free[place], free[node]
            seating.inside[seat], seating.outside[seat] = inside[node], outside[node]
        done[0] = _make_realisable(ticket, rules, seating, rng.draw(key, len(inside)), at_least)


@jit.helper
def _make_realisable(ticket: Ticket, rules: _Rules, seating: Seating, key: Any, at_least: Counts) -> bool:
    n, communities, stubs = len(seating.inside), len(seating.starts) - 1, _total(seating.outside)
    drift = 0  # of the total degree
    if stubs % 2:
        for turn in range(2 * n):
            step = 1 if turn < n else -1
            seat = turn % n
            if _may_have(rules, seating.inside[seat], seating.outside[seat] + step, turn >= n):
                seating.outside[seat] += step
                drift = step
                break
        if not drift:
            return False
    half = (stubs + drift) // 2
    community: Any = np.int64(0)  # a literal would compile `_relieve` twice
    while community < communities:
        lowest = _relieve(ticket, rules, seating, community, half, key, at_least)
        if lowest < 0:
            return False
        community, key = lowest, rng.draw(key, 0)
    for community in range(communities):
        if _total(seating.inside[seating.starts[community] : seating.starts[community + 1]]) % 2:
            step = _make_even(rules, seating, community, 1 if drift < 0 else -1, half, at_least)
            if not step:
                return False
            drift += step
    return True


@jit.routine
def _relieve(
    ticket: Ticket, rules: _Rules, seating: Seating, community: int, half: int, key: Any, at_least: Counts
) -> Any:
    """Exchange nodes of a community for lesser ones until it has no excess, and never add to the total excess.

    Returns the first community that may still have some, or -1 if no exchange helps.
    """
    starts, inside, outside = seating
    start, size = starts[community], starts[community + 1] - starts[community]
    excess, resume, turn, last_gain = _excess(seating, community, half, at_least), community + 1, 0, 0
    while excess:
        turn += 1
        if turn > last_gain + _PATIENCE or stopped(ticket):
            return -1
        own = start + rng.pick(key, 2 * turn, size)
        if turn % 2:  # the hub is the likeliest cause
            for seat in range(start, start + size):
                own = seat if inside[seat] > inside[own] else own
        seat = rng.pick(key, 2 * turn + 1, rules.seats[inside[own]])
        other = _community_of(starts, seat)
        if (
            other == community
            or inside[seat] >= size
            or (inside[seat] >= inside[own] and outside[seat] >= outside[own])
        ):
            continue
        before = excess + _excess(seating, other, half, at_least)
        _exchange(seating, own, seat)
        here, there = _excess(seating, community, half, at_least), _excess(seating, other, half, at_least)
        if here + there < before:
            excess, last_gain, resume = here, turn, min(resume, other) if there else resume
        else:
            _exchange(seating, own, seat)
    return resume


@jit.routine
def _excess(seating: Seating, community: int, half: int, at_least: Counts) -> Any:
    """By how much a community breaks the Erdős-Gallai inequalities, plus its external degree beyond `half`."""
    start, stop = seating.starts[community], seating.starts[community + 1]
    size = stop - start
    for degree in range(size + 1):
        at_least[degree] = 0
    for seat in range(start, stop):
        at_least[seating.inside[seat]] += 1
    for degree in range(size, 0, -1):
        at_least[degree - 1] += at_least[degree]
    worst, running, degree = 0, 0, size
    for rank in range(1, size + 1):
        while at_least[degree] < rank:
            degree -= 1
        if degree < rank:
            break
        running += degree + 1 - at_least[rank]
        worst = max(worst, running)
    return worst + max(_total(seating.outside[start:stop]) - half, 0)


@jit.routine
def _make_even(rules: _Rules, seating: Seating, community: int, step: int, half: int, at_least: Counts) -> Any:
    """Change one internal degree by `step`, or else the other way. Returns the change, or 0 if none is allowed."""
    start, stop = seating.starts[community], seating.starts[community + 1]
    for turn in range(3):
        change = -1 if turn == 2 else -step if turn else step
        for seat in range(start, stop):
            degree = seating.inside[seat] + change
            if degree < stop - start and _may_have(rules, degree, seating.outside[seat], turn == 2):
                seating.inside[seat] = degree
                if not _excess(seating, community, half, at_least):
                    return change
                seating.inside[seat] = degree - change
    return 0


@jit.helper
def _may_have(rules: _Rules, inside: Any, outside: Any, last_resort: bool) -> Any:
    degree, least = inside + outside, 1 if last_resort else rules.min_degree
    return (
        min(inside, outside) >= 0
        and least <= degree <= rules.max_degree
        and (abs(outside - rules.mu * degree) < _STRICTLY_ONE)
    )


@jit.helper
def _exchange(seating: Seating, one: Any, other: Any) -> None:
    for degrees in (seating.inside, seating.outside):
        degrees[one], degrees[other] = degrees[other], degrees[one]


@jit.helper
def _community_of(starts: Counts, seat: Any) -> Any:
    low, high = 0, len(starts) - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if starts[middle] <= seat else (low, middle)
    return low


@jit.helper
def _total(degrees: NDArray[np.int32]) -> Any:
    total = 0
    for place in range(len(degrees)):
        total += degrees[place]
    return total
