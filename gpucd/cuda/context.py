"""What the operations of one call share: the GPU, the graph on it, and the clock."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpucd.backend import Floats, Matrix, OnDevice
from gpucd.budget import Budget
from gpucd.cuda.gpu import Gpu
from gpucd.cuda.launcher import WARP
from gpucd.objective import Objective, quality

_SPAN = 1024  # the edges or nodes of one member that a warp sums before it adds to that member's total


class Context:
    def __init__(self, objective: Objective, gpu: Gpu, budget: Budget) -> None:
        self.objective = objective
        self.gpu = gpu
        self.cupy = gpu.cupy
        self.n, self.n_edges, self.sides = objective.n_nodes, len(objective.edges.tails), len(objective.sizes)
        self._budget = budget

    def upload(self, array: NDArray[Any]) -> OnDevice:
        return self.cupy.asarray(np.ascontiguousarray(array))

    def empty(self, members: int) -> Matrix:
        return self.cupy.empty((members, self.n), np.uint32)

    def launch(self, kernel: str, threads: int, **arguments: object) -> None:
        self._budget.check()
        self.gpu.launcher.launch(kernel, threads, self.graph, **arguments)

    def per_cell(self, kernel: str, members: int, **arguments: object) -> None:
        self.launch(kernel, members * self.n, members=members, **arguments)

    def per_edge(self, kernel: str, members: int, **arguments: object) -> None:
        self.launch(kernel, members * self.n_edges, members=members, **arguments)

    def copy(self, target: Matrix, source: Matrix) -> None:
        """It allocates nothing, and so cannot run out of memory."""
        self.per_cell("copy_all", len(source), target=target, source=source)

    def forest(self, members: int) -> Matrix:
        parents = self.empty(members)
        self.per_cell("plant_forest", members, parents=parents)
        return parents

    def roots(self, parents: Matrix) -> Matrix:
        labels = self.empty(len(parents))
        self.per_cell("read_roots", len(parents), parents=parents, labels=labels)
        return labels

    def totals(self, labels: Matrix) -> OnDevice:
        """[members, sides, n]: the communities' sizes."""
        members = len(labels)
        totals = self.cupy.zeros((members, self.sides, self.n), np.int64)
        self.launch("sum_sizes", self.sides * _over(members, self.n), members=members, labels=labels, totals=totals)
        return totals

    def sums(self, labels: Matrix, totals: OnDevice) -> OnDevice:
        """[members, 2]: the internal weight and the pair terms."""
        members = len(labels)
        sums = self.cupy.zeros((members, 2), np.int64)
        self.launch("sum_internal_weights", _over(members, self.n_edges), members=members, labels=labels, sums=sums)
        self.launch("sum_pairs", _over(members, self.n), members=members, totals=totals, sums=sums)
        return sums

    def qualities(self, sums: OnDevice, factors: Floats) -> Floats:
        internal, pairs = sums.get().T
        return np.asarray(quality(self.objective.scale, internal, pairs, factors))

    def score(self, labels: Matrix, factors: Floats) -> Floats:
        return self.qualities(self.sums(labels, self.totals(labels)), factors)

    @cached_property
    def graph(self) -> dict[str, Any]:
        """The objective, by the names that kernels use. It is uploaded only once the job is known to fit."""
        edges, arcs, sizes, scale = self.objective
        names = "tails", "heads", "edge_weights", "offsets", "neighbours", "arc_weights", "sizes"
        on_host: tuple[Any, ...] = *edges, *arcs, sizes
        arrays = dict(zip(names, map(self.upload, on_host), strict=True))
        return {"n": self.n, "n_edges": self.n_edges, "sides": self.sides, "span": _SPAN, **scale._asdict(), **arrays}


def _over(members: int, count: int) -> int:
    """The threads for spans of this many edges or nodes."""
    return members * WARP * -(-count // _SPAN)
