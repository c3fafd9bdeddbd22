import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from gpucd.analysis.consensus import MOST_ROUNDS, consensus
from tests.support import canonical, random_graph, random_labels


def dense_consensus(weights, labels, threshold, solve):
    """With the whole consensus matrix, and groups as lists of nodes."""
    groups = [[node] for node in range(len(weights))]
    while True:
        together = labels[:, :, None] == labels[:, None, :]
        shares = together.mean(axis=0) * (weights > 0)
        kept = shares >= threshold
        for at, group in enumerate(groups):
            links = np.maximum(shares[at], shares[:, at]) * (np.arange(len(groups)) != at)
            if len(group) == 1 and links.max() < threshold <= (together[:, at].sum(axis=1) > 1).mean():
                kept[at] |= links == links.max()
                kept[:, at] |= links == links.max()
        parts = sorted(map(sorted, nx.connected_components(nx.from_numpy_array((shares == 1) | (shares.T == 1)))))
        groups = [[node for at in part for node in groups[at]] for part in parts]
        votes = weights * shares * kept
        weights = np.array([[votes[np.ix_(one, other)].sum() for other in parts] for one in parts])
        if not (weights - np.diag(weights.diagonal())).any():
            return {frozenset(group) for group in groups}
        labels = solve(weights)


def heaviest_neighbours(weights):
    """A stand-in for a search, which depends on every weight: three jittered ways to pair each group off."""
    rows = []
    for jitter in np.random.default_rng(len(weights)).uniform(1, 3, (3, *weights.shape)):
        pulls = (weights + weights.T) * jitter / (1 + weights.diagonal())
        np.fill_diagonal(pulls, 1e-300)
        links = sparse.csr_array((np.ones(len(pulls)), (np.arange(len(pulls)), pulls.argmax(axis=1))), pulls.shape)
        rows.append(sparse.csgraph.connected_components(links, directed=False)[1])
    return np.array(rows)


@pytest.mark.parametrize("seed", range(40))
def test_it_equals_the_dense_procedure(workers, seed):
    weights = nx.to_numpy_array(random_graph(seed, weights="float"))
    weights = np.triu(weights) if seed % 2 else weights * (np.random.default_rng(seed).random(weights.shape) < 0.6)
    labels = random_labels(seed, 2 + seed % 9, 24, 2 + seed % 11).view(np.int32)
    threshold = (0, 0.3, 0.5, 0.5, 1)[seed % 5]
    found = consensus(
        workers, sparse.csr_array(weights), labels, threshold, lambda arcs, _: heaviest_neighbours(arcs.toarray())
    )
    expected = dense_consensus(weights, labels, threshold, heaviest_neighbours)
    assert {frozenset(np.flatnonzero(found == label).tolist()) for label in set(found)} == expected


def test_a_dispute_that_never_ends_goes_to_the_best_partition(workers):
    split, calls = np.array([[0, 0, 1], [0, 1, 1]], np.int32), []
    path = sparse.csr_array(np.eye(3, k=1))
    found = consensus(workers, path, split, 0.5, lambda *_: calls.append(1) or split[::-1])
    assert (canonical([found]), len(calls)) == ([[0, 1, 1]], MOST_ROUNDS)
