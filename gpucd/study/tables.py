"""From the stored runs to the tables of a study."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from gpucd.analysis.agreement import Agreement, agreement
from gpucd.analysis.ties import are_tied
from gpucd.budget import Budget
from gpucd.search import stack_histories
from gpucd.study.chunk import Chunk
from gpucd.study.folder import Folder
from gpucd.study.outcome import Study, Trial
from gpucd.study.ranks import Sample, Test, rank_tests
from gpucd.study.subjects import FileSubject, LfrSubject
from gpucd.workers import Workers

_MEASURES = Agreement._fields


def tabulate(folder: Folder, trials: Sequence[Trial], runs_made: int, threads: int | None) -> Study:
    """Only from what is stored, so that the figures do not depend on how often the study was started."""
    records, stored, compile_seconds = [], {}, 0.0
    with Workers(threads, Budget()) as workers:
        for trial in trials:
            found, histories = {}, {}  # by run
            for chunk, rows in trial.stored():
                compile_seconds += chunk.about.compile_seconds
                for run, row in rows.items():
                    found[run], histories[run] = _record(trial, chunk, row, workers), chunk.history[row : row + 1]
            records += [found[run] for run in sorted(found)]
            stored[trial.names] = trial, stack_histories([histories[run] for run in sorted(found)])
    runs = pd.DataFrame(records).astype({"seed": np.uint64, **dict.fromkeys(_MEASURES, float)})
    return Study(
        folder=folder.path,
        runs=runs,
        summary=_summary(runs, trials),
        tests=_tests(runs),
        recovery=_recovery(runs, trials),
        runs_made=runs_made,
        compile_seconds=compile_seconds,
        cells_apart=len(folder.cells.keys() - {trial.cell.key for trial in trials}),
        _stored=stored,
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
    qualities: dict[str, dict[str, Sample]] = {}
    recoveries: dict[str, dict[str, Sample]] = {}
    for _, own in runs.groupby(["graph", "method"], sort=False):
        graph, method, resolution, fitted = (own[name].iloc[0] for name in ("graph", "method", "resolution", "fitted"))
        # A fitted resolution that happens to equal a given one would bring in only the graphs with no structure.
        qualities.setdefault(graph, {})[method] = Sample(own.quality.to_numpy(), (resolution, fitted))
        if own.nmi.notna().all():
            recoveries.setdefault(graph, {})[method] = Sample(own.nmi.to_numpy(), None)
    rows = [("quality", *test) for test in rank_tests(qualities)] + [("nmi", *test) for test in rank_tests(recoveries)]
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
