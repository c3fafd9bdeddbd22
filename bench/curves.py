"""Modularity against time, for gpucd and its peers, as docs/modularity-time.svg. Everything is on one thread."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

import gpucd
from bench import peers
from bench.graphs import records
from bench.inputs import public_graph
from bench.leiden import own, trial
from gpucd.plot.figure import save

PLOT = Path("docs/modularity-time.svg")
GRAPHS = "astro-ph", "cond-mat-2005"


def curves(graph: gpucd.Graph) -> dict[str, tuple[Iterable[peers.Solver], int]]:
    """Each curve's solvers, and its number of seeds."""
    limits = 0.1, 0.3, 1, 3
    return {
        "gpucd wolves": ((own(graph, "wolves", limit) for limit in limits), 3),
        "gpucd bees": ((own(graph, "bees", limit) for limit in limits), 3),
        "gpucd leiden": ((own(graph, gpucd.Leiden(cycles=cycles)) for cycles in (1, 2, 4, 8, 32)), 5),
        "igraph": ((peers.igraph_leiden(graph, iterations) for iterations in (1, 2, 4, -1)), 5),
        **{name: ([make(graph)], 5) for name, make in peers.QUICK.items() if name != "igraph"},
        "VieClus": ((peers.vieclus(graph, seconds) for seconds in (1, 4, 16)), 1),
    }


def main() -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 4.2), layout="constrained")
    for axes, name in zip(figure.subplots(1, len(GRAPHS)), GRAPHS, strict=True):
        graph = public_graph(name)
        gpucd.detect(graph)
        axes.axhline(records()[name][0], color="black", linestyle=":", label="VieClus, best of five hours")
        for label, (solvers, seeds) in curves(graph).items():
            points = [np.mean([trial(graph, solver, seed) for seed in range(seeds)], axis=0) for solver in solvers]
            axes.plot(*np.transpose(points), "o-" if label.startswith("gpucd") else "s--", label=label, markersize=4)
        axes.set(title=name, xscale="log", xlabel="seconds on one thread", ylabel="modularity")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center")
    save(figure, PLOT)
