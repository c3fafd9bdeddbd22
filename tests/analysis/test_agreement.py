import itertools

import numpy as np
import pytest
from sklearn import metrics

from gpucd.analysis.agreement import agreement

MEASURES = metrics.normalized_mutual_info_score, metrics.adjusted_mutual_info_score, metrics.adjusted_rand_score


def measure(workers, first, second):
    return agreement(workers, np.array(first, np.uint32), np.array(second, np.uint32))


@pytest.mark.parametrize("seed", range(30))
def test_the_measures_are_scikit_learn_s(workers, seed):
    chance = np.random.default_rng(seed)
    n = int(chance.choice([8, 50, 3000]))
    first, noise = np.minimum(chance.geometric(chance.uniform(0.02, 0.95, (2, 1)), (2, n)), n) - 1
    second = np.where(chance.random(n) < chance.random(), first, noise)
    assert measure(workers, first, second) == pytest.approx([score(first, second) for score in MEASURES], abs=1e-9)
    assert measure(workers, first, second) == pytest.approx(measure(workers, second, first), abs=1e-12)


def test_the_adjusted_measures_average_zero_over_all_shuffles(workers):
    shuffles = set(itertools.permutations([0, 0, 0, 0, 0, 1, 2]))
    _, ami, ari = np.mean([measure(workers, [0, 0, 0, 0, 1, 1, 2], other) for other in shuffles], axis=0)
    assert (ami, ari) == pytest.approx((0, 0), abs=1e-12)


@pytest.mark.parametrize(
    ("first", "second", "value"),
    [
        ([], [], 1),
        ([0], [0], 1),
        ([0, 0, 0], [2, 2, 2], 1),
        ([0, 1, 2], [2, 0, 1], 1),
        ([0, 0, 1], [2, 2, 0], 1),
        ([0, 0, 0], [0, 1, 2], 0),
        ([0, 0, 0, 0], [0, 0, 1, 1], 0),
    ],
)
def test_equal_and_trivial_partitions(workers, first, second, value):
    assert measure(workers, first, second) == pytest.approx([value] * 3, abs=1e-14)


def test_counts_of_pairs_do_not_overflow(workers):
    nodes = np.arange(400_000)
    assert measure(workers, nodes % 2, nodes % 4) == pytest.approx([2 / 3, 2 / 3, 1 / 2], abs=1e-5)
