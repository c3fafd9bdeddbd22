"""python -m bench.calls NAME: one job, on the files in the current folder. Each imports only what it needs.

The folder holds edges.txt, the same graph as graph.npz, and partitions as labels.csv, labels.npy and genomes.npy.
"""

import sys
from pathlib import Path
from typing import Any

RESOLUTIONS = 0.5, 1, 2


def _arrays() -> tuple[Any, Any]:
    import numpy as np
    from scipy import sparse

    return sparse.load_npz("graph.npz"), np.load("labels.npy")


def _own(name: str, *arguments: object, **options: object) -> Any:
    import gpucd

    return getattr(gpucd, name)(*arguments, **options)


def _networkit_file() -> Any:
    from networkit import graphio

    with Path("edges.txt").open(encoding="utf-8") as stream:
        return graphio.EdgeListReader(" ", 0, continuous=stream.read(1).isdigit()).read("edges.txt")


def _networkit_matrix(matrix: Any) -> Any:
    import networkit
    from scipy import sparse

    edges = sparse.triu(matrix, format="coo")
    graph = networkit.Graph(matrix.shape[0], weighted=bool((edges.data != 1).any()))
    return graph.addEdges((edges.data, tuple(ends.astype("uint64") for ends in edges.coords)))


def _plm(graph: Any, resolution: float = 1) -> Any:
    from networkit import community

    return community.PLM(graph, refine=True, gamma=resolution).run().getPartition()


def _networkit_modularity(graph: Any, labels: Any) -> None:
    import networkit

    networkit.community.Modularity().getQuality(networkit.Partition(len(labels), labels.tolist()), graph)


def read_graph() -> None:
    _own("read_graph", "edges.txt")


def peer_read_graph() -> None:
    _networkit_file()


def graph() -> None:
    _own("Graph", _arrays()[0])


def peer_graph() -> None:
    _networkit_matrix(_arrays()[0])


def detect() -> None:
    _own("detect", _arrays()[0], method="leiden")


def peer_detect() -> None:
    _plm(_networkit_matrix(_arrays()[0])).getVector()


def peer_detect_command() -> None:
    from networkit import community

    community.PartitionWriter().write(_plm(_networkit_file()), "found.txt")


def many_runs() -> None:
    _own("detect", _arrays()[0], method="leiden", runs=10_000)


def peer_many_runs() -> None:
    converted = _networkit_matrix(_arrays()[0])
    for _ in range(10_000):
        _plm(converted).getVector()


def sweep() -> None:
    _own("sweep", _arrays()[0], RESOLUTIONS, runs=2, method="leiden")


def peer_sweep() -> None:
    converted = _networkit_matrix(_arrays()[0])
    for resolution in 2 * RESOLUTIONS:
        _plm(converted, resolution).getVector()


def peer_sweep_command() -> None:
    read = _networkit_file()
    for resolution in 2 * RESOLUTIONS:
        _plm(read, resolution).getVector()


def consensus() -> None:
    result = _own("detect", _arrays()[0], method="leiden", runs=4)
    result.consensus()
    result.stability()


def peer_consensus() -> None:
    """The runs alone."""
    converted = _networkit_matrix(_arrays()[0])
    for _ in range(4):
        _plm(converted).getVector()


def modularity() -> None:
    _own("modularity", *_arrays())


def peer_modularity() -> None:
    matrix, labels = _arrays()
    _networkit_modularity(_networkit_matrix(matrix), labels)


def peer_score_command() -> None:
    import pandas as pd

    read = _networkit_file()
    _networkit_modularity(read, pd.read_csv("labels.csv")["community"][: read.numberOfNodes()])


def compare() -> None:
    matrix, labels = _arrays()
    _own("compare", matrix, labels, labels[::-1])


def peer_compare() -> None:
    """Without AMI, which would take scikit-learn minutes."""
    from sklearn import metrics

    labels = _arrays()[1]
    metrics.normalized_mutual_info_score(labels, labels[::-1])
    metrics.adjusted_rand_score(labels, labels[::-1])


def decode() -> None:
    import numpy as np

    _own("decode", np.load("genomes.npy"))


def peer_decode() -> None:
    import numpy as np
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    for genome in np.load("genomes.npy"):
        links = sparse.csr_array((np.ones(len(genome)), genome, np.arange(len(genome) + 1)), shape=2 * genome.shape)
        connected_components(links, directed=False)


if __name__ == "__main__":
    globals()[sys.argv[1]]()
