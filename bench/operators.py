"""What each operator contributes, and both swarms against restarts of `leiden`, all in the same time."""

import itertools
import time
from collections.abc import Iterator

import numpy as np

import gpucd
from bench.common import checked, print_table
from bench.graphs import record_graphs, records
from bench.inputs import public_graph

SECONDS, SEEDS = 0.5, range(5)
VARIANTS = {
    "`wolves`": gpucd.Wolves(),
    "without annealing (`heat=0`)": gpucd.Wolves(heat=0),
    "without overlays (`single=1`)": gpucd.Wolves(single=1),
    "without scouts (`scouts=0`)": gpucd.Wolves(scouts=0),
    "without single-node genes (`single=0`)": gpucd.Wolves(single=0),
    "without block-wise merge (`merge=False`)": gpucd.Wolves(merge=False),
    "`bees`": gpucd.Bees(),
    "without its dance table's merge (`merge=False`)": gpucd.Bees(merge=False),
}


def restarts(graph: gpucd.Graph, cycles: int, seed: int) -> float:
    """The best of pairs of runs, of which the last may end after the time."""
    start, best = time.perf_counter(), -np.inf
    for first in itertools.count(seed << 32, 2):
        if time.perf_counter() - start > SECONDS:
            break
        best = max(best, gpucd.detect(graph, method=gpucd.Leiden(cycles=cycles), runs=2, seed=first).modularity)
    return best


def rows(names: list[str]) -> Iterator[tuple[object, ...]]:
    def swarm(graph: gpucd.Graph, method: object, seed: int) -> float:
        return checked(graph, gpucd.detect(graph, method=method, seed=seed, time_limit=SECONDS)).modularity

    cases = [(label, swarm, method) for label, method in VARIANTS.items()]
    cases += [(f"restarts of `leiden`, {cycles} cycles", restarts, cycles) for cycles in (2, 10)]
    for label, solve, setting in cases:
        means = [np.mean([solve(public_graph(name), setting, seed) for seed in SEEDS]) for name in names]
        yield label, *(f"{round(1e6 * (records()[name][0] - mean)):,}" for name, mean in zip(names, means, strict=True))


def main() -> None:
    names = ["email", *record_graphs(small=False)]
    print_table(["millionths below the record", *names], rows(names))
