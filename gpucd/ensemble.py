"""The consensus of a call's runs, and the searches that it takes. These run on the CPU, whatever made the runs."""

import math
from itertools import count

import numpy as np
from scipy import sparse

from gpucd.adjacency import Parts, both_ways
from gpucd.analysis.consensus import Labels, consensus
from gpucd.cpu.backend import CpuBackend
from gpucd.graph import Graph
from gpucd.labelling import number_by_size
from gpucd.methods import Leiden
from gpucd.methods.protocol import Problem
from gpucd.objective import OBJECTIVES, modularity_objective
from gpucd.search import search_quietly
from gpucd.workers import Workers

RUNS_PER_ROUND = 8


def find_consensus(
    workers: Workers, graph: Graph, objective: str, resolution: float, labels: Labels, threshold: float
) -> Labels:
    """[1, n], with 0 for the largest community."""
    # Keeping the factor keeps the balance of the objective's two terms while the votes thin the edges out.
    factors = OBJECTIVES[objective](graph).factors(np.full(RUNS_PER_ROUND, resolution))
    first_seeds = count(0, RUNS_PER_ROUND)

    def solve(arcs: sparse.csr_array, group_of: Labels) -> Labels:
        matrix = arcs if graph.directed else both_ways(arcs)
        voted = modularity_objective(Graph.trusted(Parts(range(arcs.shape[0]), matrix.copy(), graph.directed, ())))
        if objective == "cpm":
            voted = voted.with_sizes(np.bincount(group_of).astype(np.int64)[None])
        seeds = np.arange(RUNS_PER_ROUND, dtype=np.uint64) + next(first_seeds)
        return search_quietly(Problem(voted, CpuBackend(voted, workers), workers), Leiden(), seeds, factors)

    arcs = graph.adjacency if graph.directed else sparse.csr_array(sparse.triu(graph.adjacency))
    relative = np.ldexp(arcs.data, -math.frexp(arcs.data.max(initial=0))[1])  # so that no sum overflows
    arcs = sparse.csr_array((relative, arcs.indices, arcs.indptr), shape=arcs.shape)
    found, numbered = consensus(workers, arcs, labels, threshold, solve), np.empty((1, graph.n_nodes), np.int32)
    number_by_size(workers, found.astype(np.uint32)[None], numbered)
    return numbered
