"""The two power laws: each node's internal and external degree, and the communities' sizes."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpucd import rng
from gpucd.errors import SettingsError
from gpucd.generator.settings import Settings, degree_law, whole_part

Counts = NDArray[np.int64]

_SIZES_DRAWN = 200_000  # in all, before sizes that suit the degrees are given up on
_MOST_DRAWS = 200


def draw_degrees(settings: Settings, key: np.uint64) -> tuple[Counts, Counts]:
    """The internal degrees, from the highest down, and the same nodes' external ones.

    Degrees are evenly spaced quantiles with a random shift, as independent draws would miss the mean.
    """
    least, odds = degree_law(settings.average_degree, settings.max_degree, settings.tau1)
    counts = _round_in_turn(odds * (settings.n / odds.sum()), _fractions(key, 1)[0])
    degrees = np.repeat(np.arange(settings.max_degree, least - 1, -1), counts[::-1])
    degrees = _fit_total(degrees, least, settings.max_degree, round(settings.n * settings.average_degree))
    wanted = settings.mu * degrees
    whole = whole_part(wanted)
    outside = whole.astype(np.int64) + _round_in_turn(np.maximum(wanted - whole, 0))
    order = np.argsort(outside - degrees, kind="stable")
    return (degrees - outside)[order], outside[order]


def draw_sizes(settings: Settings, inside: Counts, key: np.uint64, giants: float) -> Counts:
    """Sizes, from the largest down, that add up to n and give each node a community above its internal degree.

    About the share `giants` of the nodes is in communities that are as large as they may be, which gives hubs room.
    """
    n, smallest, largest = settings.n, settings.smallest_size, settings.largest_size
    odds = np.arange(smallest, largest + 1, dtype=np.float64) ** -settings.tau2
    law = np.cumsum(odds) / odds.sum()
    usual_count = n / np.average(np.arange(smallest, largest + 1), weights=odds)
    fewest, most = -(-n // largest), n // smallest
    with_more = np.cumsum(np.bincount(inside)[::-1])[::-1]  # the nodes with each internal degree or more
    needed = max(len(with_more), smallest)
    for turn_key in rng.draw(key, np.arange(np.clip(_SIZES_DRAWN // usual_count, 2, _MOST_DRAWS))):
        fractions = _fractions(turn_key, min(most, 2 * int(usual_count) + 20))
        sizes = smallest + np.searchsorted(law[:-1], fractions, side="right")
        count = np.clip(np.abs(np.cumsum(sizes) - n).argmin() + 1, fewest, most)
        sizes, floors = -np.sort(-sizes[:count]), np.full(count, smallest)
        floors[0] = needed  # for the largest hub
        floors[: min(math.ceil(giants * n / largest), n // (2 * largest))] = largest
        if floors.sum() <= n:
            sizes = -np.sort(-_fit_total(np.maximum(sizes, floors), floors, largest, n))
            if (with_more <= seats_above(sizes, len(with_more))).all():
                return sizes
    raise SettingsError(
        f"{settings.named('min_community', 'max_community', 'tau2')} leave too few places in large communities for "
        f"the degrees that {settings.named('n', 'average_degree', 'max_degree', 'tau1', 'mu')} give"
    )


def seats_above(sizes: Counts, degrees: int) -> Counts:
    """For each internal degree below `degrees`, the nodes in the communities that are large enough for it."""
    return np.asarray(offsets_of(sizes)[np.searchsorted(-sizes, -np.arange(degrees))])


def offsets_of(counts: NDArray[Any]) -> Counts:
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def _fractions(key: np.uint64, count: int) -> NDArray[np.float64]:
    return np.asarray(rng.high(rng.draw(key, np.arange(count))) / 2**32)


def _round_in_turn(values: NDArray[np.float64], shift: float = 0.5) -> Counts:
    """Round each value up or down so that the errors do not add up."""
    totals = np.cumsum(values)
    rounded = (totals + shift).astype(np.int64)
    rounded[-1] = max(round(totals[-1]), rounded[-2] if len(values) > 1 else 0)
    return np.diff(rounded, prepend=0)


def _fit_total(values: Counts, least: Counts | int, most: int, total: int) -> Counts:
    """Move all values towards one bound, each by the same share of its distance, until they add up to `total`."""
    missing = total - int(values.sum())
    if not missing:
        return values
    room = most - values if missing > 0 else values - least
    return np.asarray(values + np.sign(missing) * _round_in_turn(room * (abs(missing) / room.sum())))
