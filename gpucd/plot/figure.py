"""Making a figure in gpucd's style, putting users' text on it, and saving it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gpucd.errors import GpucdError, OutputError
from gpucd.io.faults import shown
from gpucd.io.files import check_writable, whole_file

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"
INK = "#333333"
FONT_SIZE = 9
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}  # for any text that a user wrote

# Without dates, a file changes only when its figure does.
_METADATA: dict[str, dict[str, None]] = {".png": {}, ".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
_DOTS_PER_INCH = 300


def new_figure(
    rows: int = 1,
    columns: int = 1,
    *,
    size: tuple[float, float] = (5.5, 3.4),
    share_x: bool = False,
    widths: Sequence[float] | None = None,
    heights: Sequence[float] | None = None,
) -> tuple[Figure, list[Axes]]:
    """A figure of that many inches, and its axes row by row. Matplotlib's global settings stay as they are."""
    _check_matplotlib()
    from gpucd.plot.notebook import NotebookFigure

    figure = NotebookFigure(figsize=size, dpi=120, layout="constrained", facecolor="white")
    grid = figure.subplots(rows, columns, sharex=share_x, squeeze=False, width_ratios=widths, height_ratios=heights)
    panels: list[Axes] = list(grid.flat)
    for axes in panels:
        axes.set_axisbelow(True)
        axes.grid(axis="y", color="#e6e6e6", linewidth=0.6)
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[:].set_color(INK)
        axes.tick_params(which="both", labelsize=FONT_SIZE - 1, colors=INK)
        axes.ticklabel_format(useOffset=False)
        for axis in (axes.xaxis, axes.yaxis):
            axis.label.update({"fontsize": FONT_SIZE, **PLAIN})
    return figure, panels


def add_heading(figure: Figure, text: str | None) -> None:
    if text:
        figure.suptitle(text, fontsize=FONT_SIZE + 2, **PLAIN)


def add_title(axes: Axes, text: str) -> None:
    axes.set_title(text, loc="left", fontsize=FONT_SIZE + 1, **PLAIN)


def tick_whole_numbers(axis: Axis) -> None:
    from matplotlib.ticker import MaxNLocator

    axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def add_legend(axes: Axes, entries: Sequence[tuple[Artist, str]], **placement: Any) -> None:
    """The labels are plain text. They are filled in last, or matplotlib would drop any that starts with _."""
    artists, labels = zip(*entries, strict=True)
    legend = axes.legend(artists, ["-"] * len(labels), frameon=False, fontsize=FONT_SIZE - 1, **placement)
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.update({"text": label, **PLAIN})


def check_plot(path: str | os.PathLike[str], *sources: Path | None) -> None:
    """Raise now if `save` is bound to fail, or would replace one of the input files."""
    if Path(path).suffix.lower() not in _METADATA:
        raise OutputError(f"cannot write {shown(path)}: a plot's name ends in .png, .svg or .pdf")
    check_writable(path, *sources)
    _check_matplotlib()


def save(figure: Figure, path: str | os.PathLike[str]) -> None:
    """As .png, .svg or .pdf, whole or not at all. The figure's layout is then fixed."""
    check_plot(path)
    from matplotlib import rc_context

    suffix, image = Path(path).suffix.lower(), BytesIO()
    if engine := figure.get_layout_engine():  # left to savefig, the layout would cost a second drawing
        engine.execute(figure)
        figure.set_layout_engine(None)
    # Text stays text, and journals refuse the Type 3 fonts that a PDF would otherwise get.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "gpucd", "pdf.fonttype": 42}):
        figure.savefig(image, format=suffix[1:], dpi=_DOTS_PER_INCH, metadata=_METADATA[suffix])
    with whole_file(path) as stream:
        stream.buffer.write(image.getvalue())


def _check_matplotlib() -> None:
    try:
        import_module("matplotlib")
    except ImportError:
        raise GpucdError("plots need matplotlib, which is in the extra plot: pip install 'gpucd[plot]'") from None
