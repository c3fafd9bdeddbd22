"""The files that the jobs read, and plain readings of what they leave behind."""

import pickle
import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd
from scipy import sparse

import gpucd
from bench.inputs import random_genomes
from bench.wide.given import ANSWER
from bench.wide.process import LOG
from bench.wide.shapes import SHAPES
from gpucd.generator.settings import make_settings

STUDY = 'runs = 2\n[[graphs]]\nfile = "edges.txt"\n[[methods]]\nmethod = "leiden"\n'


def prepare(shape: str, edges: int, folder: Path) -> int:
    """Write the files, and return the number of nodes."""
    graph = SHAPES[shape](edges)
    upper, names = sparse.triu(graph.adjacency, format="coo"), pd.Series(graph.nodes)
    table = pd.DataFrame({end: names.to_numpy()[nodes] for end, nodes in zip("ab", upper.coords, strict=True)})
    table = table.assign(weight=upper.data) if (upper.data != 1).any() else table
    table.to_csv(folder / "edges.txt", sep=" ", header=False, index=False)
    sparse.save_npz(folder / "graph.npz", graph.adjacency, compressed=False)
    if shape == "lfr":
        np.save(folder / "labels.npy", labels := np.arange(graph.n_nodes) % 100)
        pd.DataFrame({"node": names, "community": labels}).to_csv(folder / "labels.csv", index=False)
        np.save(folder / "genomes.npy", random_genomes(graph, 8))
        made = make_settings(graph.n_nodes, 0.3, 20, None, None, None, 2, 1)
        np.save(folder / "settings.npy", [graph.n_nodes, 20, made.max_degree, made.min_community, made.max_community])
        (folder / "study.toml").write_text(STUDY, encoding="utf-8")
    return graph.n_nodes


def returned(folder: Path) -> Any:
    return pickle.loads((folder / ANSWER).read_bytes())


def printed(folder: Path) -> float:
    return float(re.findall(r"modularity\D*?(-?\d\.\d+)", (folder / LOG).read_text(encoding="utf-8"))[0])


def returned_modularity(folder: Path) -> float:
    return float(gpucd.reference.modularity(gpucd.Graph(sparse.load_npz(folder / "graph.npz")), [returned(folder)])[0])


def written_modularity(folder: Path) -> float:
    """Of gpucd's table of nodes and communities."""
    return _modularity(_edges(folder), pd.read_csv(folder / "found.csv", index_col="node")["community"])


def claimed_modularity(folder: Path) -> float:
    """The same, which must be what the command printed."""
    np.testing.assert_allclose(value := written_modularity(folder), printed(folder), atol=1e-6)
    return value


def plotted_modularity(folder: Path) -> float:
    assert (folder / "found.png").read_bytes().startswith(b"\x89PNG")
    return claimed_modularity(folder)


def swept_modularity(folder: Path) -> float:
    """At the middle one of three resolutions."""
    return _modularity(_edges(folder), pd.read_csv(folder / "found.csv", index_col="node").iloc[:, 1])


def gexf_modularity(folder: Path) -> float:
    nodes = ElementTree.parse(folder / "found.gexf").iterfind(".//{*}node")
    labels = {int(node.get("id")): node.find(".//{*}attvalue").get("value") for node in nodes}
    return _modularity(_edges(folder), pd.Series(labels))


def study_modularity(folder: Path) -> float:
    return float(pd.read_csv(folder / "study" / "runs.csv")["modularity"].max())


def made_edges(folder: Path) -> int:
    return (folder / "found.csv").read_bytes().count(b"\n") - 1


def peers_written_modularity(folder: Path) -> float:
    """Of a label on each line. Where a peer does not take the nodes for numbers, it counts them as they appear."""
    edges, labels = _edges(folder), pd.read_csv(folder / "found.txt", header=None)[0]
    in_order = labels.set_axis(pd.unique(edges[[0, 1]].to_numpy().ravel())) if returned(folder) else labels
    return _modularity(edges, in_order)


def _edges(folder: Path) -> pd.DataFrame:
    return pd.read_csv(folder / "edges.txt", sep=" ", header=None)


def _modularity(edges: pd.DataFrame, labels: pd.Series) -> float:
    shares = edges[2] / edges[2].sum() if 2 in edges else pd.Series(1 / len(edges), edges.index)
    tails, heads = (labels.loc[edges[end]].to_numpy() for end in (0, 1))
    totals = shares.groupby(tails).sum().add(shares.groupby(heads).sum(), fill_value=0) / 2
    return float(shares[tails == heads].sum() - totals @ totals)
