"""The kernels' source text, and the signatures that it declares."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

# Fused multiply-add would round differently from the CPU backend.
OPTIONS = ("--std=c++17", "--fmad=false")

_DTYPES = {"u32": np.uint32, "u64": np.uint64, "i64": np.int64, "double": np.float64}


class Parameter(NamedTuple):
    name: str
    dtype: np.dtype[np.generic]
    is_array: bool


@cache
def text() -> str:
    """The header and every .cu file as one unit, so that CuPy's cache notices an edit to any of them."""
    packaged = Path(__file__).parent / "kernels"
    folder = packaged if packaged.is_dir() else Path(__file__).parents[2] / "cuda_kernels"
    paths = [folder / "common.cuh", *sorted(folder.glob("*.cu"))]
    return "".join(f'#line 1 "{path.name}"\n{path.read_text(encoding="utf-8")}' for path in paths)


def signatures(source: str) -> dict[str, list[Parameter]]:
    kernels = re.findall(r'extern "C" __global__ void (\w+)\(([^)]*)\)', re.sub(r"//.*", "", source))
    return {name: [_parameter(part) for part in declared.split(",")] for name, declared in kernels}


def _parameter(declaration: str) -> Parameter:
    kind, name = (word for word in re.findall(r"\w+", declaration) if word not in ("const", "volatile", "__restrict__"))
    return Parameter(name, np.dtype(_DTYPES[kind]), "*" in declaration)
