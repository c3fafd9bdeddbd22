import networkx as nx
import numpy as np
import pytest

import gpucd
from gpucd.methods import pearson
from gpucd.objective import modularity_objective
from gpucd.structure import common_neighbours
from tests.support import genes_for, random_bits, random_graph, triangles


def correlations(graph, workers):
    arcs = modularity_objective(gpucd.Graph(graph)).arcs
    return arcs, pearson.correlation(arcs, common_neighbours(workers, arcs))


def test_correlation_on_paper(workers):
    # In T, with n = 6: C = (n common - d d') / sqrt(d (n - d) d' (n - d')).
    # 0-1: (6 - 4) / 8. 0-2 and 1-2: (6 - 6) / sqrt(72). 2-3: (0 - 9) / 9.
    assert correlations(triangles(), workers)[1][:7] == pytest.approx([1 / 4, 0, 1 / 4, 0, 0, 0, -1])


@pytest.mark.parametrize("seed", range(3))
def test_correlation_is_numpys_on_the_bare_pattern(workers, seed):
    graph = random_graph(seed, n=150, weights="float")
    pattern = nx.to_numpy_array(graph, weight=None) * (1 - np.eye(150))
    with np.errstate(invalid="ignore", divide="ignore"):  # the isolated node has no variance
        expected = np.corrcoef(pattern)[pattern > 0]
    np.testing.assert_allclose(correlations(graph, workers)[1], expected, atol=1e-12)


def test_roulette_on_paper(workers):
    # Node 2 has the correlations 0, 0 and -1, whose logistic values are 1/2, 1/2 and 1 / (1 + e).
    odds = pearson.roulette(*correlations(triangles(), workers))[4:7]
    assert odds / 2**32 == pytest.approx([1, 1, 2 / (1 + np.e)])


@pytest.mark.parametrize("device", ["cpu"])  # too many members for the host's kernels; the contract covers them
def test_neighbours_are_drawn_in_proportion_to_the_logistic_values(make_problem):
    # All nodes link to node 2, which leaves node 0 for node 1 (C = -1 / sqrt(3)) or node 3 (C = -1). Either
    # keeps the partition, so the neighbour is kept.
    graph = nx.Graph([(0, 1), (0, 2), (1, 2), (2, 3)])
    problem, members = make_problem(gpucd.Graph(graph)), 200_000
    genes = np.tile(np.array(genes_for(graph, [2, 2, 0, 2]), np.uint32), (members, 1))
    neighbourhood = pearson.pearson_neighbourhood(problem)._replace(changes=1)
    problem.backend.climb(genes, random_bits(0, members, np.uint64), np.ones(members), neighbourhood, 1)
    counts = np.bincount(problem.backend.express(genes)[:, 2])
    assert counts[3] / counts[1] == pytest.approx((1 + np.exp(3**-0.5)) / (1 + np.e), abs=0.025)
