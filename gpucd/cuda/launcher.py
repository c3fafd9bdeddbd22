"""The one place where kernels are launched.

CuPy checks neither the number nor the types of a raw kernel's arguments, and ignores strides. A mistake would
corrupt memory in silence, so arguments go by name and are checked against the kernel's own signature.
"""

import operator
from collections.abc import Mapping
from typing import Any

import numpy as np

from gpucd.cuda import source

WARP = 32
BLOCK = 256  # threads; common.cuh has the same number
_BLOCKS_PER_MULTIPROCESSOR = 32  # the kernels loop over whatever a grid of this size leaves


class Launcher:
    """The compiled kernels of the current device."""

    def __init__(self, cupy: Any, code: str, multiprocessors: int) -> None:
        module = cupy.RawModule(code=code, options=source.OPTIONS)
        self._array_type = cupy.ndarray
        self._signatures = source.signatures(code)
        self._kernels = {name: module.get_function(name) for name in self._signatures}
        self._most_blocks = _BLOCKS_PER_MULTIPROCESSOR * multiprocessors

    def launch(self, name: str, threads: int, shared: Mapping[str, object], **given: object) -> None:
        """Run a kernel that has work for `threads` threads. Parameters not `given` are taken from `shared`."""
        parameters = self._signatures[name]
        names = {parameter.name for parameter in parameters}
        if wrong := (given.keys() - names) | (names - given.keys() - shared.keys()):
            raise TypeError(f"{name}: unknown or missing arguments {sorted(wrong)}")
        values = {**shared, **given}
        arguments = tuple(self._checked(name, parameter, values[parameter.name]) for parameter in parameters)
        if threads:
            self._kernels[name]((min(-(-threads // BLOCK), self._most_blocks),), (BLOCK,), arguments)

    def _checked(self, kernel: str, parameter: source.Parameter, value: Any) -> object:
        if not parameter.is_array:
            # NumPy refuses a Python int that is out of range.
            return parameter.dtype.type(float(value) if parameter.dtype.kind == "f" else operator.index(value))
        if not isinstance(value, self._array_type) or value.dtype != parameter.dtype or not value.flags.c_contiguous:
            raise TypeError(f"{kernel}: {parameter.name} must be a contiguous device array of {parameter.dtype}")
        return value if value.size else np.uint64(0)  # kernels know an empty array by its null pointer
