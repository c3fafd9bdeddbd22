"""Timing each job at each size, and the two tables."""

import math
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bench.common import alone, picked, print_table
from bench.wide.folder import prepare
from bench.wide.jobs import Job, jobs_on
from bench.wide.process import Cost, cost
from bench.wide.shapes import SHAPES

SIZES = {"tiny": 1000, "1M": 1_000_000, "10M": 10_000_000}  # edges
_MOST_GROWTH = 20
_PEERS_SECONDS = 60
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
    readings = job.readings if math.isfinite(own.seconds) and (len(earlier) < _READ_BACK or not job.searches) else None
    answer = alone(readings[0], folder) if readings else None
    names = list(job.others)
    fastest, least, gain = names[-1], math.inf, None
    for name in reversed(names[names.index(earlier[-1].other) if earlier else 0 :]):
        seconds = cost(job.others[name], folder, min(least, _PEERS_SECONDS)).seconds
        if seconds < least:
            fastest, least = name, seconds
            if readings and job.searches:
                gain = answer - alone(readings[1], folder)
                assert gain >= -job.slack, f"{job.title} falls {-gain} short of {name}"
            elif readings:
                np.testing.assert_allclose(answer, alone(readings[1], folder), job.slack, 1e-6, err_msg=job.title)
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


def growths(made: list[Trial]) -> list[float]:
    """Of gpucd's time and memory, from the middle size to the largest."""
    return [large / medium for medium, large in zip(made[1].own, made[2].own, strict=True)] if made[2:] else []


def gaps(job: Job, made: list[Trial]) -> Iterator[tuple[float, str]]:
    """How many times gpucd misses a goal, and which. A stopped process misses it by an unknown amount."""
    for size, one in zip(SIZES, made, strict=False):
        if math.isinf(one.own.seconds):
            yield math.inf, f"stopped, at {size}"
        elif one.own.seconds > one.seconds and job.others[one.other].startswith("bench.wide.peers"):
            yield one.own.seconds / one.seconds, f"slower than {one.other}, at {size}"
    for kind, times in zip(Cost._fields, growths(made), strict=False):
        if _MOST_GROWTH < times < math.inf:
            yield times / _MOST_GROWTH, f"{kind} grow by more than {_MOST_GROWTH} times"


def row(shape: str, job: Job, made: list[Trial]) -> tuple[str, ...]:
    def shown(seconds: float) -> str:
        return "stopped" if math.isinf(seconds) else f"{seconds:.{2 if seconds < 1 else 1}f}"

    marks = [f" {one.other[0].lower()}" if len(job.others) > 1 else "" for one in made]
    cells = [f"{shown(one.own.seconds)} / {shown(one.seconds)}{mark}" for one, mark in zip(made, marks, strict=True)]
    growth = ", ".join(f"{times:.1f}" for times in growths(made))
    gain = next((f"{one.gain:+.4f}" for one in reversed(made) if one.gain is not None), "")
    beside = "" if len(job.others) > 1 else made[0].other
    return job.title, shape, beside, *cells, *[""] * (len(SIZES) - len(made)), growth, gain


def main() -> None:
    missed = []

    def rows() -> Iterator[tuple[str, ...]]:
        for shape in picked(SHAPES):
            for job, made in trials(shape):
                yield row(shape, job, made)
                missed.extend((round(times, 2), job.title, shape, goal) for times, goal in gaps(job, made))

    print_table(["job", "shape", "beside", *SIZES, "growth: time, memory", "modularity"], rows())
    print_table(["times", "job", "shape", "gap"], sorted(missed, reverse=True))
