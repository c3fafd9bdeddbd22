"""The pack of the wolf paper (see gwo_lp.py), with whole groups of nodes as the genes."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gpucd import rng
from gpucd.backend import Floats, Matrix, Rows
from gpucd.methods.protocol import Batch, Size
from gpucd.methods.swarm import SwarmSettings, SwarmState
from gpucd.objective import Objective
from gpucd.rng import Purpose

LEADERS = 3
FLIP = 0.0
FOLLOW = 1.0


@dataclass(frozen=True, kw_only=True)
class Wolves(SwarmSettings):
    """Settings of the multilevel pack."""

    name: ClassVar[str] = "wolves"

    wolves: int | None = None  # None sizes the pack from the budget

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_members("wolves", LEADERS)

    def size(self, objective: Objective, seconds: float) -> Size:
        return self._size(self.wolves, objective, seconds)

    def start(self, batch: Batch) -> "Pack":
        return Pack(self, batch)


class Pack(SwarmState):
    """The wolves of all runs. A wolf's position is its labels."""

    positions: Matrix  # X
    fitness: Floats  # [runs * wolves]

    def populate(self) -> None:
        self.positions, self.fitness = self.first_solutions()

    def generation(self, iteration: int) -> None:
        wolves = self.rows_of(self.active)
        prey = self.choose_prey(wolves, iteration)
        trials = self.take(self.positions, wolves)
        flips = 1.0 * (rng.fractions(self.batch.keys(iteration, Purpose.FLIP)[wolves], 0) < FLIP)
        qualities = self.anneal(trials, self.take(self.positions, prey), flips, wolves, iteration)
        self.keep_better(wolves, trials, qualities)

    def choose_leaders(self) -> Rows:
        """Alpha, beta and delta of every run, by their places in it. A tie goes to the earlier wolf."""
        return np.argsort(-self.fitness.reshape(-1, self.size), axis=1, kind="stable")[:, :LEADERS]

    def choose_prey(self, wolves: Rows, iteration: int) -> Rows:
        """The wolf that each closes in on: a leader if |A| < 1, and any other if not."""
        keys = self.batch.keys(iteration, Purpose.HUNT)[wolves]
        runs, places = np.divmod(wolves, self.size)
        a = 2 * (1 - self.progress()[runs])
        follows = np.abs(a * (2 * rng.fractions(keys, 0) - 1)) < FOLLOW
        leaders = self.choose_leaders()[runs, (LEADERS * rng.fractions(keys, 1)).astype(np.int64)]
        others = (places + 1 + ((self.size - 1) * rng.fractions(keys, 2)).astype(np.int64)) % self.size
        return runs * self.size + np.where(follows & (leaders != places), leaders, others)

    def keep_better(self, wolves: Rows, trials: Matrix, qualities: Floats) -> None:
        kept = self.take(self.positions, wolves)
        self.fitness[wolves] = self.keep_gains(kept, self.fitness[wolves], trials, qualities, wolves // self.size)
        self.backend.copy_rows(self.positions, wolves, kept, np.arange(len(wolves)))
        self.record_best(self.active, self.positions, wolves, self.fitness[wolves])
