"""Choose the writer for a path, and write labels as CSV or JSON."""

import json
import os
import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from numpy.typing import NDArray
from scipy import sparse

from gpucd.errors import OutputError
from gpucd.io import write_xml
from gpucd.io.columns import integer_names
from gpucd.io.faults import shown
from gpucd.io.files import check_writable, whole_file
from gpucd.io.kinds import promises_a_format
from gpucd.io.rows import Columns, Escape, edge_blocks, name_column, write_rows

SUFFIXES = ".json", *write_xml.WRITERS

_FORMULA = re.compile(
    r"""\s*( =
           | [-+] (?! (\d+\.?\d*|\.\d+) ([eE][-+]?\d+)? \Z) .  # a sign, unless that of a plain number
           | @ .* [(|!+*/^&=<>]                                # a call or an operator, unlike a handle
           )""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED = '",\r\n#%'  # the last two could start a comment
_NEEDS_QUOTES = re.compile(f"[{_QUOTED}]")
_NOT_ALPHANUMERIC = bytes(byte for byte in range(256) if not bytes([byte]).isalnum())  # as a formula's first is


class Labelled(NamedTuple):
    """A graph, and what was found for each node."""

    nodes: Sequence[Hashable]
    adjacency: sparse.csr_array
    directed: bool
    columns: Columns
    figures: Callable[[], Mapping[str, object]]  # for JSON
    source: Path | None  # the graph's own file


def check_output(path: str | os.PathLike[str], *sources: Path | None, others: tuple[str, ...] = SUFFIXES) -> None:
    """As `check_writable`, for CSV, or the format of one of the `others`."""
    check_writable(path, *sources)
    if (suffix := Path(path).suffix.lower()) not in others and promises_a_format(suffix):
        formats = " or ".join(["plain CSV", *others])
        raise OutputError(f"cannot write {shown(path)}: gpucd writes {formats}, which that name would belie")


def check_names(path: str | os.PathLike[str], nodes: Sequence[Hashable]) -> None:
    """Raise OutputError if the path's format cannot hold these names."""
    if Path(path).suffix.lower() in write_xml.WRITERS and (fault := write_xml.fault_of(nodes)):
        raise OutputError(f"cannot write {shown(path)}: {fault}")


def write(path: str | os.PathLike[str], labelled: Labelled) -> None:
    """In the format that the suffix names, and otherwise as CSV."""
    check_output(path, labelled.source)
    check_names(path, labelled.nodes)
    suffix = Path(path).suffix.lower()
    with whole_file(path) as stream:
        if suffix in write_xml.WRITERS:
            write_xml.WRITERS[suffix](stream, labelled.nodes, labelled.adjacency, labelled.directed, labelled.columns)
        elif suffix == ".json":
            _write_json(stream, labelled)
        else:
            write_labels(stream, labelled.nodes, labelled.columns)


def write_labels(stream: TextIO, nodes: Sequence[Hashable], columns: Columns) -> None:
    """Write CSV with a row for each node. A name that a spreadsheet would run gets a leading apostrophe."""
    stream.write(",".join(map(cell, ["node", *columns])) + "\n")
    names = name_column(nodes, Escape(cell, _QUOTED.encode(), _NOT_ALPHANUMERIC))
    write_rows(stream, "{}" + ",{}" * len(columns) + "\n", names, *columns.values())


def write_edges(stream: TextIO, adjacency: sparse.csr_array) -> None:
    """Write `source,target` rows for a graph with no weights or loops, whose nodes are their positions."""
    stream.write("source,target\n")
    for tails, heads, _ in edge_blocks(adjacency, directed=False):
        write_rows(stream, "{},{}\n", tails, heads)


def cell(value: object) -> str:
    """Text as a field of CSV."""
    name = str(value)
    if name.isalnum():
        return name
    if _FORMULA.match(name):
        name = "'" + name
    return '"' + name.replace('"', '""') + '"' if _NEEDS_QUOTES.search(name) else name


def unescaped(field: str) -> str:
    """The name for which `cell` gives this."""
    return field[1:] if field.startswith("'") and _FORMULA.match(field, 1) else field


def json_names(nodes: Iterable[Hashable]) -> list[int | str]:
    """Stored studies' fingerprints depend on this. Strings are spared the slow test for `Integral`."""
    return [int(node) if not isinstance(node, str) and isinstance(node, Integral) else str(node) for node in nodes]


def _write_json(stream: TextIO, labelled: Labelled) -> None:
    """As `json.dumps` would, which is slow on numbers."""
    dumps = partial(json.dumps, ensure_ascii=False)
    stream.write(dumps({**labelled.figures(), "labels": {"node": 0}}).removesuffix("0}}"))
    if (numbers := integer_names(labelled.nodes)) is None:
        stream.write(dumps(json_names(labelled.nodes)))
    else:
        _write_array(stream, numbers)
    for name, column in labelled.columns.items():
        stream.write(f", {dumps(name)}: ")
        _write_array(stream, column)
    stream.write("}}\n")


def _write_array(stream: TextIO, numbers: NDArray[Any]) -> None:
    stream.write("[")
    write_rows(stream, "{}, ", numbers[:-1])
    write_rows(stream, "{}", numbers[-1:])
    stream.write("]")
