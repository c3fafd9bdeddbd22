"""The swarm of the bee paper (see bsodcs.py), with whole groups of nodes as the genes."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gpucd.backend import Floats, Matrix, Rows
from gpucd.errors import check_counts
from gpucd.methods.protocol import Batch, Size
from gpucd.methods.swarm import SwarmSettings, SwarmState
from gpucd.objective import Objective
from gpucd.rng import Purpose


@dataclass(frozen=True, kw_only=True)
class Bees(SwarmSettings):
    """Settings of the multilevel swarm."""

    name: ClassVar[str] = "bees"

    bees: int | None = None  # N; None sizes the swarm from the budget
    flip: int = 5  # a bee breaks one in this many communities of the reference solution into their genes
    limit: int = 3  # the chances that a reference solution gets before a restart

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_members("bees", 1)
        check_counts(self, flip=1, limit=0)

    def size(self, objective: Objective, seconds: float) -> Size:
        return self._size(self.bees, objective, seconds)

    def start(self, batch: Batch) -> "Hive":
        return Hive(self, batch)


class Hive(SwarmState):
    """The bees of all runs.

    Each remembers a solution, its row of `members`, and its genes are what that shares with the reference.
    Abandoned reference solutions go there, so those rows are also the taboo list.
    """

    settings: Bees
    reference: Matrix  # RefSolution
    reference_quality: Floats

    def populate(self, qualities: Floats) -> None:
        self.reference, self.reference_quality = self.take(self.best, self.runs), self.best_quality.copy()
        self.chances = np.full(self.batch.runs, self.settings.limit)  # nbChances
        self.restarts = np.zeros(self.batch.runs, np.int64)

    def generation(self, iteration: int) -> None:
        bees = self.rows_of(self.active)
        # Sections 3.3 and 3.4: each bee flips a part of the reference solution, and searches from there.
        dancers, flips = self.take(self.reference, bees // self.size), np.full(len(bees), 1 / self.settings.flip)
        qualities = self.anneal(dancers, self.take(self.members, bees), flips, bees, iteration)
        self.select_reference(*self.dance(dancers, qualities), iteration)

    def dance(self, dancers: Matrix, qualities: Floats) -> tuple[Matrix, Floats]:
        """The dance table: merge every bee's gains into the reference solution."""
        runs, count = self.active, self.size
        owners = np.repeat(runs, count)
        table = self.take(self.reference, owners)
        values = self.keep_gains(table, self.reference_quality[owners], dancers, qualities, owners)
        while count > 1:  # in pairs; the middle one of an odd number meets itself
            rows, count = np.arange(len(values)).reshape(-1, count), (count + 1) // 2
            left, right = rows[:, :count].ravel(), rows[:, -count:].ravel()
            table, offers = self.take(table, left), self.take(table, right)
            values = self.keep_gains(table, values[left], offers, values[right], np.repeat(runs, count))
        return table, values

    def select_reference(self, table: Matrix, qualities: Floats, iteration: int) -> None:
        """Section 3.5: follow the dance if it gains, else use up a chance, else restart."""
        runs = self.active
        improved = qualities > self.reference_quality[runs]
        exhausted = ~improved & (self.chances[runs] == 0)
        self.chances[runs] = np.where(improved | exhausted, self.settings.limit, self.chances[runs] - 1)
        self._adopt(runs, table, qualities)
        if exhausted.any():
            self._restart(runs[exhausted], iteration)

    def _restart(self, runs: Rows, iteration: int) -> None:
        """The bees take turns to remember the abandoned solution."""
        self.backend.copy_rows(self.members, runs * self.size + self.restarts[runs] % self.size, self.reference, runs)
        self.restarts[runs] += 1
        keys = self.batch.keys(iteration, Purpose.RESTART)[runs * self.size]
        self._adopt(runs, *self.fresh_solutions(runs, keys))

    def _adopt(self, runs: Rows, labels: Matrix, qualities: Floats) -> None:
        self.put(self.reference, runs, labels)
        self.reference_quality[runs] = qualities
        self.offer(labels, runs, qualities)
