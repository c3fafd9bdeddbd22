"""The figures of a graph, a result and a comparison, for people and as JSON."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gpucd.errors import counted

if TYPE_CHECKING:
    from gpucd.comparison import Comparison
    from gpucd.graph import Graph
    from gpucd.result import Result

_STOPS = {"time_limit": "stopped by the time limit", "interrupted": "interrupted"}


def describe_graph(name: str, graph: Graph) -> str:
    return f"{name}: {graph.summary}"


def communities(number: int) -> str:
    return counted(number, "community", "communities")


def describe_partition(modularity: float, n_communities: int) -> str:
    return f"modularity {modularity:.6f}, with {communities(n_communities)}"


def describe_comparison(comparison: Comparison) -> str:
    return (
        f"the truth has {describe_partition(comparison.truth_modularity, comparison.truth_communities)}\n"
        f"NMI {comparison.nmi:z.6f}, AMI {comparison.ami:z.6f}, ARI {comparison.ari:z.6f}"
    )


def _describe_fit(result: Result) -> str:
    if result.resolution_settled is None:
        return ""
    unsettled = "the graph shows no structure to fit" if result.resolution == 1 else "the fit did not settle"
    return f"resolution {result.resolution:.6g}: {'the fit settled' if result.resolution_settled else unsettled}\n"


def summary(result: Result) -> str:
    runs, stop, figures = len(result.run_modularity), "", result.figures()
    quality = "" if result.objective == "modularity" else f"{result.objective.upper()} {result.quality:.6f}, "
    if result.stop_reason in _STOPS:
        stop = f", {_STOPS[result.stop_reason]} after {counted(len(result.history) - 1, 'iteration')}"
    return (
        f"{result.method.name} on {result.device}: {counted(runs, 'run')}, "
        f"{counted(result.evaluations, 'evaluation')}, {result.seconds:.2f} s{stop}\n"
        f"{_describe_fit(result)}best {quality}{describe_partition(result.modularity, result.n_communities)} "
        f"(seed {result.run_seeds[result.best_run]})\n"
        f"mean {figures['mean']:.6f}, standard deviation {figures['standard_deviation']:.6f}, "
        f"{result.hits:,} of {counted(runs, 'run')} hit the best"
    )


def comparison_figures(comparison: Comparison) -> dict[str, object]:
    return {name: getattr(comparison, name) for name in ("nmi", "ami", "ari", "truth_modularity", "truth_communities")}
