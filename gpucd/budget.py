"""The clock of a call, and the deadline that its operations obey."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter


class OutOfTime(Exception):
    """The deadline passed. What the operation was writing is not to be used."""


class Budget:
    """Counts the seconds since it was made. It has no deadline outside `until`.

    `interrupted` stands in for Ctrl-C where no signal arrives, as on a cluster: its first true answer raises one.
    """

    def __init__(self, interrupted: Callable[[], bool] | None = None) -> None:
        self._origin = perf_counter()
        self._interrupted = interrupted
        self.deadline = math.inf
        self.paused_seconds = 0.0

    @property
    def seconds(self) -> float:
        return perf_counter() - self._origin

    def check(self) -> None:
        if self._interrupted and self._interrupted():
            self._interrupted = None  # the best so far is still to be collected
            raise KeyboardInterrupt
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
            self.leave_out(perf_counter() - start)

    def leave_out(self, seconds: float) -> None:
        self._origin += seconds
        self.paused_seconds += seconds
