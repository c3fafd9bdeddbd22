"""Finding a GPU that works, or the reason why none does."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from gpucd.cuda import source
from gpucd.cuda.launcher import Launcher
from gpucd.errors import DeviceError, one_line

_NO_DEVICE, _STUB_LIBRARY = 100, 34  # the driver's error codes


class Gpu(NamedTuple):
    name: str  # "cuda:0"
    description: str
    cupy: Any
    device: Any  # cupy.cuda.Device
    launcher: Launcher
    multiprocessors: int


def is_present() -> bool:
    """Whether NVIDIA's driver sees a GPU, usable or not. This needs no CuPy."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return driver.cuInit(0) not in (_NO_DEVICE, _STUB_LIBRARY)


def count() -> int:
    """The number of GPUs, at least one."""
    try:
        with _explained("cuda"):
            if "cupy" not in sys.modules and find_spec("cupy") is None:
                raise ImportError("CuPy is not installed; install gpucd with its cuda12 or cuda13 extra")
            import cupy

            if gpus := int(cupy.cuda.runtime.getDeviceCount()):
                return gpus
            raise RuntimeError("CuPy sees no GPU")
    except DeviceError as error:
        if is_present():
            raise
        raise DeviceError(f"{error} (no NVIDIA driver with a GPU was found)") from error.__cause__


def open_first() -> Gpu:
    causes = []
    for index in range(count()):
        try:
            return open_gpu(index)
        except DeviceError as error:
            causes.append(str(error))
    raise DeviceError("; ".join(causes))


def open_gpu(index: int) -> Gpu:
    return _open(index, os.getpid())  # CUDA does not survive a fork, so a child must find that out for itself


@cache
def _open(index: int, _process: int) -> Gpu:
    """Compile the kernels for a GPU and launch one: CuPy is lazy, so nothing less shows that it works."""
    name, gpus = f"cuda:{index}", count()
    if index >= gpus:
        raise DeviceError(f"{name} does not work: the last GPU is cuda:{gpus - 1}")
    import cupy

    with _explained(name), cupy.cuda.Device(index) as device:
        card = cupy.cuda.runtime.getDeviceProperties(index)
        launcher = Launcher(cupy, source.text(), card["multiProcessorCount"])
        parents = cupy.zeros((1, 2), np.uint32)
        launcher.launch("plant_forest", 2, {}, parents=parents, members=1, n=2)
        running = cupy.cumsum(cupy.asarray(np.ones(2, np.int64)))  # CuPy's own kernels need its headers
        if parents.get().tolist() != [[0, 1]] or running.get().tolist() != [1, 2]:
            raise RuntimeError("a test kernel gave a wrong answer")
        description = f"{card['name'].decode()} with {card['totalGlobalMem'] / 2**30:.0f} GiB"
    return Gpu(name, description, cupy, device, launcher, card["multiProcessorCount"])


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # CuPy, its loader, NVRTC and the driver each have their own classes
        raise DeviceError(f"{name} does not work: {one_line(error)}") from error
