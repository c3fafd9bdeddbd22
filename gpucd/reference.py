"""Decoding and the objective in plain NumPy and SciPy: slow, short, and what the backends are tested against."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.sparse import csgraph

from gpucd.graph import Graph


def decode(genomes: ArrayLike) -> NDArray[np.int32]:
    """Label the components of the links node -> genomes[member, node], in the order of their first nodes."""
    targets = np.asarray(genomes, np.int64)
    members, n = targets.shape
    cells = members * n
    # All members side by side, as one block-diagonal graph.
    heads = (targets + n * np.arange(members)[:, None]).ravel()
    links = sparse.csr_array((np.ones(cells), heads, np.arange(cells + 1)), shape=(cells, cells))
    labels = csgraph.connected_components(links, directed=False)[1].reshape(members, n)
    return labels - labels[:, :1]


def quality(graph: Graph, labels: ArrayLike, sizes: ArrayLike, factors: ArrayLike) -> NDArray[np.float64]:
    """The general objective of each row of `labels` (0 to n - 1), for node sizes as in `gpucd.objective`."""
    population = np.asarray(labels, np.int64)
    members, n = population.shape
    if graph.n_edges == 0:
        return np.zeros(members)

    # With B the signed incidence matrix and L one column of labels per member, B L is zero on internal edges.
    edges = graph.adjacency.tocoo() if graph.directed else sparse.triu(graph.adjacency, format="coo")
    identity = sparse.eye_array(n, dtype=np.int64, format="csr")
    incidence = identity[edges.row] - identity[edges.col]
    internal = edges.data @ (incidence @ population.T == 0) / edges.data.sum()

    # With S the members' one-hot labels side by side, S^T k gives every community's size.
    columns = (population + n * np.arange(members)[:, None]).T.ravel()
    one_hot = sparse.csr_array((np.ones(members * n), columns, members * np.arange(n + 1)), shape=(n, members * n))
    node_sizes = np.asarray(sizes, np.float64).T
    shares = one_hot.T @ (node_sizes / node_sizes.sum(axis=0))
    expected = (shares[:, 0] * shares[:, -1]).reshape(members, n).sum(axis=1)
    return np.asarray(internal - np.asarray(factors) * expected)


def modularity(graph: Graph, labels: ArrayLike, resolution: float = 1.0) -> NDArray[np.float64]:
    """The modularity of each row of `labels` (0 to n - 1)."""
    if graph.directed:
        return quality(graph, labels, [graph.adjacency.sum(axis=1), graph.adjacency.sum(axis=0)], resolution)
    degrees = graph.adjacency.sum(axis=1) + graph.adjacency.diagonal()
    return quality(graph, labels, [degrees], resolution)
