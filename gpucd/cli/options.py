"""What several subcommands take."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

import gpucd

if TYPE_CHECKING:
    from gpucd.graph import Graph

Command = TypeVar("Command", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)

as_json = click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON to standard output.")
threads = click.option("--threads", type=int, help="CPU threads. The default is one for each core.")
truth = click.option("--truth", type=PATH, help="A file of true labels, for NMI, AMI and ARI.")

_READING = (
    click.option("--format", metavar="NAME", help="edgelist or metis, if the graph's suffix does not tell."),
    click.option("--header/--no-header", default=None, help="Whether an edge list's first row names its columns."),
    click.option("--weight", default="weight", metavar="COLUMN", help="The column of an edge list that holds weights."),
    click.option("--unweighted", is_flag=True, help="Ignore edge weights."),
)


def reading(command: Command) -> Command:
    """Add the options that `read_graph` takes."""
    for option in reversed(_READING):
        command = option(command)
    return command


def read_graph(file: Path, *, unweighted: bool, weight: str, **options: Any) -> Graph:
    return gpucd.read_graph(file, weight=None if unweighted else weight, **options)
