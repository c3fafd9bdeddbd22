"""The CUDA backend's speed. Decoding and scoring go through the backend, as the public calls take host arrays."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

import gpucd
from bench.common import checked, print_table, timed
from bench.inputs import from_edges, public_graph, random_genomes, worst_shapes
from gpucd.budget import Budget
from gpucd.devices import open_backend
from gpucd.objective import modularity_objective
from gpucd.workers import Workers


def search(graph: gpucd.Graph, method: gpucd.Bsodcs | gpucd.GwoLp, runs: int) -> tuple[float, float]:
    """Seconds on the GPU and on all cores of the CPU."""
    (on_gpu, result), (on_cpu, expected) = (
        timed(partial(gpucd.detect, graph, method=method, runs=runs, device=device), 2) for device in ("cuda", "cpu")
    )
    np.testing.assert_array_equal(checked(graph, result).run_labels, expected.run_labels)
    return on_gpu, on_cpu


def evaluate(graph: gpucd.Graph, genomes: NDArray[np.int32]) -> tuple[float, float]:
    """Seconds to decode and score genomes that are on the device already, on the GPU and on the CPU."""
    seconds, values = [], []
    for device in ("cuda", "cpu"):
        with Workers(None, Budget()) as workers, open_backend(device, modularity_objective(graph), workers) as backend:
            links, factors = backend.upload(genomes.view(np.uint32)), np.ones(len(genomes))
            time, answer = timed(lambda: backend.score(backend.components(links), factors))  # noqa: B023
        seconds.append(time)
        values.append(answer)
    np.testing.assert_array_equal(*values)
    return seconds[0], seconds[1]


def trials(
    graph: gpucd.Graph, methods: list[gpucd.Bsodcs | gpucd.GwoLp], runs: int, n: int, members: int
) -> Iterator[tuple[str, float, float]]:
    for method in methods:
        yield f"{runs:,} runs of `{method.name}`, {graph.n_nodes} nodes", *search(graph, method, runs)
    # Random edges have no locality, which is the hard case for the caches.
    large = from_edges(n, *np.random.default_rng(0).integers(n, size=(2, 10 * n)))
    yield (
        f"decode and score {members} genomes, {large.n_edges:,} edges",
        *evaluate(large, random_genomes(large, members)),
    )
    for name, genome in worst_shapes(n).items():
        yield f"the same, each a {name}", *evaluate(large, np.tile(genome, (members, 1)))


def main() -> None:
    timings = trials(public_graph("football"), [gpucd.Bsodcs(), gpucd.GwoLp()], runs=1000, n=1_000_000, members=64)
    print_table(["job", "GPU", "CPU"], ((job, *(f"{time * 1e3:,.1f} ms" for time in times)) for job, *times in timings))
