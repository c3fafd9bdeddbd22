"""Choose the reader for a file."""

import os
from importlib import import_module
from typing import NamedTuple

from gpucd.adjacency import Parts
from gpucd.errors import SettingsError
from gpucd.io.faults import naming
from gpucd.io.kinds import kind_of, unsupported
from gpucd.io.options import Options
from gpucd.io.text import format_suffix, read_bytes


class Format(NamedTuple):
    module: str  # of gpucd.io.formats, which is imported when it is needed
    description: str
    options: tuple[str, ...] = ()  # beyond the direction, and ignoring weights


_COLUMNS = "weight", "source", "target"
_TABLE = Format("tables", "a table", (*_COLUMNS, "header", "separator"))
FORMATS = {
    "edgelist": _TABLE,
    "matrix": _TABLE,
    "excel": Format("excel", "a workbook", (*_COLUMNS, "header", "sheet")),
    "parquet": Format("parquet", "a Parquet file", _COLUMNS),
    "metis": Format("metis", "a METIS file"),
    "mtx": Format("market", "a Matrix Market file"),
    "npz": Format("npz", "a SciPy matrix"),
    "gml": Format("gml", "a GML file", ("weight", "names")),
    "graphml": Format("xml", "a GraphML file", ("weight", "names")),
    "gexf": Format("xml", "a GEXF file", ("weight", "names")),
    "pajek": Format("pajek", "a Pajek file", ("names",)),
}


def read(path: str | os.PathLike[str], options: Options) -> Parts:
    if options.format not in (None, *FORMATS):
        raise SettingsError(f"format must be one of {', '.join(FORMATS)}, not {options.format!r}")
    with naming(path):
        data = read_bytes(path)
        kind = kind_of(format_suffix(path), data)
        if kind == "excel" and options.format in ("edgelist", "matrix"):  # which then says what the sheet holds
            chosen = FORMATS[kind]
        elif (name := options.format or kind or "edgelist") in FORMATS:
            chosen = FORMATS[name]
        else:
            raise unsupported(name)
        options.refuse_all_but(chosen.description, *chosen.options)
        parts: Parts = import_module(f"gpucd.io.formats.{chosen.module}").read(data, options)
        return parts
