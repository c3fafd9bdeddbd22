"""`gpucd detect`."""

import dataclasses
import json
from pathlib import Path
from typing import Any

import click

import gpucd
from gpucd.cli import options, report, searching


def _resolution(text: str) -> float | str:
    try:
        return "auto" if text.lower() == "auto" else float(text)
    except ValueError:
        raise click.BadParameter(f"{text!r} is neither a number nor auto") from None


@click.command()
@searching.files
@click.option(
    "--plot-kind",
    type=click.Choice(["both", "communities", "convergence"]),
    help="What --plot shows. The default is both.",
)
@options.truth
@click.option("--runs", default=1, show_default=True, help="Independent runs, of which the best is written.")
@click.option("--consensus", is_flag=True, help="Write the partition that the runs agree on, in place of the best.")
@click.option(
    "--resolution",
    default="1",
    type=_resolution,
    metavar="NUMBER|auto",
    help="Higher values give smaller communities; auto fits one to the graph. The default is 1.",
)
@searching.search
def detect(
    output: Path | None,
    plot: Path | None,
    plot_kind: str | None,
    as_json: bool,
    truth: Path | None,
    consensus: bool,
    **search: Any,
) -> None:
    """Find the communities of the graph in FILE, or with - on standard input.

    The best run's labels go to --output, or to standard output if neither that nor --json is given. After several
    runs, a column gives each node's stability from 0 to 1. The summary goes to standard error. Ctrl-C stops the
    search, and writes the best so far.
    """
    if plot_kind and plot is None:
        raise click.UsageError("--plot-kind needs --plot FILE")
    if consensus and search["runs"] == 1:
        raise click.UsageError("--consensus needs several runs, such as --runs 30")
    graph = searching.prepare(search, output, plot, as_json, truth)
    from gpucd.partitions import as_partition

    true_labels = None if truth is None else as_partition("truth", truth, graph)  # a fault must not wait for the search

    runs = searching.best_so_far(gpucd.detect, graph, **search)
    try:
        result = runs.consensus() if consensus else runs
        agreement = runs.agreement
    except KeyboardInterrupt:  # the search is not lost with its analysis
        result = runs = dataclasses.replace(runs.select([runs.best_run]), stop_reason="interrupted")

    searching.write(result, output or (None if as_json else searching.STANDARD_OUTPUT))
    figures, lines = result.figures(), [str(result)]
    if (searched := len(runs.searched.run_labels)) > 1:
        figures["agreement"] = agreement
        lines.append(f"agreement of {searched:,} runs {agreement:.3f}")
    if true_labels is not None:
        report.add_comparison(result.compare(true_labels), figures, lines)
    if as_json:
        click.echo(json.dumps(figures))
    click.echo("\n".join(lines), err=True)
    searching.finish(result, plot, kind=plot_kind or "both")
