"""What `bees` and `wolves` share: their budget, their scouts, and the annealing of a member on its genes."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gpucd import rng
from gpucd.backend import VISIT, Floats, Genes, Matrix, Rows, Schedule
from gpucd.errors import check_counts, check_flags, check_number
from gpucd.methods.multilevel import MultilevelState, plain_cycle
from gpucd.methods.protocol import Batch, Size
from gpucd.objective import Objective
from gpucd.rng import Purpose

# Budgets are counted in passes over the graph, each of which reads every arc and visits every node once.
WORK_PER_SECOND = 2.5e8  # of one thread, to size a population from a time limit
LEAST_PASSES = 100  # for large graphs
WORK = 1.5e6  # times the cube root of a pass, for those in between
MOST_PASSES = 12_000  # for small ones
PASSES_PER_SQUARED_MEMBER = 30
MOST_MEMBERS = 256
POPULATION_CELLS = 2**26  # members x nodes
PASSES_PER_CYCLE = 8
MOST_CYCLES = 20
COLDEST = 0.2  # the share of the heat that an annealing ends with
SCOUT_FACTOR = 4  # a scout searches at up to this many times the resolution


@dataclass(frozen=True, kw_only=True)
class SwarmSettings:
    """The settings that `Bees` and `Wolves` have in common."""

    multilevel: ClassVar[bool] = True

    effort: float = 1.0  # multiplies the work of a run that has no time limit
    heat: float = 0.06  # the temperature that annealing starts at, as a share of a node's weighted degree
    pulse: float = 0.6  # every other cycle raises the resolution, at first by this share
    scouts: float = 0.3  # the chance that a member takes its genes from a fresh solution at a higher resolution
    overlay: bool = True  # whether genes are groups of nodes; if not, single nodes
    merge: bool = True  # whether gains are kept block by block; if not, whole partitions

    def __post_init__(self) -> None:
        check_number("effort", self.effort, 0, 1e9)
        check_number("heat", self.heat, 0, 1)
        check_number("pulse", self.pulse, 0, 100)
        check_number("scouts", self.scouts, 0, 1)
        check_flags(self, "overlay", "merge")

    def passes(self, objective: Objective, seconds: float) -> float:
        """The budget of a run that has these seconds of one thread, which are infinite with no time limit."""
        if math.isfinite(seconds):
            return seconds * WORK_PER_SECOND / work_per_pass(objective)
        return self.effort * min(max(WORK / work_per_pass(objective) ** (2 / 3), LEAST_PASSES), MOST_PASSES)

    def _size(self, members: int | None, objective: Objective, seconds: float) -> Size:
        """Unless given, members and generations both grow as the root of the budget."""
        if members is None:
            wanted = math.sqrt(self.passes(objective, seconds) / PASSES_PER_SQUARED_MEMBER)
            most = min(MOST_MEMBERS, POPULATION_CELLS / max(objective.n_nodes, 1))
            members = max(2 * round(min(wanted, most) / 2), 4)
        return Size(members, rows=6 * members + MultilevelState.ROWS)

    def _check_members(self, name: str, least: int) -> None:
        if getattr(self, name) is not None:
            check_counts(self, **{name: least})


def work_per_pass(objective: Objective) -> int:
    return max(len(objective.arcs.neighbours) + VISIT * objective.n_nodes, 1)


class SwarmState(MultilevelState, ABC):
    """Members of the runs that still have work left. Matrices and arrays of members are ordered like `rows`."""

    def __init__(self, settings: SwarmSettings, batch: Batch) -> None:
        super().__init__(batch)
        self.settings = settings
        self.size = batch.members
        self.active = self.runs
        self._clock = batch.problem.workers.budget
        self._started = self._clock.seconds
        passes = settings.passes(self.problem.objective, batch.seconds)
        self._budget = passes * work_per_pass(self.problem.objective)
        self.cycles = int(np.clip(passes / self.size / PASSES_PER_CYCLE, 2, MOST_CYCLES))

    @abstractmethod
    def populate(self) -> None:
        """Make the first solutions."""

    @abstractmethod
    def generation(self, iteration: int) -> None:
        """Do one iteration of the active runs."""

    def step(self, iteration: int) -> float:
        if iteration == 0:
            self.populate()
        else:
            self.generation(iteration)
        if math.isfinite(self.batch.seconds):
            return 0.0  # the clock ends it
        self.active = self.runs[self.work < self._budget]
        return float(self.progress().min())

    def progress(self) -> Floats:
        """The share of its budget that each run has used."""
        if math.isfinite(self.batch.seconds):
            used, budget = (
                np.full(self.batch.runs, self._clock.seconds - self._started),
                self._clock.deadline - self._started,
            )
        else:
            used, budget = self.work, self._budget
        return np.minimum(used / max(budget, 1e-9), 1.0)

    def rows_of(self, runs: Rows) -> Rows:
        """The rows of these runs' members, in a matrix of the whole batch."""
        return np.ravel(runs[:, None] * self.size + np.arange(self.size))

    def first_solutions(self) -> tuple[Matrix, Floats]:
        """One cycle for every member. Each run's first member starts from the run's given labels."""
        rows, keys = self.rows_of(self.runs), self.batch.keys(0, Purpose.START)
        members, qualities = self.singletons(len(rows)), np.full(len(rows), -np.inf)
        self.backend.copy_rows(members, rows[:: self.size], self.best, self.runs)
        # Under a time limit, only those that the threads can do in one go are sure to be done.
        at_once = max(self.problem.workers.threads // self.batch.runs, 1)
        sure = rows % self.size < (at_once if math.isfinite(self.batch.seconds) else self.size)
        for part, must_finish in ((rows[sure], True), (rows[~sure], False)):
            labels, runs = self.take(members, part), part // self.size
            if must_finish:
                qualities[part] = self.first_cycle(labels, runs, keys[part])
            else:
                qualities[part] = self.improve(labels, runs, keys[part], plain_cycle(len(part)))
            self.backend.copy_rows(members, part, labels, np.arange(len(part)))
            self.record_best(self.runs, members, rows, qualities)
        return members, qualities

    def record_best(self, runs: Rows, matrix: Matrix, rows: Rows, qualities: Floats) -> None:
        """Offer each of `runs` the best of its equal share of `rows`."""
        table = qualities.reshape(len(runs), -1)
        self.record(
            runs, matrix, rows.reshape(table.shape)[np.arange(len(runs)), table.argmax(axis=1)], table.max(axis=1)
        )

    def send_scouts(self, partners: Matrix, rows: Rows, iteration: int) -> None:
        """Replace some partners by fresh solutions at a higher resolution, which cut through what all agree on."""
        keys = self.batch.keys(iteration, Purpose.SCOUT)[rows]
        scouts = np.flatnonzero(rng.fractions(keys, 1) < self.settings.scouts)
        pulses = 1 + (SCOUT_FACTOR - 1) * rng.fractions(keys[scouts], 2)[:, None]
        labels = self.singletons(len(scouts))
        self.improve(labels, rows[scouts] // self.size, keys[scouts], Schedule(0 * pulses, pulses, False))
        self.backend.copy_rows(partners, scouts, labels, np.arange(len(scouts)))

    def anneal(self, labels: Matrix, partners: Matrix, flips: Floats, rows: Rows, iteration: int) -> Floats:
        """Search from `labels`, with the groups that they share with their partners as the genes."""
        if self.settings.overlay:
            self.send_scouts(partners, rows, iteration)
        groups = self.backend.overlay(labels, partners) if self.settings.overlay else self.singletons(len(rows))
        keys = self.batch.keys(iteration, Purpose.LOCAL_SEARCH)[rows]
        return self.improve(
            labels, rows // self.size, keys, self.schedule(len(rows)), Genes(groups, rng.threshold(flips))
        )

    def schedule(self, members: int) -> Schedule:
        """Heat and pulses fall, and the last cycle is plain. Merging is easy, so the pulses are there to split."""
        left = np.linspace(1, 0, self.cycles)
        heats = self.settings.heat * (COLDEST + (1 - COLDEST) * left) * (left > 0)
        pulses = 1 + self.settings.pulse * left * (np.arange(self.cycles) % 2 == 0)
        return Schedule(np.tile(heats, (members, 1)), np.tile(pulses, (members, 1)), False)

    def keep_gains(self, labels: Matrix, qualities: Floats, offers: Matrix, offered: Floats, runs: Rows) -> Floats:
        """Give each row of `labels` what its offer does at least as well. Returns the new qualities."""
        if self.settings.merge:
            return self.backend.merge(labels, offers, self.batch.factors[runs])
        better = np.flatnonzero(offered >= qualities)
        self.backend.copy_rows(labels, better, offers, better)
        return np.maximum(qualities, offered)
