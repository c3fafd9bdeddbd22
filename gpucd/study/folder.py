"""The folder of a study's results, whose format docs/studies.md describes."""

import hashlib
import json
import logging
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from filelock import FileLock, Timeout

from gpucd.errors import OutputError
from gpucd.graph import Graph
from gpucd.io.faults import shown
from gpucd.io.files import whole_file
from gpucd.io.write import json_names
from gpucd.job import Job
from gpucd.methods import METHODS
from gpucd.methods.protocol import Method
from gpucd.study.chunk import Chunk, read_chunk, write_chunk

FORMAT = 1

_MARKER = "gpucd-study.json"
_log = logging.getLogger("gpucd")


class Key(NamedTuple):
    """All that decides a run, but for its seed. Only runs with one key are ever put together."""

    graph: str  # its fingerprint
    method: Method
    objective: str
    resolution: float | str
    time_limit: float | None
    device: str  # "cpu" or "cuda"

    @staticmethod
    def of(graph: str, job: Job, device: str) -> "Key":
        resolution = "auto" if job.resolutions is None else float(job.resolutions[0]) + 0.0  # -0.0 is 0
        limit = job.time_limit if math.isfinite(job.time_limit) else None
        return Key(graph, job.method, job.objective, resolution, limit, device)

    def plain(self) -> dict[str, Any]:
        return self._asdict() | {"method": self.method.name, "settings": dict(vars(self.method))}


class Cell(NamedTuple):
    """The stored runs of one method on one graph."""

    path: Path
    key: Key
    names: tuple[str, str]  # of the graph and the method, when it was first stored

    def chunks(self) -> Iterator[Chunk]:
        for path in sorted(self.path.glob("[0-9]*.npz")):
            if chunk := read_chunk(path):
                yield chunk
            else:
                aside = path.with_suffix(f".{os.urandom(4).hex()}.damaged")
                path.rename(aside)
                _log.warning(f"gpucd: {shown(path)} is damaged; it is now {aside.name}, and its runs count as not made")

    def store(self, chunk: Chunk) -> None:
        description = self.path / "cell.json"
        if not description.exists():
            _write_json(description, self.key.plain() | {"names": self.names})
        write_chunk(self.path, chunk)


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.cells = {cell.key: cell for cell in map(_read_cell, sorted(path.glob("cells/*/cell.json"))) if cell}
        self._named: dict[tuple[str, str], list[Key]] = {}
        for cell in self.cells.values():
            self._named.setdefault(cell.names, []).append(cell.key)
        self._told: set[str] = set()

    def add_graph(self, graph: Graph) -> str:
        """Store the names that the labels are aligned with. Returns the graph's fingerprint."""
        numbers = range(graph.n_nodes)
        nodes = None if graph.nodes == numbers or list(graph.nodes) == list(numbers) else json_names(graph.nodes)
        matrix, digest = graph.adjacency, hashlib.sha256(json.dumps([graph.n_nodes, graph.directed, nodes]).encode())
        for array, kind in ((matrix.indptr, "<u4"), (matrix.indices, "<u4"), (matrix.data, "<f8")):
            digest.update(np.ascontiguousarray(array, kind).data)
        fingerprint = digest.hexdigest()[:32]
        if not (path := self.path / "nodes" / f"{fingerprint}.json").exists() and nodes:
            _write_json(path, nodes)
        return fingerprint

    def cell(self, key: Key, names: tuple[str, str]) -> Cell:
        """The cell of that key, which is made on disk with its first chunk."""
        if key not in self.cells:
            self._tell_changes(key, names)
            name = hashlib.sha256(json.dumps(key.plain(), sort_keys=True).encode()).hexdigest()[:16]
            self.cells[key] = Cell(self.path / "cells" / name, key, names)
            with suppress(FileNotFoundError, NotADirectoryError):  # it could not be read
                (self.cells[key].path / "cell.json").unlink()
        return self.cells[key]

    def _tell_changes(self, key: Key, names: tuple[str, str]) -> None:
        differences = (
            [field for field, new, old in zip(Key._fields, key, earlier, strict=True) if new != old]
            for earlier in self._named.get(names, ())
        )
        for field in min(differences, key=len, default=[]):
            subject = {
                "graph": f"the graph {names[0]!r} has",
                "method": f"the settings of {names[1]!r} have",
                "device": "the kind of device has",
            }.get(field, f"the {field} of {names[1]!r} has")
            if subject not in self._told:
                self._told.add(subject)
                _log.warning(
                    f"gpucd: {subject} changed, so those runs are made afresh; the earlier ones are kept apart"
                )


@contextmanager
def open_folder(output: str | os.PathLike[str]) -> Iterator[Folder]:
    """For this process alone. The system frees the lock however the process ends."""
    path = Path(output)
    _check(path)
    _make(path)
    lock = FileLock(path / ".lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise OutputError(f"{shown(path)} is in use by another study; wait for it, or choose another folder") from None
    except OSError as error:
        raise OutputError(f"cannot write in {shown(path)}: {error.strerror or error}") from error
    try:
        if not (path / _MARKER).exists():
            _write_json(path / _MARKER, {"format": FORMAT})
        for pattern in ("", "nodes/", "cells/*/"):  # what a killed process was writing
            for draft in path.glob(f"{pattern}.gpucd-*.tmp"):
                draft.unlink()
        yield Folder(path)
    finally:
        lock.release()


def _check(path: Path) -> None:
    if not (path / _MARKER).is_file():
        if path.exists() and not (path.is_dir() and all(item.name.startswith(".") for item in path.iterdir())):
            raise OutputError(f"{shown(path)} exists and holds no study; choose a new or an empty folder")
        return
    try:
        version = json.loads((path / _MARKER).read_bytes())["format"]
    except (ValueError, KeyError, TypeError):
        raise OutputError(f"{shown(path / _MARKER)} is damaged: it does not give the folder's format") from None
    if version != FORMAT:
        raise OutputError(f"{shown(path)} has format {version!r}, and this gpucd knows {FORMAT}; use a later gpucd")


def _read_cell(description: Path) -> Cell | None:
    """The settings go through their class, so that one which a later release adds has its default."""
    with suppress(ValueError, KeyError, TypeError):
        stored = json.loads(description.read_bytes())
        stored["method"] = METHODS[stored["method"]](**stored["settings"])
        graph, method = stored["names"]
        return Cell(description.parent, Key._make(stored[field] for field in Key._fields), (graph, method))
    return None


def _make(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"cannot make the folder {shown(folder)}: {error.strerror}") from error


def _write_json(path: Path, value: object) -> None:
    _make(path.parent)
    with whole_file(path) as stream:
        stream.write(json.dumps(value) + "\n")
