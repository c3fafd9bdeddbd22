"""A study file, checked in full before any work starts."""

import dataclasses
import difflib
import inspect
import itertools
import math
import os
import re
import tomllib
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from gpucd import api, arguments, methods
from gpucd.devices import one_edge
from gpucd.errors import InputError, SettingsError, check_integer, check_number
from gpucd.generator.settings import make_settings
from gpucd.io.faults import shown
from gpucd.io.options import Options
from gpucd.io.text import as_text, format_suffix, read_bytes
from gpucd.job import Job, make_job
from gpucd.study.subjects import FileSubject, LfrSubject, Subject

Table = Mapping[str, Any]
Read = TypeVar("Read")

_RUNS = 30
_BUDGET = "runs", "seed", "time_limit", "resolution"  # of all methods, or of one
_READING = tuple(field.name for field in dataclasses.fields(Options))
_LFR = {
    name: inspect.signature(api.lfr).parameters[name].default for name in inspect.signature(make_settings).parameters
}
_PLOT_FORMATS = "svg", "pdf", "png"
_NOT_A_LINE = re.compile("[\\0-\\x1f\\x7f-\\x9f\\u2028\\u2029\\ud800-\\udfff\\ufffe\\uffff]")
_MOST_GRAPHS = 100_000  # of one grid


class Entry(NamedTuple):
    """A method of a study."""

    name: str
    job: Job  # on a stand-in for the graph; its time limit is that of each run


class Design(NamedTuple):
    subjects: list[Subject]
    entries: list[Entry]
    plots: str | None  # their format


def read_design(study: object, graphs: str | os.PathLike[str] | None) -> Design:
    """From a TOML file, or the same as a mapping. `graphs` takes the place of the study's folder."""
    if isinstance(study, Mapping):
        return _design(study, Path(), graphs)
    if not isinstance(study, str | os.PathLike):
        raise SettingsError(f"a study is the path of a TOML file, or a mapping, not a {type(study).__name__}")
    with _within(shown(study)):
        try:
            table = tomllib.loads(as_text(read_bytes(study)).decode())
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"this is not valid TOML: {error}") from None
        return _design(table, Path(study).parent, graphs)


def _design(table: Table, home: Path, graphs: str | os.PathLike[str] | None) -> Design:
    _check_keys(table, ("graphs", "lfr", "methods", "folder", "objective", "plots", *_BUDGET))
    folder = home / Path(_text(table, "folder", ".")).expanduser() if graphs is None else Path(graphs)
    plots = table.get("plots", _PLOT_FORMATS[0])
    if plots is not False and plots not in _PLOT_FORMATS:
        raise SettingsError(f"plots must be {', '.join(map(repr, _PLOT_FORMATS))} or false, not {plots!r}")
    shared = {"runs": _RUNS, **_picked(table, ("objective", *_BUDGET))}
    _job(methods.DEFAULT, shared)  # so that a fault here is not laid to a method
    series: dict[str, Table] = {}
    entries = _each(table, "methods", lambda part: _entry(part, shared))
    grids = _each(table, "lfr", lambda part: list(_grid(part, series)))
    files = _each(table, "graphs", lambda part: _file(part, folder))
    subjects: list[Subject] = [*files, *itertools.chain(*grids)]
    if not entries or not subjects:
        raise SettingsError("a study needs at least one [[methods]], and at least one [[graphs]] or [[lfr]]")
    _check_distinct("methods", [entry.name for entry in entries])
    _check_distinct("graphs", [subject.name for subject in subjects])
    return Design(subjects, entries, plots or None)


def _entry(part: Table, shared: Table) -> Entry:
    if "method" not in part:
        _check_keys(part, ("method", "name", *_BUDGET))
    defaults: Any = methods.resolve(_text(part, "method"))
    _check_keys(part, ("method", "name", *_BUDGET, *vars(defaults)))
    job = _job(dataclasses.replace(defaults, **_picked(part, vars(defaults))), {**shared, **_picked(part, _BUDGET)})
    changes = _picked(part, (*vars(defaults), "time_limit", "resolution"))
    return Entry(_text(part, "name", _titled(defaults.name, changes)), job)


def _job(method: Any, options: Table) -> Job:
    given = {name: value for name, value in options.items() if (name, value) != ("time_limit", math.inf)}
    return make_job(one_edge(), method=method, **given)


def _file(part: Table, folder: Path) -> FileSubject:
    _check_keys(part, ("file", "name", "truth", "published", *_READING))
    reading = _picked(part, _READING)
    if reading.get("weight") is False:
        reading["weight"] = None
    Options(**reading)  # checks them
    path, truth = _path(part, "file", folder), _path(part, "truth", folder) if "truth" in part else None
    published = part.get("published", {})
    if not isinstance(published, Mapping):
        raise SettingsError(f"published must be a table of figures, such as {{ leiden = 0.42 }}, not {published!r}")
    figures = {
        _name("a published name", name): check_number(name, value, -math.inf) for name, value in published.items()
    }
    stem = path.name[: path.name.lower().rindex(format_suffix(path))]
    return FileSubject(_text(part, "name", stem), figures, path, truth, reading)


def _grid(part: Table, known: dict[str, Table]) -> Iterator[LfrSubject]:
    """`known` has the settings of each series so far, but for mu."""
    _check_keys(part, ("name", "instances", "seed", *_LFR))
    if "n" not in part:
        raise SettingsError("n, the number of nodes, is missing")
    axes = {name: value if isinstance(value, list | tuple) else [value] for name, value in _picked(part, _LFR).items()}
    instances, first = check_integer("instances", part.get("instances", 1), 1), arguments.as_seed(part.get("seed", 0))
    if not 0 < (count := instances * math.prod(map(len, axes.values()))) <= _MOST_GRAPHS:
        raise SettingsError(f"a grid must have from 1 to {_MOST_GRAPHS:,} graphs, not {count:,}")
    named = [name for name in axes if name != "mu" and (len(axes[name]) > 1 or (name == "n" and "name" not in part))]
    for values in itertools.product(*axes.values()):
        given = _LFR | dict(zip(axes, values, strict=True))
        settings, alike = make_settings(**given), given | {"mu": None}
        series = _titled(_text(part, "name", "LFR"), {name: getattr(settings, name) for name in named})
        if known.setdefault(series, alike) != alike:
            raise SettingsError(f"an earlier table has other settings for {series!r}; give each its own name")
        for seed in range(int(first), int(first) + instances):
            yield LfrSubject(_titled(series, {"mu": settings.mu, "seed": seed}), series, settings, seed)


def _titled(title: str, settings: Table) -> str:
    values = (f"{value:.12g}" if isinstance(value, float) else str(value).lower() for value in settings.values())
    return " ".join([title, *map("{}={}".format, settings, values)])


def _each(table: Table, key: str, read: Callable[[Table], Read]) -> list[Read]:
    """What `read` makes of each table under [[key]]."""
    parts, found = table.get(key, []), []
    if not isinstance(parts, list | tuple) or not all(isinstance(part, Mapping) for part in parts):
        raise SettingsError(f"{key} must be a list of tables, each under its own [[{key}]]")
    for number, part in enumerate(parts, 1):
        with _within(f"[[{key}]] number {number}"):
            found.append(read(part))
    return found


def _picked(table: Table, keys: Collection[str]) -> dict[str, Any]:
    return {key: table[key] for key in keys if key in table}


def _path(table: Table, key: str, folder: Path) -> Path:
    path = folder / Path(_text(table, key)).expanduser()
    if not path.is_file():
        raise InputError(f"there is no file {shown(path.absolute())}")
    return path.absolute()


def _text(table: Table, key: str, default: str | None = None) -> str:
    if key not in table and default is None:
        raise SettingsError(f"{key} is missing")
    value = table.get(key, default)
    return _name(key, os.fspath(value) if isinstance(value, os.PathLike) else value)


def _name(what: str, value: object) -> str:
    if not isinstance(value, str) or not value.strip() or _NOT_A_LINE.search(value):
        raise SettingsError(f"{what} must be one line of text, not {value!r}")
    return value


def _check_keys(table: Table, known: Collection[str]) -> None:
    for key in table:
        if key not in known:
            near = difflib.get_close_matches(str(key), known, 1)
            advice = f"did you mean {near[0]!r}?" if near else f"the keys here are {', '.join(known)}"
            raise SettingsError(f"unknown key {key!r}; {advice}")


def _check_distinct(kind: str, names: list[str]) -> None:
    for name, following in itertools.pairwise(sorted(names)):
        if name == following:
            raise SettingsError(f"two {kind} are called {name!r}; give one another name")


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except (InputError, SettingsError) as error:
        raise type(error)(f"{place}: {error}") from None
