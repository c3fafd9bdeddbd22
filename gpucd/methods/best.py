"""Each run's best row so far, which every method keeps."""

import numpy as np

from gpucd.backend import Floats, Matrix, Rows
from gpucd.methods.protocol import Batch


class BestSoFar:
    def __init__(self, batch: Batch, first: Matrix, qualities: Floats) -> None:
        self.batch = batch
        self.problem = batch.problem
        self.backend = batch.problem.backend
        self.runs = np.arange(batch.runs)
        self.best, self.best_quality = first, qualities
        self.evaluations = np.ones(batch.runs, np.int64)

    def record(self, runs: Rows, matrix: Matrix, rows: Rows, qualities: Floats) -> None:
        """Offer each of `runs` one row of `matrix`, which it keeps if that beats its best."""
        better = qualities > self.best_quality[runs]
        self.backend.copy_rows(self.best, runs[better], matrix, rows[better])
        self.best_quality[runs[better]] = qualities[better]

    def polish(self, labels: Matrix) -> None:
        """Most methods have no closing step."""
