"""The kernels' source text, and the signatures and structs that it declares."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

# Fused multiply-add would round differently from the CPU backend.
OPTIONS = ("--std=c++17", "--fmad=false")

DTYPES: dict[str, np.dtype[np.generic]] = {
    "u8": np.dtype(np.uint8),
    "u32": np.dtype(np.uint32),
    "u64": np.dtype(np.uint64),
    "i64": np.dtype(np.int64),
    "float": np.dtype(np.float32),
    "double": np.dtype(np.float64),
}


class Parameter(NamedTuple):
    """Of a kernel, or a struct's field."""

    name: str
    kind: str  # one of DTYPES, or a struct
    is_array: bool


@cache
def _files() -> str:
    packaged = Path(__file__).parent / "kernels"
    folder = packaged if packaged.is_dir() else Path(__file__).parents[2] / "cuda_kernels"
    paths = [*sorted(folder.glob("*.cuh")), *sorted(folder.glob("*.cu"))]
    return "".join(f'#line 1 "{path.name}"\n{path.read_text(encoding="utf-8")}' for path in paths)


@cache
def steps() -> list[str]:
    """The functions that are declared as a STEP. A `Pass` names one by its place here."""
    return re.findall(r"^STEP (\w+)\(", _files(), re.MULTILINE)


@cache
def text() -> str:
    """Every file as one unit, so that CuPy's cache notices an edit to any of them, and the two uses of each step."""
    kernels = "".join(
        f'extern "C" __global__ void step_{step}(Level level, Space space, Pass rules) '
        f"{{ {step}(whole_grid(level, space), rules); }}\n"
        for step in steps()
    )
    cases = "".join(f"case {number}: return {step}(job, pass);\n" for number, step in enumerate(steps()))
    switch = f"__device__ inline void take_step(const Job& job, const Pass& pass) {{ switch (pass.step) {{{cases}}} }}"
    return f'{_files()}#line 1 "source.py"\n{kernels}{switch}\n'


@cache
def signatures(source: str) -> dict[str, list[Parameter]]:
    kernels = re.findall(r'extern "C" __global__ void (\w+)\(([^)]*)\)', _uncommented(source))
    return {name: [_parameter(part) for part in declared.split(",")] for name, declared in kernels}


@cache
def structs(source: str) -> dict[str, list[Parameter]]:
    """Those that hold nothing but fields, each declared on its own."""
    found = re.findall(r"struct (\w+) \{([\w\s*;]*);\s*\};", _uncommented(source))
    return {name: [_parameter(part) for part in declared.split(";")] for name, declared in found}


def _uncommented(source: str) -> str:
    return re.sub(r"//.*", "", source)


def _parameter(declaration: str) -> Parameter:
    kind, name = (word for word in re.findall(r"\w+", declaration) if word not in ("const", "volatile", "__restrict__"))
    return Parameter(name, kind, "*" in declaration)
