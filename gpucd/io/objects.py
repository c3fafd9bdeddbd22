"""Other libraries' graphs, matrices and tables."""

import sys
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gpucd.adjacency import UNWEIGHTED, Parts, bad_weight, both_ways, from_matrix
from gpucd.errors import InputError, counted
from gpucd.io.options import Options
from gpucd.io.weights import to_float


def convert(graph: Any, options: Options, nodes: Sequence[Hashable] | None) -> Parts:
    if _is(graph, "cupy", "ndarray") or any(_is(graph, "cupyx.scipy.sparse", name) for name in ("spmatrix", "sparray")):
        graph = graph.get()  # the graph is checked and prepared on the host
    if sparse.issparse(graph) or isinstance(graph, np.ndarray):
        options.refuse_all_but("a matrix")
        matrix = graph if sparse.issparse(graph) else np.asarray(np.ma.filled(graph, 0))
        return from_matrix(matrix, nodes, weighted=options.weighted, directed=options.directed)
    for module, name, converter in (
        ("networkx", "Graph", _from_networkx),
        ("igraph", "Graph", _from_igraph),
        ("pandas", "DataFrame", _from_pandas),
    ):
        if _is(graph, module, name):
            if nodes is not None:
                raise InputError(f"nodes= names the rows of a matrix; a {module} {name} has its own names")
            return converter(graph, options)
    raise InputError(
        f"cannot make a graph from a {type(graph).__name__}: give a SciPy, NumPy or CuPy matrix, a NetworkX or "
        "igraph graph, a pandas table of edges, or a file through gpucd.read_graph"
    )


def _is(value: object, module: str, name: str) -> bool:
    """Whoever holds such an object has imported its library."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _from_pandas(frame: Any, options: Options) -> Parts:
    from gpucd.io.dataframe import from_frame

    return from_frame(frame, options)


def _from_networkx(graph: Any, options: Options) -> Parts:
    options.refuse_all_but("a NetworkX graph", "weight")
    nodes = tuple(graph)
    position = {node: index for index, node in enumerate(nodes)}
    ends: list[int] = []
    values = []
    for tail, head, attributes in graph.edges(data=True):
        ends += position[tail], position[head]
        values.append(attributes.get(options.weight, _ABSENT))
    return _from_multigraph(nodes, np.array(ends, np.int32), values, graph.is_directed(), options)


def _from_igraph(graph: Any, options: Options) -> Parts:
    options.refuse_all_but("an igraph graph", "weight")
    nodes: Sequence[Hashable] = range(graph.vcount())
    if "name" in graph.vs.attributes() and len(set(names := graph.vs["name"]) - {None}) == len(nodes):
        nodes = tuple(names)
    values = graph.es[options.weight] if options.weight in graph.es.attributes() else []
    values = [_ABSENT if value is None else value for value in values]
    return _from_multigraph(nodes, np.array(graph.get_edgelist(), np.int32), values, graph.is_directed(), options)


_ABSENT = 1.0  # the weight of an edge that has none; told from a given 1.0 by its identity


def _from_multigraph(
    nodes: Sequence[Hashable], ends: NDArray[np.int32], values: list[Any], has_arcs: bool, options: Options
) -> Parts:
    """Parallel edges add up, with weights or without, as they do in these libraries' own modularity."""
    tails, heads = ends.reshape(-1, 2).T
    weights, note = np.ones(len(tails)), UNWEIGHTED
    if any(value is not _ABSENT for value in values):
        weights, note = (
            np.array([to_float(value) for value in values]),
            f"weights from the attribute {options.weight!r}",
        )
        if (wrong := ~(weights >= 0)).any():  # a parallel edge could hide it in the sum
            edge = int(wrong.argmax())
            raise bad_weight(nodes[tails[edge]], nodes[heads[edge]], values[edge])
    elif options.names_weight and len(tails):
        raise InputError(f"no edge has the attribute {options.weight!r}")
    if not has_arcs:
        tails, heads = np.minimum(tails, heads), np.maximum(tails, heads)
    arcs = sparse.csr_array((weights, (tails, heads)), shape=(len(nodes), len(nodes)))
    directed = has_arcs if options.directed is None else options.directed
    parts = from_matrix(arcs if has_arcs else both_ways(arcs), nodes, weighted=True, directed=directed, note=note)
    parallel = (f"{counted(len(tails) - arcs.nnz, 'parallel edge')} added up",) if arcs.nnz < len(tails) else ()
    return parts._replace(notes=(*parts.notes, *parallel))
