"""Graphs that nothing was tuned on, each with about the given number of edges."""

import math
from collections.abc import Callable

import numpy as np

import gpucd
from bench.inputs import from_edges


def path(edges: int) -> gpucd.Graph:
    return from_edges(edges + 1, np.arange(edges), np.arange(edges) + 1)


def star(edges: int) -> gpucd.Graph:
    return from_edges(edges + 1, np.zeros(edges, int), np.arange(edges) + 1)


def grid(edges: int) -> gpucd.Graph:
    nodes = np.arange(math.isqrt(edges // 2) ** 2).reshape(math.isqrt(edges // 2), -1)
    return from_edges(nodes.size, np.append(nodes[1:], nodes[:, 1:]), np.append(nodes[:-1], nodes[:, :-1]))


def clique(edges: int) -> gpucd.Graph:
    return from_edges(n := math.isqrt(2 * edges), *np.triu_indices(n, 1))


def isolated(nodes: int) -> gpucd.Graph:
    """A triangle, and nodes with no edge."""
    return from_edges(nodes, np.arange(3), np.array([1, 2, 0]))


def random(edges: int) -> gpucd.Graph:
    tails, heads = np.random.default_rng(0).integers(n := max(edges // 5, 8), size=(2, edges))
    return from_edges(n, tails[tails != heads], heads[tails != heads])


def heavy_tailed(edges: int) -> gpucd.Graph:
    matrix = random(edges).adjacency.copy()
    matrix.data = np.random.default_rng(1).pareto(1, matrix.nnz)
    return gpucd.Graph(matrix + matrix.T)


def lfr(edges: int) -> gpucd.Graph:
    return gpucd.lfr(max(edges // 10, 100), seed=7)[0]


def named(edges: int) -> gpucd.Graph:
    graph = lfr(edges)
    return gpucd.Graph(graph, nodes=[f"user_{node:x}" for node in graph.nodes])


SHAPES: dict[str, Callable[[int], gpucd.Graph]] = {
    shape.__name__.replace("_", "-"): shape
    for shape in (lfr, path, star, grid, clique, isolated, random, heavy_tailed, named)
}
