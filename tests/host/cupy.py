"""A stand-in for CuPy that runs raw kernels on the host, through shim.hpp.

It offers only what gpucd/cuda uses, and is at least as strict as CuPy: device arrays do not mix with NumPy's,
and new memory holds junk.
"""

import ctypes
import hashlib
import os
import re
import subprocess
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np

# What tests may set and read.
machine = SimpleNamespace(gpus=1, free_bytes=2**33, shuffle=0, counts=Counter(), live_bytes=0, peak_bytes=0)
machine.refuses = lambda nbytes: False  # whether an allocation fails
_current = [0]


class OutOfMemoryError(MemoryError):
    pass


class _Memory:
    nbytes = 0

    def __init__(self, nbytes):
        machine.counts["allocations"] += 1
        if machine.refuses(nbytes):
            raise OutOfMemoryError
        self.nbytes, self.device = nbytes, _current[-1]
        machine.live_bytes += nbytes
        machine.peak_bytes = max(machine.peak_bytes, machine.live_bytes)

    def __del__(self):
        machine.live_bytes -= self.nbytes


class ndarray:  # noqa: N801
    def __init__(self, values, memory=None):
        self._values, self._memory = values, memory or _Memory(values.nbytes)
        self.shape, self.dtype, self.size, self.flags = values.shape, values.dtype, values.size, values.flags
        self.data = SimpleNamespace(ptr=values.__array_interface__["data"][0])

    def __len__(self):
        return len(self._values)

    def __getitem__(self, rows):
        if not isinstance(rows, slice):
            raise TypeError("only slices of rows are offered")
        return ndarray(self._values[rows], self._memory)

    def __array__(self, *_, **__):
        raise TypeError("a device array does not turn into a NumPy array by itself")

    def reshape(self, shape):
        return ndarray(self._values.reshape(shape), self._memory)

    def get(self):
        machine.counts["waits"] += 1
        machine.counts["bytes downloaded"] += self._values.nbytes
        return self._values.copy()


def empty(shape, dtype):
    values = np.empty(shape, dtype)
    values.view(np.uint8).fill(0xA5)
    return ndarray(values)


def zeros(shape, dtype):
    return ndarray(np.zeros(shape, dtype))


def asarray(values):
    machine.counts["uploads"] += 1
    return ndarray(values.copy(order="K"))


def cumsum(array):
    if array.dtype != np.int64 or len(array.shape) != 1:
        raise TypeError("only exact sums of one row are offered")
    machine.counts["launches"] += 1
    return ndarray(np.cumsum(array._values))


@cache
def _library(code, flags):
    exports = "".join(f"EXPORT({name})\n" for name in re.findall(r"__global__ void (\w+)", code))
    text = f"{Path(__file__).with_name('shim.hpp').read_text()}\n{code}\n{exports}"
    with tempfile.TemporaryDirectory() as folder:
        # The loader knows a library by its path, so different code must not share one.
        path = Path(folder) / f"{hashlib.sha256((text + flags).encode()).hexdigest()}.so"
        command = "g++ -std=c++17 -O1 -ffp-contract=off -fno-strict-aliasing -shared -fPIC -Wl,-Bsymbolic"
        command += f" -U_FORTIFY_SOURCE -fcf-protection=none {flags}"  # both would object to the fibers' jumps
        environment = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
        subprocess.run([*command.split(), "-xc++", "-", "-o", path], input=text.encode(), env=environment, check=True)
        return ctypes.CDLL(str(path))


def _as_bytes(argument):
    if isinstance(argument, ndarray):
        if argument._memory.device != _current[-1]:
            raise ValueError("the array is on another device")
        return np.uint64(argument.data.ptr).tobytes()
    if not isinstance(argument, np.generic | np.ndarray) or argument.size != 1:  # one element goes by value
        raise TypeError(f"a kernel cannot take {type(argument)}")
    return argument.tobytes()


class RawModule:
    def __init__(self, *, code, options):
        assert "--fmad=false" in options  # what -ffp-contract=off stands for
        self._code = code

    def get_function(self, name):
        function = _library(self._code, os.environ.get("HOST_KERNEL_FLAGS", ""))[f"launch_{name}"]
        function.restype = ctypes.c_char_p

        def launch(grid, block, arguments):
            machine.counts["launches"] += 1
            values = [_as_bytes(argument) for argument in arguments]
            pointers = (ctypes.c_char_p * len(values))(*values)
            sizes = (ctypes.c_uint * len(values))(*map(len, values))
            if fault := function(*grid, *block, machine.shuffle, pointers, sizes, len(values)):
                raise RuntimeError(f"{name}: {fault.decode()}")

        return launch


class _Device:
    def __init__(self, index):
        self._index = index

    def __enter__(self):
        _current.append(self._index)
        return self

    def __exit__(self, *_):
        _current.pop()

    @property
    def mem_info(self):
        return machine.free_bytes, 2**33

    def synchronize(self):
        machine.counts["waits"] += 1


def get_default_memory_pool():
    return SimpleNamespace(free_bytes=lambda: 0, used_bytes=lambda: machine.live_bytes)


cuda = SimpleNamespace(
    Device=_Device,
    runtime=SimpleNamespace(
        getDeviceCount=lambda: machine.gpus,
        getDeviceProperties=lambda _: {"name": b"Host stand-in", "multiProcessorCount": 1, "totalGlobalMem": 2**33},
    ),
)
