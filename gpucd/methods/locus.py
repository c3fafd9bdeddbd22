"""What the two published methods share: locus genomes."""

import numpy as np
from numpy.typing import ArrayLike

from gpucd import rng
from gpucd.backend import Floats, Matrix, Neighbourhood, Spans
from gpucd.methods.best import BestSoFar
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


class LocusState(BestSoFar):
    """Keeps each run's best genome, which is a random one at first."""

    ROWS = 4  # the best genome, and on the way out its links or labels, their trial copy and its pieces

    def __init__(self, batch: Batch) -> None:
        keys = batch.keys(0, rng.Purpose.START)[np.arange(batch.runs) * batch.members]
        super().__init__(batch, *random_genomes(batch.problem, keys, batch.factors))

    def labels_of(self, rows: Matrix) -> Matrix:
        return self.backend.components(self.backend.express(rows))
