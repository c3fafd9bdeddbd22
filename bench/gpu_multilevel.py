"""The speed of the multilevel methods on a GPU."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import gpucd
from bench.common import checked, print_table, timed
from bench.graphs import records
from bench.inputs import LFR, from_edges, public_graph
from gpucd import rng
from gpucd.backend import Improved, Schedule
from gpucd.budget import Budget
from gpucd.devices import open_backend
from gpucd.objective import modularity_objective
from gpucd.workers import Workers

Row = tuple[str, str, str]


def cycle_rate(graph: gpucd.Graph, members: int) -> float:
    """Edges x members a second, in one cycle from single nodes, with the graph on the GPU already."""
    keys, factors, figures = (
        rng.member_keys(np.zeros(1, np.uint64), members),
        np.ones(members),
        Improved.none_of(members),
    )
    with Workers(None, Budget()) as workers, open_backend("cuda", modularity_objective(graph), workers) as backend:
        alone, labels = backend.upload(np.arange(graph.n_nodes, dtype=np.uint32)[None]), backend.empty(members)

        def cycle() -> None:  # it ends with a wait, for the qualities
            backend.copy_rows(labels, np.arange(members), alone, np.zeros(members, np.int64))
            backend.improve(labels, keys, factors, Schedule(np.ones(members, np.int64)), None, figures)

        seconds, _ = timed(cycle, 3)
        last = backend.download(labels)[-1:]
    np.testing.assert_allclose(figures.qualities[-1:], gpucd.reference.modularity(graph, last), atol=1e-10)
    return graph.n_edges * members / seconds


def with_a_hub(graph: gpucd.Graph) -> gpucd.Graph:
    """One more node, which is joined to all."""
    n, (tails, heads) = graph.n_nodes, graph.adjacency.nonzero()
    return from_edges(n + 1, np.append(tails, np.full(n, n)), np.append(heads, np.arange(n)))


def cycle_rows(small: int, medium: int, large: int, members: int) -> Iterator[Row]:
    for n, count, change, remark, goal in (
        (small, members, None, "", "1,000M"),
        (medium, 1, None, "", ""),
        (medium, 1, with_a_hub, " and a node joined to all", "about the same"),
        (large, 1, None, "", "500M"),
    ):
        graph = gpucd.lfr(n, **(LFR if n >= 10_000 else {}))[0]
        rate = cycle_rate(change(graph) if change else graph, count)
        job = f"one cycle of {count}, LFR with {graph.n_edges:,} edges{remark}"
        yield job, f"{rate / 1e6:,.1f}M edges x members a second", goal


def many_runs(name: str, graph: gpucd.Graph, runs: int, method: object = "wolves") -> Row:
    (on_gpu, gpu), (on_cpu, cpu) = (
        timed(partial(gpucd.detect, graph, method=method, runs=runs, device=device), 2) for device in ("cuda", "cpu")
    )
    means = " and ".join(f"{checked(graph, result).run_modularity.mean():.6f}" for result in (gpu, cpu))
    job = f"{runs} runs of the default on {name}, against {Workers.default_threads()} CPU threads"
    return job, f"{on_gpu:.2f} s, {on_cpu / on_gpu:.1f} times faster; mean modularity {means}", "5 times"


def to_the_record(name: str, graph: gpucd.Graph, record: float, seconds: float) -> Row:
    result = gpucd.detect(graph, time_limit=seconds, device="cuda", callback=lambda p: p.quality > record - 5e-7)
    reached = f"{checked(graph, result).modularity:.6f} at {result.seconds:.2f} s"
    return f"the default on {name}, for {seconds:g} s at most", reached, f"{record:.6f}"


def rows() -> Iterator[Row]:
    yield from cycle_rows(100_000, 1_000_000, 10_000_000, members=64)
    yield many_runs("astro-ph", public_graph("astro-ph"), runs=100)
    for name, (record, _) in records().items():
        yield to_the_record(name, public_graph(name), record, seconds=5)


def main() -> None:
    print_table(["job", "measured", "goal on an H100"], rows())
