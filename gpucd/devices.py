"""Choosing the device of a call."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from scipy import sparse

from gpucd.backend import Backend
from gpucd.budget import Budget
from gpucd.cpu.backend import CpuBackend
from gpucd.cuda import gpu
from gpucd.cuda.backend import CudaBackend
from gpucd.errors import DeviceError, DeviceWarning, SettingsError, warn
from gpucd.graph import Graph
from gpucd.objective import Objective, modularity_objective
from gpucd.workers import Workers


class Device(NamedTuple):
    name: str  # "cpu" or "cuda:0"
    lanes: int  # the runs that it takes to keep it busy
    compile_seconds: float  # that opening it took

    @property
    def kind(self) -> str:
        return self.name.partition(":")[0]


def one_edge() -> Graph:
    """A stand-in, for checking settings and devices before there is a graph."""
    return Graph.numbered(sparse.csr_array(1 - np.eye(2)))


def find_device(device: str, threads: int | None) -> Device:
    """What a job with these arguments would run on."""
    with (
        Workers(threads, Budget()) as workers,
        open_backend(device, modularity_objective(one_edge()), workers) as found,
    ):
        return Device(found.device, found.threads, workers.budget.paused_seconds)


@contextmanager
def open_backend(device: str, objective: Objective, workers: Workers) -> Iterator[Backend]:
    with workers.budget.paused():  # opening a GPU compiles its kernels
        chosen = _choose_gpu(device)
    if chosen is None:
        yield CpuBackend(objective, workers)
    else:
        with chosen.device:
            yield CudaBackend(objective, chosen, workers.budget)


def check_name(device: object) -> str:
    if not isinstance(device, str) or not re.fullmatch(r"auto|cpu|cuda(:[0-9]+)?", device):
        raise SettingsError(f"device must be 'auto', 'cpu', 'cuda' or a GPU such as 'cuda:1', not {device!r}")
    return device


def _choose_gpu(device: str) -> gpu.Gpu | None:
    index = check_name(device).partition(":")[2]
    if device == "cpu" or (device == "auto" and not gpu.is_present()):
        return None
    try:
        return gpu.open_gpu(int(index)) if index else gpu.open_first()
    except DeviceError as error:
        if device != "auto":
            raise
        warn(DeviceWarning(f"using the CPU, since {error}"))
        return None


def describe() -> list[str]:
    """One line for each device: that it works, or why it does not."""
    lines = [f"cpu: works, with {Workers.default_threads()} threads"]
    try:
        count = gpu.count()
    except DeviceError as error:
        return [*lines, str(error)]
    for index in range(count):
        try:
            lines.append(f"cuda:{index}: works, {gpu.open_gpu(index).description}")
        except DeviceError as error:
            lines.append(str(error))
    return lines
