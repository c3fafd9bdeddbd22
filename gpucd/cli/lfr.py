"""`gpucd lfr`."""

from pathlib import Path
from typing import Any

import click

import gpucd
from gpucd.cli import options
from gpucd.display import communities


@click.command()
@click.argument("n", type=int)
@click.option("-o", "--output", required=True, type=options.PATH, help="The CSV file for the edges.")
@click.option("--truth", required=True, type=options.PATH, help="The CSV file for the planted communities.")
@click.option("--mu", default=0.3, show_default=True, help="The share of each node's edges that leave its community.")
@click.option("--average-degree", default=20.0, show_default=True, help="The mean degree.")
@click.option("--max-degree", type=int, help="By default 2.5 to 10 times the mean, growing with N.")
@click.option("--min-community", type=int, help="The smallest size. By default about the mean degree.")
@click.option("--max-community", type=int, help="The largest size. By default 100 to 1,000, growing with N.")
@click.option("--tau1", default=2.0, show_default=True, help="The exponent of the degrees' power law.")
@click.option("--tau2", default=1.0, show_default=True, help="The exponent of the community sizes' power law.")
@click.option("--seed", default=0, show_default=True, help="With the settings, it fixes the graph.")
@options.threads
def lfr(n: int, output: Path, truth: Path, **settings: Any) -> None:
    """Write an LFR benchmark graph on the nodes 0 to N - 1, and its planted communities."""
    from gpucd.io.files import whole_file
    from gpucd.io.write import check_output, write_edges, write_labels

    if output.resolve() == truth.resolve() and (output.is_file() or not output.exists()):
        raise click.UsageError("--output and --truth name the same file")
    if Path("-") in (output, truth):
        raise click.UsageError("--output and --truth take files; for standard output, give /dev/stdout")
    for path in (output, truth):
        check_output(path, others=())
    graph, labels = gpucd.lfr(n, **settings)
    # Neither file is replaced until both are written: a graph is no use with another graph's truth.
    with whole_file(truth) as truth_stream:
        write_labels(truth_stream, graph.nodes, {"community": labels})
        truth_stream.flush()
        with whole_file(output) as stream:
            write_edges(stream, graph.adjacency)
    click.echo(f"{output}: {graph.summary}", err=True)
    mixing = 1 - gpucd.modularity(graph, labels, resolution=0, threads=settings["threads"])
    click.echo(f"{truth}: {communities(int(labels.max()) + 1)}, realised mu {mixing:.4f}", err=True)
