"""The one place where kernels are launched.

CuPy checks neither the number nor the types of a raw kernel's arguments, and ignores strides. A mistake would
corrupt memory in silence, so arguments go by name and are checked against the kernel's own signature.
"""

import operator
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucd.cuda import source

WARP = 32
BLOCK = 256  # threads; common.cuh has the same number
_BLOCKS_PER_MULTIPROCESSOR = 32  # the kernels loop over whatever a grid of this size leaves


class Struct(NamedTuple):
    """An argument whose fields were checked once, for many launches."""

    kind: str
    value: NDArray[np.void]  # [1], which CuPy passes by value
    fields: Mapping[str, object]  # keeps the arrays alive


class Launcher:
    """The compiled kernels of the current device."""

    def __init__(self, cupy: Any, code: str, multiprocessors: int) -> None:
        module = cupy.RawModule(code=code, options=source.OPTIONS)
        self._array_type = cupy.ndarray
        self._signatures, self._structs = source.signatures(code), source.structs(code)
        self._names = {
            name: {part.name for part in parts} for name, parts in (self._signatures | self._structs).items()
        }
        self._layouts = {
            name: np.dtype([(f.name, np.uint64 if f.is_array else source.DTYPES[f.kind]) for f in fields], align=True)
            for name, fields in self._structs.items()
        }
        self._kernels = {name: module.get_function(name) for name in self._signatures}
        self._most_blocks = _BLOCKS_PER_MULTIPROCESSOR * multiprocessors

    def launch(self, name: str, threads: int, shared: Mapping[str, object], **given: object) -> None:
        """Run a kernel that has work for `threads` threads. Parameters not `given` are taken from `shared`."""
        self._check_names(name, given, shared)
        arguments = tuple(
            self._checked(name, parameter, (given if parameter.name in given else shared)[parameter.name])
            for parameter in self._signatures[name]
        )
        if threads:
            self._kernels[name]((min(-(-threads // BLOCK), self._most_blocks),), (BLOCK,), arguments)

    def fields(self, struct: str) -> list[source.Parameter]:
        return self._structs[struct]

    def pack(self, struct: str, fields: Mapping[str, object]) -> Struct:
        """A field that is None is a null pointer."""
        self._check_names(struct, fields, {})
        values = (
            0 if field.is_array and fields[field.name] is None else self._checked(struct, field, fields[field.name])
            for field in self._structs[struct]
        )
        words = tuple(value.data.ptr if isinstance(value, self._array_type) else value for value in values)
        return Struct(struct, np.array([words], self._layouts[struct]), dict(fields))

    def _check_names(self, owner: str, given: Mapping[str, object], shared: Mapping[str, object]) -> None:
        names = self._names[owner]
        if given.keys() != names and (wrong := (given.keys() - names) | (names - given.keys() - shared.keys())):
            raise TypeError(f"{owner}: unknown or missing arguments {sorted(wrong)}")

    def _checked(self, owner: str, parameter: source.Parameter, value: Any) -> Any:
        if parameter.kind in self._structs:
            if not isinstance(value, Struct) or value.kind != parameter.kind:
                raise TypeError(f"{owner}: {parameter.name} must be a packed {parameter.kind}")
            return value.value
        dtype = source.DTYPES[parameter.kind]
        if not parameter.is_array:
            # NumPy refuses a Python int that is out of range.
            return dtype.type(float(value) if dtype.kind == "f" else operator.index(value))
        if not isinstance(value, self._array_type) or value.dtype != dtype or not value.flags.c_contiguous:
            raise TypeError(f"{owner}: {parameter.name} must be a contiguous device array of {dtype}")
        return value if value.size else np.uint64(0)  # kernels know an empty array by its null pointer
