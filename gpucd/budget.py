"""The clock of a call, and the deadline that its operations obey."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter


class OutOfTime(Exception):
    """The deadline passed. What the operation was writing is not to be used."""


class Budget:
    """Counts the seconds since it was made. It has no deadline outside `until`."""

    def __init__(self) -> None:
        self._origin = perf_counter()
        self.deadline = math.inf

    @property
    def seconds(self) -> float:
        return perf_counter() - self._origin

    def check(self) -> None:
        if self.seconds > self.deadline:
            raise OutOfTime

    @contextmanager
    def until(self, deadline: float) -> Iterator[None]:
        before, self.deadline = self.deadline, deadline
        try:
            yield
        finally:
            self.deadline = before

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the clock, so that compiling does not use up a time limit."""
        start = perf_counter()
        try:
            yield
        finally:
            self._origin += perf_counter() - start
