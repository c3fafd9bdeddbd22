"""What gpucd's process and a peer's share: the inputs, and the way back for an answer. Imports wait for their use."""

import pickle
from pathlib import Path
from typing import Any

RESOLUTIONS = 0.5, 2, 1
MANY_RUNS = 10_000
ANSWER = "found.pickle"


def matrix() -> Any:
    from scipy import sparse

    return sparse.load_npz("graph.npz")


def array(name: str) -> Any:
    import numpy as np

    return np.load(f"{name}.npy")


def cells() -> Any:
    import anndata
    from scipy import sparse

    neighbours = sparse.csr_matrix(matrix())
    return anndata.AnnData(sparse.csr_matrix((neighbours.shape[0], 1)), obsp={"connectivities": neighbours})


def louvain_in_networkx(backend: str) -> list[int]:
    import networkx as nx

    graph = nx.from_scipy_sparse_array(matrix())
    found = nx.community.louvain_communities(graph, seed=0, backend=backend)
    label_of = {node: label for label, community in enumerate(found) for node in community}
    return [label_of[node] for node in graph]


def leave(answer: Any) -> None:
    Path(ANSWER).write_bytes(pickle.dumps(answer))
