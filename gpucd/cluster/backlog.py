"""Cutting a job into chunks that take a few seconds each."""

import math
from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gpucd.backend import Rows
from gpucd.budget import Budget
from gpucd.errors import DeviceError
from gpucd.job import Job
from gpucd.runs import Fitted, Runs, fit_job, run_job
from gpucd.search import Callback

CHUNK_SECONDS = 4.0  # what a crash may cost, against some hundredths of a second for each further chunk
_LEAST_SECONDS = 0.25  # a shorter chunk is not worth the balance that it buys
_ATTEMPTS = 4  # runs that take this many workers with them are themselves the cause


class Order(NamedTuple):
    """A chunk of runs or, with no rows, the fit of the resolution."""

    backlog: "Backlog"
    rows: Rows  # of the backlog's job
    job: Job


class Capacity(NamedTuple):
    """In lanes: the runs that a device searches at once."""

    own: int  # of the worker that asks for an order
    idle: int  # of all workers that have none, itself included
    total: int


class Pace:
    """The seconds of one lane for a run, as last measured. Jobs of one method share it, whatever their graphs."""

    def __init__(self) -> None:
        self._seconds, self._size = math.inf, 1

    def measure(self, job: Job, seconds: float) -> None:
        self._seconds, self._size = max(seconds, 1e-6), _size(job)

    def seconds(self, job: Job) -> float:
        """Infinite at first. It errs on the long side: a smaller graph is not taken to be quicker."""
        return self._seconds * max(_size(job) / self._size, 1)


def _size(job: Job) -> int:
    return job.graph.n_nodes + job.graph.n_edges + 1


def carry_out(job: Job, callback: Callback, budget: Budget) -> Runs | Fitted:
    """The job of an order."""
    return fit_job(job, budget) if job.resolutions is None else run_job(job, callback, budget)


class Backlog(ABC):
    """The runs of a job that have not been made yet."""

    def __init__(self, job: Job, pace: Pace, fitted: Fitted | None = None) -> None:
        self.job, self.fitted = job, fitted
        self._pace = pace
        self._waiting = np.arange(len(job.seeds))
        self._out = 0  # orders
        self._failures: Counter[tuple[int, ...]] = Counter()  # by an order's first row

    @abstractmethod
    def keep(self, order: Order, runs: Runs) -> None:
        """Take a chunk's runs."""

    @abstractmethod
    def timed_share(self, waiting: int, capacity: Capacity) -> tuple[int, float]:
        """Under a time limit: the runs of the next order, which is a fit if none are waiting, and its limit."""

    @property
    def is_done(self) -> bool:
        return not len(self._waiting) and not self._out

    def take(self, capacity: Capacity, device: str, threads: int | None) -> Order | None:
        """The next order, unless none can be given out now."""
        needs_fit = self.job.resolutions is None and not self.fitted
        if not len(self._waiting) or (needs_fit and self._out):
            return None
        waiting = 0 if needs_fit else len(self._waiting)
        if math.isfinite(self.job.time_limit):
            count, limit = self.timed_share(waiting, capacity)
        else:
            count, limit = self._chunk(waiting, capacity), math.inf
        rows, self._waiting = np.split(self._waiting, [count])
        self._out += 1
        part = replace(self.job.select(rows), time_limit=limit, device=device, threads=threads)
        if self.fitted:
            part = replace(part, resolutions=np.full(len(rows), self.fitted.value))
        return Order(self, rows, part)

    def settle(self, order: Order, answer: Runs | Fitted, lanes: int) -> None:
        self._out -= 1
        if isinstance(answer, Fitted):
            self.fitted = answer
        else:
            self._pace.measure(self.job, answer.seconds / math.ceil(len(order.rows) / lanes))
            self.keep(order, answer)

    def put_back(self, order: Order) -> None:
        """It goes out again first."""
        self._out -= 1
        self._waiting = np.concatenate((order.rows, self._waiting))

    def give_back(self, order: Order, cause: str) -> None:
        """An order that was lost."""
        self.put_back(order)
        self._failures[first := tuple(order.rows[:1].tolist())] += 1
        if self._failures[first] >= _ATTEMPTS:
            raise DeviceError(f"the same runs failed {_ATTEMPTS} times on the cluster, the last time because {cause}")

    def _chunk(self, waiting: int, capacity: Capacity) -> int:
        """Whole rounds of the lanes. Among several workers they shrink towards the end, so that all finish together."""
        if not waiting:
            return 0
        seconds, rounds = self._pace.seconds(self.job), math.ceil(waiting / capacity.own)
        most = max(int(CHUNK_SECONDS / seconds), 1)
        count = capacity.own * math.ceil(rounds / math.ceil(rounds / most))
        if capacity.own == capacity.total:
            return count
        share = max(math.ceil(waiting / capacity.total / 2), int(_LEAST_SECONDS / seconds))
        return min(count, capacity.own * share, math.ceil(waiting * capacity.own / capacity.idle))
