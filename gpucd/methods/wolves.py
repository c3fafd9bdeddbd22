"""The pack of the wolf paper (see gwo_lp.py), with whole groups of nodes as the genes."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from gpucd import rng
from gpucd.backend import Floats, Matrix, Rows
from gpucd.methods.protocol import Batch, Size
from gpucd.methods.swarm import SwarmSettings, SwarmState
from gpucd.objective import Objective
from gpucd.rng import Purpose

_LEADERS = 3


@dataclass(frozen=True, kw_only=True)
class Wolves(SwarmSettings):
    """Settings of the multilevel pack."""

    name: ClassVar[str] = "wolves"

    wolves: int | None = None  # None sizes the pack from the budget

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_members("wolves", _LEADERS)

    def size(self, objective: Objective, seconds: float) -> Size:
        return self._size(self.wolves, objective, seconds)

    def start(self, batch: Batch) -> "Pack":
        return Pack(self, batch)


class Pack(SwarmState):
    """The wolves of all runs. A wolf's position X is its row of `members`."""

    fitness: Floats  # [runs * wolves]

    def populate(self, qualities: Floats) -> None:
        self.fitness = qualities

    def generation(self, iteration: int) -> None:
        self.drive_out_twins(iteration)
        wolves = self.rows_of(self.active)
        prey, explores = self.choose_prey(wolves, iteration)
        # A wolf closes in on what it shares with its prey: from where it stands, or, if it explores, afresh.
        trials = self.take(self.members, wolves)
        qualities = self.anneal(trials, self.take(self.members, prey), explores.astype(float), wolves, iteration)
        self.keep_better(wolves, trials, qualities)

    def ranking(self) -> Rows:
        """[runs, wolves]: the rows of each pack, from alpha down. A tie goes to the earlier wolf."""
        order = np.argsort(-self.fitness.reshape(-1, self.size), axis=1, kind="stable")
        return order + self.size * self.runs[:, None]

    def drive_out_twins(self, iteration: int) -> None:
        """The mutation: a wolf that is exactly as fit as another starts again, or the pack would become one."""
        ranked = self.ranking()[self.active]
        twins = ranked[:, 1:][np.diff(self.fitness[ranked]) == 0]
        keys = self.batch.keys(iteration, Purpose.RESTART)[twins]
        fresh, self.fitness[twins] = self.fresh_solutions(twins // self.size, keys)
        self.put(self.members, twins, fresh)

    def choose_prey(self, wolves: Rows, iteration: int) -> tuple[Rows, NDArray[np.bool_]]:
        """Alpha, beta or delta if |A| < 1. If not, the wolf explores, and takes any other. Also says which do."""
        keys = self.batch.keys(iteration, Purpose.HUNT)[wolves]
        runs, places = np.divmod(wolves, self.size)
        a = 2 * (1 - self.pace.progress()[runs])
        explores = np.abs(2 * a * rng.fractions(keys, 0) - a) >= 1
        leaders = self.ranking()[runs, (_LEADERS * rng.fractions(keys, 1)).astype(np.int64)]
        steps = 1 + ((self.size - 1) * rng.fractions(keys, 2)).astype(np.int64)
        others = runs * self.size + (places + steps) % self.size
        return np.where(explores | (leaders == wolves), others, leaders), explores

    def keep_better(self, wolves: Rows, trials: Matrix, qualities: Floats) -> None:
        kept = self.take(self.members, wolves)
        self.fitness[wolves] = self.keep_gains(kept, self.fitness[wolves], trials, qualities, wolves // self.size)
        self.put(self.members, wolves, kept)
        self.offer(kept, wolves // self.size, self.fitness[wolves])
