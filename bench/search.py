"""The methods' evaluation rates, against the raw rate of decoding and scoring, and on two threads."""

import dataclasses
from collections.abc import Iterator

import gpucd
from bench.common import on_one_and_two_threads, print_table, timed
from bench.evaluation import evaluate, population
from bench.inputs import lfr_graph, public_graph

RUNS = 30


def compare(name: str, graph: gpucd.Graph, iterations: int | None, repeats: int) -> Iterator[tuple[object, ...]]:
    genomes = population(graph)
    raw_rate = len(genomes) / timed(lambda: evaluate(graph, genomes), 15)[0]
    for default in (gpucd.Bsodcs(), gpucd.GwoLp()):
        method = dataclasses.replace(default, iterations=iterations or default.iterations)
        one, two = on_one_and_two_threads(graph, repeats, method=method, runs=RUNS)
        rate = one.evaluations / one.seconds
        figures = f"{one.seconds:.2f} s", f"{rate:,.0f}", f"{rate / raw_rate:.1f}", f"{one.seconds / two.seconds:.2f}"
        yield name, f"`{method.name}`", method.iterations, *figures


def rows() -> Iterator[tuple[object, ...]]:
    yield from compare("football", public_graph("football"), None, repeats=9)
    yield from compare("as-22july06", public_graph("as-22july06"), 2, repeats=2)
    yield from compare("LFR", lfr_graph(100_000), 1, repeats=2)


def main() -> None:
    columns = ["graph", "method", "iterations", "one thread", "evaluations a second", "times the raw rate"]
    print_table([*columns, "two threads, times faster"], rows())
