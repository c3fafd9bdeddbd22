"""`leiden` against each Leiden or Louvain peer, on one thread: the time to the peer's mean modularity."""

import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import gpucd
from bench import peers
from bench.common import on_one_and_two_threads, print_table
from bench.graphs import TUNED, larger_graphs, title
from bench.inputs import public_graph

SLACK = 1e-4
MOST_CYCLES = 12


def own(graph: gpucd.Graph, method: Any, time_limit: float | None = None) -> peers.Solver:
    def solve(seed: int) -> Callable[[], Any]:
        result = gpucd.detect(graph, method=method, time_limit=time_limit, seed=seed, threads=1, device="cpu")
        return lambda: result.labels

    return solve


def trial(graph: gpucd.Graph, solver: peers.Solver, seed: int) -> tuple[float, float]:
    """Seconds, and modularity by the plain reference."""
    start = time.perf_counter()
    labels = solver(seed)
    return time.perf_counter() - start, float(gpucd.reference.modularity(graph, [labels()])[0])


def compare(graph: gpucd.Graph) -> list[str]:
    seeds = range(2 if graph.n_edges > 5e6 else 5 if graph.n_edges > 5e5 else 20)
    solvers: dict[object, peers.Solver] = {name: make(graph) for name, make in peers.QUICK.items()}
    solvers |= {cycles: own(graph, gpucd.Leiden(cycles=cycles)) for cycles in (1, 2)}
    solvers[1](0)  # converts the graph, as the peers' makers do
    # The solvers take turns, so that a slow spell of the machine falls on all.
    trials = np.array([[trial(graph, solver, seed) for solver in solvers.values()] for seed in seeds])
    figures = dict(zip(solvers, trials.transpose(1, 2, 0), strict=True))
    cells = []
    for name in peers.QUICK:
        seconds, values = figures[name]
        for cycles in range(1, MOST_CYCLES + 1):
            if cycles not in figures:
                figures[cycles] = np.array(
                    [trial(graph, own(graph, gpucd.Leiden(cycles=cycles)), seed) for seed in seeds]
                ).T
            if figures[cycles][1].mean() >= values.mean() - SLACK:
                cells.append(
                    f"{values.mean():.4f}: {np.median(seconds) / np.median(figures[cycles][0]):.1f} ({cycles})"
                )
                break
        else:
            cells.append(f"{values.mean():.4f}: not reached")
    return [f"{figures[2][1].mean():.4f} in {np.median(figures[2][0]) * 1e3:,.1f} ms", *cells]


def rows() -> Iterator[tuple[object, ...]]:
    for name, make in larger_graphs().items():
        graph = make()
        yield title(name), f"{graph.n_edges:,}", *compare(graph)


def thread_rows() -> Iterator[tuple[object, ...]]:
    for name in ("PGPgiantcompo", "astro-ph", "com-dblp", "LFR, 100k nodes"):
        graph = TUNED[name]()
        one, two = on_one_and_two_threads(graph, 3 if graph.n_edges > 5e5 else 15, method="leiden", runs=8)
        yield name, f"{one.seconds:.3f} s", f"{one.seconds / two.seconds:.2f}"


def main() -> None:
    gpucd.detect(public_graph("karate"), method="leiden")
    print_table(["graph", "edges", "`leiden`", *peers.QUICK], rows())
    print_table(["graph", "8 runs, one thread", "two threads, times faster"], thread_rows())
