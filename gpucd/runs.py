"""Carrying out a job on this machine."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucd.backend import Floats
from gpucd.budget import Budget
from gpucd.cpu.score import score
from gpucd.devices import open_backend
from gpucd.graph import Graph
from gpucd.job import Job
from gpucd.methods.protocol import Problem
from gpucd.objective import OBJECTIVES, Objective, modularity_objective
from gpucd.plan import make_plan
from gpucd.resolution import Fit, fit_resolution
from gpucd.search import Callback, Progress, Search, StopReason
from gpucd.workers import Workers

_PILOT_SHARE = 0.5  # of a time limit, after which no step of fitting the resolution is begun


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


def fit_job(job: Job, budget: Budget) -> Fitted:
    """The resolution that `run_job` would fit, for runs that are to be made in several calls."""
    with Workers(job.threads, budget) as workers:
        return Fitted(*_fit(job, job.device, workers), budget.seconds, budget.paused_seconds)


def run_job(job: Job, callback: Callback, budget: Budget | None = None) -> Runs:
    budget, runs, resolutions, settled = budget or Budget(), len(job.seeds), job.resolutions, None
    measure = OBJECTIVES[job.objective](job.graph)
    with Workers(job.threads, budget) as workers, _open_problem(job.device, workers, measure.objective) as problem:
        plan = make_plan(problem, job.method, runs, job.time_limit, job.memory_limit)  # a refusal comes before any fit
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
            modularity = qualities_at(workers, job.graph, "modularity", labels, 1.0)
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


def qualities_at(
    workers: Workers, graph: Graph, objective: str, labels: NDArray[np.int32], resolution: float
) -> Floats:
    """Of labels [members, n], in the objective's own units."""
    measure = OBJECTIVES[objective](graph)
    factors = measure.factors(np.full(len(labels), resolution))
    return np.asarray(measure.values(score(workers, measure.objective, labels.view(np.uint32), factors), resolution))
