"""Choosing the device of a call."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from gpucd.backend import Backend
from gpucd.cpu.backend import CpuBackend
from gpucd.cuda import gpu
from gpucd.cuda.backend import CudaBackend
from gpucd.errors import DeviceError, DeviceWarning, SettingsError, warn
from gpucd.objective import Objective
from gpucd.workers import Workers


@contextmanager
def open_backend(device: str, objective: Objective, workers: Workers) -> Iterator[Backend]:
    with workers.budget.paused():  # opening a GPU compiles its kernels
        chosen = _choose_gpu(device)
    if chosen is None:
        yield CpuBackend(objective, workers)
    else:
        with chosen.device:
            yield CudaBackend(objective, chosen, workers.budget)


def _choose_gpu(device: str) -> gpu.Gpu | None:
    named = re.fullmatch(r"auto|cpu|cuda(?::([0-9]+))?", device) if isinstance(device, str) else None
    if not named:
        raise SettingsError(f"device must be 'auto', 'cpu', 'cuda' or a GPU such as 'cuda:1', not {device!r}")
    if device == "cpu" or (device == "auto" and not gpu.is_present()):
        return None
    try:
        return gpu.open_gpu(int(named[1])) if named[1] else gpu.open_first()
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
