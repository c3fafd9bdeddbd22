"""Making the runs that a study's folder lacks."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from gpucd import __version__, arguments
from gpucd.cluster.backlog import Backlog, Capacity, Order, Pace
from gpucd.cluster.crew import Crew
from gpucd.cluster.local import Machine
from gpucd.job import Job
from gpucd.progress import make_bar
from gpucd.runs import Fitted, Runs
from gpucd.study import plots
from gpucd.study.chunk import About, Chunk
from gpucd.study.design import Design, read_design
from gpucd.study.folder import Cell, Folder, Key, open_folder
from gpucd.study.outcome import Study, Trial
from gpucd.study.report import write_report
from gpucd.study.subjects import Loaded, loaded
from gpucd.study.tables import tabulate


def run_study(
    study: str | os.PathLike[str] | Mapping[str, Any],
    output: str | os.PathLike[str],
    *,
    graphs: str | os.PathLike[str] | None = None,
    device: str = "auto",
    threads: int | None = None,
    memory_limit: float | None = None,
    progress: bool = False,
    client: Any = None,
) -> Study:
    """Run every method of a study on every graph, and write the report.

    Runs are stored as they finish. Called again, it makes only those that the folder lacks.

    Args:
        study: A TOML file, or the same as a mapping.
        output: The folder for the runs and the report: a new or empty one, or that of an earlier call.
        graphs: The folder of the graphs' files, in place of the one that the study names.
        device: "auto" (a GPU if one works), "cpu", "cuda" or "cuda:N".
        threads: The CPU threads to use. The default is one for each core.
        memory_limit: The bytes that a search may take on its device.
        progress: Whether to show a progress bar on standard error.
        client: A Dask client, over whose workers the runs are spread.
    """
    threads, memory_limit = arguments.as_threads(threads), arguments.as_memory_limit(memory_limit)
    design = read_design(study, graphs)
    design = design._replace(plots=plots.possible(design.plots))
    contents = loaded(design.subjects, threads)
    force = Machine(device, threads) if client is None else Crew(client, device, threads)
    total = len(design.subjects) * sum(len(entry.job.seeds) for entry in design.entries)
    with open_folder(output) as folder:
        with make_bar(total=total, unit="run", disable=not progress) as bar:
            sitting = _Sitting(folder, force.device.kind, force.device.compile_seconds, bar)
            force.work(sitting.backlogs(design, contents, memory_limit))
        results = tabulate(folder, sitting.trials, sitting.runs_made, threads)
        write_report(results, sitting.trials, design.plots)
    return results


class _Sitting:
    """One call's work on a folder."""

    def __init__(self, folder: Folder, device: str, compile_seconds: float, bar: Any) -> None:
        self._folder, self._device, self._bar = folder, device, bar
        self.unbooked_seconds = compile_seconds  # of compiling, which go into the next chunk
        self.trials: list[Trial] = []
        self.runs_made = 0

    def backlogs(self, design: Design, contents: Iterator[Loaded], memory_limit: int | None) -> Iterator[Backlog]:
        paces = [Pace() for _ in design.entries]
        for subject, (graph, truth) in zip(design.subjects, contents, strict=True):
            fingerprint = self._folder.add_graph(graph)
            for entry, pace in zip(design.entries, paces, strict=True):
                job = entry.job
                cell = self._folder.cell(Key.of(fingerprint, job, self._device), (subject.name, entry.name))
                self.trials.append(Trial(subject, entry, cell, truth))
                missing, fitted = np.ones(len(job.seeds), bool), None
                for chunk in cell.chunks():
                    missing &= ~np.isin(job.seeds, chunk.seeds)
                    if chunk.about.settled is not None:
                        fitted = Fitted(chunk.about.resolution, chunk.about.settled, chunk.about.fit_seconds, 0.0)
                self._bar.update(int((~missing).sum()))
                rest = replace(job.select(np.flatnonzero(missing)), graph=graph, memory_limit=memory_limit)
                yield _Missing(rest, pace, fitted, cell, self)

    def count(self, runs: int) -> None:
        self.runs_made += runs
        self.unbooked_seconds = 0.0
        self._bar.update(runs)


class _Missing(Backlog):
    """The runs that a cell lacks."""

    def __init__(self, job: Job, pace: Pace, fitted: Fitted | None, cell: Cell, sitting: _Sitting) -> None:
        super().__init__(job, pace, fitted)
        self._cell, self._sitting = cell, sitting

    def timed_share(self, waiting: int, capacity: Capacity) -> tuple[int, float]:
        """A run has the device to itself for the whole limit, and so means the same however many there are."""
        return (1, self.job.time_limit) if waiting else (0, np.inf)

    def settle(self, order: Order, answer: Runs | Fitted, lanes: int) -> None:
        self._sitting.unbooked_seconds += answer.compile_seconds
        super().settle(order, answer, lanes)

    def keep(self, order: Order, runs: Runs) -> None:
        about = About(
            gpucd=__version__,
            device=runs.device,
            threads=order.job.threads or 0,
            resolution=float(runs.resolutions[0]),
            settled=self.fitted and bool(self.fitted.settled),
            stop_reason=runs.stop_reason,
            seconds=runs.seconds,
            fit_seconds=self.fitted.seconds if self.fitted else 0.0,
            compile_seconds=self._sitting.unbooked_seconds,
        )
        self._cell.store(Chunk(runs.seeds, runs.labels, runs.modularity, runs.history, runs.evaluations, about))
        self._sitting.count(len(runs.seeds))
