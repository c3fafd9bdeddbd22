"""Leiden, with local moves on the way down as well.

V. A. Traag, L. Waltman and N. J. van Eck, "From Louvain to Leiden: guaranteeing well-connected communities",
Scientific Reports 9, 5233, 2019.
"""

from dataclasses import dataclass
from typing import ClassVar

from gpucd.errors import check_counts
from gpucd.methods.multilevel import MultilevelState
from gpucd.methods.protocol import Batch, Size
from gpucd.objective import Objective
from gpucd.rng import Purpose


@dataclass(frozen=True, kw_only=True)
class Leiden:
    """Settings of the quick method: one member, and no swarm."""

    name: ClassVar[str] = "leiden"
    multilevel: ClassVar[bool] = True

    cycles: int = 2

    def __post_init__(self) -> None:
        check_counts(self, cycles=1)

    def size(self, objective: Objective, seconds: float) -> Size:
        return Size(members=1, rows=2 + MultilevelState.ROWS)

    def start(self, batch: Batch) -> "Climber":
        return Climber(self, batch)


class Climber(MultilevelState):
    def __init__(self, settings: Leiden, batch: Batch) -> None:
        super().__init__(batch)
        self.settings = settings
        self.current = self.take(self.best, self.runs)

    def step(self, iteration: int) -> float:
        keys = self.batch.keys(iteration, Purpose.LOCAL_SEARCH)
        if iteration == 0:
            self.first_cycle(self.current, self.runs, self.runs, keys)
        else:
            self.cycle(self.current, self.runs, keys, settled=True)
        return (iteration + 1) / self.settings.cycles
