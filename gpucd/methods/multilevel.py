"""What the three multilevel methods share: rows of labels, their cycles, and the count of their work."""

import math
from contextlib import AbstractContextManager
from typing import cast

import numpy as np

from gpucd import rng
from gpucd.backend import Floats, Genes, Improved, Matrix, MultilevelBackend, Rows, Schedule
from gpucd.methods.best import BestSoFar
from gpucd.methods.protocol import Batch
from gpucd.objective import pair_term, quality


def one_cycle(members: int, *, settled: bool = False) -> Schedule:
    return Schedule(np.ones(members, np.int64), settled=settled)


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

    def put(self, matrix: Matrix, rows: Rows, values: Matrix) -> None:
        """matrix[rows] = values"""
        self.backend.copy_rows(matrix, rows, values, np.arange(len(rows)))

    def singletons(self, members: int) -> Matrix:
        return self.take(self._alone, np.zeros(members, np.int64))

    def improve(
        self,
        labels: Matrix,
        runs: Rows,
        keys: rng.Keys,
        factors: Floats,
        schedule: Schedule,
        genes: Genes | None = None,
    ) -> Improved:
        """`backend.improve` on rows that belong to `runs`, which pay for it."""
        improved = self.backend.improve(labels, keys, factors, schedule, genes)
        np.add.at(self.work, runs, improved.work)
        np.add.at(self.evaluations, runs, schedule.cycles)
        return improved

    def cycle(self, labels: Matrix, runs: Rows, keys: rng.Keys, *, settled: bool = False) -> Floats:
        return self.improve(
            labels, runs, keys, self.batch.factors[runs], one_cycle(len(runs), settled=settled)
        ).qualities

    def unhurried(self) -> AbstractContextManager[None]:
        """Lifts the time limit, for a run's first cycle: there would be no answer without it."""
        return self.problem.workers.budget.until(math.inf)

    def labels_of(self, rows: Matrix) -> Matrix:
        """A node that moves can leave its community in pieces. Parting those never lowers the quality."""
        return self.backend.split(rows)
