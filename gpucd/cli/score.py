"""`gpucd score`."""

import json
from pathlib import Path
from typing import Any

import click

import gpucd
from gpucd.cli import options, report
from gpucd.display import describe_partition


@click.command()
@click.argument("file", metavar="GRAPH", type=options.PATH)
@click.argument("labels", type=options.PATH)
@options.truth
@options.as_json
@click.option("--resolution", default=1.0, show_default=True, help="The resolution of the modularity.")
@options.threads
@options.reading
def score(
    file: Path, labels: Path, truth: Path | None, as_json: bool, resolution: float, threads: int | None, **reading: Any
) -> None:
    """Report the modularity of the partition in LABELS, and with --truth how near it is to the true one.

    A labels file has a row for each node of GRAPH, with its name and its community.
    """
    from gpucd.analysis.agreement import community_sizes
    from gpucd.partitions import as_partition

    graph = options.read_graph(file, reading)
    given = as_partition("labels", labels, graph)
    value = gpucd.modularity(graph, given, resolution=resolution, threads=threads)
    count = len(community_sizes(given))
    figures = {**graph.figures(), "resolution": resolution, "modularity": value, "communities": count}
    lines = [describe_partition(value, count) + (f", at resolution {resolution:g}" if resolution != 1 else "")]
    if truth is not None:
        report.add_comparison(
            gpucd.compare(graph, given, truth, resolution=resolution, threads=threads), figures, lines
        )
    click.echo(json.dumps(figures) if as_json else "\n".join(lines))
