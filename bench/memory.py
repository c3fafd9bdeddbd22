"""Peak memory, which should follow edges + members x nodes."""

import tracemalloc
from collections.abc import Iterator

import gpucd
from bench.common import checked, print_table
from bench.inputs import lfr_graph, public_graph

METHODS = gpucd.Bsodcs(iterations=1), gpucd.GwoLp(iterations=1)


def rows() -> Iterator[tuple[object, ...]]:
    for method in METHODS:
        gpucd.detect(public_graph("karate"), method=method, device="cpu")  # loads the compiled code
        for n, runs in ((10_000, 1), (100_000, 1), (100_000, 10)):
            graph = gpucd.Graph(lfr_graph(n).adjacency)  # a copy, for which nothing is cached yet
            tracemalloc.start()  # sees every array, since compiled code allocates none
            result = gpucd.detect(graph, method=method, runs=runs, threads=2, device="cpu")
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            checked(graph, result)
            members = runs * method.members
            per_unit = peak / (graph.n_edges + members * n)
            yield f"`{method.name}`", f"{graph.n_edges:,}", members, f"{peak / 1e6:,.0f} MB", f"{per_unit:.1f}"


def main() -> None:
    print_table(["method", "edges", "members", "peak", "bytes / (edges + members x nodes)"], rows())
