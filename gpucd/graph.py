"""The graph value."""

import os
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from scipy import sparse

from gpucd.adjacency import UNWEIGHTED, Parts, from_matrix, is_all_ones
from gpucd.errors import InputError, counted
from gpucd.io.objects import convert
from gpucd.io.options import Options
from gpucd.io.read import read


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Graph:
    """A graph with positive weights, checked once so that it can be used many times.

    As in NetworkX, parallel edges add up, and an undirected loop of weight w is stored as w and adds 2w to the
    degree. An edge of weight zero is no edge.

    Args:
        graph: A SciPy, NumPy or CuPy matrix, a NetworkX or igraph graph, or a pandas table of edges or of
            adjacency. It is never changed.
        weight: The edge attribute or column that holds the weights. None ignores weights.
        directed: By default, as the object says; a matrix is directed unless it is symmetric. False folds each
            arc into an edge.
        nodes: Names for a matrix's rows.
        source: The column of a table that holds each edge's first node.
        target: The column that holds the second.
    """

    nodes: Sequence[Hashable]
    adjacency: sparse.csr_array  # float64 [n, n], from row to column; rows sorted, read-only
    n_edges: int  # loops included; if directed, each way counts
    directed: bool
    notes: tuple[str, ...]  # where the weights came from, and then what was merged or left out
    path: Path | None  # the file that it was read from, which no result may replace

    def __init__(
        self,
        graph: object,
        /,
        *,
        weight: str | None = "weight",
        directed: bool | None = None,
        nodes: Sequence[Hashable] | None = None,
        source: str | None = None,
        target: str | None = None,
    ) -> None:
        options = Options(weight=weight, directed=directed, source=source, target=target)
        if not isinstance(graph, Graph):
            self._keep(convert(graph, options, nodes))
            return
        options.refuse_all_but("a Graph")
        directed = graph.directed if directed is None else directed
        nodes = graph.nodes if nodes is None else nodes
        note = graph.notes[0] if options.weighted else UNWEIGHTED
        self._keep(
            from_matrix(graph.adjacency, nodes, weighted=options.weighted, directed=directed, note=note), graph.path
        )

    @classmethod
    def trusted(cls, parts: Parts, path: Path | None = None) -> Self:
        """Take over what gpucd itself has made or checked, with no copy."""
        graph = cls.__new__(cls)
        graph._keep(parts, path)
        return graph

    @classmethod
    def numbered(cls, adjacency: sparse.csr_array) -> Self:
        """Take over an undirected adjacency that gpucd has made, on the nodes 0 to n - 1."""
        note = UNWEIGHTED if is_all_ones(adjacency) else "weighted"
        return cls.trusted(Parts(range(adjacency.shape[0]), adjacency, False, (note,)))

    def _keep(self, parts: Parts, path: Path | None = None) -> None:
        matrix = parts.matrix
        for array in (matrix.data, matrix.indices, matrix.indptr):
            array.flags.writeable = False
        n_edges = matrix.nnz if parts.directed else (matrix.nnz + int(np.count_nonzero(matrix.diagonal()))) // 2
        vars(self).update(
            nodes=parts.nodes, adjacency=matrix, n_edges=n_edges, directed=parts.directed, notes=parts.notes, path=path
        )

    @property
    def n_nodes(self) -> int:
        return len(self.nodes)

    @property
    def summary(self) -> str:
        """What was read, in one line."""
        sizes = counted(self.n_nodes, "node"), counted(self.n_edges, "edge")
        return ", ".join((*sizes, "directed" if self.directed else "undirected", *self.notes))

    def figures(self) -> dict[str, object]:
        """The same as plain values for JSON."""
        return {"nodes": self.n_nodes, "edges": self.n_edges, "directed": self.directed, "notes": list(self.notes)}

    def __repr__(self) -> str:
        return f"Graph({self.summary})"


def read_graph(
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    weight: str | None = "weight",
    directed: bool | None = None,
    header: bool | None = None,
    source: str | None = None,
    target: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    names: str | None = None,
) -> Graph:
    """Read a graph from a file, plain or as .gz, .bz2 or .xz. The path "-" is standard input.

    Args:
        path: The file.
        format: "edgelist", "matrix", "excel", "parquet", "metis", "mtx", "npz", "gml", "graphml", "gexf" or
            "pajek". By default the content and the suffix tell.
        weight: The column or edge attribute that holds the weights. None ignores weights.
        directed: By default, as the file says; an edge list that does not say is undirected.
        header: Whether a table's first row names its columns, where the file leaves that open.
        source: The column that holds each edge's first node, by name or as "1", "2" and so on.
        target: The column that holds the second.
        separator: "comma", "semicolon", "tab" or "space". By default the first rows tell.
        sheet: The sheet of a workbook.
        names: The node attribute that names the nodes, such as "id" or "label".

    Raises:
        InputError: With the file, the line and the cause, for a file that is broken or ambiguous.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"read_graph takes the path of a file, not a {type(path).__name__}")
    options = Options(format, weight, directed, header, source, target, separator, sheet, names)
    return Graph.trusted(read(path, options), Path(path).absolute())
