"""Where the discs of a picture go."""

import numpy as np
from scipy import linalg
from scipy.sparse.csgraph import shortest_path

from gpucd.backend import Floats

_MOST_PUSHES = 300


def arrange(lengths: Floats, radii: Floats, apart: Floats | float = 0.0) -> Floats:
    """Centres [k, 2] for discs of these radii, widest from left to right, such that none overlap.

    Kamada and Kawai's layout, for the paths along edges of `lengths` [k, k] (0 for no edge), plus `apart`.
    """
    import networkx as nx

    count = len(radii)
    if count < 2:
        return np.zeros((count, 2))
    distances = shortest_path(lengths, directed=False)
    reachable = np.isfinite(distances)
    distances[~reachable] = max(0.8 * distances[reachable].max(), 2.5 * (radii**2).sum() ** 0.5)
    distances += apart
    np.fill_diagonal(distances, 0)
    given = {node: dict(enumerate(row)) for node, row in enumerate(distances.tolist())}
    start = dict(enumerate(_classical_scaling(distances)))
    centres = np.array(list(nx.kamada_kawai_layout(nx.empty_graph(count), given, start).values()))
    gaps = _gaps(centres)[1]
    centres *= (gaps * distances).sum() / (gaps**2).sum()  # NetworkX scales its answer to the unit square
    centres = _separate(centres, radii)
    centres -= centres.mean(axis=0)
    return np.asarray(centres @ linalg.svd(centres, full_matrices=False)[2].T)


def _classical_scaling(distances: Floats) -> Floats:
    """A start that has the overall shape, jittered to part the nodes that it cannot tell apart."""
    squares = distances**2
    centred = squares.mean(axis=0) + squares.mean(axis=1)[:, None] - squares - squares.mean()
    values, vectors = linalg.eigh(centred / 2)
    jitter = np.random.default_rng(0).normal(0, 0.03 * distances.mean(), (len(distances), 2))
    return np.asarray(vectors[:, -2:] * np.sqrt(np.abs(values[-2:])) + jitter)


def _separate(centres: Floats, radii: Floats) -> Floats:
    needed = radii + radii[:, None]
    np.fill_diagonal(needed, 0)
    for _ in range(_MOST_PUSHES):
        offsets, gaps = _gaps(centres)
        if (gaps >= needed).all():
            return centres
        pushes = 0.4 * np.maximum(1.03 * needed - gaps, 0) / np.maximum(gaps, 1e-12)
        centres = centres + np.einsum("ij,ijk->ik", pushes, offsets)
    return np.asarray(centres * (needed / np.maximum(_gaps(centres)[1], 1e-12)).max(initial=1))


def _gaps(centres: Floats) -> tuple[Floats, Floats]:
    offsets = centres[:, None] - centres
    return offsets, np.hypot(offsets[..., 0], offsets[..., 1])
