"""The figure of one call of `detect`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from gpucd.errors import SettingsError, counted
from gpucd.graph import Graph
from gpucd.plot.communities import draw_communities
from gpucd.plot.convergence import draw_convergence
from gpucd.plot.figure import COLOURS, add_heading, add_legend, add_title, new_figure, tick_whole_numbers

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_FLAT = 1e-9
_SIZES = {"both": (10.0, 4.4), "communities": (6.0, 5.2), "convergence": (5.5, 3.4)}


def result_figure(
    kind: str,
    title: str | None,
    graph: Graph,
    labels: NDArray[np.int32],
    history: NDArray[np.float64],
    quality: str,
    method: str,
) -> Figure:
    """`quality` names what `history` [runs, 1 + iterations] holds."""
    if not isinstance(kind, str) or kind not in _SIZES:
        raise SettingsError(f"kind must be 'communities', 'convergence' or 'both', not {kind!r}")
    figure, panels = new_figure(
        1, 2 if kind == "both" else 1, size=_SIZES[kind], widths=(3, 2) if kind == "both" else None
    )
    add_heading(figure, title)
    if kind != "convergence":
        add_title(panels[0], draw_communities(panels[0], graph, labels))
    if kind != "communities":
        _draw_runs(panels[-1], history)
        panels[-1].set(xlabel="iteration", ylabel=f"best {quality} so far")
        add_title(panels[-1], f"{counted(len(history), 'run')} of {method}")
    return figure


def _draw_runs(axes: Axes, history: NDArray[np.float64]) -> None:
    # The rise from the start would dwarf all else, unless there is nothing else.
    first = int(history.shape[1] > 1 and np.ptp(history[:, 1:]) > _FLAT)
    median = draw_convergence(axes, history[:, first:], first, COLOURS[0])
    tick_whole_numbers(axes.xaxis)
    if len(history) > 1:
        best, (every, half) = history[history[:, -1].argmax(), first:], axes.collections
        marker = "o" if len(best) == 1 else ""
        (line,) = axes.plot(median.get_xdata(), best, color=COLOURS[1], linewidth=1, linestyle="--", marker=marker)
        entries = (median, "median"), (line, "best run"), (every, "all runs"), (half, "middle half")
        add_legend(axes, entries, loc="lower right")
