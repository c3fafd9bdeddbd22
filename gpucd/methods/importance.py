"""The votes of the wolf paper's label propagation (section 9), which go by the importance of neighbouring nodes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpucd.backend import Ballot
from gpucd.methods.protocol import Problem
from gpucd.objective import Arcs, row_sums, to_fixed_point
from gpucd.structure import independent_sets


def importance_ballot(problem: Problem) -> Ballot:
    arcs = problem.objective.arcs
    tables: tuple[Any, ...] = importance_votes(arcs), *independent_sets(problem.workers, arcs)
    return Ballot(*map(problem.backend.upload, tables))


def importance_votes(arcs: Arcs) -> NDArray[np.int64]:
    """A neighbour's vote: the edge's weight times the neighbour's importance, its weighted degree.

    Each vote is also multiplied by the importance of the node that counts it. That changes no winner, but makes
    both directions equal: every move then raises the sum of the internal votes, so propagation ends.
    """
    degrees, importance = np.diff(arcs.offsets), row_sums(arcs.offsets, arcs.weights).astype(np.float64)
    votes = np.repeat(importance, degrees) * importance[arcs.neighbours]
    return to_fixed_point(votes * arcs.weights if arcs.weights.size else votes)
