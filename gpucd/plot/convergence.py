"""The best quality so far, with its spread over runs."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_MARKED = 25  # points of a line


def draw_convergence(
    axes: Axes, history: ArrayLike, label: str, *, x: ArrayLike | None = None, colour: str | None = None
) -> None:
    """Draw the median of `history` [runs, iterations], in a band for the middle half of the runs and one for all.

    `x` [iterations] is 0, 1, ... by default, and the colour is the next of the axes' own.
    """
    from matplotlib.ticker import MaxNLocator

    least, lower, median, upper, most = np.quantile(np.asarray(history, float), [0, 0.25, 0.5, 0.75, 1], axis=0)
    places = np.arange(len(median)) if x is None else np.asarray(x)
    marker = "o" if len(median) <= _MOST_MARKED else ""
    (line,) = axes.plot(places, median, label=label, color=colour, linewidth=1.5, marker=marker, markersize=3)
    for bottom, top, opacity in ((least, most, 0.13), (lower, upper, 0.25)):
        axes.fill_between(places, bottom, top, color=line.get_color(), alpha=opacity, linewidth=0)
    if places.dtype.kind in "iu" and axes.get_xscale() == "linear":
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
