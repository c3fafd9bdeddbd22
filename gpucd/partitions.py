"""From labels as users hold them, by position or by name, to rows in the order of a graph's nodes."""

import os
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpucd.arguments import as_indices, as_rows
from gpucd.errors import InputError
from gpucd.graph import Graph


def as_labels(name: str, labels: object, graph: Graph) -> NDArray[np.uint32]:
    """[n] or [members, n], with values below n. `name` is the argument's."""
    given, n = as_rows(name, _in_order(name, labels, graph)), graph.n_nodes
    if given.shape[-1] != n:
        hint = "; if each row is a community, give it as a set" if given.ndim == 2 and given.size == n else ""
        raise InputError(f"the graph has {n:,} nodes, and {given.shape[-1]:,} labels were given for them{hint}")
    rows = as_indices(given)
    if rows is None:
        codes = np.array([_codes(name, row) for row in np.atleast_2d(given)])
        if codes.min() < 0:
            raise InputError(f"the label of the node at position {np.argwhere(codes < 0)[0, 1]} is missing")
        rows = codes.astype(np.uint32)
    return rows.reshape(given.shape)


def as_partition(name: str, labels: object, graph: Graph) -> NDArray[np.uint32]:
    """[n]"""
    row = as_labels(name, labels, graph)
    if row.ndim != 1:
        raise InputError(f"{name} must be one partition, of shape [n], not an array of shape {row.shape}")
    return row


def as_initial(labels: object, graph: Graph, runs: int) -> NDArray[np.uint32]:
    """[runs, n] from one row for all runs, or one for each."""
    rows = np.atleast_2d(as_labels("initial", labels, graph))
    if len(rows) not in (1, runs):
        raise InputError(f"initial has {len(rows):,} rows: give one, or one for each of the {runs:,} runs")
    return np.broadcast_to(rows, (runs, graph.n_nodes))


def _in_order(name: str, labels: Any, graph: Graph) -> Any:
    if isinstance(labels, str | os.PathLike):
        from gpucd.io.labels import read_labels  # imports pandas

        return read_labels(Path(labels), graph.nodes)
    labels = list(labels) if isinstance(labels, Iterator) else labels
    named = _names_and_labels(labels, graph)
    if named is None:
        return labels
    from gpucd.io.names import as_index, rows_of

    codes = _codes(name, as_index(named[1]))
    try:
        return codes[rows_of(named[0], codes, graph.nodes, name)]
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _codes(name: str, labels: Any) -> NDArray[np.intp]:
    """Equal labels get equal numbers, and missing ones -1."""
    import pandas as pd

    try:
        return np.asarray(pd.factorize(labels)[0])
    except TypeError:
        cause = "each node's label must be one number or string; to give each community's nodes, pass a list of sets"
        raise InputError(f"{name}: {cause}") from None


def _is_reordered_count(graph: Graph) -> bool:
    """Whether the nodes are 0 to n - 1, however spelled, but perhaps not in that order."""
    from gpucd.io.columns import plain_name

    if isinstance(graph.nodes, range) and graph.nodes.step > 0:
        return False
    return {plain_name(str(node)) for node in graph.nodes} == set(map(str, range(graph.n_nodes)))


def _names_and_labels(labels: Any, graph: Graph) -> tuple[Any, Any] | None:
    """None for labels that go by position."""
    if isinstance(labels, Mapping):
        return list(labels), list(labels.values())
    if hasattr(labels, "run_labels"):  # a Result
        return labels.nodes, labels.labels
    if hasattr(labels, "columns") and labels.shape[1] != graph.n_nodes:  # else it is a population, a row for each
        columns = list(labels.columns)
        if columns.count("node") != 1 or columns.count("community") != 1:
            raise InputError(f"a table of labels needs one column named node and one named community, not {columns}")
    if {"node", "community"} <= set(getattr(labels, "columns", ())):
        return labels["node"], labels["community"]
    if hasattr(labels, "reindex") and labels.ndim == 1:  # a Series, whose index may be no more than a count
        counts = range(graph.n_nodes)
        if np.array_equal(labels.index, counts) and not _is_reordered_count(graph):
            return None
        return labels.index, labels
    if (
        isinstance(labels, Collection)
        and getattr(labels, "ndim", 1) == 1
        and len(labels)
        and all(isinstance(part, set | frozenset) for part in labels)
    ):
        return [node for part in labels for node in part], np.repeat(np.arange(len(labels)), list(map(len, labels)))
    return None
