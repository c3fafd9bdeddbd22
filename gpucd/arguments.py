"""From what users pass to the checked values that the engine takes."""

import os
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gpucd.errors import InputError, SettingsError, check_integer, check_number
from gpucd.graph import Graph, read_graph

_MAX_THREADS = 4096


def as_graph(graph: object, weight: str | None = "weight", directed: bool | None = None) -> Graph:
    if isinstance(graph, str | os.PathLike):
        return read_graph(graph, weight=weight, directed=directed)
    if isinstance(graph, Graph) and weight == "weight" and (directed is None or directed is graph.directed):
        return graph
    return Graph(graph, weight=weight, directed=directed)


def as_resolution(resolution: object) -> float:
    if isinstance(resolution, str):
        raise SettingsError(f"resolution must be a number, or 'auto' in detect, not {resolution!r}")
    return check_number("resolution", resolution, 0)


def as_resolutions(resolutions: object) -> NDArray[np.float64]:
    if isinstance(resolutions, str | bytes) or not np.iterable(resolutions):
        raise SettingsError(f"resolutions must be a list of numbers, not {resolutions!r}")
    given: Iterable[object] = resolutions
    values = [check_number("each resolution", value, 0) for value in given]
    if not values:
        raise SettingsError("resolutions is empty: give at least one")
    return np.unique(values) + 0.0  # never -0


def as_seed(seed: object) -> np.uint64:
    return np.uint64(check_integer("seed", seed) % 2**64)


def as_threads(threads: object) -> int | None:
    return None if threads is None else check_integer("threads", threads, 1, _MAX_THREADS)


def as_memory_limit(limit: object) -> int | None:
    return None if limit is None else int(check_number("memory_limit", limit, 1))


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


def as_links(genomes: NDArray[Any]) -> NDArray[np.uint32]:
    """[members, n] from genomes of either shape."""
    links = as_indices(genomes)
    if links is not None:
        return links
    if genomes.dtype.kind not in "iu":
        raise InputError(f"genomes must hold integers, not {genomes.dtype}")
    n = genomes.shape[-1]
    place = np.argwhere((genomes < 0) | (genomes >= n))[0].tolist()
    raise InputError(f"genomes{place} is {genomes[tuple(place)]}, and must be a node from 0 to {n - 1}")


def as_indices(array: NDArray[Any]) -> NDArray[np.uint32] | None:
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
