from itertools import combinations

import numpy as np
import pytest

from gpucd.analysis import stability as module
from gpucd.analysis.stability import stability
from gpucd.budget import Budget
from gpucd.workers import Workers
from tests.support import canonical, random_labels


def affinities(labels, alpha):
    """The paper's personalised PageRank, on the graph that the partition induces."""
    together = labels == labels[:, None]
    walk = together / together.sum(axis=1, keepdims=True)
    return (1 - alpha) * np.linalg.inv(np.eye(len(labels)) - alpha * walk)


def by_the_paper(labels, pairs, alpha=0.9):
    tables = [affinities(row, alpha) for row in labels]
    return np.mean([1 - np.abs(tables[a] - tables[b]).sum(axis=1) / (2 * alpha) for a, b in pairs], axis=0)


def similar_partitions(seed, runs, n):
    """Some nodes move together in all of them, and some on their own."""
    chance = np.random.default_rng(seed)
    labels = random_labels(seed, runs, n, chance.integers(1, n + 1))[:, chance.integers(n, size=n)]
    return np.array(canonical(np.where(chance.random((runs, 1)) < 0.3, labels[0], labels)), np.int32)


@pytest.mark.parametrize("seed", range(40))
def test_it_is_the_mean_element_centric_similarity(workers, seed):
    runs, n = 2 + seed % 7, 1 + seed
    labels = similar_partitions(seed, runs, n)
    expected = by_the_paper(labels, combinations(range(runs), 2), alpha=(0.9, 0.3)[seed % 2])
    np.testing.assert_allclose(stability(workers, labels), expected, atol=1e-12)


def test_a_case_on_paper(workers):
    labels = np.array([[0, 0, 0, 1, 1, 2], [0, 0, 1, 1, 1, 2]], np.int32)
    assert stability(workers, labels) == pytest.approx([2 / 3, 2 / 3, 1 / 3, 2 / 3, 2 / 3, 1])
    assert stability(workers, labels[[0] * 7]).tolist() == [1] * 6


@pytest.mark.parametrize("runs", [6, 7, 8, 11])
def test_of_very_many_runs_each_meets_those_that_follow_it(workers, monkeypatch, runs):
    monkeypatch.setattr(module, "MOST_PARTNERS", 3)
    labels = similar_partitions(1, runs, 20)
    pairs = {frozenset((run, (run + step) % runs)) for run in range(runs) for step in (1, 2, 3)}
    np.testing.assert_allclose(stability(workers, labels), by_the_paper(labels, pairs), atol=1e-12)


def test_threads_and_the_order_of_the_runs_change_no_bit(workers):
    labels = similar_partitions(3, 30, 3000)
    with Workers(1, Budget()) as one:
        np.testing.assert_array_equal(stability(one, labels[::-1]), stability(workers, labels))
