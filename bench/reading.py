"""From files and objects to graphs, beside igraph's and NetworKit's readers; and what the other objectives cost."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

import gpucd
from bench.common import alone, peak, print_table, timed
from bench.inputs import LFR

Reader = Callable[[str], int]  # gives the number of edges


def igraph_reader(kind: str) -> Reader:
    import igraph

    readers = {"names": partial(igraph.Graph.Read_Ncol, directed=False), "graphml": igraph.Graph.Read_GraphML}
    readers |= {
        "weights": readers["names"],
        "digits": readers["names"],
        "gml": igraph.Graph.Read_GML,
        "pajek": igraph.Graph.Read_Pajek,
    }
    return lambda path: readers.get(kind, partial(igraph.Graph.Read_Edgelist, directed=False))(path).ecount()


def networkit_reader(kind: str) -> Reader:
    from networkit import graphio

    def read(path: str) -> int:
        if kind == "metis":
            return graphio.METISGraphReader().read(path).numberOfEdges()
        return graphio.EdgeListReader(" ", 0, continuous=kind != "names").read(path).numberOfEdges()

    return read


def own_reader(_: str) -> Reader:
    return lambda path: gpucd.read_graph(path).n_edges


READERS = {"gpucd": own_reader, "igraph": igraph_reader, "NetworKit": networkit_reader}


def write(graph: gpucd.Graph, kind: str, path: Path) -> None:
    """`kind` is a format, or a kind of edge list."""
    import igraph
    import pandas as pd

    matrix, chance = graph.adjacency, np.random.default_rng(0)
    ends = np.column_stack(sparse.triu(matrix, format="coo").coords)
    if kind == "metis":
        rows = (" ".join(map(str, row.tolist())) for row in np.split(matrix.indices + 1, matrix.indptr[1:-1]))
        path.write_text(f"{graph.n_nodes} {graph.n_edges}\n" + "\n".join(rows) + "\n")
    elif kind in ("gml", "graphml", "pajek"):
        igraph.Graph(graph.n_nodes, ends).write(str(path), kind)
    else:
        table = pd.DataFrame(ends if kind == "sorted" else chance.permuted(chance.permutation(ends), axis=1))
        table = "n" + table.astype(str) if kind == "names" else table
        table = table.assign(weight=chance.random(len(table)).round(4) + 1) if kind == "weights" else table
        table = table.assign(weight=chance.random(len(table))) if kind == "digits" else table
        table.to_csv(path, sep=" ", header=False, index=False)


def time_reader(name: str, kind: str, small: str, large: str) -> tuple[float, int, str]:
    read = READERS[name](kind)
    read(small)  # imports and loads the code
    return *timed(lambda: read(large), repeats=1), peak()


def file_row(graph: gpucd.Graph, kind: str, title: str, *peers: str) -> tuple[object, ...]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{size}.{kind}") for size in ("small", "large")]
        for source, path in zip((gpucd.lfr(1000)[0], graph), paths, strict=True):
            write(source, kind, path)
        figures = {name: alone(time_reader, name, kind, *map(str, paths)) for name in ("gpucd", *peers)}
    assert {edges for _, edges, _ in figures.values()} == {graph.n_edges}
    times = (f"{figures[name][0]:.2f} s" if name in figures else "" for name in READERS)
    ratio = min(figures[name][0] for name in peers) / figures["gpucd"][0]
    return title, f"{graph.n_edges:,}", *times, f"{ratio:.1f}", figures["gpucd"][2]


def file_rows(large: gpucd.Graph, medium: gpucd.Graph) -> Iterator[tuple[object, ...]]:
    yield file_row(large, "sorted", "edge list, sorted", "igraph", "NetworKit")
    yield file_row(large, "shuffled", "edge list, shuffled", "igraph", "NetworKit")
    yield file_row(large, "metis", "METIS", "NetworKit")
    for kind, title in (("weights", "real weights"), ("digits", "weights of 17 digits"), ("names", "names")):
        for graph in (medium, large):
            yield file_row(graph, kind, f"edge list with {title}", "igraph", "NetworKit")
    for kind, title in (("gml", "GML"), ("graphml", "GraphML"), ("pajek", "Pajek")):
        yield file_row(medium, kind, title, "igraph")


def cycle_seconds(graph: gpucd.Graph, repeats: int = 2, **options: Any) -> float:
    """The first repeat also builds the objective, so the least leaves that out."""
    return timed(partial(gpucd.detect, graph, method=gpucd.Leiden(cycles=1), threads=1, **options), repeats)[0]


def matrix_row(graph: gpucd.Graph) -> tuple[object, ...]:
    seconds, converted = timed(partial(gpucd.Graph, graph.adjacency.copy()), 3)
    assert (converted.n_edges, converted.directed) == (graph.n_edges, False)
    cycle = cycle_seconds(converted)
    return f"{graph.n_edges:,}", f"{seconds:.2f} s", f"{cycle:.2f} s", f"{seconds / cycle:.2f}"


def objective_rows(graph: gpucd.Graph) -> Iterator[tuple[object, ...]]:
    upper = sparse.triu(graph.adjacency, format="coo")
    ends = np.random.default_rng(0).permuted(np.column_stack(upper.coords), axis=1)
    arcs = gpucd.Graph(sparse.coo_array((upper.data, tuple(ends.T)), shape=upper.shape))
    density = 2 * graph.n_edges / graph.n_nodes**2  # at which CPM expects as much as modularity does
    jobs = {
        "modularity": (graph, {}),
        "directed": (arcs, {}),
        "CPM": (graph, {"objective": "cpm", "resolution": density}),
    }
    rounds = [[cycle_seconds(given, 1, **options) for given, options in jobs.values()] for _ in range(7)]
    least = np.min(rounds, axis=0)
    yield from (
        (name, f"{seconds:.3f} s", f"{seconds / least[0]:.2f}") for name, seconds in zip(jobs, least, strict=True)
    )


def main() -> None:
    large, medium = (gpucd.lfr(n, **LFR)[0] for n in (1_000_000, 100_000))
    print_table(["file", "edges", *READERS, "times faster", "gpucd's peak"], file_rows(large, medium))
    print_table(["edges", "`Graph(matrix)`", "one cycle", "ratio"], [matrix_row(large)])
    print_table(["objective", "one cycle", "relative"], objective_rows(medium))
