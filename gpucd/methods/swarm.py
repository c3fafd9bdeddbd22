"""What `bees` and `wolves` share: their settings, their first solutions, and a member's annealing on its genes."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gpucd import rng
from gpucd.backend import Floats, Genes, Matrix, Rows, Schedule
from gpucd.errors import check_amounts, check_counts, check_flag
from gpucd.methods.multilevel import MultilevelState, one_cycle
from gpucd.methods.pace import LARGE_GAIN, Pace, population
from gpucd.methods.protocol import Batch, Size
from gpucd.objective import Objective
from gpucd.rng import Purpose

_HEAD_START = 3  # cycles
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
        check_amounts(self, effort=1e9, heat=1, scouts=1, single=1)
        object.__setattr__(self, "merge", check_flag("merge", self.merge))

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
        self.members = self.singletons(batch.runs * self.size)
        self.put(self.members, self.runs * self.size, self.best)  # a run's first member starts from its given labels
        self.pace = Pace(batch, settings.effort, self.work)

    @abstractmethod
    def populate(self, qualities: Floats) -> None:
        """Take the members' first solutions."""

    @abstractmethod
    def generation(self, iteration: int) -> None:
        """Do one iteration of the active runs."""

    def step(self, iteration: int) -> float:
        if iteration == 0:
            qualities = self.first_solutions()
            self.pace.spread = np.ptp(qualities.reshape(-1, self.size), axis=1)
            self.populate(qualities)
        else:
            used, before = self.pace.used(), self.best_quality[self.active]
            self.generation(iteration)
            self.pace.adapt(self.active, used, self.best_quality[self.active] - before)
        if self.pace.timed or iteration == 0:  # only the clock ends it; or the pace is not known yet
            return 0.0
        progress = self.pace.progress()
        ending = self.active[progress[self.active] >= 1]
        self.cool(ending[self.pace.unsettled[ending]], iteration)
        self.active = self.runs[progress < 1]
        return float(progress.min())

    def cool(self, runs: Rows, iteration: int) -> None:
        """End these runs as `leiden` would go on, for as long as that pays. Among uneven weights, heat may not."""
        while len(runs):
            before, keys = self.best_quality[runs], self.batch.keys(iteration, Purpose.START)[runs * self.size]
            runs = runs[self.cycle(self.take(self.best, runs), runs, keys, settled=True) - before > LARGE_GAIN]
            iteration += 1

    def rows_of(self, runs: Rows) -> Rows:
        """The rows of these runs' members, in a matrix of the whole batch."""
        return np.ravel(runs[:, None] * self.size + np.arange(self.size))

    def first_solutions(self) -> Floats:
        """One cycle for every member, in place, with each run's first member first."""
        rows = self.rows_of(self.runs).reshape(-1, self.size).T.ravel()
        ahead = max(self.batch.runs, self.batch.awaited) if self.pace.timed else len(rows)
        first, rest = rows[:ahead], rows[ahead:]
        keys, qualities = self.batch.keys(0, Purpose.START), np.empty(len(rows))
        qualities[first] = self.first_cycle(self.members, first, first // self.size, keys[first])
        if self.pace.timed:  # the time may not be enough for a generation, so those go on as `leiden` would
            labels = self.take(self.members, first)
            for turn in range(1, _HEAD_START):
                turn_keys = self.batch.keys(turn, Purpose.START)[first]
                qualities[first] = self.cycle(labels, first // self.size, turn_keys, settled=True)
            self.put(self.members, first, labels)
        labels = self.take(self.members, rest)
        qualities[rest] = self.cycle(labels, rest // self.size, keys[rest])
        self.put(self.members, rest, labels)
        return qualities

    def fresh_solutions(self, runs: Rows, keys: rng.Keys) -> tuple[Matrix, Floats]:
        labels = self.singletons(len(runs))
        return labels, self.cycle(labels, runs, keys)

    def anneal(self, labels: Matrix, partners: Matrix, flips: Floats, rows: Rows, iteration: int) -> Floats:
        """Let the members of `rows` search from `labels`, after dissolving each community by the chance `flips`."""
        genes = Genes(self._genes(labels, partners, rows, iteration), rng.threshold(flips))
        keys, runs = self.batch.keys(iteration, Purpose.LOCAL_SEARCH)[rows], rows // self.size
        schedule = Schedule(self.pace.cycles.ravel()[rows], self.settings.heat)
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
