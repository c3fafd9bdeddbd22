"""Small graphs and settings that many tests use."""

import networkx as nx
import numpy as np
import pytest
from click.testing import CliRunner

import gpucd
from gpucd.cli import main
from gpucd.methods.protocol import Batch

T_EDGES = [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)]

# Small enough for kernels that run on the host.
SMALL = [
    gpucd.Bsodcs(bees=6, flip=2, limit=1, iterations=4, neighbours=6),
    gpucd.GwoLp(wolves=6, iterations=4, local_steps=6),
]
MULTILEVEL = [gpucd.Leiden(cycles=4), gpucd.Bees(bees=5, effort=0.05), gpucd.Wolves(wolves=5, effort=0.05)]
# The same for the host's kernels: about two generations.
BRIEF = [gpucd.Leiden(), gpucd.Bees(bees=3, effort=0.008), gpucd.Wolves(wolves=3, effort=0.008)]


def triangles(weight=1):
    """T: the triangles 0-1-2 and 3-4-5, joined by the edge 2-3. Its optimum is 5/14."""
    graph = nx.Graph()
    graph.add_edges_from(T_EDGES, weight=weight)
    return graph


def random_graph(seed, n=24, weights=None):
    """With a hub, two loops and an isolated node. `weights` is None, "integer" or "float"."""
    chance = np.random.default_rng(seed)
    graph = nx.gnm_random_graph(n - 1, 2 * n, seed=seed)
    graph.add_edges_from((1, node) for node in range(2, n - 1) if chance.random() < 0.7)
    graph.add_edges_from([(0, 0), (3, 3)])
    graph.add_node(n - 1)
    for *_, attributes in graph.edges(data=True) if weights else ():
        attributes["weight"] = int(chance.integers(1, 9)) if weights == "integer" else chance.lognormal(0, 2)
    return graph


DEGREES = 1, 16, 17, 256, 257, 512, 513  # on both sides of the bounds between the CUDA kernels' ranges


def graph_of_all_degrees(weights=None):
    """The first nodes have `DEGREES`, in a small world."""
    chance, first = np.random.default_rng(0), len(DEGREES)
    graph = nx.empty_graph(first)
    graph.add_edges_from((first + u, first + v) for u, v in nx.watts_strogatz_graph(520, 4, 0.05, seed=0).edges)
    for hub, degree in enumerate(DEGREES):
        graph.add_edges_from((hub, first + node) for node in chance.permutation(520)[:degree].tolist())
    for *_, attributes in graph.edges(data=True) if weights else ():
        attributes["weight"] = chance.lognormal()
    return graph


def random_bits(seed, shape, dtype=np.uint32):
    return np.random.default_rng(seed).integers(np.iinfo(dtype).max, size=shape, dtype=dtype, endpoint=True)


def random_labels(seed, members, n, communities):
    chance = np.random.default_rng(seed)
    return chance.permutation(n)[chance.integers(communities, size=(members, n))].astype(np.uint32)


def assert_sound(graph, result, resolution=1.0):
    """Promises 2 and 3, against NetworkX."""
    assert result.run_labels.dtype == np.int32
    for labels, modularity, history in zip(result.run_labels, result.run_modularity, result.run_history, strict=True):
        communities = [set(np.flatnonzero(labels == label).tolist()) for label in range(labels.max() + 1)]
        assert communities == sorted(communities, key=lambda nodes: (-len(nodes), min(nodes)))
        assert all(nx.is_connected(graph.subgraph(nodes)) for nodes in communities)
        assert modularity == pytest.approx(
            nx.community.modularity(graph, communities, resolution=resolution), abs=1e-13
        )
        assert history.tolist() == sorted(history)
        assert history[-1] == modularity


def canonical(labels):
    """Each row's labels as lists, numbered by first node, so that equal partitions are equal."""
    rows = []
    for row in np.asarray(labels).tolist():
        numbers = {}
        rows.append([numbers.setdefault(label, len(numbers)) for label in row])
    return rows


def genes_for(graph, links):
    """The genes with which each node of a NetworkX graph links to the given neighbour."""
    choices = [sorted(set(graph[node]) - {node}) for node in graph]
    return [
        int((options.index(link) + 0.5) / len(options) * 2**32) for options, link in zip(choices, links, strict=True)
    ]


def command(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def start(problem, method, seeds=(0,)):
    members = method.size(problem.objective, np.inf).members
    return method.start(Batch(problem, np.array(seeds, np.uint64), np.ones(len(seeds)), members))
