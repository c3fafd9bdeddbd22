"""The papers' tables: the best of 30 runs, for many disjoint sets of 30 seeds."""

from collections.abc import Iterator

import networkx as nx

import gpucd
from bench.common import checked, print_table
from bench.inputs import public_graph

SETS, RUNS = 20, 30
BEE_PAPER = {"karate": 0.4198, "dolphins": 0.5285, "football": 0.6043, "polbooks": 0.5265}
CASES = [
    ("`bsodcs`", gpucd.Bsodcs(), BEE_PAPER),
    ("`bsodcs`, `neighbours=1`", gpucd.Bsodcs(neighbours=1), BEE_PAPER),
    ("`gwo-lp`", gpucd.GwoLp(), {"dolphins": 0.5277}),
]


def rows() -> Iterator[tuple[object, ...]]:
    for title, method, published in CASES:
        for name, target in published.items():
            graph = public_graph(name)
            values = checked(graph, gpucd.detect(graph, method=method, runs=SETS * RUNS)).run_modularity
            bests = values.reshape(SETS, RUNS).max(axis=1)
            spread = f"{bests.min():.4f} to {bests.max():.4f}"
            sets, runs = (bests.round(4) >= target).sum(), (values.round(4) >= target).mean()
            yield title, name, target, spread, f"{sets} of {SETS}", f"{runs:.0%}", f"{values.mean():.4f}"


def harder_rows() -> Iterator[tuple[object, ...]]:
    """Where the published methods give out."""
    for name in ("adjnoun", "jazz", "celegans_metabolic", "email", "power"):
        graph = public_graph(name)
        values = [checked(graph, gpucd.detect(graph, method=m, runs=RUNS)).modularity for m in ("bsodcs", "gwo-lp")]
        peer = nx.from_scipy_sparse_array(graph.adjacency)
        values.append(nx.community.modularity(peer, nx.community.louvain_communities(peer, seed=0)))
        yield name, f"{graph.n_nodes:,}", *(f"{value:.4f}" for value in values)


def main() -> None:
    print_table(["method", "graph", "paper", "best of 30", "sets that reach it", "runs that do", "mean run"], rows())
    print_table(["graph", "nodes", "`bsodcs`", "`gwo-lp`", "Louvain"], harder_rows())
