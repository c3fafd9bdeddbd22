"""What runs on a Dask worker."""

import asyncio
import math
from dataclasses import astuple
from time import monotonic
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from gpucd.budget import Budget
from gpucd.cluster.backlog import carry_out
from gpucd.cuda import gpu
from gpucd.devices import Device, find_device
from gpucd.errors import DeviceError, GpucdError
from gpucd.graph import Graph
from gpucd.job import Job
from gpucd.runs import Fitted, Runs
from gpucd.search import Progress

_REPORT_SECONDS = 0.2


async def open_device(device: str, wishes: dict[str, tuple[int, int]], dask_worker: Any) -> tuple[Device, list[str]]:
    """The worker's device, and any warning. `wishes` has each worker's threads, and its rank among the workers that
    see the same GPUs, so that each takes its own.
    """
    return await asyncio.to_thread(_open_device, device, *wishes[dask_worker.address])  # the event loop must go on


def _open_device(device: str, threads: int, rank: int) -> tuple[Device, list[str]]:
    if device != "cuda" and not (device == "auto" and gpu.is_present()):
        return find_device(device, threads), []
    try:
        return find_device(f"cuda:{rank % gpu.count()}", threads), []
    except DeviceError as error:
        if device == "cuda":
            raise
        return find_device("cpu", threads), [f"left with its CPU, since {error}"]


class Refusal(NamedTuple):
    """An error that no other worker would escape. Dask's way of pickling exceptions fails on `MemoryLimitError`."""

    kind: type[Exception]
    arguments: tuple[object, ...]


class Task:
    """An order on its way to a worker, without the graph, which is there already."""

    def __init__(self, key: str, job: Job, topic: str | None) -> None:
        self._key, self._topic = key, topic
        self._fields = {name: value for name, value in vars(job).items() if name != "graph"}
        self._reported = -math.inf
        self.is_stopped = False

    def __call__(self, graph: Graph) -> Runs | Fitted | Refusal | None:
        """None if it was stopped before any run had a start."""
        from distributed import get_worker

        worker, _running[self._key] = get_worker(), self
        state = worker.state.tasks[self._key]

        def report(progress: Progress) -> None:
            if self._topic and monotonic() - self._reported > _REPORT_SECONDS:
                self._reported = monotonic()
                worker.log_event(self._topic, (self._key, astuple(progress)))

        # Dask lets a cancelled task run on, as when its client was killed, and only marks it.
        budget = Budget(lambda: self.is_stopped or state.state == "cancelled")
        try:
            return carry_out(Job(graph=graph, **self._fields), report, budget)
        except KeyboardInterrupt:  # which would close the worker
            return None
        except GpucdError as error:
            return Refusal(type(error), error.args)


_running: WeakValueDictionary[str, Task] = WeakValueDictionary()


def stop(keys: list[str]) -> list[str]:
    """Make these tasks return their best so far. Returns those that had begun."""
    begun = {key: task for key in keys if (task := _running.get(key))}
    for task in begun.values():
        task.is_stopped = True
    return list(begun)


def has_begun(key: str, dask_worker: Any) -> bool:
    """Or has ended already."""
    task = dask_worker.state.tasks.get(key)
    return task is not None and task.state in ("executing", "memory", "error")
