"""The best quality so far, with its spread over runs."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from gpucd.backend import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

_MOST_MARKED = 25  # points of a line


def draw_convergence(axes: Axes, history: Floats, first: int, colour: str) -> Line2D:
    """Draw the median of `history` [runs, iterations], in a band for the middle half of the runs and one for all.

    Its first column is iteration `first`. Returns the median's line.
    """
    least, lower, median, upper, most = np.quantile(history, [0, 0.25, 0.5, 0.75, 1], axis=0)
    iterations, marker = first + np.arange(len(median)), "o" if len(median) <= _MOST_MARKED else ""
    for bottom, top, opacity in ((least, most, 0.13), (lower, upper, 0.25)):
        axes.fill_between(iterations, bottom, top, color=colour, alpha=opacity, linewidth=0)
    return axes.plot(iterations, median, color=colour, linewidth=1.5, marker=marker, markersize=3)[0]
