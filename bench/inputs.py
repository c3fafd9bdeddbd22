"""The graphs and genomes that several benchmarks take."""

import os
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

import gpucd


@cache
def public_graph(name: str) -> gpucd.Graph:
    """A graph of the folder that GPUCD_GRAPHS names, without its weights."""
    folder = Path(os.environ.get("GPUCD_GRAPHS", "."))
    paths = [path for suffix in ("graph", "txt", "csv") for path in sorted(folder.glob(f"{name}.{suffix}*"))]
    if not paths:
        raise SystemExit(f"{name} is missing: set GPUCD_GRAPHS to the folder of public graphs")
    return gpucd.read_graph(paths[0], weight=None)


def from_edges(n: int, tails: NDArray[Any], heads: NDArray[Any]) -> gpucd.Graph:
    one_way = sparse.csr_array((np.ones(len(tails)), (tails, heads)), shape=(n, n))
    return gpucd.Graph(one_way + one_way.T, weight=None)


LFR = {"average_degree": 20, "max_degree": 200, "min_community": 20, "max_community": 1000}


def networkit_lfr(n: int, mu: float, seed: int = 1, threads: int = 1) -> Any:
    """NetworKit's generator, once it has run with the settings of `LFR`."""
    import networkit

    networkit.setNumberOfThreads(threads)
    networkit.setSeed(seed, threads > 1)
    generator = networkit.generators.LFRGenerator(n)
    generator.generatePowerlawDegreeSequence(LFR["average_degree"], LFR["max_degree"], -2)
    generator.generatePowerlawCommunitySizeSequence(LFR["min_community"], LFR["max_community"], -1)
    generator.setMu(mu)
    generator.run()
    return generator


def from_networkit(generator: Any) -> tuple[gpucd.Graph, NDArray[np.int64]]:
    """The graph and its truth."""
    truth = np.array(generator.getPartition().getVector())
    tails, heads = np.fromiter(generator.getGraph().iterEdges(), np.dtype((np.int32, 2))).T
    return from_edges(len(truth), tails, heads), truth


@cache
def lfr_graph(n: int) -> gpucd.Graph:
    """About 10 n edges, from NetworKit, at mu 0.3."""
    return from_networkit(networkit_lfr(n, 0.3))[0]


def mixing(graph: gpucd.Graph, truth: NDArray[Any]) -> float:
    """The share of the edges that join two communities."""
    matrix = graph.adjacency
    return float(np.mean(np.repeat(truth, np.diff(matrix.indptr)) != truth[matrix.indices]))


def random_genomes(graph: gpucd.Graph, members: int) -> NDArray[np.int32]:
    """Every node links to a random neighbour, or to itself if it has none."""
    adjacency, degrees = graph.adjacency, np.diff(graph.adjacency.indptr)
    slots = np.random.default_rng(0).integers(np.maximum(degrees, 1), size=(members, graph.n_nodes))
    neighbours = adjacency.indices.take(adjacency.indptr[:-1] + slots, mode="clip")
    return np.where(degrees > 0, neighbours, np.arange(graph.n_nodes)).astype(np.int32)


def worst_shapes(n: int) -> dict[str, NDArray[np.int32]]:
    """The genomes that are hardest to decode. Each is one community."""
    nodes, order = np.arange(n, dtype=np.int32), np.random.default_rng(0).permutation(n)
    shuffled = np.empty(n, np.int32)
    shuffled[order] = np.roll(order, -1)
    return {
        "chain, upwards": np.minimum(nodes + 1, n - 1),
        "chain, downwards": np.maximum(nodes - 1, 0),
        "cycle": (nodes + 1) % n,
        "cycle, shuffled": shuffled,
        "star": np.where(nodes == 0, 1, 0).astype(np.int32),
    }
