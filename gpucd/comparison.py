"""A partition beside the true one."""

from dataclasses import dataclass

import numpy as np

from gpucd import arguments
from gpucd.analysis.agreement import agreement, community_sizes
from gpucd.budget import Budget
from gpucd.cpu.score import score
from gpucd.objective import modularity_objective
from gpucd.partitions import as_partition
from gpucd.workers import Workers


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """The three measures are 1 for equal partitions. AMI and ARI are about 0 for unrelated ones, and NMI is not."""

    nmi: float
    ami: float
    ari: float
    modularity: float
    truth_modularity: float
    resolution: float  # of both modularities
    n_communities: int
    truth_communities: int


def compare(
    graph: object,
    labels: object,
    truth: object,
    *,
    resolution: float = 1.0,
    weight: str | None = "weight",
    directed: bool | None = None,
    threads: int | None = None,
) -> Comparison:
    """The NMI, AMI and ARI of two partitions of a graph, and the modularity of both.

    Each is an array in the order of the graph's nodes, or else is matched to them by name: a path, a mapping, a
    Series, a DataFrame with the columns node and community, a list of sets, or a `Result`.

    Raises:
        InputError: If a node of the graph has no label.
    """
    resolution = arguments.as_resolution(resolution)
    checked = arguments.as_graph(graph, weight, directed)
    both = np.stack([as_partition("labels", labels, checked), as_partition("truth", truth, checked)])
    with Workers(arguments.as_threads(threads), Budget()) as workers:
        own, true = score(workers, modularity_objective(checked), both, np.full(2, resolution)).tolist()
        measures = agreement(workers, both[0], both[1])
    return Comparison(
        **measures._asdict(),
        modularity=own,
        truth_modularity=true,
        resolution=resolution,
        n_communities=len(community_sizes(both[0])),
        truth_communities=len(community_sizes(both[1])),
    )
