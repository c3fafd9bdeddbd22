"""From what users pass to the checked values that the engine takes."""

import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gpucd.errors import InputError, SettingsError, check_integer, check_number
from gpucd.graph import Graph
from gpucd.io import read_graph

_MAX_THREADS = 4096


def as_graph(source: object, weight: str | None) -> Graph:
    if isinstance(source, str | os.PathLike):
        return read_graph(source, weight=weight)
    return source if isinstance(source, Graph) and weight == "weight" else Graph(source, weight=weight)


def as_resolution(resolution: object) -> float:
    return check_number("resolution", resolution, 0)


def as_seed(seed: object) -> np.uint64:
    return np.uint64(check_integer("seed", seed) % 2**64)


def as_threads(threads: object) -> int | None:
    return None if threads is None else check_integer("threads", threads, 1, _MAX_THREADS)


def as_time_limit(seconds: object) -> float:
    if seconds is None:
        return np.inf
    limit = check_number("time_limit", seconds, 0)
    if limit == 0:
        raise SettingsError("time_limit must be more than 0 seconds; leave it out for no limit")
    return limit


def as_rows(name: str, values: ArrayLike) -> NDArray[Any]:
    """An array of one or two dimensions."""
    try:
        array = np.asarray(values)
        if array.dtype.kind == "U":  # NumPy has made 1 and "1" the same, and a word of NaN
            array = np.asarray(values, object)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of shape [n] or [members, n]: {error}") from None
    if array.ndim not in (1, 2):
        found = f"shape {array.shape}" if array.ndim else f"a {type(values).__name__}"
        raise InputError(f"{name} must be an array of shape [n] or [members, n], not {found}")
    return array


def check_order(labels: Any, graph: Graph) -> None:
    """Refuse a pandas Series that is indexed by the nodes in another order, as its position would be used."""
    index = labels.index.tolist() if hasattr(labels, "reindex") and labels.ndim == 1 else None
    if index is not None and index != list(graph.nodes) and set(index) == set(graph.nodes):
        raise InputError(
            "the labels' index holds the nodes in another order than the graph's: pass "
            "labels.loc[list(graph.nodes)] to match them by name, or labels.to_numpy() to match them by position"
        )


def as_initial(labels: ArrayLike, graph: Graph, runs: int) -> NDArray[np.uint32]:
    """[runs, n] from one row for all runs, or one for each."""
    rows = as_labels(as_rows("initial", labels), graph.n_nodes)
    check_order(labels, graph)
    if len(rows) not in (1, runs):
        raise InputError(f"initial has {len(rows):,} rows: give one, or one for each of the {runs:,} runs")
    return np.broadcast_to(rows, (runs, graph.n_nodes))


def as_links(genomes: NDArray[Any]) -> NDArray[np.uint32]:
    """[members, n] from genomes of either shape."""
    links = _as_indices(genomes)
    if links is not None:
        return links
    if genomes.dtype.kind not in "iu":
        raise InputError(f"genomes must hold integers, not {genomes.dtype}")
    n = genomes.shape[-1]
    place = np.argwhere((genomes < 0) | (genomes >= n))[0].tolist()
    raise InputError(f"genomes{place} is {genomes[tuple(place)]}, and must be a node from 0 to {n - 1}")


def as_labels(labels: NDArray[Any], n: int) -> NDArray[np.uint32]:
    """[members, n] below n, from labels of either shape and any values."""
    if labels.size and isinstance(labels.flat[0], set | frozenset):
        raise InputError("labels must give each node's community, not each community's set of nodes")
    if labels.shape[-1] != n:
        raise InputError(f"the graph has {n:,} nodes, and {labels.shape[-1]:,} labels were given for them")
    indices = _as_indices(labels)
    if indices is not None:
        return indices
    import pandas as pd

    codes = np.array([pd.factorize(row)[0] for row in np.atleast_2d(labels)])
    if codes.min() < 0:
        raise InputError(f"the label of the node at position {np.argwhere(codes < 0)[0, 1]} is missing")
    return codes.astype(np.uint32)


def _as_indices(array: NDArray[Any]) -> NDArray[np.uint32] | None:
    """The rows as uint32, copied only if need be, or None unless all values are integers from 0 to n - 1."""
    rows = np.atleast_2d(array)
    if rows.size == 0:
        return np.empty(rows.shape, np.uint32)
    if rows.dtype.kind not in "iu":
        return None
    # Read as unsigned, a negative value is a large one, so one pass checks both ends.
    unsigned = rows.view(np.uint32) if rows.dtype == np.int32 else rows
    if unsigned.max() >= rows.shape[1] or (unsigned.dtype.kind == "i" and unsigned.min() < 0):
        return None
    return np.require(unsigned, np.uint32, ["C", "A", "W"])
