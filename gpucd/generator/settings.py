"""The settings of an LFR graph: their defaults, and the conflicts that arithmetic shows."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpucd.adjacency import MAX_EDGES, MAX_NODES
from gpucd.errors import SettingsError, check_integer, check_number

_STEEPEST = 10  # exponent
_SMALLEST_DEFAULT = 10  # nodes in a community


@dataclass(frozen=True, kw_only=True)
class Settings:
    n: int
    mu: float
    average_degree: float
    max_degree: int
    min_community: int
    max_community: int
    tau1: float
    tau2: float

    def named(self, *names: str) -> str:
        """For a message, such as "mu=0.3 and n=100"."""
        *others, last = (f"{name}={getattr(self, name):.10g}" for name in names)
        return f"{', '.join(others)} and {last}" if others else last

    @property
    def smallest_size(self) -> int:
        """A community that is too small for every node is never drawn."""
        least, _ = degree_law(self.average_degree, self.max_degree, self.tau1)
        return max(self.min_community, least - math.ceil(self.mu * least - 1e-9) + 1)

    @property
    def largest_size(self) -> int:
        return min(self.max_community, _size_cap(self.n, self.mu))

    @property
    def most_inside(self) -> int:
        """The highest internal degree."""
        return _most_inside(self.max_degree, self.mu)


def _size_cap(n: int, mu: float) -> int:
    """The edges that leave a community need other ends, which a majority would not find."""
    return (n + 1) // 2 if mu else n


def whole_part(values: Any) -> Any:
    """The floor, but 29 for 0.29 * 100."""
    return np.floor(values + 1e-9)


def _most_inside(degree: int, mu: float) -> int:
    return degree - int(whole_part(mu * degree))


def degree_law(average: float, most: int, tau: float) -> tuple[int, NDArray[np.float64]]:
    """The least degree, and the odds of each degree from it to `most`.

    The least degree gets that part of its odds which makes the mean exact. It is 0 if no mean is that low.
    """
    degrees = np.arange(1, most + 1, dtype=np.float64)
    odds = degrees**-tau
    surplus = np.cumsum(((degrees - average) * odds)[::-1])[::-1]  # of the law from each degree up, over the mean
    least = int(np.count_nonzero(surplus <= 0))
    if 0 < least < most:
        odds[least - 1] = surplus[least] / (average - least)
    return least, odds[least - 1 :]


def make_settings(
    n: object,
    mu: object,
    average_degree: object,
    max_degree: object,
    min_community: object,
    max_community: object,
    tau1: object,
    tau2: object,
) -> Settings:
    """Check each setting, choose those that are None to suit the others, and refuse what cannot go together."""
    nodes, mixing = check_integer("n", n, 2, MAX_NODES), check_number("mu", mu, 0, 1)
    average = check_number("average_degree", average_degree, 1)
    exponent = check_number("tau1", tau1, 0, _STEEPEST)
    most, smallest, largest = (
        0 if value is None else check_integer(name, value, 1, MAX_NODES)
        for name, value in (
            ("max_degree", max_degree),
            ("min_community", min_community),
            ("max_community", max_community),
        )
    )
    if nodes * average > 2 * MAX_EDGES:
        raise SettingsError(f"n={nodes} and average_degree={average:g} make more than the limit of {MAX_EDGES:,} edges")

    # From 1,000 nodes to 100,000, the defaults grow from one usual benchmark to the other.
    growth, cap = min(nodes / 1000, 100), min(largest or nodes, _size_cap(nodes, mixing))
    most = most or _default_max_degree(nodes, mixing, average, exponent, growth, cap)
    needed = _most_inside(most, mixing) + 1
    usual = max(math.ceil(average), _SMALLEST_DEFAULT, _most_inside(math.ceil(average), mixing) + 1)
    largest = largest or min(max(round(100 * growth**0.5), 2 * needed, 2 * (smallest or usual)), nodes)
    smallest = smallest or min(usual, nodes // max(-(-nodes // min(largest, cap)), 1))
    settings = Settings(
        n=nodes,
        mu=mixing,
        average_degree=average,
        max_degree=most,
        min_community=smallest,
        max_community=largest,
        tau1=exponent,
        tau2=check_number("tau2", tau2, 0, _STEEPEST),
    )
    _check_sizes(settings)
    _check_degrees(settings)
    return settings


def _default_max_degree(n: int, mu: float, average: float, tau: float, growth: float, largest: int) -> int:
    """As wanted for this size, unless the communities, the graph or the mean leave no room for that."""
    wanted = min(round(average * 2.5 * growth**0.301), n // 4, int(0.9 * (largest - 1) / max(1 - mu, 0.1)))
    most = max(wanted, math.ceil(average))
    while math.ceil(average) < most < n and not degree_law(average, most, tau)[0]:
        most = max(most * 9 // 10, math.ceil(average))
    return most


def _check_sizes(settings: Settings) -> None:
    n, smallest, named = settings.n, settings.min_community, settings.named
    if smallest > n:
        raise SettingsError(f"{named('min_community')} is more than {named('n')}")
    if smallest > settings.max_community:
        raise SettingsError(f"{named('min_community')} is more than {named('max_community')}")
    if settings.mu and 2 * smallest > n:
        raise SettingsError(
            f"{named('n', 'min_community')} allow only one community, and {named('mu')} needs edges between two"
        )
    if n // smallest * settings.largest_size < n:
        raise SettingsError(f"no sizes between {named('min_community', 'max_community')} add up to {named('n')}")


def _check_degrees(settings: Settings) -> None:
    named, mu = settings.named, settings.mu
    for name in ("average_degree", "max_degree"):
        if getattr(settings, name) >= settings.n:
            raise SettingsError(f"{named(name)} is more than the number of other nodes, with {named('n')}")
    if settings.average_degree > settings.max_degree:
        raise SettingsError(f"{named('average_degree')} is more than {named('max_degree')}")
    if not degree_law(settings.average_degree, settings.max_degree, settings.tau1)[0]:
        raise SettingsError(
            f"{named('max_degree', 'tau1')} give a mean degree above {named('average_degree')}, even from degree 1 up"
        )
    if settings.most_inside >= settings.largest_size:
        capped = settings.largest_size < settings.max_community
        raise SettingsError(
            f"{named('max_degree', 'mu')} give a node {settings.most_inside} neighbours in its community, too many for "
            + (f"{named('n')}, of which a community holds at most half" if capped else named("max_community"))
        )
    if settings.n // settings.smallest_size * settings.largest_size < settings.n:
        raise SettingsError(
            f"{named('average_degree', 'max_degree', 'tau1', 'mu')} need communities of {settings.smallest_size} "
            f"nodes or more, and no such sizes up to {named('max_community')} add up to {named('n')}"
        )
    if (outside := int(whole_part(mu * settings.max_degree))) > settings.n - settings.min_community:
        raise SettingsError(
            f"{named('max_degree', 'mu')} give a node {outside} neighbours outside its community, too many for "
            + named("n", "min_community")
        )
