"""What several subcommands take."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

import click

import gpucd
from gpucd.cli.report import describe_graph

if TYPE_CHECKING:
    from gpucd.graph import Graph

Command = TypeVar("Command", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)

as_json = click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON to standard output.")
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


_MEANS = (
    click.option("--device", default="auto", metavar="NAME", help="auto (the default), cpu, cuda or cuda:N."),
    threads,
    click.option(
        "--scheduler", "client", metavar="ADDRESS", callback=_connect, help="Spread the runs over this Dask cluster."
    ),
    click.option("--memory-limit", type=_size, metavar="SIZE", help="Such as 4G. Runs that do not fit go in chunks."),
)
truth = click.option("--truth", type=PATH, help="A file of true labels, for NMI, AMI and ARI.")

_FORMATS = "edgelist, matrix, excel, parquet, metis, mtx, npz, gml, graphml, gexf or pajek"
_READING = {
    "--format": {"metavar": "NAME", "help": f"{_FORMATS}, if the file does not tell."},
    "--directed/--undirected": {"help": "Take edges as arcs, or fold arcs into edges. By default, as the file says."},
    "--weight": {"default": "weight", "metavar": "NAME", "help": "The column or edge attribute of the weights."},
    "--unweighted": {"is_flag": True, "help": "Ignore edge weights."},
    "--source": {"metavar": "COLUMN", "help": "The column of each edge's first node, by name or number."},
    "--target": {"metavar": "COLUMN", "help": "The column of its second node."},
    "--header/--no-header": {"help": "Whether a table's first row names its columns."},
    "--separator": {"metavar": "NAME", "help": "comma, semicolon, tab or space."},
    "--sheet": {"metavar": "NAME", "help": "The sheet of a workbook."},
    "--names": {"metavar": "ATTRIBUTE", "help": "The node attribute that names the nodes, such as id or label."},
}


def decorated(command: Command, decorators: Sequence[Any]) -> Command:
    for decorator in reversed(decorators):
        command = decorator(command)
    return command


def means(command: Command) -> Command:
    """Add the options for what a search may use."""
    return decorated(command, _MEANS)


def reading(command: Command) -> Command:
    """Add the options that `read_graph` takes."""
    for flags, settings in reversed(_READING.items()):
        command = click.option(flags, **{"default": None, **cast(dict[str, Any], settings)})(command)
    return command


def read_graph(file: Path | None, given: dict[str, Any]) -> Graph:
    """Take the options of `reading` out of `given`, read the file or else the example, and say what was read."""
    chosen = {name: given.pop(name) for name in (flags.partition("/")[0][2:] for flags in _READING)}
    if chosen.pop("unweighted"):
        chosen["weight"] = None
    if file is None:
        import networkx as nx

        from gpucd.io.options import Options

        Options(**chosen).refuse_all_but("the example")
        graph = gpucd.Graph(nx.karate_club_graph(), weight=None, directed=chosen["directed"])
    else:
        graph = gpucd.read_graph(file, **chosen)
    click.echo(describe_graph(str(file or "karate"), graph), err=True)
    return graph
