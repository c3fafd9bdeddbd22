"""Rank tests between methods, with Holm's correction.

S. Holm, "A simple sequentially rejective multiple test procedure", Scandinavian Journal of Statistics 6, 65, 1979.
"""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gpucd.analysis.ties import are_tied
from gpucd.backend import Floats

LEVEL = 0.05


class Sample(NamedTuple):
    """A method's runs on one graph."""

    values: Floats
    scale: object  # only samples with equal scales are compared, such as qualities at one resolution


class Test(NamedTuple):
    graph: str | None  # None across graphs
    test: str
    first: str
    second: str
    size: int  # the runs of both, or the graphs
    superiority: float  # the chance that the first beats the second, a tie counting half
    p: float
    p_holm: float = 1.0
    better: str | None = None


def holm(p: ArrayLike) -> Floats:
    """The adjusted p-values of one family."""
    given = np.asarray(p, float)
    order, adjusted = given.argsort(), np.empty(len(given))
    adjusted[order] = np.minimum(np.maximum.accumulate(given[order] * np.arange(len(given), 0, -1)), 1)
    return adjusted


def rank_tests(samples: Mapping[str, Mapping[str, Sample]]) -> Iterator[Test]:
    """From the samples by graph and method. The pairs across graphs are one family, and those on each graph another."""
    differences: dict[tuple[str, str], list[float]] = {}
    families: list[list[Test]] = []
    for graph, methods in samples.items():
        families.append([])
        for pair in combinations(methods, 2):
            (first, scale), (second, other_scale) = (methods[name] for name in pair)
            if scale == other_scale:
                means = first.mean(), second.mean()
                differences.setdefault(pair, []).append(0.0 if are_tied(*means) else means[0] - means[1])
                if min(len(first), len(second)) > 1:
                    size = len(first) + len(second)
                    families[-1].append(Test(graph, "Mann-Whitney", *pair, size, *_mann_whitney(first, second)))
    across = [
        Test(None, "Wilcoxon", *pair, len(values), *_wilcoxon(np.array(values)))
        for pair, values in differences.items()
        if len(values) > 1
    ]
    for family in (across, *families):
        for test, p in zip(family, holm([test.p for test in family]).tolist(), strict=True):
            ahead = test.first if test.superiority > 0.5 else test.second
            yield test._replace(p_holm=p, better=ahead if p < LEVEL else None)


def _levels(values: Floats) -> NDArray[np.intp]:
    """Whole numbers from 0 in the same order, equal for values that differ only by rounding."""
    order, levels = values.argsort(), np.zeros(len(values), np.intp)
    levels[order[1:]] = np.cumsum(~are_tied(values[order[1:]], values[order[:-1]]))
    return levels


def _mann_whitney(first: Floats, second: Floats) -> tuple[float, float]:
    levels = _levels(np.concatenate((first, second)))
    if not levels.any():  # nothing to rank, and no evidence of a difference
        return 0.5, 1.0
    from scipy.stats import mannwhitneyu

    result = mannwhitneyu(levels[: len(first)], levels[len(first) :])
    return float(result.statistic / len(first) / len(second)), float(result.pvalue)


def _wilcoxon(differences: Floats) -> tuple[float, float]:
    """Graphs with no difference are left out. The superiority is the first method's share of the ranks."""
    unequal = differences[differences != 0]
    if not len(unequal):
        return 0.5, 1.0
    from scipy.stats import rankdata, wilcoxon

    ranks = rankdata(_levels(abs(unequal)))
    return float(ranks[unequal > 0].sum() / ranks.sum()), float(wilcoxon(np.sign(unequal) * ranks).pvalue)
