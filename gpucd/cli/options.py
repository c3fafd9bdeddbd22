"""What several subcommands take."""

from __future__ import annotations

from collections.abc import Callable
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


def _connect(context: click.Context, _: click.Parameter, address: str | None) -> object:
    if address is None:
        return None
    from gpucd.cluster import connect

    return context.with_resource(connect(address))


scheduler = click.option(
    "--scheduler", "client", metavar="ADDRESS", callback=_connect, help="Spread the runs over this Dask cluster."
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
