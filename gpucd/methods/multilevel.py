"""What the three multilevel methods share: rows of labels, their cycles, and the count of their work."""

import math
from contextlib import AbstractContextManager, nullcontext

import numpy as np

from gpucd import rng
from gpucd.backend import Floats, Genes, Improved, Matrix, Rows, Schedule
from gpucd.budget import OutOfTime
from gpucd.methods.best import BestSoFar
from gpucd.methods.protocol import Batch
from gpucd.objective import pair_term, quality


def one_cycle(members: int, *, settled: bool = False) -> Schedule:
    return Schedule(np.ones(members, np.int64), settled=settled)


class MultilevelState(BestSoFar):
    """Keeps each run's best labels, which are at first the given ones, or else every node alone."""

    ROWS = 2  # the best labels, and their pieces on the way out

    def __init__(self, batch: Batch) -> None:
        backend, objective = batch.problem.backend, batch.problem.objective
        self.backend = backend
        self._alone = backend.upload(np.arange(objective.n_nodes, dtype=np.uint32)[None])
        if batch.initial is None:
            pairs = pair_term(objective.scale, objective.sizes[0], objective.sizes[-1]).sum()
            super().__init__(batch, self.singletons(batch.runs), quality(objective.scale, 0, pairs, batch.factors))
        else:
            first = backend.upload(np.array(batch.initial, order="C"))
            super().__init__(batch, first, backend.score(first, batch.factors))
        self.work = np.zeros(batch.runs, np.int64)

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
        improved = Improved.none_of(len(runs))
        try:
            self.backend.improve(labels, keys, factors, schedule, genes, improved)
        except (OutOfTime, KeyboardInterrupt):  # the search ends here, but some members may have finished
            self.offer(labels, runs, np.where(factors == self.batch.factors[runs], improved.qualities, -np.inf))
            raise
        finally:
            np.add.at(self.work, runs, improved.work)
            np.add.at(self.evaluations, runs, schedule.cycles * np.isfinite(improved.qualities))
        return improved

    def offer(self, labels: Matrix, runs: Rows, qualities: Floats) -> None:
        """Let each run keep the best of its rows of `labels`, even if the time is up."""
        ranked = np.argsort(-qualities, kind="stable")
        owners, places = np.unique(runs[ranked], return_index=True)
        with self._unhurried():
            self.record(owners, labels, ranked[places], qualities[ranked[places]])

    def cycle(self, labels: Matrix, runs: Rows, keys: rng.Keys, *, settled: bool = False) -> Floats:
        """One plain cycle, whose results are offered to their runs."""
        qualities, _ = self.improve(labels, runs, keys, self.batch.factors[runs], one_cycle(len(runs), settled=settled))
        self.offer(labels, runs, qualities)
        return qualities

    def first_cycle(self, source: Matrix, rows: Rows, runs: Rows, keys: rng.Keys) -> Floats:
        """A cycle of these rows, in place. The time limit waits for the first few: they are the least answer."""
        qualities, awaited = np.empty(len(rows)), self.batch.awaited if math.isfinite(self.batch.seconds) else len(rows)
        for part, pace in ((slice(awaited), self._unhurried()), (slice(awaited, None), nullcontext())):
            if len(rows[part]):
                with pace:
                    labels = self.take(source, rows[part])
                    qualities[part] = self.cycle(labels, runs[part], keys[part])
                    self.put(source, rows[part], labels)
        return qualities

    def _unhurried(self) -> AbstractContextManager[None]:
        return self.problem.workers.budget.until(math.inf)

    def labels_of(self, rows: Matrix) -> Matrix:
        """A node that moves can leave its community in pieces. Parting those never lowers the quality."""
        return self.backend.split(rows)
