"""`gpucd.backend.Backend` on a GPU: each operation's launches, and the slabs that bound their scratch space."""

import math
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpucd.backend import (
    Ballot,
    Floats,
    Genes,
    Hunt,
    Improved,
    Matrix,
    Neighbourhood,
    OnDevice,
    Rows,
    Schedule,
    Spans,
    work_per_pass,
)
from gpucd.budget import Budget
from gpucd.cuda.context import Context
from gpucd.cuda.gpu import Gpu
from gpucd.cuda.improve import Improver
from gpucd.cuda.launcher import BLOCK, WARP
from gpucd.cuda.merge import merged
from gpucd.objective import Objective
from gpucd.rng import Keys

# A launch cannot be stopped, so long operations go in pieces. The slab of members that an operation takes at
# a time also bounds its scratch memory.
_SLAB_CELLS = 2**27  # members x nodes
_SLAB_EDGES = 2**32  # members x edges
_MULTILEVEL_SLAB_WORK = 2**29  # members x the work of a pass
_STEPS_PER_LAUNCH = 128
_NODES_PER_LAUNCH = 2**18  # of label propagation

_CLIMB_BYTES_PER_CELL = 28  # links, labels, the forest or the queue, and the communities' totals
_PROPAGATE_BYTES_PER_CELL = 8 * BLOCK // WARP + 4  # a tally for each warp, and a flag
# For one member in a slab. The size of its coarse graphs is not known in advance: these are usual ones.
_MULTILEVEL_BYTES_PER_NODE, _MULTILEVEL_BYTES_PER_ARC, _MULTILEVEL_BYTES = 260, 22 + 12 * 3, 2048


class CudaBackend:
    def __init__(self, objective: Objective, gpu: Gpu, budget: Budget) -> None:
        self.device = gpu.name
        self._context = context = Context(objective, gpu, budget)
        self._improve = Improver(context)
        self._gpu, self._cupy, self._n = gpu, gpu.cupy, context.n
        self._slab = max(min(_SLAB_CELLS // max(context.n, 1), _SLAB_EDGES // max(context.n_edges, 1)), 1)
        self._multilevel_slab = max(_MULTILEVEL_SLAB_WORK // work_per_pass(objective), 1)
        self._member_bytes = (
            _MULTILEVEL_BYTES_PER_NODE * context.n + _MULTILEVEL_BYTES_PER_ARC * 2 * context.n_edges + _MULTILEVEL_BYTES
        )
        self._scratch_bytes = sys.maxsize
        self._fitting = self._multilevel_slab  # the members of a slab that the memory has room for
        self.threads = min(max(gpu.multiprocessors // 2, 1), self._multilevel_slab)

    def usable_bytes(self, free_on_host: int, one_run: int) -> int:
        free = self._gpu.device.mem_info[0] + self._cupy.get_default_memory_pool().free_bytes()
        return int(free) * 3 // 4

    def footprint(self, runs: int, members: int, rows: int) -> int:
        climbing = _CLIMB_BYTES_PER_CELL * min(runs * members, self._slab)
        return self._n * (4 * runs * rows + max(climbing, _PROPAGATE_BYTES_PER_CELL * runs))

    def multilevel_footprint(self, runs: int, members: int, rows: int) -> int:
        """With slabs of one member for each run. What is granted beyond that makes them larger."""
        scoring = 8 * self._context.sides * members
        return self._n * runs * (4 * rows + scoring) + self._member_bytes * min(runs, self._multilevel_slab)

    def grant(self, runs: int, spare_bytes: int) -> None:
        self._scratch_bytes = self._member_bytes * min(runs, self._multilevel_slab) + spare_bytes
        self._fitting = min(self._scratch_bytes // self._member_bytes, self._multilevel_slab)

    def upload(self, array: NDArray[Any]) -> OnDevice:
        return self._context.upload(array)

    def download(self, array: OnDevice) -> NDArray[Any]:
        return np.asarray(array.get())

    def empty(self, members: int) -> Matrix:
        return self._context.empty(members)

    def copy_rows(self, target: Matrix, target_rows: Rows, source: Matrix, source_rows: Rows) -> None:
        if len(target_rows):
            rows = self.upload(np.column_stack((target_rows, source_rows)))
            self._context.per_cell("copy_rows", len(target_rows), target=target, source=source, rows=rows)

    def redraw(self, genes: Matrix, keys: Keys, spans: Spans) -> None:
        table = self.upload(np.column_stack(spans))
        self._context.per_cell("redraw", len(genes), genes=genes, keys=self.upload(keys), spans=table)

    def hunt(self, moved: Matrix, genes: Matrix, leaders: Rows, keys: Keys, rule: Hunt) -> None:
        packs = {"leaders": self.upload(leaders), "wolves": len(genes) // len(leaders), **rule._asdict()}
        self._context.per_cell("hunt", len(genes), moved=moved, genes=genes, keys=self.upload(keys), **packs)

    def express(self, genes: Matrix) -> Matrix:
        links = self.empty(len(genes))
        self._context.per_cell("express", len(genes), genes=genes, links=links)
        return links

    def components(self, links: Matrix) -> Matrix:
        """A community's label is a node on its cycle of links, as `climb` needs."""
        members, context = len(links), self._context
        parents, labels = context.forest(members), self.empty(members)
        context.per_cell("join_links", members, links=links, parents=parents, closes_cycle=labels)
        context.per_cell("root_at_cycles", members, parents=parents, closes_cycle=labels)
        context.per_cell("read_roots", members, parents=parents, labels=labels)
        return labels

    def split(self, labels: Matrix) -> Matrix:
        return self.overlay(labels, labels)

    def overlay(self, first: Matrix, second: Matrix) -> Matrix:
        parents = self._context.forest(len(first))
        self._context.per_edge("join_shared_edges", len(first), first=first, second=second, parents=parents)
        return self._context.roots(parents)

    def score(self, labels: Matrix, factors: Floats) -> Floats:
        return self._context.score(labels, factors)

    def climb(self, genes: Matrix, keys: Keys, factors: Floats, neighbourhood: Neighbourhood, steps: int) -> Floats:
        slabs = (slice(first, first + self._slab) for first in range(0, len(genes), self._slab))
        return np.concatenate([self._climb(genes[s], keys[s], factors[s], neighbourhood, steps) for s in slabs])

    def propagate(self, labels: Matrix, ballot: Ballot) -> None:
        members, zeros = len(labels), self._cupy.zeros
        state = {
            "members": members,
            "tallies": zeros((members, BLOCK // WARP, self._n), np.int64),
            "settled": zeros((members, self._n), np.uint32),
            "sets": len(ballot.set_offsets) - 1,
            **ballot._asdict(),
        }
        while True:
            changed = zeros(1, np.uint32)
            for first, last in self._pieces(self._n, _NODES_PER_LAUNCH):
                places = {"first_place": first, "last_place": last}
                self._context.launch("propagate", members * BLOCK, labels=labels, changed=changed, **places, **state)
            if not self.download(changed)[0]:
                return

    def improve(
        self, labels: Matrix, keys: Keys, factors: Floats, schedule: Schedule, genes: Genes | None, improved: Improved
    ) -> None:
        def make(rows: slice) -> Matrix:
            own_schedule = schedule._replace(cycles=schedule.cycles[rows])
            own_genes = None if genes is None else Genes(genes.groups[rows], genes.flips[rows])
            ceiling = self._cupy.get_default_memory_pool().used_bytes() + self._scratch_bytes
            ceiling = ceiling if rows.stop - rows.start > 1 else math.inf  # a lone member has no smaller slab to go to
            made, improved.work[rows] = self._improve(
                labels[rows], keys[rows], factors[rows], own_schedule, own_genes, ceiling
            )
            return made

        self._replace_in_slabs(labels, make, factors, improved.qualities)

    def merge(self, labels: Matrix, others: Matrix, factors: Floats) -> Floats:
        qualities = np.empty(len(labels))
        self._replace_in_slabs(
            labels, lambda rows: merged(self._context, labels[rows], others[rows], factors[rows]), factors, qualities
        )
        return qualities

    def _replace_in_slabs(
        self, labels: Matrix, make: Callable[[slice], Matrix], factors: Floats, qualities: Floats
    ) -> None:
        """Replace and score the rows. A slab that runs out of memory has changed none, and is done again in halves."""

        def replace(rows: slice) -> None:
            made = make(rows)
            values = self.score(made, factors[rows])
            self._context.copy(labels[rows], made)
            qualities[rows] = values

        first = 0
        while left := len(labels) - first:
            members = math.ceil(left / math.ceil(left / self._fitting))  # slabs of even size
            try:
                replace(slice(first, first + members))
                first += members
            except MemoryError:
                if members == 1:
                    raise
                self._fitting = members // 2

    def _climb(self, genes: Matrix, keys: Keys, factors: Floats, neighbourhood: Neighbourhood, steps: int) -> Floats:
        members, links = len(genes), self.express(genes)
        labels = self.components(links)
        totals = self._context.totals(labels)
        state = {"members": members, "totals": totals, "sums": self._context.sums(labels, totals)}
        if steps:
            state |= {"genes": genes, "links": links, "labels": labels, "queues": self.empty(members)}
            state |= {"keys": self.upload(keys), "factors": self.upload(factors), **neighbourhood._asdict()}
        for first, last in self._pieces(steps, _STEPS_PER_LAUNCH):
            self._context.launch("climb", members * WARP, first_step=first, last_step=last, **state)
        return self._context.qualities(state["sums"], factors)

    def _pieces(self, count: int, size: int) -> Iterator[tuple[int, int]]:
        """Ranges that cover `count`, with a wait between them, after which Ctrl-C or the deadline is seen."""
        for first in range(0, count, size):
            if first:
                self._gpu.device.synchronize()
            yield first, min(first + size, count)
