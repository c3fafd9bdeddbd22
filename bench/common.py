"""Timing a call, checking its answer, and printing the table."""

import os
import re
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

import gpucd

Answer = TypeVar("Answer")


def timed(call: Callable[[], Answer], repeats: int = 5) -> tuple[float, Answer]:
    """The least seconds that a call takes, and its answer. Compiling falls on the first repeat only."""
    least = np.inf
    for _ in range(repeats):
        start = time.perf_counter()
        answer = call()
        least = min(least, time.perf_counter() - start)
    return least, answer


def alone(function: Callable[..., Any], *arguments: object) -> Any:
    """Call it in a fresh process, which has a peak memory of its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def peak() -> str:
    """The whole process's, on Linux."""
    kilobytes = int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
    return f"{kilobytes * 1024 / 1e9:.2f} GB"


def checked(graph: gpucd.Graph, result: gpucd.Result) -> gpucd.Result:
    """The result, if its best run's modularity is what the reference gives for its labels."""
    expected = gpucd.reference.modularity(graph, [result.labels], resolution=result.resolution)
    np.testing.assert_allclose(result.modularity, expected, atol=1e-10)
    return result


def medians(results: Iterable[gpucd.Result]) -> tuple[float, float]:
    """Of the modularity, and of the seconds."""
    return tuple(np.median([(result.modularity, result.seconds) for result in results], axis=0))


def on_one_and_two_threads(graph: gpucd.Graph, repeats: int, **options: Any) -> tuple[gpucd.Result, gpucd.Result]:
    """The quickest call of each. The thread counts take turns, so that a slow spell of the machine falls on both."""
    trials = [[gpucd.detect(graph, threads=t, device="cpu", **options) for t in (1, 2)] for _ in range(repeats)]
    one, two = (checked(graph, min(column, key=lambda r: r.seconds)) for column in zip(*trials, strict=True))
    np.testing.assert_array_equal(one.run_labels, two.run_labels)
    return one, two


def picked(named: dict[str, Answer]) -> dict[str, Answer]:
    """All, or those that GPUCD_ONLY lists between semicolons."""
    only = os.environ.get("GPUCD_ONLY")
    return {name: value for name, value in named.items() if not only or name in only.split(";")}


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print("\n| " + " | ".join(columns) + " |\n|" + " --- |" * len(columns))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
