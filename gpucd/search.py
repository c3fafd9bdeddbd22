"""The one search loop: chunks of runs, the time limit, the best so far, and progress."""

import bisect
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
import psutil
from numpy.typing import NDArray

from gpucd.backend import Floats, Matrix
from gpucd.budget import OutOfTime
from gpucd.errors import MemoryLimitError
from gpucd.labelling import number_by_size
from gpucd.methods.protocol import Batch, Method, Problem, State

StopReason = Literal["iterations", "time_limit", "callback", "interrupted"]

_CLOSING_SHARE = 0.1  # of the time limit, which a method's closing step may take beyond it
_BYTES_PER_MEMBER = 128  # keys, spans, qualities and row numbers
_TABLE_BYTES_PER_ARC = 8  # a roulette or a ballot


@dataclass(frozen=True)
class Progress:
    """What a callback is told after each iteration."""

    iteration: int  # iterations done by the runs now being searched
    fraction: float  # of the whole call, from 0 to 1
    modularity: float  # the best of all runs so far
    evaluations: int  # of all runs so far
    seconds: float


Callback = Callable[[Progress], object]  # a true answer stops the search


class Outcome(NamedTuple):
    """The runs that started: all, unless a callback or Ctrl-C stopped a chunk before the last."""

    labels: NDArray[np.int32]  # [runs, n]
    history: Floats  # [runs, 1 + iterations done]: the best quality so far, ending with that of the labels
    evaluations: NDArray[np.int64]  # [runs]
    stop_reason: StopReason


def bytes_needed(problem: Problem, method: Method, runs: int) -> int:
    """The memory for searching `runs` runs side by side."""
    graph = problem.objective.nbytes + _TABLE_BYTES_PER_ARC * len(problem.objective.arcs.neighbours)
    population = problem.backend.footprint(runs, method.members, method.rows)
    return graph + population + _BYTES_PER_MEMBER * runs * method.members


def runs_per_chunk(problem: Problem, method: Method, runs: int, memory_limit: int | None) -> int:
    """How many runs to search side by side. Refuses a job that cannot fit."""
    results, available = runs * (4 * problem.objective.n_nodes + 64), psutil.virtual_memory().available
    if results > available:
        raise MemoryLimitError(f"the result of {runs:,} runs", results, available)
    needed = partial(bytes_needed, problem, method)
    limit = problem.backend.usable_bytes(available - results, needed(1)) if memory_limit is None else memory_limit
    most = bisect.bisect_right(range(1, runs + 1), limit, key=needed)
    if most == 0:
        raise MemoryLimitError(f"one run of {method.name} on {problem.backend.device}", needed(1), limit)
    return math.ceil(runs / math.ceil(runs / most))  # chunks of even size


class Search:
    """Takes all runs of a call through a method, a chunk at a time."""

    def __init__(self, problem: Problem, method: Method, runs: int, time_limit: float, callback: Callback) -> None:
        self._problem = problem
        self._method = method
        self._runs = runs
        self._time_limit = time_limit
        self._callback = callback
        self._budget = problem.workers.budget
        self._stop_reason: StopReason = "iterations"
        self._labels = np.empty((runs, problem.objective.n_nodes), np.int32)
        self._evaluations = np.zeros(runs, np.int64)
        self._histories: dict[int, Floats] = {}  # of each finished chunk, by its first run
        self._best_finished = -math.inf

    def run(self, seeds: NDArray[np.uint64], factors: Floats, chunk: int) -> Outcome:
        self._rehearse_ending()
        try:
            for first in range(0, self._runs, chunk):
                runs = slice(first, min(first + chunk, self._runs))
                self._search(Batch(self._problem, seeds[runs], factors[runs], self._method.members), runs)
                if self._stop_reason == "callback":
                    break
        except KeyboardInterrupt:
            if not self._histories:
                raise
            self._stop_reason = "interrupted"
        # A chunk that stopped early keeps its last value.
        columns = np.arange(max(history.shape[1] for history in self._histories.values()))
        history = np.concatenate([part.take(columns, axis=1, mode="clip") for part in self._histories.values()])
        started = slice(len(history))
        return Outcome(self._labels[started], history, self._evaluations[started], self._stop_reason)

    def _rehearse_ending(self) -> None:
        """Go through the last operations with no members, so that Ctrl-C never waits for them to compile."""
        backend = self._problem.backend
        labels = backend.components(backend.express(backend.empty(0)))
        backend.score(labels, np.empty(0))
        number_by_size(self._problem.workers, backend.download(labels), self._labels[:0])

    def _search(self, batch: Batch, runs: slice) -> None:
        # Each chunk gets its share of the time, so that all runs are comparable.
        deadline = self._time_limit * runs.stop / self._runs
        closing_seconds = _CLOSING_SHARE * self._time_limit * batch.runs / self._runs
        has_edges = self._problem.objective.edges.tails.size > 0  # without, every node stays alone
        state = self._method.start(batch)
        history = [state.best_quality.copy()]
        try:
            with self._stopping_at(deadline):
                for iteration in range(self._method.iterations if has_edges else 0):
                    state.step(iteration)
                    history.append(state.best_quality.copy())
                    if self._callback(self._progress(state, runs, iteration + 1)):
                        self._stop_reason = "callback"
                        break
            labels = state.labels()
            with self._stopping_at(deadline + closing_seconds):
                state.polish(labels)
            self._collect(batch, runs, state, labels, history)
        except KeyboardInterrupt:
            self._collect(batch, runs, state, state.labels(), history)
            raise

    @contextmanager
    def _stopping_at(self, deadline: float) -> Iterator[None]:
        try:
            with self._budget.until(deadline):
                yield
        except OutOfTime:
            if self._stop_reason == "iterations":
                self._stop_reason = "time_limit"

    def _progress(self, state: State, runs: slice, iteration: int) -> Progress:
        seconds = self._budget.seconds
        done = (runs.start + (runs.stop - runs.start) * iteration / self._method.iterations) / self._runs
        self._evaluations[runs] = state.evaluations
        return Progress(
            iteration=iteration,
            fraction=min(max(done, seconds / self._time_limit), 1.0),
            modularity=max(self._best_finished, float(state.best_quality.max())),
            evaluations=int(self._evaluations.sum()),
            seconds=seconds,
        )

    def _collect(self, batch: Batch, runs: slice, state: State, labels: Matrix, history: list[Floats]) -> None:
        """Score the labels afresh, so that figure and labels agree wherever the search was cut off."""
        backend = self._problem.backend
        history[-1] = backend.score(labels, batch.factors)
        number_by_size(self._problem.workers, backend.download(labels), self._labels[runs])
        self._evaluations[runs] = state.evaluations
        self._best_finished = max(self._best_finished, float(history[-1].max()))
        self._histories[runs.start] = np.column_stack(history)
