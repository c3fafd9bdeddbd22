"""python -m bench [NAME ...]"""

import importlib

import click

ON_THE_CPU = (
    "leiden",
    "default",
    "records",
    "operators",
    "curves",
    "lfr",
    "recovery",
    "quality",
    "evaluation",
    "search",
    "memory",
    "startup",
)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice([*ON_THE_CPU, "gpu", "gpu_report"]))
def main(names: tuple[str, ...]) -> None:
    """Run the named benchmarks, or all that need no GPU, and print their tables as Markdown."""
    for name in names or ON_THE_CPU:
        importlib.import_module(f"bench.{name}").main()


if __name__ == "__main__":  # a benchmark starts processes, which import this
    main()
