"""The one search loop: chunks of runs, the time limit, the best so far, and progress."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucd.backend import Floats, Matrix
from gpucd.budget import OutOfTime
from gpucd.labelling import number_by_size
from gpucd.methods.protocol import Batch, Method, Problem, State
from gpucd.plan import Plan, make_plan

StopReason = Literal["iterations", "time_limit", "callback", "interrupted"]

_CLOSING_SHARE = 0.1  # of the time limit, which a method's closing step may take beyond it


@dataclass(frozen=True)
class Progress:
    """What a callback is told after each iteration."""

    iteration: int  # iterations done by the runs now being searched
    fraction: float  # of the whole call, from 0 to 1
    quality: float  # the best of all runs so far
    evaluations: int  # of all runs so far
    seconds: float


Callback = Callable[[Progress], object]  # a true answer stops the search


class Outcome(NamedTuple):
    """The runs that started: all, unless a callback or Ctrl-C stopped a chunk before the last."""

    labels: NDArray[np.int32]  # [runs, n]
    history: Floats  # [runs, 1 + iterations done]: the best quality so far, ending with that of the labels
    evaluations: NDArray[np.int64]  # [runs]
    stop_reason: StopReason


def stack_histories(histories: Sequence[Floats]) -> Floats:
    """Of several chunks, as one array. A chunk that stopped early keeps its last value."""
    columns = np.arange(max(history.shape[1] for history in histories))
    return np.concatenate([history.take(columns, axis=1, mode="clip") for history in histories])


class Search:
    """Takes all runs of a call through a method, a chunk at a time."""

    def __init__(self, problem: Problem, method: Method, runs: int, time_limit: float, callback: Callback) -> None:
        self._problem = problem
        self._method = method
        self._runs = runs
        self._time_limit = time_limit
        self._callback = callback
        self._budget = problem.workers.budget
        self._share_time_from(0)
        self._stop_reason: StopReason = "iterations"
        self._labels = np.empty((runs, problem.objective.n_nodes), np.int32)
        self._evaluations = np.zeros(runs, np.int64)
        self._histories: dict[int, Floats] = {}  # of each finished chunk, by its first run
        self._best_finished = -math.inf

    def run(
        self, plan: Plan, seeds: NDArray[np.uint64], factors: Floats, initial: NDArray[np.uint32] | None
    ) -> Outcome:
        backend = self._problem.backend
        first, chunk = 0, plan.chunk
        owed = 0  # runs before this one lost their time to a lack of memory
        try:
            while first < self._runs and self._stop_reason != "callback":
                runs = slice(first, min(first + chunk, self._runs))
                # A time limit waits for a first cycle on each thread as the call begins, and for the runs owed one.
                awaited = max(backend.threads if first == 0 else 0, owed - first)
                given = None if initial is None else initial[runs]
                batch = Batch(self._problem, seeds[runs], factors[runs], plan.members, plan.seconds, awaited, given)
                backend.grant(batch.runs, plan.spare_bytes)
                if self._try_search(batch, runs):
                    first = runs.stop
                else:  # the same runs start again, fewer at a time
                    chunk, owed = batch.runs // 2, max(owed, runs.stop)
                    self._share_time_from(first)
        except KeyboardInterrupt:
            if not self._histories:
                raise
            self._stop_reason = "interrupted"
        history = stack_histories(list(self._histories.values()))
        started = slice(len(history))
        return Outcome(self._labels[started], history, self._evaluations[started], self._stop_reason)

    def _try_search(self, batch: Batch, runs: slice) -> bool:
        """False, with nothing of the chunk kept, if it ran out of memory and a smaller one may yet fit."""
        stop_reason = self._stop_reason
        try:
            self._search(batch, runs)
        except MemoryError as error:
            if isinstance(error.__context__, KeyboardInterrupt):  # while the best so far was being collected
                raise error.__context__ from None
            if batch.runs == 1 or self._stop_reason == "callback":
                raise
            self._stop_reason, self._evaluations[runs] = stop_reason, 0
            return False
        return True

    def _share_time_from(self, run: int) -> None:
        """The runs from this one on share what is left."""
        self._first_sharing, self._start = run, min(self._budget.seconds, self._time_limit)

    def _rehearse_ending(self, state: State) -> None:
        """Go through the last operations with no members, so that Ctrl-C never waits for them to compile."""
        backend = self._problem.backend
        labels = state.labels_of(backend.empty(0))
        backend.score(labels, np.empty(0))
        number_by_size(self._problem.workers, backend.download(labels), self._labels[:0])

    def _search(self, batch: Batch, runs: slice) -> None:
        # Each chunk gets its share of the time, so that all runs are comparable.
        share = (runs.stop - self._first_sharing) / (self._runs - self._first_sharing)
        deadline = self._start + (self._time_limit - self._start) * share
        closing_seconds = _CLOSING_SHARE * self._time_limit * batch.runs / self._runs
        has_edges = self._problem.objective.edges.tails.size > 0  # without, every node stays alone
        state = self._method.start(batch)
        self._rehearse_ending(state)
        history, done = [state.best_quality.copy()], 0.0
        try:
            with self._stopping_at(deadline):
                while has_edges and done < 1:
                    done = max(done, state.step(len(history) - 1))
                    history.append(state.best_quality.copy())
                    if self._callback(self._progress(state, runs, len(history) - 1, done)):
                        self._stop_reason = "callback"
                        break
            labels = state.labels_of(state.best)
            with self._stopping_at(deadline + closing_seconds):
                state.polish(labels)
            self._collect(batch, runs, state, labels, history)
        except KeyboardInterrupt:
            self._collect(batch, runs, state, state.labels_of(state.best), history)
            raise

    @contextmanager
    def _stopping_at(self, deadline: float) -> Iterator[None]:
        try:
            with self._budget.until(deadline):
                yield
        except OutOfTime:
            if self._stop_reason == "iterations":
                self._stop_reason = "time_limit"

    def _progress(self, state: State, runs: slice, iteration: int, share: float) -> Progress:
        seconds = self._budget.seconds
        done = (runs.start + (runs.stop - runs.start) * share) / self._runs
        self._evaluations[runs] = state.evaluations
        return Progress(
            iteration=iteration,
            fraction=min(max(done, seconds / self._time_limit), 1.0),
            quality=max(self._best_finished, float(state.best_quality.max())),
            evaluations=int(self._evaluations.sum()),
            seconds=seconds,
        )

    def _collect(self, batch: Batch, runs: slice, state: State, labels: Matrix, history: list[Floats]) -> None:
        """Score the labels afresh, so that figure and labels agree wherever the search was cut off."""
        backend = self._problem.backend
        if not np.array_equal(history[-1], state.best_quality):  # an iteration gained before it was cut off
            history.append(state.best_quality)
        history[-1] = backend.score(labels, batch.factors)
        number_by_size(self._problem.workers, backend.download(labels), self._labels[runs])
        self._evaluations[runs] = state.evaluations
        self._best_finished = max(self._best_finished, float(history[-1].max()))
        self._histories[runs.start] = np.column_stack(history)


def search_quietly(
    problem: Problem, method: Method, seeds: NDArray[np.uint64], factors: Floats, memory_limit: int | None = None
) -> NDArray[np.int32]:
    """The runs' labels, best first, for a step of some other work: with no time limit, callback or best so far."""
    plan = make_plan(problem, method, len(seeds), math.inf, memory_limit)
    found = Search(problem, method, len(seeds), math.inf, lambda _: False).run(plan, seeds, factors, None)
    if found.stop_reason == "interrupted":
        raise KeyboardInterrupt
    return found.labels[np.argsort(-found.history[:, -1], kind="stable")]
