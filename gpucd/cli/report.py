"""The figures of a comparison, for people and as JSON."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gpucd.display import describe_partition

if TYPE_CHECKING:
    from gpucd.comparison import Comparison


def describe_comparison(comparison: Comparison) -> str:
    return (
        f"the truth has {describe_partition(comparison.truth_modularity, comparison.truth_communities)}\n"
        f"NMI {comparison.nmi:z.6f}, AMI {comparison.ami:z.6f}, ARI {comparison.ari:z.6f}"
    )


def comparison_figures(comparison: Comparison) -> dict[str, object]:
    return {name: getattr(comparison, name) for name in ("nmi", "ami", "ari", "truth_modularity", "truth_communities")}
