"""What the three multilevel methods share: rows of labels, their first cycle, and the count of their work."""

import math
from typing import cast

import numpy as np

from gpucd import rng
from gpucd.backend import Floats, Genes, Matrix, MultilevelBackend, Rows, Schedule
from gpucd.methods.best import BestSoFar
from gpucd.methods.protocol import Batch
from gpucd.objective import pair_term, quality


def plain_cycle(members: int, *, settled: bool = False) -> Schedule:
    return Schedule(np.zeros((members, 1)), np.ones((members, 1)), settled)


class MultilevelState(BestSoFar):
    """Keeps each run's best labels, which are at first the given ones, or else every node alone."""

    ROWS = 2  # the best labels, and their pieces on the way out

    backend: MultilevelBackend

    def __init__(self, batch: Batch) -> None:
        backend, objective = cast(MultilevelBackend, batch.problem.backend), batch.problem.objective
        self.backend = backend
        self._alone = backend.upload(np.arange(objective.n_nodes, dtype=np.uint32)[None])
        if batch.initial is None:
            pairs = pair_term(objective.scale, objective.sizes[0], objective.sizes[-1]).sum()
            super().__init__(batch, self.singletons(batch.runs), quality(objective.scale, 0, pairs, batch.factors))
        else:
            first = backend.upload(np.array(batch.initial, order="C"))
            super().__init__(batch, first, backend.score(first, batch.factors))
        self.work = np.zeros(batch.runs, np.int64)

    def take(self, matrix: Matrix, rows: Rows) -> Matrix:
        """matrix[rows]"""
        taken = self.backend.empty(len(rows))
        self.backend.copy_rows(taken, np.arange(len(rows)), matrix, rows)
        return taken

    def singletons(self, members: int) -> Matrix:
        return self.take(self._alone, np.zeros(members, np.int64))

    def improve(
        self, labels: Matrix, runs: Rows, keys: rng.Keys, schedule: Schedule, genes: Genes | None = None
    ) -> Floats:
        """`backend.improve` on rows that belong to `runs`, which pay for it."""
        qualities, work = self.backend.improve(labels, keys, self.batch.factors[runs], schedule, genes)
        np.add.at(self.work, runs, work)
        np.add.at(self.evaluations, runs, schedule.heats.shape[1])
        return qualities

    def first_cycle(self, labels: Matrix, runs: Rows, keys: rng.Keys) -> Floats:
        """One plain cycle, which no time limit stops, since there would be no answer without it."""
        with self.problem.workers.budget.until(math.inf):
            return self.improve(labels, runs, keys, plain_cycle(len(runs)))

    def labels_of(self, rows: Matrix) -> Matrix:
        """A node that moves can leave its community in pieces. Parting those never lowers the quality."""
        return self.backend.split(rows)
