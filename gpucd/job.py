"""A call of `detect` or `sweep`, checked."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from gpucd import arguments, devices, methods, partitions
from gpucd.backend import Floats, Rows
from gpucd.errors import MAX_COUNT, SettingsError, check_integer
from gpucd.graph import Graph
from gpucd.methods.protocol import Method
from gpucd.objective import OBJECTIVES
from gpucd.plan import check_results_fit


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

    def select(self, runs: Rows) -> "Job":
        return replace(
            self,
            seeds=self.seeds[runs],
            resolutions=None if self.resolutions is None else self.resolutions[runs],
            initial=None if self.initial is None else self.initial[runs],
        )

    def over(self, resolutions: Floats) -> "Job":
        """Each run at every resolution. They go seed by seed, so that a sweep that is stopped has covered the range."""
        runs = len(self.seeds)
        check_results_fit(runs * len(resolutions), self.graph.n_nodes)
        return replace(self.select(np.arange(runs).repeat(len(resolutions))), resolutions=np.tile(resolutions, runs))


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
    device, threads = devices.check_name(device), arguments.as_threads(threads)
    memory = arguments.as_memory_limit(memory_limit)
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
