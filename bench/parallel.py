"""The quality of the CUDA backend's multilevel search. `python -m bench host` runs it with no GPU."""

from collections.abc import Callable, Iterator
from functools import partial

import networkx as nx
import numpy as np

import gpucd
from bench.common import checked, print_table
from bench.graphs import nearest_neighbours, records
from bench.inputs import LFR, public_graph

TINY_NODES = 200


def graphs() -> dict[str, Callable[[], gpucd.Graph]]:
    return {
        **{name: partial(public_graph, name) for name in (*records(), "delaunay_n15")},
        "grid, 150 x 150": lambda: gpucd.Graph(nx.grid_2d_graph(150, 150)),
        "nearest neighbours": partial(nearest_neighbours, 10_000),
        **{f"LFR, mu {mu}": lambda mu=mu: gpucd.lfr(10_000, mu=mu, **LFR)[0] for mu in (0.3, 0.6)},
    }


def leiden_row(graph: gpucd.Graph) -> tuple[object, ...]:
    runs = int(np.clip(2_000_000 // graph.n_edges, 20, 400))
    gpu, cpu = (
        checked(graph, gpucd.detect(graph, method="leiden", runs=count, device=device)).run_modularity
        for device, count in (("cuda", runs), ("cpu", 10 * runs))
    )
    error = np.hypot(*(values.std(ddof=1) / len(values) ** 0.5 for values in (gpu, cpu)))
    return runs, f"{cpu.mean():.5f}", f"{gpu.mean():.5f}", f"{gpu.mean() - cpu.mean():+.5f} ± {error:.5f}"


def record_rows(runs: int = 10) -> Iterator[tuple[object, ...]]:
    for name, (record, _) in records().items():
        if (graph := public_graph(name)).n_nodes < TINY_NODES:
            result = checked(graph, gpucd.detect(graph, runs=runs, device="cuda"))
            yield (
                name,
                f"{record:.6f}",
                f"{result.modularity:.6f}",
                f"{(result.run_modularity > record - 1e-6).sum()} of {runs}",
            )


def main() -> None:
    rows = ((name, *leiden_row(make())) for name, make in graphs().items())
    print_table(["graph", "runs", "CPU", "CUDA", "difference"], rows)
    print_table(["graph", "record", "best run", "runs that reach it"], record_rows())
