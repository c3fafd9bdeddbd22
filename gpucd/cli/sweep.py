"""`gpucd sweep`."""

import json
import math
from pathlib import Path
from typing import Any

import click

import gpucd
from gpucd.cli import searching

_DEFAULT = "0.25:4:9"
_MOST_STEPS = 10_000


def _resolutions(text: str) -> list[float]:
    try:
        if ":" not in text:
            return [float(value) for value in text.split(",")]
        first, last, steps = text.split(":")
        low, high, count = float(first), float(last), int(steps)
    except ValueError:
        raise click.BadParameter(f"{text!r} is neither a list such as 0.5,1,2 nor a range such as {_DEFAULT}") from None
    if not (0 < low < high < math.inf and 2 <= count <= _MOST_STEPS):
        raise click.BadParameter(f"LOW:HIGH:COUNT needs 0 < LOW < HIGH, and a COUNT from 2 to {_MOST_STEPS:,}")
    inner = (low ** (1 - step / (count - 1)) * high ** (step / (count - 1)) for step in range(1, count - 1))
    # Six digits are what the summary prints, so `gpucd detect` can repeat any of its rows.
    return [low, *(float(f"{value:.6g}") for value in inner), high]


@click.command()
@searching.files
@click.option(
    "--resolutions",
    type=_resolutions,
    metavar="LIST|RANGE",
    help=f"Such as 0.5,1,2, or LOW:HIGH:COUNT in equal ratios. For modularity, the default is {_DEFAULT}.",
)
@click.option("--runs", default=10, show_default=True, help="Independent runs at each resolution.")
@searching.search
def sweep(
    output: Path | None, plot: Path | None, as_json: bool, resolutions: list[float] | None, **search: Any
) -> None:
    """Search the graph in FILE at many resolutions, and say which partitions hold over a wide range.

    A table with a row for each resolution goes to standard output, or to standard error if --json or -o - needs
    that. --output gets a column of labels for each resolution. Ctrl-C stops the search, and writes the best so far.
    """
    if resolutions is None and search["objective"] == "cpm":
        raise click.UsageError("CPM's resolution is a density: give --resolutions, such as 0.001:0.5:10")
    from gpucd.arguments import as_resolutions

    values = as_resolutions(resolutions or _resolutions(_DEFAULT))
    graph = searching.prepare(search, output, plot, as_json, search["initial"])
    found = searching.best_so_far(gpucd.sweep, graph, values, **search)
    searching.write(found, output)
    with searching.after_the_labels("the table"):
        if as_json:
            click.echo(json.dumps(found.figures()))
        click.echo(found, err=as_json or output == searching.STANDARD_OUTPUT)
    searching.finish(found, plot)
