"""Timing each job at each size, and the two tables. GPUCD_ONLY, a list of shapes between semicolons, picks some."""

import math
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bench.common import alone, print_table
from bench.wide.folder import prepare
from bench.wide.jobs import Job, jobs_on
from bench.wide.process import PATIENCE, Cost, cost
from bench.wide.shapes import SHAPES

SIZES = {"tiny": 1000, "1M": 1_000_000, "10M": 10_000_000}  # edges
_READ_BACK = 2  # modularity is compared at this many sizes


class Trial(NamedTuple):
    own: Cost
    other: str  # the fastest
    seconds: float  # the other's
    gain: float | None  # in modularity, over the other


@contextmanager
def prepared(shape: str, edges: int) -> Iterator[tuple[Path, list[Job]]]:
    """Whatever is large is done `alone`, since a process's peak memory starts from its parent's."""
    with tempfile.TemporaryDirectory() as name:
        nodes = alone(prepare, shape, edges, Path(name))
        yield Path(name), [job._replace(own=job.own.replace("NODES", str(nodes))) for job in jobs_on(shape)]


def trial(job: Job, folder: Path, earlier: list[Trial]) -> Trial:
    """A peer that starts sooner than the fastest at the last size, and so has lost for good, is not tried again."""
    own = cost(job.own, folder)
    readings = job.equal or (job.modularity if len(earlier) < _READ_BACK else None)
    readings = readings if math.isfinite(own.seconds) else None
    answer = alone(readings[0], folder) if readings else None
    names = list(job.others)
    fastest, least, gain = names[-1], math.inf, None
    for name in reversed(names[names.index(earlier[-1].other) if earlier else 0 :]):
        seconds = cost(job.others[name], folder, min(least, PATIENCE)).seconds
        if seconds < least:
            fastest, least = name, seconds
            if readings and job.equal:
                np.testing.assert_allclose(answer, readings[1](folder), atol=1e-6, err_msg=job.title)
            elif readings:
                gain = answer - alone(readings[1], folder)
    return Trial(own, fastest, least, gain)


def trials(shape: str) -> Iterator[tuple[Job, list[Trial]]]:
    with prepared(shape, SIZES["tiny"]) as (folder, jobs):
        for job in jobs:  # to fill the compile cache
            cost(job.own, folder)
    made: list[list[Trial]] = [[] for _ in jobs]
    for size, edges in enumerate(SIZES.values()):
        with prepared(shape, edges) as (folder, jobs):
            for job, earlier in zip(jobs, made, strict=True):
                if size < job.sizes:
                    earlier.append(trial(job, folder, earlier))
    return zip(jobs, made, strict=True)


def row(shape: str, job: Job, made: list[Trial]) -> tuple[str, ...]:
    def shown(seconds: float) -> str:
        return "stopped" if math.isinf(seconds) else f"{seconds:.{2 if seconds < 1 else 1}f}"

    marks = [f" {one.other[0].lower()}" if len(job.others) > 1 else "" for one in made]
    cells = [f"{shown(one.own.seconds)} / {shown(one.seconds)}{mark}" for one, mark in zip(made, marks, strict=True)]
    growth = ""
    if len(made) == len(SIZES):
        growth = ", ".join(f"{large / medium:.1f}" for medium, large in zip(made[-2].own, made[-1].own, strict=True))
    gain = next((f"{one.gain:+.4f}" for one in reversed(made) if one.gain is not None), "")
    beside = "" if len(job.others) > 1 else made[0].other
    return job.title, shape, beside, *cells, *[""] * (len(SIZES) - len(made)), growth, gain


def main() -> None:
    gaps = []

    def rows() -> Iterator[tuple[str, ...]]:
        for shape in os.environ.get("GPUCD_ONLY", ";".join(SHAPES)).split(";"):
            for job, made in trials(shape):
                yield row(shape, job, made)
                for size, one in zip(SIZES, made, strict=False):
                    if one.own.seconds > one.seconds:
                        gaps.append((round(one.own.seconds / one.seconds, 2), job.title, shape, size, one.other))

    print_table(["job", "shape", "beside", *SIZES, "growth: time, memory", "modularity"], rows())
    print_table(["times slower", "job", "shape", "size", "than"], sorted(gaps, reverse=True))
