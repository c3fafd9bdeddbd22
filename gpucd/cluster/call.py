"""One call's runs, spread over a Dask cluster and put together again."""

import math
from typing import Any

import numpy as np

from gpucd.backend import Rows
from gpucd.budget import Budget
from gpucd.cluster.backlog import Backlog, Capacity, Order, Pace
from gpucd.cluster.crew import Crew
from gpucd.errors import DeviceError
from gpucd.job import Job
from gpucd.runs import Runs
from gpucd.search import Callback, Progress, StopReason, stack_histories

_LAST_MOMENT = 1e-6  # seconds: if the fit took all the time, the runs still get their least answer


def run_on(client: Any, job: Job, callback: Callback) -> Runs:
    """As `run_job`, on the workers of a Dask client. After a stop, the runs that started may have gaps between them."""
    crew = Crew(client, job.device, job.threads)
    call = _Call(job, crew, callback)
    try:
        crew.work([call], call.watch)
    except KeyboardInterrupt:
        if not call.chunks:
            raise
        return call.joined("interrupted")
    if not call.chunks:
        raise DeviceError("the workers left the cluster before they gave back any run")
    if call.is_called_off:
        return call.joined("callback")
    ran_out = any(runs.stop_reason == "time_limit" for _, runs in call.chunks)
    return call.joined("time_limit" if ran_out else "iterations")


class _Call(Backlog):
    def __init__(self, job: Job, crew: Crew, callback: Callback) -> None:
        super().__init__(job, Pace())
        self._crew, self._callback, self._clock = crew, callback, Budget()
        self.chunks: list[tuple[Rows, Runs]] = []
        self.is_called_off = False
        self._running: dict[int, tuple[float, int]] = {}  # by a chunk's first row: runs' worth done, and evaluations
        self._done, self._evaluations = 0, 0  # of the finished chunks
        self._fraction, self._best = 0.0, -math.inf

    def timed_share(self, waiting: int, capacity: Capacity) -> tuple[int, float]:
        """The idle workers share all runs at once, and each has all the time.

        So has one that takes over a lost chunk: with what is left, those runs would come back unsearched.
        """
        seconds = self.job.time_limit - (self.fitted.seconds if self.fitted else 0)
        return math.ceil(waiting * capacity.own / capacity.idle), max(seconds, _LAST_MOMENT)

    def keep(self, order: Order, runs: Runs) -> None:
        self.chunks.append((order.rows[: len(runs.seeds)], runs))
        self._running.pop(int(order.rows[0]), None)
        self._done += len(runs.seeds)
        self._evaluations += int(runs.evaluations.sum())
        self._clock.leave_out(max(runs.compile_seconds - self._clock.paused_seconds, 0))  # workers compile side by side
        self._tell(runs.history.shape[1] - 1, float(runs.history[:, -1].max()))

    def give_back(self, order: Order, cause: str) -> None:
        if len(order.rows):  # a fit has none
            self._running.pop(int(order.rows[0]), None)
        super().give_back(order, cause)

    def watch(self, order: Order, progress: Progress) -> None:
        self._running[int(order.rows[0])] = progress.fraction * len(order.rows), progress.evaluations
        self._tell(progress.iteration, progress.quality)

    @property
    def _seconds(self) -> float:
        return max(self._clock.seconds - (self.fitted.compile_seconds if self.fitted else 0), 0)

    def _tell(self, iteration: int, quality: float) -> None:
        if self._crew.is_stopping:
            return
        done = self._done + sum(runs for runs, _ in self._running.values())
        self._fraction, self._best = max(self._fraction, done / len(self.job.seeds)), max(self._best, quality)
        evaluations = self._evaluations + sum(count for _, count in self._running.values())
        if self._callback(Progress(iteration, self._fraction, self._best, evaluations, self._seconds)):
            self.is_called_off = self._crew.is_stopping = True

    def joined(self, stop_reason: StopReason) -> Runs:
        rows, parts = zip(*self.chunks, strict=True)
        order = np.concatenate(rows).argsort()
        arrays = {
            name: np.concatenate([getattr(part, name) for part in parts])[order]
            for name in ("labels", "modularity", "evaluations", "seeds", "resolutions")
        }
        return Runs(
            **arrays,
            history=stack_histories([part.history for part in parts])[order],
            settled=self.fitted.settled if self.fitted else None,
            device=min(part.device for part in parts),
            seconds=max(self._seconds, *(part.seconds for part in parts)),
            stop_reason=stop_reason,
            compile_seconds=self._clock.paused_seconds,
        )
