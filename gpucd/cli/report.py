"""The figures of a graph, a result and a comparison, for people and as JSON."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gpucd.comparison import Comparison
    from gpucd.graph import Graph
    from gpucd.result import Result

_STOPS = {"time_limit": "stopped by the time limit", "interrupted": "interrupted"}


def _count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def _deviation(result: Result) -> float:
    """The sample standard deviation, and 0 for one run."""
    return float(result.run_modularity.std(ddof=1)) if len(result.run_modularity) > 1 else 0.0


def describe_graph(name: str, graph: Graph) -> str:
    weighted = "weighted" if (graph.adjacency.data != 1).any() else "unweighted"
    return f"{name}: {_count(graph.n_nodes, 'node')}, {_count(graph.n_edges, 'edge')}, undirected, {weighted}"


def communities(number: int) -> str:
    return _count(number, "community", "communities")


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
    runs, stop = len(result.run_modularity), ""
    if result.stop_reason in _STOPS:
        stop = f", {_STOPS[result.stop_reason]} after {_count(len(result.history) - 1, 'iteration')}"
    return (
        f"{result.method.name} on {result.device}: {_count(runs, 'run')}, "
        f"{_count(result.evaluations, 'evaluation')}, {result.seconds:.2f} s{stop}\n"
        f"{_describe_fit(result)}best {describe_partition(result.modularity, result.n_communities)} "
        f"(seed {result.run_seeds[result.best_run]})\n"
        f"mean {result.run_modularity.mean():.6f}, standard deviation {_deviation(result):.6f}, "
        f"{result.hits:,} of {_count(runs, 'run')} hit the best"
    )


def sizes(graph: Graph) -> dict[str, object]:
    return {"nodes": graph.n_nodes, "edges": graph.n_edges}


def comparison_figures(comparison: Comparison) -> dict[str, object]:
    return {name: getattr(comparison, name) for name in ("nmi", "ami", "ari", "truth_modularity", "truth_communities")}


def figures(result: Result) -> dict[str, object]:
    return {
        **sizes(result.graph),
        "method": result.method.name,
        "settings": vars(result.method),
        "resolution": result.resolution,
        "resolution_settled": result.resolution_settled,
        "device": result.device,
        "runs": len(result.run_modularity),
        "modularity": result.modularity,
        "communities": result.n_communities,
        "best_run": result.best_run,
        "mean": float(result.run_modularity.mean()),
        "standard_deviation": _deviation(result),
        "hits": result.hits,
        "evaluations": result.evaluations,
        "seconds": result.seconds,
        "stop_reason": result.stop_reason,
        "run_seeds": result.run_seeds.tolist(),
        "run_modularity": result.run_modularity.tolist(),
    }
