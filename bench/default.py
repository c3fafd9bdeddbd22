"""The default method with no time limit: records on small graphs, and igraph run to convergence on larger ones."""

import multiprocessing
import tracemalloc
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

import gpucd
from bench import peers
from bench.common import checked, medians, print_table
from bench.graphs import TUNED, larger_graphs, record_graphs, records, title
from bench.inputs import public_graph
from bench.leiden import trial

PEER_RUNS, OWN_RUNS = 10, 3
_SLOW_SECONDS = 10


def small_rows() -> Iterator[tuple[object, ...]]:
    for name in record_graphs(small=True):
        graph, record = public_graph(name), records()[name][0]
        result = checked(graph, gpucd.detect(graph, runs=100, threads=2))
        alone = [np.median([gpucd.detect(graph, seed=s, threads=t).seconds for s in range(3)]) for t in (1, 2)]
        hits = (result.run_modularity.round(6) >= record).sum()
        yield name, f"{record:.6f}", hits, *(f"{seconds:.3f} s" for seconds in (*alone, result.seconds / 100))


def _converged_modularity(graph: gpucd.Graph, seed: int) -> float:
    return trial(graph, peers.igraph_leiden(graph, -1), seed)[1]


def converged(graph: gpucd.Graph) -> tuple[float, float]:
    """The median time of igraph's runs, and their best. Of slow runs one is timed, and the rest share the cores."""
    solver = peers.igraph_leiden(graph, -1)
    seconds, first = trial(graph, solver, 0)
    if seconds < _SLOW_SECONDS:
        times, values = zip((seconds, first), *(trial(graph, solver, s) for s in range(1, PEER_RUNS)), strict=True)
        return float(np.median(times)), max(values)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        return seconds, max(first, *pool.map(partial(_converged_modularity, graph), range(1, PEER_RUNS)))


def larger_rows() -> Iterator[tuple[object, ...]]:
    for name, make in larger_graphs().items():
        graph = make()
        seconds, best = converged(graph)
        results = [checked(graph, gpucd.detect(graph, seed=seed, threads=2)) for seed in range(OWN_RUNS)]
        own, own_seconds = medians(results)
        figures = f"{best:.6f}", f"{seconds:.2f} s", f"{own:.6f}", f"{own_seconds:.2f} s", f"{own - best:+.6f}"
        yield title(name), *figures


def memory_rows() -> Iterator[tuple[object, ...]]:
    """With as many threads as the pack has wolves, the most that it can use."""
    for threads in (2, 4):
        source = TUNED["LFR, 1M nodes"]().adjacency
        tracemalloc.start()  # sees every array, whether or not its pages are ever touched
        graph = gpucd.Graph(source)
        result = gpucd.detect(graph, threads=threads, callback=lambda progress: progress.iteration == 2)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        checked(graph, result)
        yield f"{graph.n_edges:,}", threads, f"{peak / 1e9:.2f} GB"


def main() -> None:
    columns = ["graph", "record", "runs of 100 that reach it", "a run, one thread", "two threads", "in a batch"]
    print_table(columns, small_rows())
    print_table(["graph", "igraph, best of 10", "one run", "gpucd", "one run", "difference"], larger_rows())
    print_table(["edges", "threads", "peak"], memory_rows())
