"""What `bees` and `wolves` share: their settings, their first solutions, and a member's annealing on its genes."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gpucd import rng
from gpucd.backend import Floats, Genes, Matrix, Rows, Schedule
from gpucd.errors import check_counts, check_flag, check_number
from gpucd.methods.multilevel import MultilevelState, one_cycle
from gpucd.methods.pace import Pace, population
from gpucd.methods.protocol import Batch, Size
from gpucd.objective import Objective
from gpucd.rng import Purpose

_SCOUT_FACTOR = 4.0  # a scout searches at up to this many times the resolution
_ROWS_PER_MEMBER = 7  # its own, its trial, its partner, its genes, and up to three for its scout


@dataclass(frozen=True, kw_only=True)
class SwarmSettings:
    """The settings that `Bees` and `Wolves` have in common."""

    multilevel: ClassVar[bool] = True

    effort: float = 1.0  # multiplies the work of a run that has no time limit
    heat: float = 0.04  # the temperature that annealing starts at, as a share of a node's weighted degree
    scouts: float = 0.3  # the chance that a fresh solution at a higher resolution cuts a member's genes further
    single: float = 0.1  # the chance that a member's genes are single nodes
    merge: bool = True  # whether gains are kept block by block; if not, whole partitions

    def __post_init__(self) -> None:
        check_number("effort", self.effort, 0, 1e9)
        for name in ("heat", "scouts", "single"):
            check_number(name, getattr(self, name), 0, 1)
        check_flag("merge", self.merge)

    def _check_members(self, name: str, least: int) -> None:
        if getattr(self, name) is not None:
            check_counts(self, **{name: least})

    def _size(self, members: int | None, objective: Objective, seconds: float) -> Size:
        members = members or population(objective, seconds, self.effort)
        return Size(members, rows=_ROWS_PER_MEMBER * members + MultilevelState.ROWS + 1)


class SwarmState(MultilevelState, ABC):
    """A batch of swarms. A run takes part in a generation for as long as it has work left."""

    def __init__(self, settings: SwarmSettings, batch: Batch) -> None:
        super().__init__(batch)
        self.settings = settings
        self.size = batch.members
        self.active = self.runs
        self.pace = Pace(batch, settings.effort, self.work)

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
            used, before = self.pace.used(), self.best_quality[self.active]
            self.generation(iteration)
            self.pace.adapt(self.active, used, self.best_quality[self.active] - before)
        if self.pace.timed or iteration == 0:  # only the clock ends it; or the pace is not known yet
            return 0.0
        progress = self.pace.progress()
        self.active = self.runs[progress < 1]
        return float(progress.min())

    def rows_of(self, runs: Rows) -> Rows:
        """The rows of these runs' members, in a matrix of the whole batch."""
        return np.ravel(runs[:, None] * self.size + np.arange(self.size))

    def first_solutions(self) -> tuple[Matrix, Floats]:
        """One cycle for every member. Each run's first member starts from the run's given labels."""
        rows, keys = self.rows_of(self.runs), self.batch.keys(0, Purpose.START)
        # A time limit waits for one member of each run, and for those that idle threads can do alongside.
        awaited = max(self.problem.workers.threads // self.batch.runs, 1) if self.pace.timed else self.size
        qualities = np.full(len(rows), -np.inf)

        def solve(part: Rows) -> None:
            labels = self.take(members, part)
            qualities[part] = self.cycle(labels, part // self.size, keys[part])
            self.put(members, part, labels)
            self.record_best(self.runs, members, qualities)

        with self.unhurried():
            members = self.singletons(len(rows))
            self.put(members, self.runs * self.size, self.best)
            solve(rows[rows % self.size < awaited])
        solve(rows[rows % self.size >= awaited])
        return members, qualities

    def record_best(self, runs: Rows, members: Matrix, qualities: Floats) -> None:
        """Offer each of `runs` its best member."""
        rows = runs * self.size + qualities.reshape(-1, self.size)[runs].argmax(axis=1)
        self.record(runs, members, rows, qualities[rows])

    def fresh_solutions(self, runs: Rows, keys: rng.Keys) -> tuple[Matrix, Floats]:
        labels = self.singletons(len(runs))
        return labels, self.cycle(labels, runs, keys)

    def anneal(self, labels: Matrix, partners: Matrix, flips: Floats, rows: Rows, iteration: int) -> Floats:
        """Let the members of `rows` search from `labels`, after dissolving each community by the chance `flips`."""
        genes = Genes(self._genes(labels, partners, rows, iteration), rng.threshold(flips))
        keys, runs = self.batch.keys(iteration, Purpose.LOCAL_SEARCH)[rows], rows // self.size
        schedule = Schedule(self.pace.cycles.ravel()[rows], float(self.settings.heat))
        qualities, self.pace.annealing_work.ravel()[rows] = self.improve(
            labels, runs, keys, self.batch.factors[runs], schedule, genes
        )
        return qualities

    def _genes(self, labels: Matrix, partners: Matrix, rows: Rows, iteration: int) -> Matrix:
        """The groups that a member shares with its partner.

        Those alone could never split what the whole swarm agrees on, so some are cut further.
        """
        groups, keys = self.backend.overlay(labels, partners), self.batch.keys(iteration, Purpose.SCOUT)[rows]
        single = (rng.fractions(keys, 0) < self.settings.single) | self.pace.vague[rows // self.size]
        self.put(groups, np.flatnonzero(single), self.singletons(int(single.sum())))
        scouted = np.flatnonzero(~single & (rng.fractions(keys, 1) < self.settings.scouts))
        scouts, runs, keys = self.singletons(len(scouted)), rows[scouted] // self.size, keys[scouted]
        factors = self.batch.factors[runs] * (1 + (_SCOUT_FACTOR - 1) * rng.fractions(keys, 2) ** 2)
        self.improve(scouts, runs, keys, factors, one_cycle(len(runs)))
        self.put(groups, scouted, self.backend.overlay(self.take(groups, scouted), scouts))
        return groups

    def keep_gains(self, labels: Matrix, qualities: Floats, offers: Matrix, offered: Floats, runs: Rows) -> Floats:
        """Give each row of `labels` what its offer does at least as well. Returns the new qualities."""
        if self.settings.merge:
            return self.backend.merge(labels, offers, self.batch.factors[runs])
        better = np.flatnonzero(offered >= qualities)
        self.backend.copy_rows(labels, better, offers, better)
        return np.maximum(qualities, offered)
