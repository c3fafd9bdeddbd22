"""What `gpucd detect` and `gpucd sweep` share."""

from __future__ import annotations

import dataclasses
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO, TypeVar, cast

import click

from gpucd.cli import options
from gpucd.errors import Interrupted, SettingsError

if TYPE_CHECKING:
    from gpucd.graph import Graph
    from gpucd.methods.protocol import Method
    from gpucd.result import Result
    from gpucd.sweeps import Sweep

Found = TypeVar("Found")

INTERRUPTED = 128 + signal.SIGINT
STANDARD_OUTPUT = Path("-")


files = options.together(  # the graph and the outputs
    click.argument("file", required=False, type=options.PATH),
    click.option("--example", type=click.Choice(["karate"]), help="Use a built-in graph in place of FILE."),
    click.option("-o", "--output", type=options.PATH, help="For the labels: CSV, .json, .graphml or .gexf."),
    click.option("--plot", type=options.PATH, help="For a picture: .png, .svg or .pdf."),
    options.as_json,
)
search = options.together(  # the method, its means and reading the graph
    click.option("--method", metavar="NAME", help="wolves (the default), bees, leiden, bsodcs or gwo-lp."),
    click.option("--set", "changes", multiple=True, metavar="NAME=VALUE", help="A method's setting, such as effort=4."),
    click.option("--seed", default=0, show_default=True, help="Run i uses this seed plus i."),
    click.option("--objective", default="modularity", metavar="NAME", help="modularity (the default) or cpm."),
    click.option("--initial", type=options.PATH, help="A file of labels to start from."),
    click.option("--time-limit", type=float, metavar="SECONDS", help="Search for this long, at most."),
    options.means,
    options.reading,
)


def prepare(
    given: dict[str, Any], output: Path | None, plot: Path | None, as_json: bool, *inputs: Path | None
) -> Graph:
    """Check the outputs and read the graph. What is left in `given` are the library's keywords."""
    file = given.pop("file")
    if (file is None) == (given.pop("example") is None):
        raise click.UsageError("give either FILE or --example karate")
    from gpucd.io.write import check_names, check_output
    from gpucd.plot.figure import check_plot

    given["method"] = _settings(given["method"], given.pop("changes"))
    if output == STANDARD_OUTPUT and as_json:
        raise click.UsageError("--json and -o - both write to standard output")
    if output is not None and output != STANDARD_OUTPUT:
        check_output(output, file, *inputs)
    if plot is not None:
        check_plot(plot, file, given["initial"], *inputs)
        if output is not None and output.resolve() == plot.resolve():
            raise click.UsageError("--output and --plot name the same file")
    graph = options.read_graph(file, given)
    check_names(output or "", graph.nodes)
    return graph


def best_so_far(search: Callable[..., Found], *arguments: object, **keywords: object) -> Found:
    """What `detect` or `sweep` finds until it ends, or until Ctrl-C."""
    try:
        return search(*arguments, progress=sys.stderr.isatty(), **keywords)
    except Interrupted as interruption:
        return cast(Found, interruption.result)


def write(found: Result | Sweep, output: Path | None) -> None:
    from gpucd.io.write import write_labels

    if output == STANDARD_OUTPUT:
        with click.open_file("-", "w", encoding="utf-8") as stdout:
            write_labels(cast(TextIO, stdout), found.graph.nodes, found.columns())
            stdout.flush()
    elif output is not None:
        found.write(output)


@contextmanager
def after_the_labels(work: str) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        click.echo(f"gpucd: interrupted; {work} was not written", err=True)
        sys.exit(INTERRUPTED)


def finish(found: Result | Sweep, plot: Path | None, **how: Any) -> None:
    """The plot comes last, so that no labels wait for it or are lost with it."""
    from gpucd.plot.figure import save

    if plot is not None:
        with after_the_labels("the plot"):
            save(found.plot(**how), plot)
    if found.stop_reason == "interrupted":
        sys.exit(INTERRUPTED)


def _settings(method: str | None, changes: tuple[str, ...]) -> Method:
    from gpucd.methods import DEFAULT, resolve

    defaults: Any = resolve(DEFAULT if method is None else method)
    known = dataclasses.asdict(defaults)
    for change in changes:
        name, _, text = change.partition("=")
        if name not in known:
            raise SettingsError(f"{defaults.name} has no setting {name!r}; it has {', '.join(known)}")
        default = getattr(defaults, name)
        try:
            known[name] = click.types.convert_type(int if default is None else type(default))(text)
        except click.BadParameter:
            example = 8 if default is None else default
            raise SettingsError(f"{name} takes a value such as {name}={example}, not {text!r}") from None
    return resolve(dataclasses.replace(defaults, **known))
