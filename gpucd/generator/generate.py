"""The steps of making a graph, and the rule that the settings alone decide whether there is one."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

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


def generate(settings: Settings, seed: np.uint64, workers: Workers) -> tuple[Graph, Nodes]:
    """Tight settings work out for some draws only, and a user's seed must not decide that.

    So fixed keys first have to find a plan. If the seed's own attempts then fail, it wires that plan's communities.
    """
    stubs = round(settings.n * settings.average_degree)
    needed, available = _BYTES_PER_STUB * stubs + _BYTES_PER_NODE * settings.n, psutil.virtual_memory().available
    if needed > available:
        raise MemoryLimitError(f"an LFR graph with {stubs // 2:,} edges", needed, available)
    attempts = int(np.clip(_STUBS_TRIED // stubs, _FEWEST_ATTEMPTS, _MOST_ATTEMPTS))
    proven = _first_to_work(partial(_prove, settings, workers), np.arange(attempts, dtype=np.uint64))
    keys = rng.member_keys(np.array([seed]), attempts + 1)
    seating, between = _first_to_work(partial(_plan, settings, workers), np.append(keys[1:], proven))
    return assemble(seating, between, keys[0], workers)


def _first_to_work(attempt: Callable[[np.uint64], Made], keys: rng.Keys) -> Made:
    for key in keys[:-1]:
        with suppress(SettingsError):
            return attempt(key)
    return attempt(keys[-1])


def _prove(settings: Settings, workers: Workers, key: np.uint64) -> np.uint64:
    """The key, if `_plan` works with it."""
    seating, link_key = _seat(settings, workers, key)
    if not is_roomy(seating):
        link(settings, seating, link_key, workers)
    return key


def _plan(settings: Settings, workers: Workers, key: np.uint64) -> tuple[Seating, Stubs]:
    """All that can fail."""
    seating, link_key = _seat(settings, workers, key)
    return seating, link(settings, seating, link_key, workers)


def _seat(settings: Settings, workers: Workers, key: np.uint64) -> tuple[Seating, np.uint64]:
    """A seating, and the key for the next step."""
    degree_key, size_key, seat_key, link_key = rng.draw(key, np.arange(4))
    inside, outside = draw_degrees(settings, degree_key)
    sizes = draw_sizes(settings, inside, size_key)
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
