"""`gpucd study`."""

import sys
from pathlib import Path
from typing import Any

import click

from gpucd.cli import options
from gpucd.cli.searching import INTERRUPTED
from gpucd.errors import counted


@click.command()
@click.argument("file", type=options.PATH)
@click.option("-o", "--output", required=True, type=options.PATH, help="The folder for the runs and the report.")
@click.option("--graphs", type=options.PATH, help="The folder of the graphs' files, in place of the study's own.")
@options.means
def study(file: Path, output: Path, **means: Any) -> None:
    """Run every method of the study in FILE on every graph, and write tables, rank tests and plots.

    Runs are stored as they finish. After a crash or Ctrl-C, or with more runs or methods in FILE, the same
    command makes only those that are missing.
    """
    from gpucd.study import run_study

    try:
        done = run_study(file, output, progress=sys.stderr.isatty(), **means)
    except KeyboardInterrupt:
        click.echo("gpucd: interrupted; finished runs are stored, and the same command goes on", err=True)
        sys.exit(INTERRUPTED)
    click.echo(
        f"{counted(done.runs_made, 'run')} made, and {len(done.runs) - done.runs_made:,} found stored; "
        f"the report is {output / 'report.md'}",
        err=True,
    )
