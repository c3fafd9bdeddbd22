"""`gpucd detect`."""

from __future__ import annotations

import dataclasses
import json
import re
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO, cast

import click

import gpucd
from gpucd.cli import options, report
from gpucd.errors import SettingsError

if TYPE_CHECKING:
    from gpucd.methods.protocol import Method

INTERRUPTED = 128 + signal.SIGINT


def _size(text: str) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMGT]?)(?:I?B)?", text.strip().upper())
    if not match:
        raise click.BadParameter(f"{text!r} is not a size such as 500M or 4G")
    return int(float(match[1]) * 1024 ** " KMGT".index(match[2] or " "))


def _resolution(text: str) -> float | str:
    try:
        return "auto" if text.lower() == "auto" else float(text)
    except ValueError:
        raise click.BadParameter(f"{text!r} is neither a number nor auto") from None


@click.command()
@click.argument("file", required=False, type=options.PATH)
@click.option("--example", type=click.Choice(["karate"]), help="Use a built-in graph in place of FILE.")
@click.option("-o", "--output", type=options.PATH, help="For the labels: CSV, .json, .graphml or .gexf.")
@options.as_json
@options.truth
@click.option("--method", metavar="NAME", help="wolves (the default), bees, leiden, bsodcs or gwo-lp.")
@click.option("--set", "changes", multiple=True, metavar="NAME=VALUE", help="A method's setting, such as effort=4.")
@click.option("--runs", default=1, show_default=True, help="Independent runs, of which the best is written.")
@click.option("--seed", default=0, show_default=True, help="Run i uses this seed plus i.")
@click.option(
    "--resolution",
    default="1",
    type=_resolution,
    metavar="NUMBER|auto",
    help="Higher values give smaller communities; auto fits one to the graph. The default is 1.",
)
@click.option("--objective", default="modularity", metavar="NAME", help="modularity (the default) or cpm.")
@click.option("--initial", type=options.PATH, help="A file of labels to start from.")
@click.option("--time-limit", type=float, metavar="SECONDS", help="Search for this long, at most.")
@click.option("--device", default="auto", metavar="NAME", help="auto (the default), cpu, cuda or cuda:N.")
@options.threads
@options.scheduler
@click.option("--memory-limit", type=_size, metavar="SIZE", help="Such as 4G. Runs that do not fit go in chunks.")
@options.reading
def detect(
    file: Path | None,
    example: str | None,
    output: Path | None,
    as_json: bool,
    truth: Path | None,
    method: str | None,
    changes: tuple[str, ...],
    **search: Any,
) -> None:
    """Find the communities of the graph in FILE, or with - on standard input.

    The best run's labels go to --output, or to standard output if neither that nor --json is given. The
    summary goes to standard error. Ctrl-C stops the search, and writes the best so far.
    """
    if (file is None) == (example is None):
        raise click.UsageError("give either FILE or --example karate")
    from gpucd.io.write import check_names, check_output, write_labels
    from gpucd.partitions import as_partition

    settings = _settings(method, changes)
    to_stdout = output == Path("-") or (output is None and not as_json)
    if to_stdout and as_json:
        raise click.UsageError("--json and -o - both write to standard output")
    if output is not None and not to_stdout:
        check_output(output, file, truth)
    graph = options.read_graph(file, search)
    check_names(output or "", graph.nodes)
    true_labels = None if truth is None else as_partition("truth", truth, graph)  # a fault must not wait for the search

    try:
        result = gpucd.detect(graph, method=settings, progress=sys.stderr.isatty(), **search)
    except gpucd.Interrupted as interruption:
        result = interruption.result

    if to_stdout:
        with click.open_file("-", "w", encoding="utf-8") as stdout:
            write_labels(cast(TextIO, stdout), result.nodes, result.columns())
            stdout.flush()
    elif output is not None:
        result.write(output)
    figures, lines = result.figures(), [report.summary(result)]
    if true_labels is not None:
        comparison = result.compare(true_labels)
        figures |= report.comparison_figures(comparison)
        lines.append(report.describe_comparison(comparison))
    if as_json:
        click.echo(json.dumps(figures))
    click.echo("\n".join(lines), err=True)
    if result.stop_reason == "interrupted":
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
