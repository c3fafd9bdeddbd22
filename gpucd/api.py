"""The public functions."""

import inspect
from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gpucd import arguments, methods, partitions
from gpucd.budget import Budget
from gpucd.cpu import components, score
from gpucd.errors import Interrupted, SettingsError
from gpucd.generator.generate import generate
from gpucd.generator.settings import make_settings
from gpucd.graph import Graph
from gpucd.job import Job, make_job
from gpucd.methods.protocol import Method
from gpucd.objective import modularity_objective
from gpucd.progress import reporting
from gpucd.result import Result
from gpucd.runs import Runs, run_job
from gpucd.search import Callback
from gpucd.sweeps import Sweep
from gpucd.workers import Workers


def detect(
    graph: object,
    *,
    method: str | Method = methods.DEFAULT,
    runs: int = 1,
    seed: int = 0,
    resolution: float | Literal["auto"] = 1.0,
    objective: str = "modularity",
    weight: str | None = "weight",
    directed: bool | None = None,
    initial: object = None,
    time_limit: float | None = None,
    device: str = "auto",
    threads: int | None = None,
    memory_limit: float | None = None,
    callback: Callback | None = None,
    progress: bool = False,
    client: Any = None,
) -> Result:
    """Find communities by maximising modularity.

    Args:
        graph: A `Graph`, a path, or any object that `Graph` takes.
        method: "wolves", "bees", "leiden" (the quick one), or the published "bsodcs" or "gwo-lp"; or the
            settings of one, such as `Leiden(cycles=3)`.
        runs: The number of independent runs, which are searched side by side.
        seed: Run i uses `seed + i`, modulo 2^64. With no time limit, the graph, the settings and that number
            fix its labels.
        resolution: Higher values favour smaller communities. "auto" fits one value to the graph, for all runs.
        objective: "modularity", which on a directed graph is Leicht and Newman's, or "cpm", the constant Potts
            model, whose resolution is the least density of a community.
        weight: The edge attribute or column that holds the weights. None ignores weights.
        directed: By default, as the graph says. False folds each arc into an edge.
        initial: Labels to start from, in any form that `compare` takes, or one row for each run. No run ends
            below its start. The published methods refuse it.
        time_limit: Seconds after which the search stops with the best so far. "wolves" and "bees" use them all.
        device: "auto" (a GPU if one works), "cpu", "cuda" or "cuda:N".
        threads: The CPU threads to use. The default is one for each core.
        memory_limit: The bytes that the search may take on its device. Runs that do not fit go in chunks.
        callback: Called with a `Progress` after each iteration. A true answer stops the search.
        progress: Whether to show a progress bar on standard error.
        client: A Dask client, over whose workers the runs are spread.

    Raises:
        Interrupted: On Ctrl-C. It is a KeyboardInterrupt whose `result` is the best so far.
    """
    job = _job_of(locals())
    with reporting(callback, progress) as report:
        result = Result.of(job, _run(job, report, client))
    if result.stop_reason == "interrupted":
        raise Interrupted(result)
    return result


def sweep(
    graph: object,
    resolutions: Iterable[float],
    *,
    runs: int = 10,
    method: str | Method = methods.DEFAULT,
    seed: int = 0,
    objective: str = "modularity",
    weight: str | None = "weight",
    directed: bool | None = None,
    initial: object = None,
    time_limit: float | None = None,
    device: str = "auto",
    threads: int | None = None,
    memory_limit: float | None = None,
    callback: Callback | None = None,
    progress: bool = False,
    client: Any = None,
) -> Sweep:
    """Search `runs` seeds at each resolution, all in one batch.

    The resolutions are sorted, and repeats count once. The keywords are those of `detect`, and so are the labels at
    each resolution. A time limit is for the whole sweep.

    Raises:
        Interrupted: On Ctrl-C. Its `result` is the sweep so far.
    """
    values = arguments.as_resolutions(resolutions)
    job = _job_of(locals()).over(values)
    with reporting(callback, progress, show_best=False) as report:
        found = Sweep.of(job, _run(job, report, client))
    if found.stop_reason == "interrupted":
        raise Interrupted(found)
    return found


def modularity(
    graph: object,
    labels: object,
    *,
    resolution: float = 1.0,
    weight: str | None = "weight",
    directed: bool | None = None,
    threads: int | None = None,
) -> Any:
    """The modularity of labels [n], as a float, or of a population [members, n], as an array.

    An array follows the order of the graph's nodes, and may hold any numbers or strings. The other forms that
    `compare` takes go by name. A graph with no edges has modularity 0. Pass a `Graph` to convert it only once.
    """
    resolution = arguments.as_resolution(resolution)
    checked = arguments.as_graph(graph, weight, directed)
    given = partitions.as_labels("labels", labels, checked)
    population = np.atleast_2d(given)
    with Workers(arguments.as_threads(threads), Budget()) as workers:
        factors = np.full(len(population), resolution)
        values = score.score(workers, modularity_objective(checked), population, factors)
    return values if given.ndim == 2 else float(values[0])


def decode(genomes: ArrayLike, *, threads: int | None = None) -> NDArray[np.int32]:
    """The labels of a locus genome [n], or of a population [members, n].

    Node i is in the community of node `genome[i]`. Communities are numbered from 0 by their first nodes.
    """
    given = arguments.as_rows("genomes", genomes)
    with Workers(arguments.as_threads(threads), Budget()) as workers:
        return components.decode(workers, arguments.as_links(given)).view(np.int32).reshape(given.shape)


def lfr(
    n: int,
    *,
    mu: float = 0.3,
    average_degree: float = 20,
    max_degree: int | None = None,
    min_community: int | None = None,
    max_community: int | None = None,
    tau1: float = 2,
    tau2: float = 1,
    seed: int = 0,
    threads: int | None = None,
) -> tuple[Graph, NDArray[np.int32]]:
    """An LFR benchmark graph on the nodes 0 to n - 1, and each node's planted community, with 0 for the largest.

    Args:
        n: The number of nodes.
        mu: The share of each node's edges that leave its community.
        average_degree: The mean degree, which sets the least one.
        max_degree: By default 2.5 times the mean at 1,000 nodes, and 10 times from 100,000 nodes up.
        min_community: The least number of nodes in a community; by default about the mean degree.
        max_community: The most; by default 100 at 1,000 nodes, and 1,000 from 100,000 nodes up.
        tau1: The exponent of the degrees' power law.
        tau2: The exponent of the community sizes' power law.
        seed: With the settings, it fixes the graph.
        threads: The CPU threads to use. The default is one for each core.

    Raises:
        SettingsError: For settings that conflict, whatever the seed.
    """
    settings = make_settings(n, mu, average_degree, max_degree, min_community, max_community, tau1, tau2)
    with Workers(arguments.as_threads(threads), Budget()) as workers:
        return generate(settings, arguments.as_seed(seed), workers)


def _job_of(given: dict[str, Any]) -> Job:
    """From the arguments of `detect` or `sweep`, of which `make_job` takes those that it names."""
    if not (given["callback"] is None or callable(given["callback"])):
        raise SettingsError(f"callback must be a function, not {given['callback']!r}")
    return make_job(**{name: given[name] for name in inspect.signature(make_job).parameters if name in given})


def _run(job: Job, callback: Callback, client: Any) -> Runs:
    if client is None:
        return run_job(job, callback)
    from gpucd.cluster import run_on

    return run_on(client, job, callback)
