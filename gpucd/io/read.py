"""Choose the reader for a file, and put the file's name on whatever goes wrong."""

import os
from pathlib import Path

from gpucd.errors import InputError, SettingsError
from gpucd.graph import Graph
from gpucd.io import foreign
from gpucd.io.metis import is_metis, read_metis
from gpucd.io.output import shown
from gpucd.io.text import ask, format_suffix, read_text

FORMATS = ("edgelist", "metis")


def read_graph(
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    weight: str | None = "weight",
    header: bool | None = None,
) -> Graph:
    """Read an undirected graph from an edge list or a METIS file, plain or as .gz, .bz2 or .xz.

    `format` is "edgelist" or "metis"; by default, .graph and .metis mean METIS and other names an edge list.
    `weight` names the weight column of an edge list with a header; None ignores weights.
    `header` says whether an edge list's first row names its columns, where the file leaves that open.

    Raises InputError, with the file, the line and the cause, for a file that is broken or ambiguous.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"read_graph takes the path of a file, not a {type(path).__name__}")
    if format not in (None, *FORMATS):
        raise SettingsError(f"format must be 'edgelist' or 'metis', not {format!r}")
    if not isinstance(weight, str | None):
        raise SettingsError(f"weight must be a column's name or None, not {weight!r}")
    if not isinstance(header, bool | None):
        raise SettingsError(f"header must be True, False or None, not {header!r}")
    try:
        return _read(Path(path), format, weight, header)
    except InputError as error:
        raise InputError(f"{shown(path)}: {error}") from None


def _read(path: Path, format: str | None, weight: str | None, header: bool | None) -> Graph:
    suffix = format_suffix(path)
    if format is None and path.is_file():
        foreign.refuse_by_suffix(suffix)
    text = read_text(path)
    foreign.refuse_by_content(text)
    if format == "metis" or (format is None and suffix in (".graph", ".metis")):
        if weight not in (None, "weight"):
            raise InputError(f"a METIS file has no column named {weight!r}")
        return read_metis(text, weighted=weight is not None)
    if format is None and is_metis(text):
        raise InputError(f"this looks like a METIS file: give {ask('format', 'metis')}, or else 'edgelist'")

    from gpucd.io.edgelist import read_edge_list  # pandas is slow to import, and only edge lists need it

    return read_edge_list(text, weight=weight, header=header, declared=format is not None)
