"""The LFR generator: its speed and memory beside NetworKit's, 100M edges, and how hard its graphs are."""

import time
from collections.abc import Iterator

import numpy as np

import gpucd
from bench import peers
from bench.common import alone, checked, peak, print_table, timed
from bench.inputs import LFR, from_networkit, mixing, networkit_lfr

MU = 0.4


def generate(n: int, threads: int, with_networkit: bool) -> tuple[float, str, str]:
    make = (
        (lambda n: networkit_lfr(n, MU, threads=threads))
        if with_networkit
        else (lambda n: gpucd.lfr(n, mu=MU, threads=threads, **LFR))
    )
    make(5000)  # imports and loads the code
    seconds, made = timed(lambda: make(n), repeats=1)
    memory = peak()
    return seconds, memory, f"{mixing(*(from_networkit(made) if with_networkit else made)):.4f}"


def speed_rows() -> Iterator[tuple[object, ...]]:
    for n, threads in ((10_000, 1), (100_000, 1), (1_000_000, 1), (1_000_000, 2)):
        (own, *own_figures), (peer, *peer_figures) = (alone(generate, n, threads, flag) for flag in (False, True))
        yield f"{n:,}", threads, f"{own:.3f} s", *own_figures, f"{peer:.2f} s", *peer_figures, f"{peer / own:.0f}"


def generate_and_solve(n: int) -> tuple[int, float, float, str, float]:
    gpucd.detect(gpucd.lfr(5000)[0], method="leiden")
    start = time.perf_counter()
    graph, truth = gpucd.lfr(n, mu=MU, **LFR)
    made = time.perf_counter()
    result = gpucd.detect(graph, method="leiden", device="cpu")
    solved, memory = time.perf_counter(), peak()
    above_truth = checked(graph, result).modularity - result.compare(truth).truth_modularity
    return graph.n_edges, made - start, solved - made, memory, above_truth


def scale_rows() -> Iterator[tuple[object, ...]]:
    first = 0.0
    for n in (1_000_000, 10_000_000):
        edges, making, solving, memory, above_truth = alone(generate_and_solve, n)
        first = first or making + solving
        times = f"{making:.2f} s", f"{solving:.2f} s", f"{(making + solving) / first:.1f}"
        yield f"{edges:,}", *times, memory, f"{above_truth:+.5f}"


def hardness_rows(n: int = 30_000, seeds: int = 5) -> Iterator[tuple[object, ...]]:
    """Each of NetworKit's graphs is paired with one of the same realised mu and mean degree."""
    for asked in (0.3, 0.5, 0.6, 0.65, 0.7, 0.75):
        figures = []
        for seed in range(seeds):
            theirs = from_networkit(networkit_lfr(n, asked, seed))
            mu, degree = mixing(*theirs), 2 * theirs[0].n_edges / n
            ours = gpucd.lfr(n, mu=mu, seed=seed, **{**LFR, "average_degree": degree})
            found = (gpucd.compare(graph, peers.igraph_leiden(graph)(seed)(), truth) for graph, truth in (theirs, ours))
            figures.append([mu, *(comparison.nmi for comparison in found)])
        (mu, *means), (_, *deviations) = np.mean(figures, axis=0), np.std(figures, axis=0, ddof=1)
        yield f"{mu:.3f}", *(f"{mean:.3f} ± {spread:.3f}" for mean, spread in zip(means, deviations, strict=True))


def main() -> None:
    columns = "peak", "realised mu"
    print_table(["nodes", "threads", "gpucd", *columns, "NetworKit", *columns, "times faster"], speed_rows())
    print_table(["edges", "`lfr`", "`leiden`", "both, relative", "peak", "modularity above the truth's"], scale_rows())
    print_table(["realised mu", "NMI on NetworKit's graphs", "on gpucd's"], hardness_rows())
