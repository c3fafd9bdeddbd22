"""From the stored runs to the tables of a study."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gpucd.analysis.agreement import Agreement, agreement
from gpucd.analysis.ties import are_tied
from gpucd.backend import Floats
from gpucd.budget import Budget
from gpucd.errors import InputError, SettingsError, counted
from gpucd.io.text import shown
from gpucd.search import stack_histories
from gpucd.study.chunk import Chunk
from gpucd.study.design import Entry
from gpucd.study.folder import Cell, Folder
from gpucd.study.ranks import Sample, Test, rank_tests
from gpucd.study.subjects import FileSubject, LfrSubject, Subject
from gpucd.workers import Workers

_MEASURES = Agreement._fields


class Trial(NamedTuple):
    """A method on a graph."""

    subject: Subject
    entry: Entry
    cell: Cell
    truth: NDArray[np.uint32] | None

    @property
    def names(self) -> tuple[str, str]:
        return self.subject.name, self.entry.name

    def stored(self) -> Iterator[tuple[Chunk, NDArray[np.intp], NDArray[np.intp]]]:
        """Each chunk, the rows of it that the study asks for, and their numbers as runs."""
        seeds = self.entry.job.seeds
        missing = np.ones(len(seeds), bool)
        for chunk in self.cell.chunks():
            runs = chunk.seeds - seeds[0]  # modulo 2^64
            rows = np.flatnonzero(runs < len(seeds))
            rows = rows[missing[runs[rows]]]
            missing[runs[rows]] = False
            if len(rows):
                yield chunk, rows, runs[rows].astype(np.intp)
        if missing.any():
            raise InputError(
                f"{shown(self.cell.path)} has lost {counted(int(missing.sum()), 'run')}; run the study again"
            )

    def gathered(self, name: str) -> list[Any]:
        """The rows of one array of the chunks, in the order of the runs."""
        rows = {
            run: getattr(chunk, name)[row] for chunk, *places in self.stored() for row, run in zip(*places, strict=True)
        }
        return [rows[run] for run in range(len(rows))]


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
    _trials: dict[tuple[str, str], Trial]

    def labels(self, graph: str, method: str) -> NDArray[np.int32]:
        """[runs, n], read from the folder, in the order of the graph's nodes."""
        return np.array(self._trial(graph, method).gathered("labels"), np.int32)

    def history(self, graph: str, method: str) -> Floats:
        """[runs, 1 + iterations]: the best quality so far."""
        return stack_histories([row[None] for row in self._trial(graph, method).gathered("history")])

    def _trial(self, graph: str, method: str) -> Trial:
        if (graph, method) not in self._trials:
            raise SettingsError(f"the study has no graph {graph!r} with a method {method!r}; its summary has the names")
        return self._trials[graph, method]

    def __repr__(self) -> str:
        counts = (counted(self.summary[kind].nunique(), kind) for kind in ("graph", "method"))
        return f"Study({', '.join(counts)}, {counted(len(self.runs), 'run')}, in {str(self.folder)!r})"


def tabulate(folder: Folder, trials: Sequence[Trial], runs_made: int, threads: int | None) -> Study:
    """Only from what is stored, so that the figures do not depend on how often the study was started."""
    records, compile_seconds = [], 0.0
    with Workers(threads, Budget()) as workers:
        for trial in trials:
            found: dict[int, dict[str, Any]] = {}
            for chunk, rows, numbers in trial.stored():
                compile_seconds += chunk.about.compile_seconds
                found |= {
                    number: _record(trial, chunk, row, workers) for row, number in zip(rows, numbers, strict=True)
                }
            records += [found[number] for number in range(len(found))]
    runs = pd.DataFrame(records).astype({"seed": np.uint64, **dict.fromkeys(_MEASURES, float)})
    summary = _summary(runs, trials)
    return Study(
        folder=folder.path,
        runs=runs,
        summary=summary,
        tests=_tests(runs),
        recovery=_recovery(runs, trials),
        runs_made=runs_made,
        compile_seconds=compile_seconds,
        cells_apart=len(folder.cells.keys() - {trial.cell.key for trial in trials}),
        _trials={trial.names: trial for trial in trials},
    )


def _record(trial: Trial, chunk: Chunk, row: int, workers: Workers) -> dict[str, Any]:
    labels, about = chunk.labels[row], chunk.about
    measures = dict.fromkeys(_MEASURES)
    if trial.truth is not None:
        measures = agreement(workers, labels.astype(np.uint32), trial.truth)._asdict()
    return {
        "graph": trial.subject.name,
        "method": trial.entry.name,
        "seed": chunk.seeds[row],
        "resolution": about.resolution,
        "fitted": about.settled is not None,
        "quality": chunk.history[row, -1],
        "modularity": chunk.modularity[row],
        "communities": int(labels.max()) + 1 if len(labels) else 0,
        **measures,
        "evaluations": chunk.evaluations[row],
        "seconds": about.seconds / len(chunk.seeds),
        "fit_seconds": about.fit_seconds,
        "stop_reason": about.stop_reason,
        "device": about.device,
        "threads": about.threads,
        "gpucd": about.gpucd,
        "cell": trial.cell.path.name,
    }


def _summary(runs: pd.DataFrame, trials: Sequence[Trial]) -> pd.DataFrame:
    def reaches_best_of(*group: str) -> Any:
        return are_tied(runs.quality, runs.groupby(list(group)).quality.transform("max"))

    marked = runs.assign(hit=reaches_best_of("graph", "method"), top=reaches_best_of("graph", "resolution"))
    summary = marked.groupby(["graph", "method"], sort=False, as_index=False).agg(
        runs=("seed", "size"),
        resolution=("resolution", "first"),
        best=("quality", "max"),
        mean=("quality", "mean"),
        standard_deviation=("quality", "std"),
        hit_rate=("hit", "mean"),
        top_rate=("top", "mean"),
        **{name: (name, "mean") for name in ("communities", *_MEASURES, "evaluations", "seconds")},
        fit_seconds=("fit_seconds", "first"),
    )
    figures = [
        subject.published.get(entry.name) if isinstance(subject, FileSubject) else None for subject, entry, *_ in trials
    ]
    return summary.assign(published=np.array(figures, float))


def _tests(runs: pd.DataFrame) -> pd.DataFrame:
    places: Any = runs.groupby(["graph", "method"], sort=False).indices
    rows = []
    # A fitted resolution that happens to equal a given one would bring in only the graphs with no structure.
    resolutions = list(zip(runs.resolution, runs.fitted, strict=True))
    for measure, scales in (("quality", resolutions), ("nmi", [None] * len(runs))):
        values = runs[measure].to_numpy()
        samples: dict[str, dict[str, Sample]] = {}
        for (graph, method), chosen in sorted(places.items(), key=lambda item: item[1][0]):
            if not np.isnan(values[chosen[0]]):
                samples.setdefault(graph, {})[method] = Sample(values[chosen], scales[chosen[0]])
        rows += [(measure, *test) for test in rank_tests(samples)]
    return pd.DataFrame(rows, columns=["measure", *Test._fields])


def _recovery(runs: pd.DataFrame, trials: Sequence[Trial]) -> pd.DataFrame:
    generated = {
        subject.name: (subject.name, subject.series, subject.settings.mu)
        for subject, *_ in trials
        if isinstance(subject, LfrSubject)
    }
    points = pd.DataFrame(generated.values(), columns=["graph", "series", "mu"]).astype({"graph": runs.graph.dtype})
    return (
        points.merge(runs, on="graph")
        .groupby(["series", "mu", "method"], sort=False, as_index=False)
        .agg(
            graphs=("graph", "nunique"),
            runs=("seed", "size"),
            nmi=("nmi", "mean"),
            nmi_deviation=("nmi", "std"),
            ami=("ami", "mean"),
            ari=("ari", "mean"),
            seconds=("seconds", "mean"),
        )
    )
