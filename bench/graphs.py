"""The graphs on which the multilevel methods are compared with their peers."""

import csv
import os
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import networkx as nx
import numpy as np
from scipy import sparse, spatial

import gpucd
from bench.common import picked
from bench.inputs import from_edges, lfr_graph, public_graph

SMALL_NODES = 2000


@cache
def records() -> dict[str, tuple[float, float]]:
    """The best and the mean of five hour-long runs of VieClus, from records.csv beside the graphs."""
    with Path(os.environ.get("GPUCD_GRAPHS", "."), "records.csv").open(encoding="utf-8") as stream:
        return {row["graph"]: (float(row["best"]), float(row["mean"])) for row in csv.DictReader(stream)}


def record_graphs(*, small: bool) -> list[str]:
    return [name for name in records() if (public_graph(name).n_nodes < SMALL_NODES) == small]


def nearest_neighbours(n: int) -> gpucd.Graph:
    """15 neighbours with Gaussian weights, among points from 20 overlapping clouds in 8 dimensions."""
    chance = np.random.default_rng(1)
    points = 1.3 * chance.normal(size=(20, 8))[chance.integers(20, size=n)] + chance.normal(size=(n, 8))
    distances, others = (table[:, 1:] for table in spatial.KDTree(points).query(points, 16))
    weights = np.exp(-((distances / distances[:, -1:]) ** 2))
    one_way = sparse.csr_array((weights.ravel(), (np.repeat(np.arange(n), 15), others.ravel())), shape=(n, n))
    return gpucd.Graph(one_way.maximum(one_way.T))


def hubs(n: int) -> gpucd.Graph:
    """4 n edges from a random node to one that is drawn by Zipf's law, with exponent 1.1."""
    chance, odds = np.random.default_rng(1), np.arange(1, n + 1) ** -1.1
    return from_edges(n, chance.integers(n, size=4 * n), chance.choice(n, 4 * n, p=odds / odds.sum()))


def no_structure(n: int) -> gpucd.Graph:
    """4 n edges between random nodes."""
    return from_edges(n, *np.random.default_rng(1).integers(n, size=(2, 4 * n)))


def ring(n: int) -> gpucd.Graph:
    """A small world of Watts and Strogatz, numbered along the ring."""
    return gpucd.Graph(nx.watts_strogatz_graph(n, 8, 0.05, seed=1))


def _public(*names: str) -> dict[str, Callable[[], gpucd.Graph]]:
    return {name: partial(public_graph, name) for name in names}


TUNED = {
    **_public("polblogs", "PGPgiantcompo", "cond-mat", "as-22july06", "astro-ph", "cond-mat-2005", "com-dblp"),
    "ring": partial(ring, 30_000),
    "nearest neighbours": partial(nearest_neighbours, 20_000),
    "LFR, 10k nodes": partial(lfr_graph, 10_000),
    "LFR, 100k nodes": partial(lfr_graph, 100_000),
    "LFR, 1M nodes": partial(lfr_graph, 1_000_000),
}
HELD_OUT = {
    **_public("CA-GrQc", "facebook_combined", "wiki-Vote", "musae_facebook_edges", "delaunay_n15", "luxembourg.osm"),
    "hubs": partial(hubs, 20_000),
    "no structure": partial(no_structure, 15_000),
}


def title(name: str) -> str:
    return f"{name} (held out)" if name in HELD_OUT else name


def larger_graphs() -> dict[str, Callable[[], gpucd.Graph]]:
    return picked(TUNED | HELD_OUT)
