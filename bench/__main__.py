"""python -m bench [NAME ...]"""

import importlib
import os

import click

ON_THE_CPU = (
    "leiden",
    "default",
    "records",
    "operators",
    "curves",
    "reading",
    "lfr",
    "recovery",
    "ensembles",
    "studies",
    "quality",
    "evaluation",
    "search",
    "memory",
    "startup",
    "wide",
    "host",
)
ON_A_GPU = "gpu", "gpu_multilevel", "parallel", "gpu_report"


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(ON_THE_CPU + ON_A_GPU))
def main(names: tuple[str, ...]) -> None:
    """Run the named benchmarks, or all that need no GPU, and print their tables as Markdown."""
    if set(names) <= set(ON_THE_CPU):
        os.environ["CUDA_VISIBLE_DEVICES"] = "-1"  # so that device="auto" means the CPU
    elif not set(names) <= set(ON_A_GPU):
        raise click.UsageError("run the CPU's benchmarks and the GPU's apart")
    for name in names or ON_THE_CPU:
        importlib.import_module(f"bench.{name}").main()


if __name__ == "__main__":  # a benchmark starts processes, which import this
    main()
