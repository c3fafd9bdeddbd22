"""GWO-LP, as published.

M. Ghasemzade and M. A. Ghasemzadeh, "Using The Gray Wolf Optimization Algorithm for Community Detection",
Majlesi Journal of Telecommunication Devices 13(1), 2024, doi:10.30486/MJTD.1402.1092331.
`Pack.step` is the grey wolf loop of its section 4 with the operators of section 5, and `Pack.polish` the label
propagation of section 9.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gpucd import rng
from gpucd.backend import Floats, Hunt, Matrix, Rows
from gpucd.errors import check_amounts, check_counts
from gpucd.methods.importance import importance_ballot
from gpucd.methods.locus import LocusState, one_random_gene, random_genomes
from gpucd.methods.protocol import Batch, Size
from gpucd.objective import Objective
from gpucd.rng import Purpose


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
        trial_fitness = self.search_locally(iteration)
        self.keep_better(trial_fitness)
        self.choose_leaders()
        return (iteration + 1) / self.settings.iterations

    def populate(self) -> None:
        """The first population, built from existing edges."""
        keys = self.batch.keys(0, Purpose.START)
        self.positions, self.fitness = random_genomes(self.problem, keys, self.batch.member_factors)
        self.evaluations += self.settings.wolves - 1  # the first wolf is the genome that the run began with

    def choose_leaders(self) -> None:
        """Alpha, beta and delta are the three fittest wolves of each run. A tie goes to the earlier wolf."""
        fitness = self.fitness.reshape(self.batch.runs, -1).copy()
        ranked = np.empty((self.batch.runs, 3), np.int64)
        for rank in range(3):
            ranked[:, rank] = fitness.argmax(axis=1)
            fitness[self.runs, ranked[:, rank]] = -np.inf
        self.leaders = ranked + self.settings.wolves * self.runs[:, None]
        alphas = self.leaders[:, 0]
        self.record(self.runs, self.positions, alphas, self.fitness[alphas])

    def hunt(self, iteration: int) -> None:
        """Give each wolf X a trial position, by equations 1 to 7 and two operators, in one pass over the genes.

        A = 2 a r1 - a and C = 2 r2             for each coordinate and leader L, with r1 and r2 random in [0, 1)
        X_L = L - A |C L - X|                   encircling
        X' = (X_alpha + X_beta + X_delta) / 3   hunting
        X' = X, by the chance `crossover`       combination
        X' = random, by `mutations` / n         mutation
        """
        a = 2 * (1 - iteration / self.settings.iterations)  # falls from 2 to 0, which turns the search into an attack
        rule = Hunt(a, self._crossover, self._mutation)
        self.backend.hunt(self.trials, self.positions, self.leaders, self.batch.keys(iteration, Purpose.HUNT), rule)

    def search_locally(self, iteration: int) -> Floats:
        """Each trial tries changes of one gene, and keeps those that are no worse. Returns the trials' fitness."""
        keys, steps = self.batch.keys(iteration, Purpose.LOCAL_SEARCH), self.settings.local_steps
        neighbourhood = self.problem.table(one_random_gene)
        qualities = self.backend.climb(self.trials, keys, self.batch.member_factors, neighbourhood, steps)
        self.evaluations += self.settings.wolves * (1 + steps)
        return qualities

    def keep_better(self, trial_fitness: Floats) -> None:
        better = np.flatnonzero(trial_fitness > self.fitness)
        self.backend.copy_rows(self.positions, better, self.trials, better)
        self.fitness[better] = trial_fitness[better]

    def polish(self, labels: Matrix) -> None:
        """The last label propagation, in growing groups of runs, so that a time limit leaves some finished."""
        first, size = 0, 2
        while first < self.batch.runs:
            self.propagate_labels(labels, self.runs[first : first + size])
            first, size = first + size, 4 * size

    def propagate_labels(self, labels: Matrix, runs: Rows) -> None:
        """Relabel nodes by the importance of their neighbours, and accept that only where the quality rises."""
        trials = self.take(labels, runs)
        self.backend.propagate(trials, self.problem.table(importance_ballot))
        trials = self.backend.split(trials)
        better = np.flatnonzero(self.backend.score(trials, self.batch.factors[runs]) > self.best_quality[runs])
        self.evaluations[runs] += 1
        self.backend.copy_rows(labels, runs[better], trials, better)
