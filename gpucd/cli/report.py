"""The figures of a comparison, for people and as JSON."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gpucd.display import describe_partition

if TYPE_CHECKING:
    from gpucd.comparison import Comparison


def add_comparison(comparison: Comparison, figures: dict[str, object], lines: list[str]) -> None:
    for name in ("nmi", "ami", "ari", "truth_modularity", "truth_communities"):
        figures[name] = getattr(comparison, name)
    lines.append(f"the truth has {describe_partition(comparison.truth_modularity, comparison.truth_communities)}")
    lines.append(f"NMI {comparison.nmi:z.6f}, AMI {comparison.ami:z.6f}, ARI {comparison.ari:z.6f}")
