"""GWO-LP, as published.

M. Ghasemzade and M. A. Ghasemzadeh, "Using The Gray Wolf Optimization Algorithm for Community Detection",
Majlesi Journal of Telecommunication Devices 13(1), 2024, doi:10.30486/MJTD.1402.1092331.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from gpucd import rng
from gpucd.backend import Ballot, Floats, Matrix, Rows
from gpucd.errors import check_counts, check_number
from gpucd.methods.locus import LocusState, one_random_gene, random_genomes, redraw_each
from gpucd.methods.protocol import Batch, Problem
from gpucd.objective import Arcs, row_sums, to_fixed_point
from gpucd.rng import Purpose
from gpucd.structure import independent_sets


@dataclass(frozen=True, kw_only=True)
class GwoLp:
    """Settings of the wolf paper's method. It gives the first two; the others are gpucd's reading of it."""

    name: ClassVar[str] = "gwo-lp"

    wolves: int = 80
    iterations: int = 100
    crossover: float = 0.5  # the probability that a gene keeps the wolf's old coordinate
    mutations: float = 1.0  # each gene mutates with probability mutations / n
    local_steps: int = 20  # one-gene changes tried by each wolf in each iteration

    def __post_init__(self) -> None:
        check_counts(self, wolves=3, iterations=1, local_steps=0)
        check_number("crossover", self.crossover, 0, 1)
        check_number("mutations", self.mutations, 0)

    @property
    def members(self) -> int:
        return self.wolves

    @property
    def rows(self) -> int:
        return 2 * self.wolves + LocusState.ROWS

    def start(self, batch: Batch) -> "Pack":
        return Pack(self, batch)


class Pack(LocusState):
    """The wolves of all runs. A wolf's position is its genes."""

    positions: Matrix  # X
    fitness: Floats  # [runs * wolves]

    def __init__(self, settings: GwoLp, batch: Batch) -> None:
        super().__init__(batch)
        self.settings = settings
        self.trials = self.backend.empty(batch.runs * settings.wolves)
        self._factors = np.repeat(batch.factors, settings.wolves)

    def step(self, iteration: int) -> None:
        if iteration == 0:
            self.populate()
        self.encircle(iteration)
        self.cross(iteration)
        self.mutate(iteration)
        self.keep_better(self.search_locally(iteration))

    def populate(self) -> None:
        """The first population, built from existing edges."""
        self.positions, self.fitness = random_genomes(self.problem, self._keys(0, Purpose.START), self._factors)
        self.evaluations += self.settings.wolves - 1  # the first wolf is the genome that the run began with
        self._record_alphas()

    def leaders(self) -> Rows:
        """The rows of each run's alpha, beta and delta, [runs, 3]. A tie goes to the earlier wolf."""
        fitness = self.fitness.reshape(self.batch.runs, -1).copy()
        leaders = np.empty((self.batch.runs, 3), np.int64)
        for rank in range(3):
            leaders[:, rank] = fitness.argmax(axis=1)
            fitness[self.runs, leaders[:, rank]] = -np.inf
        return leaders + self.settings.wolves * self.runs[:, None]

    def encircle(self, iteration: int) -> None:
        """Move to the mean of three points, one drawn around each leader, as a falls from 2 towards 0."""
        a = 2 * (1 - iteration / self.settings.iterations)
        keys = self._keys(iteration, Purpose.ENCIRCLE)
        self.backend.encircle(self.trials, self.positions, self.leaders(), keys, a)

    def cross(self, iteration: int) -> None:
        threshold = int(rng.threshold(self.settings.crossover))
        self.backend.cross(self.trials, self.positions, self._keys(iteration, Purpose.CROSSOVER), threshold)

    def mutate(self, iteration: int) -> None:
        probability = min(self.settings.mutations / self.problem.objective.n_nodes, 1)
        redraw_each(self.problem, self.trials, self._keys(iteration, Purpose.MUTATION), probability)

    def search_locally(self, iteration: int) -> Floats:
        keys, steps = self._keys(iteration, Purpose.LOCAL_SEARCH), self.settings.local_steps
        qualities = self.backend.climb(self.trials, keys, self._factors, self.problem.table(one_random_gene), steps)
        self.evaluations += self.settings.wolves * (1 + steps)
        return qualities

    def keep_better(self, qualities: Floats) -> None:
        better = np.flatnonzero(qualities > self.fitness)
        self.backend.copy_rows(self.positions, better, self.trials, better)
        self.fitness[better] = qualities[better]
        self._record_alphas()

    def polish(self, labels: Matrix) -> None:
        """The last label propagation, which is kept only where it raises the quality."""
        trials = self.backend.empty(self.batch.runs)
        self.backend.copy_rows(trials, self.runs, labels, self.runs)
        self.backend.propagate(trials, self.problem.table(importance_ballot))
        trials = self.backend.split(trials)
        better = np.flatnonzero(self.backend.score(trials, self.batch.factors) > self.best_quality)
        self.evaluations += 1
        self.backend.copy_rows(labels, better, trials, better)

    def _record_alphas(self) -> None:
        alphas = self.leaders()[:, 0]
        self.record(self.runs, self.positions, alphas, self.fitness[alphas])

    def _keys(self, iteration: int, purpose: Purpose) -> rng.Keys:
        return self.batch.keys(iteration, purpose, self.settings.wolves)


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
