"""What the search loop gives a method, and what it asks of one."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Protocol, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from gpucd import rng
from gpucd.backend import Backend, Floats, Matrix
from gpucd.objective import Objective
from gpucd.workers import Workers

Table = TypeVar("Table")


class Problem:
    """What all runs of a call share."""

    def __init__(self, objective: Objective, backend: Backend, workers: Workers) -> None:
        self.objective = objective
        self.backend = backend
        self.workers = workers
        self._tables: dict[object, Any] = {}

    def table(self, build: Callable[["Problem"], Table]) -> Table:
        """`build(self)`, worked out on first use. That is within a step, where it can be stopped."""
        if build not in self._tables:
            self._tables[build] = build(self)
        return cast(Table, self._tables[build])


@dataclass(frozen=True)
class Batch:
    """The runs that are searched side by side. Their members lie in one matrix, run after run."""

    problem: Problem
    seeds: NDArray[np.uint64]  # [runs]
    factors: Floats  # [runs]
    members: int  # of each run
    seconds: float = math.inf  # of one thread, for each run, which a time limit allows
    awaited: int = 0  # the members whose first cycle a time limit waits for
    initial: NDArray[np.uint32] | None = None  # [runs, n]: the labels to start from

    @property
    def runs(self) -> int:
        return len(self.seeds)

    def keys(self, generation: int, purpose: rng.Purpose) -> rng.Keys:
        """A stream for every member. What a run does once, it does with its first member's stream."""
        return self._member_keys ^ rng.salt(generation, purpose)

    @cached_property
    def member_factors(self) -> Floats:
        return np.repeat(self.factors, self.members)

    @cached_property
    def _member_keys(self) -> rng.Keys:
        return rng.member_keys(self.seeds, self.members)


class State(Protocol):
    """A batch in mid-search. From its making on, and after a step that was cut short, it has an answer."""

    best: Matrix  # [runs, n]: genes or labels
    best_quality: Floats  # [runs]
    evaluations: NDArray[np.int64]  # [runs]

    def step(self, iteration: int) -> float:
        """Do one iteration, counted from 0, of every unfinished run. Returns the share done, which ends at 1."""

    def labels_of(self, rows: Matrix) -> Matrix:
        """The partitions that rows such as `best` stand for."""

    def polish(self, labels: Matrix) -> None:
        """Improve those partitions in place by the method's closing step, if it has one."""


class Size(NamedTuple):
    members: int  # of one run's population
    rows: int  # the most rows of n genes or labels that one run holds at a time


class Method(Protocol):
    """A method's frozen settings."""

    name: ClassVar[str]
    multilevel: ClassVar[bool]  # whether it searches by `improve`, and can start from given labels

    def size(self, objective: Objective, seconds: float) -> Size:
        """For a run that has these seconds of one thread."""

    def start(self, batch: Batch) -> State:
        """Give every run a first answer, quickly: this cannot be stopped."""
