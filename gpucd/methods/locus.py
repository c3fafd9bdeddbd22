"""What the two published methods share: locus genomes, and each run's best one."""

import numpy as np
from numpy.typing import ArrayLike

from gpucd import rng
from gpucd.backend import Floats, Matrix, Neighbourhood, Rows, Spans
from gpucd.methods.protocol import Batch, Problem


def spans(starts: ArrayLike, strides: ArrayLike, stops: ArrayLike, probabilities: ArrayLike) -> Spans:
    """Spans from values that broadcast to one per member."""
    columns = np.broadcast_arrays(starts, strides, stops, rng.threshold(probabilities))
    return Spans(*(np.array(column, np.int64).ravel() for column in columns))


def one_random_gene(problem: Problem) -> Neighbourhood:
    """A neighbour differs in one gene, which picks any adjacent node with even odds."""
    return Neighbourhood(1, problem.backend.upload(np.empty(0, np.uint32)))


def random_genomes(problem: Problem, keys: rng.Keys, factors: Floats) -> tuple[Matrix, Floats]:
    """Genomes in which every node links to a random neighbour, and their qualities."""
    genes = problem.backend.empty(len(keys))
    problem.backend.redraw(genes, keys, spans(np.zeros(len(keys)), 1, problem.objective.n_nodes, 1.0))
    return genes, problem.backend.climb(genes, keys, factors, problem.table(one_random_gene), steps=0)


class LocusState:
    """Keeps each run's best genome, which is a random one at first."""

    ROWS = 4  # the best genome, and on the way out its links or labels, their trial copy and its pieces

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self.problem = batch.problem
        self.backend = batch.problem.backend
        self.runs = np.arange(batch.runs)
        keys = batch.keys(0, rng.Purpose.START)[self.runs * batch.members]
        self.best, self.best_quality = random_genomes(self.problem, keys, batch.factors)
        self.evaluations = np.ones(batch.runs, np.int64)

    def record(self, runs: Rows, genes: Matrix, rows: Rows, qualities: Floats) -> None:
        """Offer each of `runs` one row of `genes`, which it keeps if that beats its best."""
        better = qualities > self.best_quality[runs]
        self.backend.copy_rows(self.best, runs[better], genes, rows[better])
        self.best_quality[runs[better]] = qualities[better]

    def labels(self) -> Matrix:
        return self.backend.components(self.backend.express(self.best))
