"""The Pearson-based neighbour procedure of the bee paper (section 3.4)."""

import numpy as np
from numpy.typing import NDArray

from gpucd import rng
from gpucd.backend import Floats, Neighbourhood
from gpucd.methods.protocol import Problem
from gpucd.objective import Arcs
from gpucd.structure import common_neighbours

_GENES_PER_NEIGHBOUR = 2  # the paper says only "various entries"


def pearson_neighbourhood(problem: Problem) -> Neighbourhood:
    """Redraw two genes by the roulette, whose table is of integers so that it is the same on any device."""
    arcs = problem.objective.arcs
    odds = roulette(arcs, correlation(arcs, common_neighbours(problem.workers, arcs)))
    return Neighbourhood(_GENES_PER_NEIGHBOUR, problem.backend.upload(odds))


def correlation(arcs: Arcs, common: NDArray[np.uint32]) -> Floats:
    """Equation 2 for each arc: the correlation of its ends' rows in the unweighted, loop-free adjacency."""
    counts = np.diff(arcs.offsets)
    n, degrees = float(len(counts)), counts.astype(np.float64)
    # n times the standard deviation. It is 0 only for a node with no arc, as no node is its own neighbour.
    spreads = np.sqrt(degrees * (n - degrees))
    covariances = n * common - np.repeat(degrees, counts) * degrees[arcs.neighbours]
    return np.asarray(covariances / (np.repeat(spreads, counts) * spreads[arcs.neighbours]))


def roulette(arcs: Arcs, correlations: Floats) -> NDArray[np.uint32]:
    """Equation 3, the logistic function, as each arc's odds against the likeliest arc of its node."""
    heuristic = 1 / (1 + np.exp(-correlations))
    degrees = np.diff(arcs.offsets)
    likeliest = np.maximum.reduceat(heuristic, arcs.offsets[:-1][degrees > 0].astype(np.intp))
    return (rng.threshold(heuristic / np.repeat(likeliest, degrees[degrees > 0])) - 1).astype(np.uint32)
