"""Sweeps against the peers' loops, and the cost and the worth of consensus and stability."""

import multiprocessing
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from typing import Any

import numpy as np

import gpucd
from bench import peers
from bench.common import checked, print_table, timed
from bench.graphs import nearest_neighbours
from bench.inputs import LFR, lfr_graph, public_graph

CELLS = 50_000
RESOLUTIONS = np.linspace(0.2, 2, 10).round(1).tolist()
SEEDS = 10
CORES = 2


def _libreville(graph: gpucd.Graph, resolution: float, threads: int = 1) -> peers.Solver:
    import cluster_libreville

    def solve(seed: int) -> Callable[[], Any]:
        settings = {"resolution": resolution, "seed": seed, "n_iterations": 2, "threads": threads}
        labels = cluster_libreville.leiden(arrays, check_symmetry=False, **settings)
        return lambda: labels

    arrays = (
        graph.adjacency.indptr.astype(np.int64),
        graph.adjacency.indices.astype(np.int32),
        graph.adjacency.data.copy(),
    )
    return solve


# Each peer's processes, and its solver for a graph and a resolution.
LOOPS: dict[str, tuple[int, Callable[[gpucd.Graph, float], peers.Solver]]] = {
    "libreville, two processes": (CORES, _libreville),
    "libreville, two threads": (1, lambda graph, at: _libreville(graph, at, CORES)),
    "ParallelLeiden, two processes": (CORES, lambda graph, at: peers._networkit("ParallelLeiden", graph, gamma=at)),
    "PLM, two processes": (CORES, lambda graph, at: peers._networkit("PLM", graph, refine=True, gamma=at)),
    "igraph, two processes": (CORES, lambda graph, at: peers.igraph_leiden(graph, resolution=at)),
}
BATCH = "libreville's `champ`, two threads"
_solvers: dict[float, peers.Solver] = {}  # of a peer's process


def _prepare(name: str, graph: gpucd.Graph, ready: Any) -> None:
    _solvers.update({resolution: LOOPS[name][1](graph, resolution) for resolution in RESOLUTIONS})
    ready.wait()


def _solve(task: tuple[float, int]) -> np.ndarray:
    return np.asarray(_solvers[task[0]](task[1])(), np.int32)


def peer_loop(name: str, graph: gpucd.Graph) -> tuple[float, np.ndarray]:
    """Seconds and labels [resolutions, seeds, n]. Starting the processes and converting the graph are not timed."""
    context, processes = multiprocessing.get_context("spawn"), LOOPS[name][0]
    ready = context.Barrier(processes + 1)
    with ProcessPoolExecutor(processes, context, _prepare, (name, graph, ready)) as pool:
        found = pool.map(_solve, product(RESOLUTIONS, range(SEEDS)))
        ready.wait(300)
        start = time.perf_counter()
        labels = list(found)
        return time.perf_counter() - start, np.reshape(labels, (len(RESOLUTIONS), SEEDS, -1))


def peer_batch(graph: gpucd.Graph) -> float:
    """The seconds of libreville's own sweep, which returns only the partitions that are best somewhere."""
    from cluster_libreville import champ

    settings = {"n_iterations": 2, "threads": CORES, "check_symmetry": False}
    return timed(lambda: champ(graph.adjacency.copy(), np.array(RESOLUTIONS), np.arange(SEEDS), **settings), 1)[0]


def own_sweep(graph: gpucd.Graph) -> tuple[float, np.ndarray]:
    """The same, with the time for the agreement and the plateaus, which the peers' loops do not give."""

    def call() -> gpucd.Sweep:
        found = gpucd.sweep(graph, RESOLUTIONS, runs=SEEDS, method="leiden", threads=CORES)
        found.figures()
        return found

    seconds, found = timed(call, 1)
    return seconds, np.stack([checked(graph, result).run_labels for result in found.results])


def sweep_rows(names: tuple[str, ...] = (*LOOPS, BATCH)) -> Iterator[tuple[object, ...]]:
    graph = nearest_neighbours(CELLS)

    def means(labels: np.ndarray) -> np.ndarray:
        pairs = zip(labels, RESOLUTIONS, strict=True)
        return np.array([gpucd.reference.modularity(graph, rows, resolution=at).mean() for rows, at in pairs])

    for name in names:  # gpucd goes before each peer, so that a slow spell of the machine falls on both
        own_seconds, own_labels = own_sweep(graph)
        seconds, labels = (peer_batch(graph), None) if name == BATCH else peer_loop(name, graph)
        times = name, f"{seconds:.1f}", f"{own_seconds:.1f}", f"{seconds / own_seconds:.2f}"
        if labels is None:
            yield *times, "", "", ""
        else:
            own, theirs = means(own_labels), means(labels)
            yield *times, f"{theirs.mean():.5f}", f"{own.mean():.5f}", (own >= theirs).sum()


def cost_row(name: str, graph: gpucd.Graph) -> tuple[object, ...]:
    result = checked(graph, gpucd.detect(graph, method="leiden", runs=100, threads=CORES))
    for_consensus, agreed = timed(result.consensus, 1)
    for_stability, _ = timed(result.stability, 1)
    seconds = (f"{value:.2f}" for value in (result.seconds, for_consensus, for_stability))
    modularity = f"{result.run_modularity.mean():.4f}", f"{checked(graph, agreed).modularity:.4f}"
    return name, f"{graph.n_edges:,}", *seconds, f"{(for_consensus + for_stability) / result.seconds:.3f}", *modularity


def cost_rows() -> Iterator[tuple[object, ...]]:
    yield cost_row("LFR, mu 0.3", lfr_graph(100_000))
    yield cost_row("com-dblp", public_graph("com-dblp"))
    yield cost_row("LFR, mu 0.7", gpucd.lfr(100_000, mu=0.7, **LFR)[0])


def worth_row(n: int, mu: float) -> tuple[object, ...]:
    graph, truth = gpucd.lfr(n, mu=mu)
    first, second = (gpucd.detect(graph, method="leiden", runs=30, seed=seed) for seed in (0, 30))
    one, other = (checked(graph, result.consensus()).labels for result in (first, second))

    def nmi(rows: Any, others: Any) -> str:
        return f"{np.mean([gpucd.compare(graph, a, b).nmi for a, b in zip(rows, others, strict=True)]):.3f}"

    with_truth = nmi(first.run_labels, [truth] * 30), nmi([first.labels], [truth]), nmi([one], [truth])
    return f"{n:,}", mu, *with_truth, nmi(first.run_labels, second.run_labels), nmi([one], [other])


def warm_up() -> None:
    gpucd.sweep(public_graph("karate"), [2, 4], method="leiden").results[1].consensus().stability()


def main() -> None:
    warm_up()
    columns = ["peer", "its s", "gpucd's s", "times faster", "its modularity", "gpucd's", "resolutions no lower"]
    print_table(columns, sweep_rows())
    columns = ["graph", "edges", "100 runs, s", "consensus, s", "stability, s", "share", "mean run", "consensus"]
    print_table(columns, cost_rows())
    columns = ["nodes", "mu", "mean run", "best run", "consensus", "two runs", "two consensuses"]
    print_table(columns, (worth_row(n, mu) for n in (1000, 10_000, 100_000) for mu in (0.6, 0.7)))
