"""`gpucd.backend.Backend` on a GPU: each operation's launches and scratch arrays."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpucd.backend import Ballot, Floats, Hunt, Matrix, Neighbourhood, OnDevice, Rows, Spans
from gpucd.budget import Budget
from gpucd.cuda.gpu import Gpu
from gpucd.cuda.launcher import BLOCK, WARP
from gpucd.objective import Objective, quality
from gpucd.rng import Keys

_SPAN = 1024  # the edges or nodes of one member that a warp sums before it adds to that member's total

# A launch cannot be stopped, so long operations go in pieces. The slab of members that local search takes at
# a time also bounds its scratch memory.
_SLAB_CELLS = 2**27  # members x nodes
_SLAB_EDGES = 2**32  # members x edges
_STEPS_PER_LAUNCH = 128
_NODES_PER_LAUNCH = 2**18  # of label propagation

_CLIMB_BYTES_PER_CELL = 28  # links, labels, the forest or the queue, and the communities' totals
_PROPAGATE_BYTES_PER_CELL = 8 * BLOCK // WARP + 4  # a tally for each warp, and a flag


class CudaBackend:
    def __init__(self, objective: Objective, gpu: Gpu, budget: Budget) -> None:
        self.device = gpu.name
        self._objective = objective
        self._gpu = gpu
        self._cupy = gpu.cupy
        self._budget = budget
        self._n = objective.n_nodes
        self._n_edges = len(objective.edges.tails)
        self._slab = max(min(_SLAB_CELLS // max(self._n, 1), _SLAB_EDGES // max(self._n_edges, 1)), 1)

    def usable_bytes(self, free_on_host: int, one_run: int) -> int:
        free = self._gpu.device.mem_info[0] + self._cupy.get_default_memory_pool().free_bytes()
        return int(free) * 3 // 4

    def footprint(self, runs: int, members: int, rows: int) -> int:
        climbing = _CLIMB_BYTES_PER_CELL * min(runs * members, self._slab)
        return self._n * (4 * runs * rows + max(climbing, _PROPAGATE_BYTES_PER_CELL * runs))

    def upload(self, array: NDArray[Any]) -> OnDevice:
        return self._cupy.asarray(np.ascontiguousarray(array))

    def download(self, array: OnDevice) -> NDArray[Any]:
        return np.asarray(array.get())

    def empty(self, members: int) -> Matrix:
        return self._cupy.empty((members, self._n), np.uint32)

    def copy_rows(self, target: Matrix, target_rows: Rows, source: Matrix, source_rows: Rows) -> None:
        if len(target_rows):
            rows = self.upload(np.column_stack((target_rows, source_rows)))
            self._per_cell("copy_rows", len(target_rows), target=target, source=source, rows=rows)

    def redraw(self, genes: Matrix, keys: Keys, spans: Spans) -> None:
        table = self.upload(np.column_stack(spans))
        self._per_cell("redraw", len(genes), genes=genes, keys=self.upload(keys), spans=table)

    def hunt(self, moved: Matrix, genes: Matrix, leaders: Rows, keys: Keys, rule: Hunt) -> None:
        packs = {"leaders": self.upload(leaders), "wolves": len(genes) // len(leaders), **rule._asdict()}
        self._per_cell("hunt", len(genes), moved=moved, genes=genes, keys=self.upload(keys), **packs)

    def express(self, genes: Matrix) -> Matrix:
        links = self.empty(len(genes))
        self._per_cell("express", len(genes), genes=genes, links=links)
        return links

    def components(self, links: Matrix) -> Matrix:
        """A community's label is a node on its cycle of links, as `climb` needs."""
        members = len(links)
        parents, labels = self._forest(members), self.empty(members)
        self._per_cell("join_links", members, links=links, parents=parents, closes_cycle=labels)
        self._per_cell("root_at_cycles", members, parents=parents, closes_cycle=labels)
        self._per_cell("read_roots", members, parents=parents, labels=labels)
        return labels

    def split(self, labels: Matrix) -> Matrix:
        members = len(labels)
        parents, pieces = self._forest(members), self.empty(members)
        self._launch("join_internal_edges", members * self._n_edges, members, labels=labels, parents=parents)
        self._per_cell("read_roots", members, parents=parents, labels=pieces)
        return pieces

    def score(self, labels: Matrix, factors: Floats) -> Floats:
        return self._qualities(self._sum(labels)["sums"], factors)

    def climb(self, genes: Matrix, keys: Keys, factors: Floats, neighbourhood: Neighbourhood, steps: int) -> Floats:
        slabs = (slice(first, first + self._slab) for first in range(0, len(genes), self._slab))
        return np.concatenate([self._climb(genes[s], keys[s], factors[s], neighbourhood, steps) for s in slabs])

    def propagate(self, labels: Matrix, ballot: Ballot) -> None:
        members, zeros = len(labels), self._cupy.zeros
        state = {
            "tallies": zeros((members, BLOCK // WARP, self._n), np.int64),
            "settled": zeros((members, self._n), np.uint32),
            "sets": len(ballot.set_offsets) - 1,
            **ballot._asdict(),
        }
        while True:
            changed = zeros(1, np.uint32)
            for first, last in self._pieces(self._n, _NODES_PER_LAUNCH):
                places = {"first_place": first, "last_place": last}
                self._launch("propagate", members * BLOCK, members, labels=labels, changed=changed, **places, **state)
            if not self.download(changed)[0]:
                return

    def _climb(self, genes: Matrix, keys: Keys, factors: Floats, neighbourhood: Neighbourhood, steps: int) -> Floats:
        members, links = len(genes), self.express(genes)
        labels = self.components(links)
        state = self._sum(labels)
        if steps:
            state |= {"genes": genes, "links": links, "labels": labels, "queues": self.empty(members)}
            state |= {"keys": self.upload(keys), "factors": self.upload(factors), **neighbourhood._asdict()}
        for first, last in self._pieces(steps, _STEPS_PER_LAUNCH):
            self._launch("climb", members * WARP, members, first_step=first, last_step=last, **state)
        return self._qualities(state["sums"], factors)

    def _pieces(self, count: int, size: int) -> Iterator[tuple[int, int]]:
        """Ranges that cover `count`, with a wait between them, after which Ctrl-C or the deadline is seen."""
        for first in range(0, count, size):
            if first:
                self._gpu.device.synchronize()
            yield first, min(first + size, count)

    def _sum(self, labels: Matrix) -> dict[str, Any]:
        """Each member's internal weight and pair terms as `sums`, and its communities' sizes as `totals`."""
        members, sides = len(labels), len(self._objective.sizes)
        sums, totals = (
            self._cupy.zeros((members, 2), np.int64),
            self._cupy.zeros((members, sides, self._n), np.int64),
        )
        over_edges, over_nodes = (members * WARP * -(-count // _SPAN) for count in (self._n_edges, self._n))
        self._launch("sum_internal_weights", over_edges, members, labels=labels, sums=sums)
        self._launch("sum_sizes", sides * over_nodes, members, labels=labels, totals=totals)
        self._launch("sum_pairs", over_nodes, members, totals=totals, sums=sums)
        return {"sums": sums, "totals": totals}

    def _qualities(self, sums: OnDevice, factors: Floats) -> Floats:
        internal, pairs = self.download(sums).T
        return np.asarray(quality(self._objective.scale, internal, pairs, factors))

    def _forest(self, members: int) -> Matrix:
        parents = self.empty(members)
        self._per_cell("plant_forest", members, parents=parents)
        return parents

    def _per_cell(self, kernel: str, members: int, **arguments: object) -> None:
        self._launch(kernel, members * self._n, members, **arguments)

    def _launch(self, kernel: str, threads: int, members: int, **arguments: object) -> None:
        self._budget.check()
        self._gpu.launcher.launch(kernel, threads, self._graph, members=members, **arguments)

    @cached_property
    def _graph(self) -> dict[str, object]:
        """The objective, by the names that kernels use. It is uploaded only once the job is known to fit."""
        edges, arcs, sizes, scale = self._objective
        names = "tails", "heads", "edge_weights", "offsets", "neighbours", "arc_weights", "sizes"
        on_host: tuple[Any, ...] = *edges, *arcs, sizes
        arrays = dict(zip(names, map(self.upload, on_host), strict=True))
        return {"n": self._n, "n_edges": self._n_edges, "sides": len(sizes), "span": _SPAN, **scale._asdict(), **arrays}
