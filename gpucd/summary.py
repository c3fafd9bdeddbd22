"""A result and a sweep in words, from their `figures()`."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpucd import display
from gpucd.errors import counted

Figures = Mapping[str, Any]

_COMMUNITIES, _NODES, _PLATEAUS = 5, 5, 3  # the most that are shown
_STOPS = {
    "time_limit": "stopped by the time limit",
    "callback": "stopped by the callback",
    "interrupted": "interrupted",
}


def of_result(figures: Figures, iterations: int) -> str:
    partition = display.describe_partition(figures["modularity"], figures["communities"])
    if figures["objective"] != "modularity":
        partition = f"{display.quality_name(figures['objective'])} {figures['quality']:.6f}, {partition}"
    if "consensus_of" in figures:
        return f"{of_result(figures['consensus_of'], iterations)}\nconsensus {partition}"
    runs, evaluations = counted(figures["runs"], "run"), counted(figures["evaluations"], "evaluation")
    return (
        f"{_heading(figures, f'{runs}, {evaluations}', ' after ' + counted(iterations, 'iteration'))}\n"
        f"{_fit(figures['resolution'], figures['resolution_settled'])}"
        f"best {partition} (seed {figures['run_seeds'][figures['best_run']]})\n"
        f"mean {figures['mean']:.6f}, standard deviation {figures['standard_deviation']:.6f}, "
        f"{figures['hits']:,} of {runs} hit the best"
    )


def in_one_line(figures: Figures) -> str:
    parts = [] if figures["objective"] == "modularity" else ["{objective}={quality:.6g}"]
    parts.append("modularity={modularity:.6f}, communities={communities}")
    if figures["resolution_settled"] is not None:
        parts.append("resolution={resolution:.4g}, resolution_settled={resolution_settled}")
    parts.append("consensus of runs={consensus_of[runs]}" if "consensus_of" in figures else "runs={runs}")
    parts.append("method={method!r}, device={device!r}, seconds={seconds:.3g}, stop_reason={stop_reason!r}")
    return f"Result({', '.join(parts).format_map(figures)})"


def of_communities(nodes: Sequence[Hashable], labels: NDArray[np.int32]) -> display.Table:
    sizes, table = np.bincount(labels), [("community", "nodes", "first nodes")]
    for label, size in enumerate(sizes[:_COMMUNITIES].tolist()):
        names = [display.shortened(nodes[node], 24) for node in np.flatnonzero(labels == label)[:_NODES].tolist()]
        table.append((str(label), f"{size:,}", ", ".join(names + ["…"] * (size > _NODES))))
    if len(rest := sizes[_COMMUNITIES:]):
        table.append((f"{len(rest):,} more", f"{rest.sum():,}", ""))
    return table


def of_sweep(figures: Figures) -> tuple[str, display.Table, str]:
    rows = figures["resolutions"]
    work = f"{counted(sum(row['runs'] for row in rows), 'run')} at {counted(len(rows), 'resolution')}"
    table = [["resolution", "communities", display.quality_name(figures["objective"]), "agreement", "hit the best"]]
    for row in rows:
        agreement = "{agreement:.3f}" if row["runs"] > 1 else "-"
        cells = "{resolution:.6g}", "{communities:,}", "{quality:z.6f}", agreement, "{hits:,} of {runs:,}"
        table.append([cell.format_map(row) for cell in cells])
    widest = (
        f"best from {plateau['low']:.4g} to {plateau['high']:.4g}: {display.communities(plateau['communities'])} "
        f"(resolution {plateau['resolution']:.6g}, seed {plateau['seed']})"
        for plateau in figures["plateaus"][:_PLATEAUS]
    )
    return _heading(figures, work), table, "\n".join(widest)


def _heading(figures: Figures, work: str, when_stopped: str = "") -> str:
    heading = f"{figures['method']} on {figures['device']}: {work}, {figures['seconds']:.2f} s"
    return f"{heading}, {stop}{when_stopped}" if (stop := _STOPS.get(figures["stop_reason"])) else heading


def _fit(resolution: float, settled: bool | None) -> str:
    if settled is None:
        return ""
    unsettled = "the graph shows no structure to fit" if resolution == 1 else "the fit did not settle"
    return f"resolution {resolution:.6g}: {'the fit settled' if settled else unsettled}\n"
