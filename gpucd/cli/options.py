"""What several subcommands take."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import fields
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

import gpucd

if TYPE_CHECKING:
    from gpucd.graph import Graph

Command = TypeVar("Command", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)

as_json = click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON to standard output.")
truth = click.option("--truth", type=PATH, help="A file of true labels, for NMI, AMI and ARI.")
threads = click.option("--threads", type=int, help="CPU threads. The default is one for each core.")


def _size(text: str) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMGT]?)(?:I?B)?", text.strip().upper())
    if not match:
        raise click.BadParameter(f"{text!r} is not a size such as 500M or 4G")
    return int(float(match[1]) * 1024 ** " KMGT".index(match[2] or " "))


def _connect(context: click.Context, _: click.Parameter, address: str | None) -> object:
    if address is None:
        return None
    from gpucd.cluster import connect

    return context.with_resource(connect(address))


def together(*decorators: Any) -> Callable[[Command], Command]:
    """Several options as one decorator, in this order."""
    return lambda command: reduce(lambda decorated, decorator: decorator(decorated), reversed(decorators), command)


means = together(  # what a search may use
    click.option("--device", default="auto", metavar="NAME", help="auto (the default), cpu, cuda or cuda:N."),
    threads,
    click.option(
        "--scheduler", "client", metavar="ADDRESS", callback=_connect, help="Spread the runs over this Dask cluster."
    ),
    click.option("--memory-limit", type=_size, metavar="SIZE", help="Such as 4G. Runs that do not fit go in chunks."),
)

_FORMATS = "edgelist, matrix, excel, parquet, metis, mtx, npz, gml, graphml, gexf or pajek"
reading = together(  # the keywords of `read_graph`
    click.option("--format", metavar="NAME", help=f"{_FORMATS}, if the file does not tell."),
    click.option(
        "--directed/--undirected",
        default=None,
        help="Take edges as arcs, or fold arcs into edges. By default, as the file says.",
    ),
    click.option("--weight", default="weight", metavar="NAME", help="The column or edge attribute of the weights."),
    click.option("--unweighted", is_flag=True, help="Ignore edge weights."),
    click.option("--source", metavar="COLUMN", help="The column of each edge's first node, by name or number."),
    click.option("--target", metavar="COLUMN", help="The column of its second node."),
    click.option("--header/--no-header", default=None, help="Whether a table's first row names its columns."),
    click.option("--separator", metavar="NAME", help="comma, semicolon, tab or space."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option("--names", metavar="ATTRIBUTE", help="The node attribute that names the nodes, such as id or label."),
)


def read_graph(file: Path | None, given: dict[str, Any]) -> Graph:
    """Take the options of `reading` out of `given`, read the file or else the example, and say what was read."""
    from gpucd.io.options import Options

    chosen = {field.name: given.pop(field.name) for field in fields(Options)}
    if given.pop("unweighted"):
        chosen["weight"] = None
    if file is None:
        import networkx as nx

        Options(**chosen).refuse_all_but("the example")
        graph = gpucd.Graph(nx.karate_club_graph(), weight=None, directed=chosen["directed"])
    else:
        graph = gpucd.read_graph(file, **chosen)
    click.echo(f"{file or 'karate'}: {graph.summary}", err=True)
    return graph
