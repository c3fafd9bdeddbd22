"""`gpucd.decode` then `gpucd.modularity` on one thread, against SciPy."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

import gpucd
from bench.common import print_table, timed
from bench.inputs import lfr_graph, public_graph, random_genomes, worst_shapes
from gpucd import reference

_CELLS = 3_200_000  # members x nodes, of every population here


def population(graph: gpucd.Graph) -> NDArray[np.int32]:
    return random_genomes(graph, max(round(_CELLS / graph.n_nodes), 1))


def evaluate(graph: gpucd.Graph, genomes: NDArray[np.int32]) -> NDArray[np.float64]:
    return np.asarray(gpucd.modularity(graph, gpucd.decode(genomes, threads=1), threads=1))


def one_hot_products(graph: gpucd.Graph, genomes: NDArray[np.int32], batch: int) -> NDArray[np.float64]:
    """csgraph's components, then trace(S^T A S) and S^T k for `batch` members side by side."""
    adjacency, n, values = graph.adjacency, graph.n_nodes, []
    degrees = adjacency.sum(axis=1)
    for first in range(0, len(genomes), batch):
        labels = reference.decode(genomes[first : first + batch])
        members, width = len(labels), labels.max() + 1
        columns = (labels + width * np.arange(members, dtype=np.int32)[:, None]).T.ravel()
        starts = members * np.arange(n + 1, dtype=np.int32)
        one_hot = sparse.csr_array((np.ones(labels.size), columns, starts), shape=(n, members * width))
        internal = (adjacency @ one_hot).multiply(one_hot).sum(axis=0) / degrees.sum()
        expected = (one_hot.T @ degrees / degrees.sum()) ** 2
        values.append((internal - expected).reshape(members, width).sum(axis=1))
    return np.concatenate(values)


def compare(name: str, graph: gpucd.Graph) -> tuple[object, ...]:
    genomes = population(graph)
    seconds, values = timed(lambda: evaluate(graph, genomes), 15)
    # One-hot products are timed on the whole population, and again in the batches that suit SciPy best.
    batches = [len(genomes), *{max(cells // graph.n_nodes, 1) for cells in (30_000, 300_000)}]
    calls = [partial(one_hot_products, graph, genomes, batch) for batch in batches]
    calls.append(lambda: reference.modularity(graph, reference.decode(genomes)))
    times, answers = zip(*(timed(call, 2) for call in calls), strict=True)
    np.testing.assert_allclose(answers, [values] * len(calls), atol=1e-10)
    ratios = (f"{time / seconds:.0f}" for time in (times[0], min(times[:-1]), times[-1]))
    return name, f"{graph.n_edges:,}", f"{len(genomes):,}", f"{seconds / len(genomes) * 1e6:,.2f} µs", *ratios


def shapes() -> Iterator[tuple[object, ...]]:
    for name, genome in worst_shapes(1_000_000).items():
        seconds, labels = timed(partial(gpucd.decode, genome, threads=1))
        scipy_seconds, expected = timed(partial(reference.decode, [genome]))
        np.testing.assert_array_equal(labels, expected[0])
        yield name, f"{seconds * 1e3:.1f} ms", f"{scipy_seconds * 1e3:.1f} ms"


def main() -> None:
    graphs = {name: public_graph(name) for name in ("football", "astro-ph")} | {"LFR": lfr_graph(100_000)}
    graphs |= {name: public_graph(name) for name in ("jazz", "as-22july06", "luxembourg.osm")}
    print_table(
        ["graph", "edges", "genomes", "time each", "one-hot", "one-hot, best batch", "`gpucd.reference`"],
        (compare(name, graph) for name, graph in graphs.items()),
    )
    print_table(["genome of 1,000,000 nodes", "`gpucd.decode`", "csgraph"], shapes())
