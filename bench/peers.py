"""The peers, each with its library's defaults and on one thread. A peer's maker converts the graph, untimed."""

import random
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np
from scipy import sparse

import gpucd

Solver = Callable[[int], Callable[[], Any]]  # runs with a seed, and returns what fetches the labels, untimed


def _edges(graph: gpucd.Graph) -> tuple[sparse.coo_array, bool]:
    upper = sparse.coo_array(sparse.triu(graph.adjacency))
    return upper, bool((upper.data != 1).any())


def igraph_leiden(graph: gpucd.Graph, iterations: int = 2, resolution: float = 1) -> Solver:
    """-1 iterations run to convergence."""
    import igraph

    edges, weighted = _edges(graph)
    converted = igraph.Graph(graph.n_nodes, np.column_stack(edges.coords))
    weights = edges.data.tolist() if weighted else None

    def solve(seed: int) -> Callable[[], Any]:
        random.seed(seed)  # igraph draws from Python's generator
        found = converted.community_leiden("modularity", weights, resolution, n_iterations=iterations)
        return lambda: found.membership

    return solve


@lru_cache(maxsize=1)
def _networkit_graph(graph: gpucd.Graph) -> Any:
    import networkit

    edges, weighted = _edges(graph)
    converted = networkit.Graph(graph.n_nodes, weighted=weighted)
    converted.addEdges((edges.data, tuple(ends.astype(np.uint64) for ends in edges.coords)))
    return converted


def _networkit(algorithm: str, graph: gpucd.Graph, **settings: object) -> Solver:
    import networkit

    converted = _networkit_graph(graph)

    def solve(seed: int) -> Callable[[], Any]:
        networkit.setNumberOfThreads(1)
        networkit.setSeed(seed, False)
        found = getattr(networkit.community, algorithm)(converted, **settings).run()
        return lambda: found.getPartition().getVector()

    return solve


def libreville(graph: gpucd.Graph) -> Solver:
    """Two iterations, as igraph does. Its default runs to convergence, which is an easier time to halve."""
    import cluster_libreville

    matrix = graph.adjacency
    arrays = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data.copy()

    def solve(seed: int) -> Callable[[], Any]:
        labels = cluster_libreville.leiden(arrays, seed=seed, n_iterations=2, threads=1, check_symmetry=False)
        return lambda: labels

    return solve


def infomap(graph: gpucd.Graph) -> Solver:
    """Two levels, as the planted partition has. For graphs without weights."""
    from infomap import Infomap

    links = np.column_stack(_edges(graph)[0].coords).tolist()

    def solve(seed: int) -> Callable[[], Any]:
        search = Infomap(two_level=True, silent=True, seed=seed + 1)
        search.add_links(links)
        search.run()
        return lambda: [module for _, module in sorted(search.get_modules().items())]

    return solve


def vieclus(graph: gpucd.Graph, seconds: float) -> Solver:
    """For graphs without weights or loops."""
    from vieclus import cluster
    from wurlitzer import pipes

    matrix = graph.adjacency
    lists = [1] * graph.n_nodes, matrix.indptr.tolist(), [1] * matrix.nnz, matrix.indices.tolist()

    def solve(seed: int) -> Callable[[], Any]:
        with pipes(stderr=None):  # it prints, whatever it is told
            _, labels = cluster(*lists, seed=seed, time_limit=seconds)
        return lambda: labels

    return solve


QUICK: dict[str, Callable[[gpucd.Graph], Solver]] = {
    "igraph": igraph_leiden,
    "PLM": partial(_networkit, "PLM", refine=True),
    "ParallelLeiden": partial(_networkit, "ParallelLeiden"),
    "libreville": libreville,
}
