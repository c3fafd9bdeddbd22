"""What a study comes to: its tables, and the stored runs behind them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gpucd.backend import Floats
from gpucd.errors import InputError, SettingsError, counted
from gpucd.io.faults import shown
from gpucd.study.chunk import Chunk
from gpucd.study.design import Entry
from gpucd.study.folder import Cell
from gpucd.study.subjects import Subject


class Trial(NamedTuple):
    """A method on a graph."""

    subject: Subject
    entry: Entry
    cell: Cell
    truth: NDArray[np.uint32] | None

    @property
    def names(self) -> tuple[str, str]:
        return self.subject.name, self.entry.name

    def stored(self) -> Iterator[tuple[Chunk, dict[int, int]]]:
        """Each chunk that has runs which the study asks for, and their rows in it by their numbers as runs."""
        missing = {seed: run for run, seed in enumerate(self.entry.job.seeds.tolist())}
        for chunk in self.cell.chunks():
            if rows := {missing.pop(seed): row for row, seed in enumerate(chunk.seeds.tolist()) if seed in missing}:
                yield chunk, rows
        if missing:
            raise InputError(f"{shown(self.cell.path)} has lost {counted(len(missing), 'run')}; run the study again")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Study:
    """What `run_study` returns. The tables are those of the folder's CSV files."""

    folder: Path
    runs: pd.DataFrame  # a row for each run
    summary: pd.DataFrame  # for each graph and method
    tests: pd.DataFrame  # for each pair of methods: across the graphs, and on each
    recovery: pd.DataFrame  # for each series of LFR graphs, mu and method
    runs_made: int  # by this call; the others were in the folder
    compile_seconds: float  # that the stored runs took, which is in none of their times
    cells_apart: int  # of other graphs, settings or devices, which the folder keeps and the tables leave out
    _stored: dict[tuple[str, str], tuple[Trial, Floats]]  # with its history, by the names of the graph and the method

    def labels(self, graph: str, method: str) -> NDArray[np.int32]:
        """[runs, n], read from the folder, in the order of the graph's nodes."""
        trial, _ = self._find(graph, method)
        labels = {run: chunk.labels[row] for chunk, rows in trial.stored() for run, row in rows.items()}
        return np.array([labels[run] for run in sorted(labels)], np.int32)

    def history(self, graph: str, method: str) -> Floats:
        """[runs, 1 + iterations]: the best quality so far."""
        _, history = self._find(graph, method)
        return history.copy()

    def _find(self, graph: str, method: str) -> tuple[Trial, Floats]:
        if (graph, method) not in self._stored:
            raise SettingsError(f"the study has no graph {graph!r} with a method {method!r}; its summary has the names")
        return self._stored[graph, method]

    def __repr__(self) -> str:
        counts = (counted(self.summary[kind].nunique(), kind) for kind in ("graph", "method"))
        return f"Study({', '.join(counts)}, {counted(len(self.runs), 'run')}, in {str(self.folder)!r})"
