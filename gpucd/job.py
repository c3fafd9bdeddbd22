"""A checked call, and carrying it out on this machine."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gpucd import arguments, methods, partitions
from gpucd.backend import Floats
from gpucd.budget import Budget
from gpucd.cpu.score import score
from gpucd.devices import open_backend
from gpucd.errors import MAX_COUNT, SettingsError, check_integer, check_number
from gpucd.graph import Graph
from gpucd.methods.protocol import Method, Problem
from gpucd.objective import OBJECTIVES, Objective, modularity_objective
from gpucd.plan import check_results_fit, make_plan
from gpucd.resolution import Fit, fit_resolution
from gpucd.search import Callback, Progress, Search, StopReason
from gpucd.workers import Workers

_PILOT_SHARE = 0.5  # of a time limit, after which no step of fitting the resolution is begun


@dataclass(frozen=True, kw_only=True)
class Job:
    graph: Graph
    objective: str  # one of OBJECTIVES
    method: Method
    seeds: NDArray[np.uint64]  # [runs]
    resolutions: Floats | None  # [runs], or None if one is to be fitted
    initial: NDArray[np.uint32] | None  # [runs, n]
    time_limit: float  # infinite for none
    device: str
    threads: int | None
    memory_limit: int | None


class Runs(NamedTuple):
    """The runs that started: all, unless a callback or Ctrl-C stopped a chunk before the last."""

    labels: NDArray[np.int32]  # [runs, n]
    modularity: Floats  # [runs]
    history: Floats  # [runs, 1 + iterations]: the best quality so far, in the objective's own units
    evaluations: NDArray[np.int64]  # [runs]
    seeds: NDArray[np.uint64]  # [runs]
    resolutions: Floats  # [runs]
    settled: bool | None  # whether a fitted resolution did
    device: str
    seconds: float
    stop_reason: StopReason
    compile_seconds: float = 0.0  # or of loading compiled code; not part of `seconds`


def were_searched(evaluations: NDArray[np.int64]) -> NDArray[np.bool_]:
    """A stop can leave runs at their start, which counts as one evaluation. If it leaves all so, all count."""
    return evaluations > min(evaluations.max() - 1, 1)


class Fitted(NamedTuple):
    """A resolution that was fitted apart from the runs."""

    value: float
    settled: bool
    seconds: float
    compile_seconds: float


class Device(NamedTuple):
    name: str  # "cpu" or "cuda:0"
    lanes: int  # the runs that it takes to keep it busy
    compile_seconds: float  # that opening it took

    @property
    def kind(self) -> str:
        return self.name.partition(":")[0]


def one_edge() -> Graph:
    """A stand-in, for checking settings and devices before there is a graph."""
    return Graph.numbered(sparse.csr_array(1 - np.eye(2)))


def find_device(device: str, threads: int | None) -> Device:
    """What a job with these arguments would run on."""
    with (
        Workers(threads, Budget()) as workers,
        open_backend(device, modularity_objective(one_edge()), workers) as found,
    ):
        return Device(found.device, found.threads, workers.budget.paused_seconds)


def make_job(
    graph: object,
    *,
    method: str | Method = methods.DEFAULT,
    runs: int = 1,
    seed: int = 0,
    resolution: object = 1.0,
    objective: str = "modularity",
    weight: str | None = "weight",
    directed: bool | None = None,
    initial: object = None,
    time_limit: float | None = None,
    device: str = "auto",
    threads: int | None = None,
    memory_limit: float | None = None,
) -> Job:
    """Check the arguments of `detect`. The graph, which may take long to read, comes last."""
    settings = methods.resolve(method)
    runs = check_integer("runs", runs, 1, MAX_COUNT)
    first_seed, seconds = arguments.as_seed(seed), arguments.as_time_limit(time_limit)
    if not isinstance(objective, str) or objective not in OBJECTIVES:
        raise SettingsError(f"objective must be {' or '.join(map(repr, OBJECTIVES))}, not {objective!r}")
    is_fitted = isinstance(resolution, str) and resolution == "auto"
    if is_fitted and objective != "modularity":
        raise SettingsError(f"resolution='auto' fits modularity's resolution; give {objective} a number")
    value = None if is_fitted else arguments.as_resolution(resolution)
    if initial is not None and not settings.multilevel:
        raise SettingsError(f"{settings.name} cannot start from given labels: use wolves, bees or leiden with initial")
    threads = arguments.as_threads(threads)
    memory = None if memory_limit is None else int(check_number("memory_limit", memory_limit, 1))
    checked = arguments.as_graph(graph, weight, directed)
    check_results_fit(runs, checked.n_nodes)
    return Job(
        graph=checked,
        objective=objective,
        method=settings,
        seeds=first_seed + np.arange(runs, dtype=np.uint64),
        resolutions=None if value is None else np.full(runs, value),
        initial=None if initial is None else partitions.as_initial(initial, checked, runs),
        time_limit=seconds,
        device=device,
        threads=threads,
        memory_limit=memory,
    )


def fit_job(job: Job, budget: Budget) -> Fitted:
    """The resolution that `run_job` would fit, for runs that are to be made in several calls."""
    with Workers(job.threads, budget) as workers:
        return Fitted(*_fit(job, job.device, workers), budget.seconds, budget.paused_seconds)


def run_job(job: Job, callback: Callback, budget: Budget | None = None) -> Runs:
    budget, runs, resolutions, settled = budget or Budget(), len(job.seeds), job.resolutions, None
    measure = OBJECTIVES[job.objective](job.graph)
    with Workers(job.threads, budget) as workers, _open_problem(job.device, workers, measure.objective) as problem:
        plan = make_plan(problem, job.method, runs, job.time_limit, job.memory_limit)
        if resolutions is None:
            value, settled = _fit(job, problem.backend.device, workers)
            resolutions = np.full(runs, value)
            plan = make_plan(problem, job.method, runs, max(job.time_limit - budget.seconds, 0), job.memory_limit)

        def report(progress: Progress) -> object:
            return callback(replace(progress, quality=float(measure.values(progress.quality, resolutions[0]))))

        search = Search(problem, job.method, runs, job.time_limit, report)
        labels, history, evaluations, stop_reason = search.run(
            plan, job.seeds, measure.factors(resolutions), job.initial
        )
        modularity, started = history[:, -1].copy(), slice(len(labels))
        if job.objective != "modularity":
            modularity = score(workers, modularity_objective(job.graph), labels.view(np.uint32), np.ones(len(labels)))
    return Runs(
        labels=labels,
        modularity=modularity,
        history=measure.values(history, resolutions[started, None]),
        evaluations=evaluations,
        seeds=job.seeds[started],
        resolutions=resolutions[started],
        settled=settled,
        device=problem.backend.device,
        seconds=budget.seconds,
        stop_reason=stop_reason,
        compile_seconds=budget.paused_seconds,
    )


def _fit(job: Job, device: str, workers: Workers) -> Fit:
    # The published methods give the same labels on every device, and so their pilot must.
    opener = partial(_open_problem, device if job.method.multilevel else "cpu", workers)
    return fit_resolution(modularity_objective(job.graph), opener, _PILOT_SHARE * job.time_limit, job.memory_limit)


@contextmanager
def _open_problem(device: str, workers: Workers, objective: Objective) -> Iterator[Problem]:
    with open_backend(device, objective, workers) as backend:
        yield Problem(objective, backend, workers)
