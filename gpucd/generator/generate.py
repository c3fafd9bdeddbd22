"""The steps of making a graph, and the rule that the settings alone decide whether there is one."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
import psutil

from gpucd import rng
from gpucd.errors import MemoryLimitError, SettingsError
from gpucd.generator.assemble import Nodes, assemble
from gpucd.generator.between import is_roomy, link
from gpucd.generator.seating import Seating, seat_nodes
from gpucd.generator.sequences import draw_degrees, draw_sizes
from gpucd.generator.settings import Settings
from gpucd.generator.stubs import Stubs
from gpucd.graph import Graph
from gpucd.workers import Workers

Made = TypeVar("Made")

_DEGREE_TOLERANCE = 0.02
_STUBS_TRIED, _FEWEST_ATTEMPTS, _MOST_ATTEMPTS = 500_000, 3, 30
_BYTES_PER_STUB, _BYTES_PER_NODE = 20, 64
_GIANTS = 0, 0.1, 0.4  # in the first, second and last third of the attempts


class _Attempt(NamedTuple):
    key: np.uint64
    giants: float  # see `draw_sizes`


def generate(settings: Settings, seed: np.uint64, workers: Workers) -> tuple[Graph, Nodes]:
    """Tight settings work out for some draws only, and a user's seed must not decide that.

    So fixed keys first have to find a plan. If the seed's own attempts then fail, it wires that plan's communities.
    """
    proven, giants = prove(settings, workers), _giants(settings)
    last_key, *keys = rng.member_keys(np.array([seed]), len(giants) + 1)
    seating, between = _first_to_work(partial(_plan, settings, workers), [*map(_Attempt, keys, giants), proven])
    return assemble(seating, between, last_key, workers)


def prove(settings: Settings, workers: Workers) -> _Attempt:
    """An attempt that works. If there is none, no seed gives a graph."""
    stubs = round(settings.n * settings.average_degree)
    needed, available = _BYTES_PER_STUB * stubs + _BYTES_PER_NODE * settings.n, psutil.virtual_memory().available
    if needed > available:
        raise MemoryLimitError(f"an LFR graph with {stubs // 2:,} edges", needed, available)
    fixed = [_Attempt(np.uint64(key), giants) for key, giants in enumerate(_giants(settings))]
    return _first_to_work(partial(_prove, settings, workers), fixed)


def _giants(settings: Settings) -> list[float]:
    """For each attempt."""
    stubs = round(settings.n * settings.average_degree)
    attempts = int(np.clip(_STUBS_TRIED // stubs, _FEWEST_ATTEMPTS, _MOST_ATTEMPTS))
    return [_GIANTS[turn * len(_GIANTS) // attempts] for turn in range(attempts)]


def _first_to_work(make: Callable[[_Attempt], Made], attempts: list[_Attempt]) -> Made:
    for attempt in attempts[:-1]:
        with suppress(SettingsError):
            return make(attempt)
    return make(attempts[-1])


def _prove(settings: Settings, workers: Workers, attempt: _Attempt) -> _Attempt:
    """The attempt, if `_plan` works with it."""
    seating, link_key = _seat(settings, workers, attempt)
    if not is_roomy(seating):
        link(settings, seating, link_key, workers)
    return attempt


def _plan(settings: Settings, workers: Workers, attempt: _Attempt) -> tuple[Seating, Stubs]:
    """All that can fail."""
    seating, link_key = _seat(settings, workers, attempt)
    return seating, link(settings, seating, link_key, workers)


def _seat(settings: Settings, workers: Workers, attempt: _Attempt) -> tuple[Seating, np.uint64]:
    """A seating, and the key for the next step."""
    degree_key, size_key, seat_key, link_key = rng.draw(attempt.key, np.arange(4))
    inside, outside = draw_degrees(settings, degree_key)
    sizes = draw_sizes(settings, inside, size_key, attempt.giants)
    seating = seat_nodes(settings, inside, outside, sizes, seat_key, workers)
    _check_totals(settings, seating)
    return seating, link_key


def _check_totals(settings: Settings, seating: Seating) -> None:
    """Making each community's degrees even moves the totals, which matters where communities and degrees are tiny."""
    outside = int(seating.outside.sum(dtype=np.int64))
    total, wanted = outside + int(seating.inside.sum(dtype=np.int64)), settings.n * settings.average_degree
    mixing_tolerance = 0.005 * total + 2
    if (
        abs(total - wanted) > max(_DEGREE_TOLERANCE * wanted, 2)
        or abs(outside - settings.mu * total) > mixing_tolerance
    ):
        raise SettingsError(
            f"whole edges in the communities of {settings.named('n', 'min_community', 'max_community')} cannot give "
            f"{settings.named('average_degree', 'mu')} with {settings.named('max_degree')}"
        )
