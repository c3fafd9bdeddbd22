"""`gpucd.backend.Backend` on the CPU: each operation's kernel, scratch space and amount of work."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpucd.backend import Ballot, Floats, Genes, Hunt, Improved, Matrix, Neighbourhood, Rows, Schedule, Spans
from gpucd.cpu import climb, components, improve, merge, propagate, score, vary
from gpucd.objective import Objective
from gpucd.rng import Keys
from gpucd.workers import Workers

# A larger population is no faster, and in a container or a batch job the host's free memory is not all ours.
_FURTHER_RUNS_BYTES = 2**30


class CpuBackend:
    device = "cpu"

    def __init__(self, objective: Objective, workers: Workers) -> None:
        self._objective = objective
        self._workers = workers
        self.threads = workers.threads
        self._improve = improve.Improver(objective, workers)

    def usable_bytes(self, free_on_host: int, one_run: int) -> int:
        return min(free_on_host * 3 // 4, one_run + _FURTHER_RUNS_BYTES)

    def footprint(self, runs: int, members: int, rows: int) -> int:
        n, threads = self._objective.n_nodes, min(self._workers.threads, runs * members)
        return n * (4 * runs * rows + threads * climb.SCRATCH_BYTES_PER_NODE)

    def multilevel_footprint(self, runs: int, members: int, rows: int) -> int:
        scratch = improve.scratch_bytes(self._objective) + merge.scratch_bytes(self._objective)
        return self.footprint(runs, members, rows) + min(self._workers.threads, runs * members) * scratch

    def grant(self, runs: int, spare_bytes: int) -> None:
        """More memory would not make it faster."""

    def upload(self, array: NDArray[Any]) -> NDArray[Any]:
        return array

    def download(self, array: NDArray[Any]) -> NDArray[Any]:
        return array

    def empty(self, members: int) -> Matrix:
        return np.empty((members, self._objective.n_nodes), np.uint32)

    def copy_rows(self, target: Matrix, target_rows: Rows, source: Matrix, source_rows: Rows) -> None:
        count = len(target_rows)
        work = count * target.shape[1] // 4
        self._workers.run(vary.copy_rows, target, target_rows, source, source_rows, items=count, work=work)

    def redraw(self, genes: Matrix, keys: Keys, spans: Spans) -> None:
        self._workers.run(vary.redraw, genes, keys, spans, items=len(genes), work=genes.size)

    def hunt(self, moved: Matrix, genes: Matrix, leaders: Rows, keys: Keys, rule: Hunt) -> None:
        self._workers.run(vary.hunt, moved, genes, leaders, keys, rule, items=len(genes), work=6 * genes.size)

    def express(self, genes: Matrix) -> Matrix:
        links = np.empty_like(genes)
        arcs = self._objective.arcs
        self._workers.run(components.express, arcs, genes, links, items=len(genes), work=2 * genes.size)
        return links

    def components(self, links: Matrix) -> Matrix:
        return components.decode(self._workers, links)

    def split(self, labels: Matrix) -> Matrix:
        return self.overlay(labels, labels)

    def score(self, labels: Matrix, factors: Floats) -> Floats:
        return score.score(self._workers, self._objective, labels, factors)

    def climb(self, genes: Matrix, keys: Keys, factors: Floats, neighbourhood: Neighbourhood, steps: int) -> Floats:
        return climb.climb(self._workers, self._objective, genes, keys, factors, neighbourhood, steps)

    def propagate(self, labels: Matrix, ballot: Ballot) -> None:
        propagate.propagate(self._workers, self._objective.arcs, labels, ballot)

    def improve(
        self, labels: Matrix, keys: Keys, factors: Floats, schedule: Schedule, genes: Genes | None, improved: Improved
    ) -> None:
        self._improve(labels, keys, factors, schedule, genes, improved)

    def overlay(self, first: Matrix, second: Matrix) -> Matrix:
        return components.overlay(self._workers, self._objective.edges, first, second)

    def merge(self, labels: Matrix, others: Matrix, factors: Floats) -> Floats:
        return merge.merge(self._workers, self._objective, labels, others, factors)
