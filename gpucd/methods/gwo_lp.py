"""GWO-LP, as published.

M. Ghasemzade and M. A. Ghasemzadeh, "Using The Gray Wolf Optimization Algorithm for Community Detection",
Majlesi Journal of Telecommunication Devices 13(1), 2024, doi:10.30486/MJTD.1402.1092331.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from gpucd import rng
from gpucd.backend import Ballot, Floats, Hunt, Matrix, Rows
from gpucd.errors import check_amounts, check_counts
from gpucd.methods.locus import LocusState, one_random_gene, random_genomes
from gpucd.methods.protocol import Batch, Problem, Size
from gpucd.objective import Arcs, Objective, row_sums, to_fixed_point
from gpucd.rng import Purpose
from gpucd.structure import independent_sets


@dataclass(frozen=True, kw_only=True)
class GwoLp:
    """Settings of the wolf paper's method. It gives the first two; the others are gpucd's reading of it."""

    name: ClassVar[str] = "gwo-lp"
    multilevel: ClassVar[bool] = False

    wolves: int = 80
    iterations: int = 100
    crossover: float = 0.5  # the probability that a gene keeps the wolf's old coordinate
    mutations: float = 1.0  # each gene mutates with probability mutations / n
    local_steps: int = 20  # one-gene changes tried by each wolf in each iteration

    def __post_init__(self) -> None:
        check_counts(self, wolves=3, iterations=1, local_steps=0)
        check_amounts(self, crossover=1, mutations=np.inf)

    def size(self, objective: Objective, seconds: float) -> Size:
        return Size(self.wolves, rows=2 * self.wolves + LocusState.ROWS)

    def start(self, batch: Batch) -> "Pack":
        return Pack(self, batch)


class Pack(LocusState):
    """The wolves of all runs. A wolf's position is its genes."""

    positions: Matrix  # X
    fitness: Floats  # [runs * wolves]
    leaders: Rows  # [runs, 3]: alpha, beta and delta

    def __init__(self, settings: GwoLp, batch: Batch) -> None:
        super().__init__(batch)
        self.settings = settings
        self.trials = self.backend.empty(batch.runs * settings.wolves)
        self._crossover = int(rng.threshold(settings.crossover))
        self._mutation = int(rng.threshold(min(settings.mutations / max(self.problem.objective.n_nodes, 1), 1)))

    def step(self, iteration: int) -> float:
        if iteration == 0:
            self.populate()
            self.choose_leaders()
        self.hunt(iteration)
        self.keep_better(self.search_locally(iteration))
        self.choose_leaders()
        return (iteration + 1) / self.settings.iterations

    def populate(self) -> None:
        """The first population, built from existing edges."""
        keys = self.batch.keys(0, Purpose.START)
        self.positions, self.fitness = random_genomes(self.problem, keys, self.batch.member_factors)
        self.evaluations += self.settings.wolves - 1  # the first wolf is the genome that the run began with

    def choose_leaders(self) -> None:
        """The three fittest wolves of each run. A tie goes to the earlier wolf."""
        fitness = self.fitness.reshape(self.batch.runs, -1).copy()
        ranked = np.empty((self.batch.runs, 3), np.int64)
        for rank in range(3):
            ranked[:, rank] = fitness.argmax(axis=1)
            fitness[self.runs, ranked[:, rank]] = -np.inf
        self.leaders = ranked + self.settings.wolves * self.runs[:, None]
        alphas = self.leaders[:, 0]
        self.record(self.runs, self.positions, alphas, self.fitness[alphas])

    def hunt(self, iteration: int) -> None:
        """Encircle the leaders, ever more closely as a falls from 2 towards 0; then crossover and mutation."""
        rule = Hunt(2 * (1 - iteration / self.settings.iterations), self._crossover, self._mutation)
        self.backend.hunt(self.trials, self.positions, self.leaders, self.batch.keys(iteration, Purpose.HUNT), rule)

    def search_locally(self, iteration: int) -> Floats:
        keys, steps = self.batch.keys(iteration, Purpose.LOCAL_SEARCH), self.settings.local_steps
        neighbourhood = self.problem.table(one_random_gene)
        qualities = self.backend.climb(self.trials, keys, self.batch.member_factors, neighbourhood, steps)
        self.evaluations += self.settings.wolves * (1 + steps)
        return qualities

    def keep_better(self, qualities: Floats) -> None:
        better = np.flatnonzero(qualities > self.fitness)
        self.backend.copy_rows(self.positions, better, self.trials, better)
        self.fitness[better] = qualities[better]

    def polish(self, labels: Matrix) -> None:
        """The last label propagation, in growing groups of runs, so that a time limit leaves some finished."""
        first, size = 0, 2
        while first < self.batch.runs:
            self._propagate_labels(labels, self.runs[first : first + size])
            first, size = first + size, 4 * size

    def _propagate_labels(self, labels: Matrix, runs: Rows) -> None:
        """Kept only where it raises the quality."""
        trials = self.backend.empty(len(runs))
        self.backend.copy_rows(trials, np.arange(len(runs)), labels, runs)
        self.backend.propagate(trials, self.problem.table(importance_ballot))
        trials = self.backend.split(trials)
        better = np.flatnonzero(self.backend.score(trials, self.batch.factors[runs]) > self.best_quality[runs])
        self.evaluations[runs] += 1
        self.backend.copy_rows(labels, runs[better], trials, better)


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
