"""The figure of a sweep over resolutions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gpucd.plot.figure import COLOURS, FONT_SIZE, add_heading, add_legend, new_figure, tick_whole_numbers

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_SHADED = 3
_TICKS = 5
_LOGARITHMIC = 8  # the ratio of an axis's ends from which it is


def sweep_figure(
    title: str | None,
    resolutions: NDArray[np.float64],
    counts: Sequence[NDArray[Any]],
    plateaus: Sequence[tuple[float, float, int]],
    agreement: NDArray[np.float64] | None,
) -> Figure:
    """`counts` has each resolution's numbers of communities, by run. A plateau is its ends and its communities."""
    rows = 1 if agreement is None else 2
    figure, panels = new_figure(rows, size=(5.5, 1.8 + 1.4 * rows), share_x=True, heights=(2, 1)[:rows])
    add_heading(figure, title)
    top, places, found = panels[0], np.repeat(resolutions, list(map(len, counts))), np.concatenate(counts)
    (runs,) = top.plot(places, found, "o", color=COLOURS[0], markersize=3.5, markeredgewidth=0, alpha=0.5, zorder=3)
    lows, highs, sizes = np.array(sorted(plateaus)).T
    best = top.hlines(sizes, lows, highs, color=COLOURS[1], linewidth=2.2)
    top.set_ylabel("communities")
    tick_whole_numbers(top.yaxis)
    _choose_scale(top, "y", found.min(), found.max())
    _choose_scale(top, "x", resolutions[0], resolutions[-1])
    for low, high, size in plateaus[:_MOST_SHADED] if len(resolutions) > 1 else ():
        for axes in panels:
            axes.axvspan(low, high, facecolor="#f6ede4", edgecolor="white", linewidth=1.5, zorder=0)
        middle = (low * high) ** 0.5 if top.get_xscale() == "log" else (low + high) / 2
        top.text(
            middle,
            1.01,
            f"{size:,}",
            transform=top.get_xaxis_transform(),
            ha="center",
            va="bottom",
            fontsize=FONT_SIZE - 1,
            color=COLOURS[1],
        )
    entries = (runs, "runs"), (best, "the best of all runs"), *((band, "widest plateaus") for band in top.patches[:1])
    add_legend(top, entries, loc="lower center", bbox_to_anchor=(0.5, 1.07), ncols=3)
    if agreement is not None:
        panels[1].plot(resolutions, agreement, "o-", color=COLOURS[2], linewidth=1.3, markersize=3.5, clip_on=False)
        panels[1].set(ylabel="agreement\nof the runs", ylim=(max(min(agreement.min() - 0.05, 0.8), 0), 1))
    if top.get_xscale() == "log":  # whose own ticks would leave the ends of the range unnamed
        steps = np.geomspace(resolutions[0], resolutions[-1], _TICKS)
        top.set_xticks([float(f"{step:.2g}") for step in steps])
    panels[-1].set_xlabel("resolution")
    return figure


def _choose_scale(axes: Axes, name: str, low: float, high: float) -> None:
    from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

    if low > 0 and high / low >= _LOGARITHMIC:
        axes.set(**{f"{name}scale": "log"})
        axis = getattr(axes, f"{name}axis")
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low <= 1000 else (1,)))
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
        axis.set_minor_formatter(NullFormatter())
