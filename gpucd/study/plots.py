"""A study's plots: convergence, boxes, and NMI against mu."""

from __future__ import annotations

import math
import statistics
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from gpucd.display import shortened
from gpucd.errors import warn
from gpucd.plot.convergence import draw_convergence
from gpucd.plot.figure import COLOURS, FONT_SIZE, PLAIN, add_legend, add_title, new_figure, save
from gpucd.study.outcome import Study, Trial
from gpucd.study.subjects import LfrSubject

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_COLUMNS, _MOST_PANELS = 3, 11  # of a figure, beside its legend
_PANEL_INCHES = 3.6, 2.8
_DASHES = "-", "--", ":", "-."  # for methods beyond the colours

Styles = dict[str, dict[str, Any]]  # of each method's line


class _Panel(NamedTuple):
    title: str
    draw: Callable[[Axes], None]


def possible(plot_format: str | None) -> str | None:
    if plot_format and not find_spec("matplotlib"):
        warn(UserWarning("the report will have no plots: install gpucd's extra 'plot', and run the study again"))
        return None
    return plot_format


def draw(study: Study, trials: Sequence[Trial], quality: str, plot_format: str) -> list[str]:
    """Returns the names of the files."""
    styles = {
        name: {"color": COLOURS[place % len(COLOURS)], "linestyle": _DASHES[place // len(COLOURS) % len(_DASHES)]}
        for place, name in enumerate(study.summary.method.unique())
    }
    comparable = list(_comparable_runs(study, trials))
    series = study.recovery.groupby("series", sort=False)
    kinds = {
        "convergence": [
            _Panel(title, partial(_convergence, study, runs, quality, styles)) for title, runs in comparable
        ],
        "boxes": [_Panel(title, partial(_boxes, runs, quality, styles)) for title, runs in comparable],
        "nmi-mu": [_Panel(shortened(title, 44), partial(_recovery, points, styles)) for title, points in series],
    }
    names = []
    for kind, panels in kinds.items():
        for page, first in enumerate(range(0, len(panels), _MOST_PANELS), 1):
            names.append(f"{kind}{f'-{page}' if page > 1 else ''}.{plot_format}")
            figure = _figure(panels[first : first + _MOST_PANELS], None if kind == "boxes" else styles)
            save(figure, study.folder / names[-1])
    return names


def _comparable_runs(study: Study, trials: Sequence[Trial]) -> Iterator[tuple[str, pd.DataFrame]]:
    """By graph and resolution. Of an LFR series, only the first graph with the middle mu."""
    subjects = {trial.subject.name: trial.subject for trial in trials}.values()
    shown, series = [], dict[str, list[LfrSubject]]()
    for subject in subjects:
        if isinstance(subject, LfrSubject):
            series.setdefault(subject.series, []).append(subject)
        else:
            shown.append(subject.name)
    for members in series.values():
        middle = statistics.median_low(member.settings.mu for member in members)
        shown.append(next(member.name for member in members if member.settings.mu == middle))
    chosen = study.runs[study.runs.graph.isin(shown)]
    for (graph, resolution), runs in chosen.groupby(["graph", "resolution"], sort=False):
        yield shortened(graph, 44) + ("" if resolution == 1 else f"\nresolution {resolution:.4g}"), runs


def _figure(panels: Sequence[_Panel], legend: Styles | None) -> Figure:
    count = len(panels) + bool(legend)
    rows = math.ceil(count / _COLUMNS)
    columns = math.ceil(count / rows)
    figure, places = new_figure(rows, columns, size=(columns * _PANEL_INCHES[0], rows * _PANEL_INCHES[1]))
    for axes, panel in zip(places, panels, strict=False):
        panel.draw(axes)
        add_title(axes, panel.title)
    for axes in places[len(panels) :]:
        axes.set_axis_off()
    if legend:
        spare = places[len(panels)]
        lines = [(spare.plot([], [], **style)[0], shortened(name, 48)) for name, style in legend.items()]
        add_legend(spare, lines, loc="center left")
    return figure


def _convergence(study: Study, runs: pd.DataFrame, quality: str, styles: Styles, axes: Axes) -> None:
    for method in runs.method.unique():
        history = study.history(runs.graph.iloc[0], method).round(12)
        history = history[:, min(history.shape[1] - 1, 1) :]  # the rise from the start would dwarf all else
        median = draw_convergence(axes, history, 1, styles[method]["color"])
        median.set(marker="o", markevery=[-1], **styles[method])
    axes.set(xscale="log", xlabel="iteration", ylabel=f"best {quality} so far")
    last = axes.dataLim.x1
    steps = (1, 2, 5) if last < 200 else (1,)
    ticks = [tick for power in range(10) for step in steps if (tick := step * 10**power) <= last]
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.minorticks_off()


def _boxes(runs: pd.DataFrame, quality: str, styles: Styles, axes: Axes) -> None:
    methods = runs.method.unique().tolist()
    drawn = axes.boxplot(
        [runs.quality[runs.method == method].round(12) for method in methods],
        positions=range(len(methods)),
        widths=0.6,
        manage_ticks=False,
        medianprops={"linewidth": 2},
        flierprops={"markersize": 3},
    )
    for lines in drawn.values():  # of one kind, with as many for each method
        for place, line in enumerate(lines):
            colour = styles[methods[place * len(methods) // len(lines)]]["color"]
            line.set(color=colour, markeredgecolor=colour)
    slanted: dict[str, Any] = {"rotation": 30, "ha": "right", "rotation_mode": "anchor", "fontsize": FONT_SIZE - 1}
    axes.set_xticks(range(len(methods)), _told_apart(methods), **slanted, **PLAIN)
    axes.set(xlim=(-0.6, len(methods) - 0.4), ylabel=quality)


def _told_apart(names: list[str]) -> list[str]:
    """Their beginnings, or else their ends, or else in full."""
    heads, tails = [shortened(name, 22) for name in names], [shortened(name[::-1], 22)[::-1] for name in names]
    return next((short for short in (heads, tails) if len(set(short)) == len(names)), names)


def _recovery(points: pd.DataFrame, styles: Styles, axes: Axes) -> None:
    """The mean, in a band of one standard deviation."""
    for method, line in points.sort_values("mu", kind="stable").groupby("method", sort=False):
        style, spread = styles[str(method)], line.nmi_deviation.fillna(0)
        axes.plot(line.mu, line.nmi, marker="o", markersize=3, linewidth=1.5, **style)
        band = (line.nmi - spread).clip(0, 1), (line.nmi + spread).clip(0, 1)
        axes.fill_between(line.mu, *band, color=style["color"], alpha=0.15, linewidth=0)
    axes.set(xlabel="mu", ylabel="NMI", ylim=(-0.03, 1.03))
