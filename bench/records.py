"""The default method under a time limit, on two threads, against VieClus."""

import math
from collections.abc import Iterator

import numpy as np

import gpucd
from bench import peers
from bench.common import checked, medians, print_table
from bench.graphs import SMALL_NODES, record_graphs, records
from bench.inputs import public_graph
from bench.leiden import trial

SEEDS = range(3)
VIECLUS_SECONDS = 20
LIMITS = 0.01 * 2 ** (np.arange(24) / 2)


def search(graph: gpucd.Graph, limit: float, enough: float = math.inf) -> list[gpucd.Result]:
    """A search that has `enough` is stopped: the rest of its time could only raise it."""

    def has_enough(progress: gpucd.Progress) -> bool:
        return round(progress.quality, 6) >= enough

    options = {"time_limit": limit, "threads": 2, "callback": has_enough}
    return [checked(graph, gpucd.detect(graph, seed=seed, **options)) for seed in SEEDS]


def record_rows() -> Iterator[tuple[object, ...]]:
    for name, (best, mean) in records().items():
        graph = public_graph(name)
        short = medians(search(graph, 15, enough=best if graph.n_nodes < SMALL_NODES else math.inf))
        long = medians(search(graph, 60, enough=best))
        yield (
            name,
            f"{mean:.6f}",
            "{:.6f} at {:.2f} s".format(*short),
            f"{best:.6f}",
            "{:.6f} at {:.2f} s".format(*long),
        )


def race_rows() -> Iterator[tuple[object, ...]]:
    """The shortest time limit at which the median run passes VieClus."""
    ratios = []
    for name in record_graphs(small=False):
        graph = public_graph(name)
        _, target = trial(graph, peers.vieclus(graph, VIECLUS_SECONDS), 0)
        reached = (figures for limit in LIMITS if (figures := medians(search(graph, limit)))[0] >= target)
        value, seconds = next(reached, (math.nan, math.inf))
        ratios.append(VIECLUS_SECONDS / seconds)
        yield name, f"{target:.6f}", f"{value:.6f}", f"{seconds:.3f} s", f"{ratios[-1]:.0f}"
    yield "geometric mean", "", "", "", f"{math.prod(ratios) ** (1 / len(ratios)):.0f}"


def main() -> None:
    print_table(["graph", "VieClus, mean", "`time_limit=15`", "VieClus, best", "`time_limit=60`"], record_rows())
    print_table(["graph", f"VieClus, {VIECLUS_SECONDS} s", "gpucd", "in", "times sooner"], race_rows())
