"""The files of a study's report."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd

from gpucd.display import quality_name
from gpucd.errors import counted
from gpucd.io.files import whole_file
from gpucd.study import plots
from gpucd.study.markup import Column, as_csv, as_latex, as_markdown, markdown_text
from gpucd.study.outcome import Study, Trial
from gpucd.study.ranks import LEVEL
from gpucd.study.subjects import FileSubject

_TABLES = [f"{name}.{kind}" for name in ("summary", "published", "recovery", "tests") for kind in ("csv", "tex")]
_PICTURE = re.compile(rb"^!?\[([-\w]+\.(?:svg|pdf|png))\]\(\1\)$", re.MULTILINE)  # in report.md


def _p_value(p: float) -> str:
    return f"{p:.4f}" if p >= 1e-4 else f"{p:.1e}"


def _seconds(seconds: float) -> str:
    return f"{seconds:.4f}" if seconds < 1 else f"{seconds:,.2f}"


_QUALITY, _FIGURE = "z.6f", "z.4f"
_COLUMNS: dict[str, tuple[str, Any]] = {
    **{name: (name, None) for name in ("series", "measure", "graph", "method", "first", "second", "better")},
    **{name: (name, ",") for name in ("graphs", "runs", "size")},
    **{name: (name, _QUALITY) for name in ("best", "mean")},
    "published": ("published", _FIGURE),
    **{name: (name.upper(), _FIGURE) for name in ("nmi", "ami", "ari")},
    "mu": ("mu", "g"),
    "resolution": ("resolution", ".4g"),
    "standard_deviation": ("SD", _QUALITY),
    "nmi_deviation": ("SD", _FIGURE),
    "hit_rate": ("hit rate", ".0%"),
    "top_rate": ("top rate", ".0%"),
    "evaluations": ("evaluations", ",.0f"),
    "seconds": ("seconds", _seconds),
    "fit_seconds": ("fit, seconds", _seconds),
    "superiority": ("superiority", ".2f"),
    "p": ("p", _p_value),
    "p_holm": ("p, Holm", _p_value),
}


class _Section(NamedTuple):
    name: str  # of its files
    heading: str
    caption: str
    frame: pd.DataFrame
    columns: list[Column]


def write_report(study: Study, trials: Sequence[Trial], plot_format: str | None) -> None:
    quality = quality_name(trials[0].entry.job.objective)
    texts, page = {"runs.csv": as_csv(study.runs)}, ["# Study", *_introduction(study, trials)]
    for section in _sections(study, trials, quality):
        if len(section.frame):
            texts[f"{section.name}.csv"] = as_csv(section.frame)
            texts[f"{section.name}.tex"] = as_latex(section.columns)
            page += [f"## {section.heading}", section.caption, as_markdown(section.columns).rstrip()]
    for name, text in texts.items():
        _write(study, name, text)
    pictures = plots.draw(study, trials, quality, plot_format) if plot_format else []
    if pictures:
        page += ["## Plots", *(f"{'' if plot_format == 'pdf' else '!'}[{name}]({name})" for name in pictures)]
    report = study.folder / "report.md"
    drawn_before = map(bytes.decode, _PICTURE.findall(report.read_bytes() if report.is_file() else b""))
    for name in {*_TABLES, *drawn_before} - {*texts, *pictures}:  # they would show other runs
        (study.folder / name).unlink(missing_ok=True)
    _write(study, report.name, "\n\n".join(page) + "\n")


def _write(study: Study, name: str, text: str) -> None:
    with whole_file(study.folder / name) as stream:
        stream.write(text)


def _introduction(study: Study, trials: Sequence[Trial]) -> Iterator[str]:
    def listed(column: str) -> str:
        return markdown_text(" and ".join(map(str, sorted(set(study.runs[column])))))

    yield (
        f"{counted(len(study.runs), 'run')} by gpucd {listed('gpucd')}, on {listed('device')}, with threads: "
        f"{listed('threads')}. They took {study.runs.seconds.sum():,.1f} s. Compiling, or loading compiled code, took "
        f"{study.compile_seconds:,.1f} s more, which is in none of the times below."
    )
    if study.cells_apart:
        yield f"Left out: {counted(study.cells_apart, 'stored set')} of runs with other graphs, settings or devices."
    jobs = {trial.entry.name: (trial.entry.job, trial.cell.key) for trial in trials}
    if any(key.time_limit for _, key in jobs.values()):
        yield "Runs with a time limit depend on the machine and its load, and are not repeatable."
    rows = (
        (name, repr(job.method), str(key.resolution), key.time_limit, str(job.seeds[0]))
        for name, (job, key) in jobs.items()
    )
    titles, styles = ("method", "settings", "resolution", "time limit", "first seed"), (None, None, None, "g", None)
    yield as_markdown(list(map(Column, titles, zip(*rows, strict=True), styles))).rstrip()


def _sections(study: Study, trials: Sequence[Trial], quality: str) -> Iterator[_Section]:
    summary = study.summary
    chosen = ["graph", "method", "runs", "resolution", "published", "best", "mean", "standard_deviation"]
    chosen += ["hit_rate", "top_rate", "nmi", "evaluations", "seconds", "fit_seconds"]
    for name, usual in (("resolution", 1), ("fit_seconds", 0)):
        if (summary[name] == usual).all():
            chosen.remove(name)
    caption = (
        f"The runs' {quality}. The hit rate is the share of runs that reach the method's own best, and the top rate "
        "the share that reach the best of all methods at that resolution. Evaluations and seconds are for one run."
    )
    yield _Section("summary", "Summary", caption, summary, _columns(summary, chosen))
    yield _published(summary, trials)
    caption = "Means over the runs on all graphs with those settings. SD is that of NMI."
    yield _Section("recovery", "Recovery of LFR graphs", caption, study.recovery, _columns(study.recovery))
    caption = (
        "Two-sided. Rows for all graphs are Wilcoxon's signed-rank test of the graphs' means, and the others Mann and "
        "Whitney's test of the runs. Holm's correction is over the pairs of one measure and graph, and names the "
        f"better method at p below {LEVEL}. A superiority above 0.5 favours the first. If all values are tied, p is 1."
    )
    shown = study.tests.fillna({"graph": "all graphs"}).replace({"measure": {"quality": quality, "nmi": "NMI"}})
    yield _Section("tests", "Rank tests", caption, study.tests, _columns(shown, shown.columns.drop("test").tolist()))


def _columns(frame: pd.DataFrame, names: Sequence[str] | None = None) -> list[Column]:
    """Without those that have no figure at all."""
    kept = (name for name in names or frame.columns if name == "better" or frame[name].notna().any())
    return [Column(_COLUMNS[name][0], frame[name].tolist(), _COLUMNS[name][1]) for name in kept]


def _published(summary: pd.DataFrame, trials: Sequence[Trial]) -> _Section:
    """With a column for each graph, as the papers have it."""
    figures = {subject.name: subject.published for subject, *_ in trials if isinstance(subject, FileSubject)}
    rows = [(graph, name, "published", value) for graph in figures for name, value in figures[graph].items()]
    sources = {entry.name: _source(cell.key.objective, cell.key.resolution) for _, entry, cell, _ in trials}
    own = summary[["graph", "method", "best"]].itertuples(index=False)
    rows += [(graph, method, sources[method], best) for graph, method, best in own if figures.get(graph)]
    values = {(graph, method, source): value for graph, method, source, value in rows}
    lines, graphs = dict.fromkeys(row[1:3] for row in rows), dict.fromkeys(row[0] for row in rows)
    columns = [Column(title, [line[place] for line in lines]) for place, title in enumerate(("method", "source"))]
    columns += [Column(graph, [values.get((graph, *line)) for line in lines], _FIGURE) for graph in graphs]
    frame = pd.DataFrame(rows, columns=["graph", "method", "source", "value"])
    return _Section("published", "Published figures", "As the study file gives them.", frame, columns)


def _source(objective: str, resolution: float | str) -> str:
    """A figure that is not plain modularity must not pass for one."""
    if (objective, resolution) == ("modularity", 1):
        return "best here"
    return f"best here, {quality_name(objective)} at resolution {resolution}"
