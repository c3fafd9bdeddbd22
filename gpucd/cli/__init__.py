"""The `gpucd` command. Its modules import the library only when a subcommand runs, to keep --help quick."""

import gc
import os
import sys
import warnings
from typing import Any

import click

from gpucd import __version__
from gpucd.cli.detect import detect
from gpucd.cli.lfr import lfr
from gpucd.cli.score import score
from gpucd.cli.searching import INTERRUPTED
from gpucd.cli.study import study
from gpucd.cli.sweep import sweep
from gpucd.errors import GpucdError


class _Commands(click.Group):
    """Turns what a user can put right into one line on standard error."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_: click.echo(f"gpucd: warning: {message}", err=True)
                return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except (GpucdError, MemoryError, OSError) as error:
            click.echo(f"gpucd: error: {str(error) or 'out of memory'}", err=True)
            sys.exit(2)
        except KeyboardInterrupt:
            click.echo("gpucd: interrupted; nothing was written", err=True)
            sys.exit(INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="gpucd")
def main() -> None:
    """Find communities in graphs with swarms of bees and packs of wolves, on the CPU or a GPU."""


for _command in (detect, lfr, score, study, sweep):
    main.add_command(_command)


@main.command()
def info() -> None:
    """Say which devices work, and why one does not."""
    from gpucd.devices import describe

    click.echo("\n".join([f"gpucd {__version__}", *describe()]))


def run() -> None:
    """The process's entry point."""
    # Importing Numba and SciPy makes many objects and no garbage. Looking through them for it, on the way in
    # and on the way out, would take a third of a small job's time.
    gc.set_threshold(500_000)
    try:
        main(prog_name="gpucd")
    except SystemExit as ending:
        if ending.code == INTERRUPTED:
            os._exit(INTERRUPTED)  # all is written; Python would wait for a compilation to end
        raise
    finally:
        gc.freeze()
