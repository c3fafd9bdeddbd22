"""What every method's state starts from: each run's best row so far, and moving rows on the device."""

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

    def take(self, matrix: Matrix, rows: Rows) -> Matrix:
        """matrix[rows]"""
        taken = self.backend.empty(len(rows))
        self.backend.copy_rows(taken, np.arange(len(rows)), matrix, rows)
        return taken

    def put(self, matrix: Matrix, rows: Rows, values: Matrix) -> None:
        """matrix[rows] = values"""
        self.backend.copy_rows(matrix, rows, values, np.arange(len(rows)))

    def record(self, runs: Rows, matrix: Matrix, rows: Rows, qualities: Floats) -> None:
        """Offer each of `runs` one row of `matrix`, which it keeps if that beats its best."""
        better = qualities > self.best_quality[runs]
        self.backend.copy_rows(self.best, runs[better], matrix, rows[better])
        self.best_quality[runs[better]] = qualities[better]

    def polish(self, labels: Matrix) -> None:
        """Most methods have no closing step."""
