"""Fitting a call into its memory and time: the size of a run's population, and the runs in a chunk."""

import bisect
import math
from functools import partial
from typing import NamedTuple

import psutil

from gpucd.errors import MemoryLimitError
from gpucd.methods.protocol import Method, Problem, Size

_BYTES_PER_MEMBER = 128  # keys, spans, qualities and row numbers
_TABLE_BYTES_PER_ARC = 8  # a roulette or a ballot


class Plan(NamedTuple):
    members: int  # of each run
    seconds: float  # of one thread, for each run
    chunk: int  # the runs that are searched side by side
    spare_bytes: int  # that they may take beyond what they need


def bytes_needed(problem: Problem, method: Method, size: Size, runs: int) -> int:
    """The memory for searching `runs` runs side by side."""
    if method.multilevel:
        search = problem.backend.multilevel_footprint(runs, *size)
    else:
        search = problem.backend.footprint(runs, *size) + _TABLE_BYTES_PER_ARC * len(problem.objective.arcs.neighbours)
    return problem.objective.nbytes + search + _BYTES_PER_MEMBER * runs * size.members


def check_results_fit(runs: int, n_nodes: int) -> int:
    """Refuses labels that the host cannot hold. Returns the memory that they leave."""
    results, available = runs * (4 * n_nodes + 64), psutil.virtual_memory().available
    if results > available:
        raise MemoryLimitError(f"the result of {runs:,} runs", results, available)
    return available - results


def make_plan(problem: Problem, method: Method, runs: int, time_limit: float, memory_limit: int | None) -> Plan:
    """Refuses a job that cannot fit."""
    free = check_results_fit(runs, problem.objective.n_nodes)
    # A population that the time limit asks for gives way to the memory limit: it is sized for ever less time.
    seconds = sized_for = time_limit * problem.backend.threads / runs
    while True:
        size = method.size(problem.objective, sized_for)
        needed = partial(bytes_needed, problem, method, size)
        limit = problem.backend.usable_bytes(free, needed(1)) if memory_limit is None else memory_limit
        most = bisect.bisect_right(range(1, runs + 1), limit, key=needed)
        if most:
            chunk = math.ceil(runs / math.ceil(runs / most))  # of even size
            return Plan(size.members, seconds, chunk, limit - needed(chunk))
        if math.isinf(seconds) or size == method.size(problem.objective, 0):
            raise MemoryLimitError(f"one run of {method.name} on {problem.backend.device}", needed(1), limit)
        sized_for /= 2
