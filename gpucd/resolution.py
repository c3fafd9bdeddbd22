"""Fitting the resolution to a graph.

M. E. J. Newman, "Equivalence between modularity optimization and maximum likelihood methods for community
detection", Physical Review E 94, 052315, 2016.
"""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple

import numpy as np
from scipy import sparse

from gpucd.adjacency import both_ways
from gpucd.analysis.agreement import community_sizes, entropy
from gpucd.errors import MemoryLimitError
from gpucd.graph import Graph
from gpucd.methods import Leiden
from gpucd.methods.protocol import Problem
from gpucd.objective import Objective, modularity_objective
from gpucd.search import search_quietly

Opener = Callable[[Objective], AbstractContextManager[Problem]]

_PILOT = Leiden(cycles=1)
_PILOT_WORK, _MOST_RUNS = 200_000, 8  # nodes and edges of all runs: a small graph can afford the best of several
_TOLERANCE = 0.02
_MOST_STEPS = 20
_SUSPECT = 2.0  # a lower resolution does no harm on a graph with no structure
_PILOT_NOISE = 0.002  # of modularity
_ROUNDING = 1e-12


class Fit(NamedTuple):
    value: float
    settled: bool


_NO_STRUCTURE = Fit(1.0, False)


class _Found(NamedTuple):
    """The pilot's partition at one resolution."""

    resolution: float
    inside: float  # the share of the weight that lies within communities
    expected: float  # the same, in the null model
    entropy: float

    @property
    def modularity(self) -> float:
        return self.inside - self.resolution * self.expected


def fit_resolution(objective: Objective, open_problem: Opener, deadline: float, memory_limit: int | None) -> Fit:
    """Newman's fixed point, from 1. After the deadline, no further step towards it is begun."""
    fit = Fit(1.0, False)
    if not len(objective.edges.tails):
        return _NO_STRUCTURE
    with open_problem(objective) as problem:
        for _ in range(_MOST_STEPS):
            found = _pilot(problem, fit.value, memory_limit)
            if not 0 < found.expected < found.inside - _ROUNDING:  # such as one community
                return _NO_STRUCTURE
            value = _likeliest_resolution(found)
            fit = Fit(value, abs(value / found.resolution - 1) < _TOLERANCE)
            if fit.settled or problem.workers.budget.seconds > deadline:
                break
    # The iteration also settles on a random graph, at a resolution that cuts it to crumbs.
    if fit.value < _SUSPECT or _is_too_good_for_chance(objective, found):
        return fit
    with open_problem(_shuffled(objective)) as problem:
        by_chance = _pilot(problem, found.resolution, memory_limit)
    noise = 0.5 / math.sqrt(_effective_edges(objective)) + _PILOT_NOISE
    return fit if found.modularity > by_chance.modularity + noise else _NO_STRUCTURE


def _likeliest_resolution(found: _Found) -> float:
    if found.inside > 1 - _ROUNDING:  # the communities are the components, which any lower resolution finds as well
        return found.resolution
    omega_in, omega_out = found.inside / found.expected, (1 - found.inside) / (1 - found.expected)
    return (omega_in - omega_out) / math.log(omega_in / omega_out)


def _pilot(problem: Problem, resolution: float, memory_limit: int | None) -> _Found:
    objective, backend = problem.objective, problem.backend
    runs = min(max(_PILOT_WORK // (objective.n_nodes + len(objective.edges.tails)), 1), _MOST_RUNS)
    seeds = np.arange(runs, dtype=np.uint64)
    try:
        labels = search_quietly(problem, _PILOT, seeds, np.full(runs, resolution), memory_limit)[0]
    except MemoryLimitError as error:
        raise MemoryLimitError("fitting the resolution", error.needed, error.available) from None
    inside, plain = backend.score(backend.upload(np.tile(labels.view(np.uint32), (2, 1))), np.array([0.0, 1.0]))
    return _Found(resolution, float(inside), float(inside - plain), entropy(community_sizes(labels)))


def _is_too_good_for_chance(objective: Objective, found: _Found) -> bool:
    """Whether the partition tells more about the edges than it takes to write down."""
    shares = (found.inside, found.expected), (1 - found.inside, 1 - found.expected)
    information = sum(share * math.log(share / expected) for share, expected in shares if min(share, expected) > 0)
    return information * _effective_edges(objective) > found.entropy * objective.n_nodes


def _effective_edges(objective: Objective) -> float:
    """Kish's sample size: unequal weights are less evidence than as many equal ones."""
    weights = objective.edges.weights.astype(np.float64)
    return float(weights.sum() ** 2 / np.square(weights).sum()) if weights.size else len(objective.edges.tails)


def _shuffled(objective: Objective) -> Objective:
    """About the same degrees: the ends of edges whose weights are within a factor of 2 are paired at random."""
    tails, heads, weights = objective.edges
    order = np.random.RandomState(0).permutation(2 * len(tails))  # a stream that NumPy never changes
    values = np.ones(len(tails))
    if weights.size:
        order = order[np.frexp(weights)[1].astype(np.uint8)[order % len(tails)].argsort(kind="stable")]
        values = weights[order[::2] % len(tails)].astype(np.float64)
    ends = np.concatenate((tails, heads))[order]
    arcs = sparse.csr_array((values, (ends[::2], ends[1::2])), shape=(objective.n_nodes,) * 2)
    adjacency = both_ways(arcs)
    if not weights.size:  # so that it takes no more memory than the graph
        adjacency.data[:] = 1
    shuffled = modularity_objective(Graph.numbered(adjacency))
    return shuffled if len(objective.sizes) == 1 else shuffled.with_sizes(objective.sizes)
