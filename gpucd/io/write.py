"""Labels as CSV or JSON, and graphs with their labels as GraphML or GEXF."""

import json
import os
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple, TextIO
from xml.sax.saxutils import quoteattr

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gpucd.errors import OutputError
from gpucd.io.files import check_writable, whole_file
from gpucd.io.kinds import promises_a_format
from gpucd.io.text import shown

Columns = Mapping[str, NDArray[Any]]  # [n] each, of integers or floats: "community" first

SUFFIXES = ".json", ".graphml", ".gexf"

_FORMULA = re.compile(
    r"""\s*( =
           | [-+] (?! (\d+\.?\d*|\.\d+) ([eE][-+]?\d+)? \Z) .  # a sign, unless that of a plain number
           | @ .* [(|!+*/^&=<>]                                # a call or an operator, unlike a handle
           )""",
    re.VERBOSE | re.DOTALL,
)
_NEEDS_QUOTES = re.compile(r'[",\r\n#%]')  # the last two could start a comment
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NODES_PER_BLOCK = 4096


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
    if Path(path).suffix.lower() not in _XML or isinstance(nodes, range):
        return
    names = list(map(str, nodes))
    if (name := next(filter(_NOT_XML.search, names), None)) is not None:
        raise OutputError(f"cannot write {shown(path)}: XML cannot hold the name {name!r}; CSV and JSON can")
    if len(set(names)) < len(names):
        raise OutputError(f"cannot write {shown(path)}: two nodes have the same name as text")


def write(path: str | os.PathLike[str], labelled: Labelled) -> None:
    """In the format that the suffix names, and otherwise as CSV."""
    check_output(path, labelled.source)
    check_names(path, labelled.nodes)
    suffix = Path(path).suffix.lower()
    with whole_file(path) as stream:
        if suffix in _XML:
            _write_lines(stream, _XML[suffix](labelled))
        elif suffix == ".json":
            _write_json(stream, labelled)
        else:
            write_labels(stream, labelled.nodes, labelled.columns)


def write_labels(stream: TextIO, nodes: Iterable[Hashable], columns: Columns) -> None:
    """Write CSV with a row for each node. A name that a spreadsheet would run gets a leading apostrophe."""
    stream.write(",".join(map(cell, ["node", *columns])) + "\n")
    names = nodes if isinstance(nodes, range) else map(cell, nodes)
    row = ",".join(["{}"] * (1 + len(columns))) + "\n"
    _write_lines(stream, map(row.format, names, *(column.tolist() for column in columns.values())))


def write_edges(stream: TextIO, adjacency: sparse.csr_array) -> None:
    """Write `source,target` rows for a graph with no weights or loops, whose nodes are their positions."""
    stream.write("source,target\n")
    n, offsets = adjacency.shape[0], adjacency.indptr
    names = np.arange(n).astype(f"S{len(str(n))}")
    sources, targets = np.strings.add(names, b","), np.strings.add(names, b"\n")
    for first in range(0, n, _NODES_PER_BLOCK):
        last = min(first + _NODES_PER_BLOCK, n)
        tails = np.repeat(np.arange(first, last), np.diff(offsets[first : last + 1]))
        heads = adjacency.indices[offsets[first] : offsets[last]]
        upper = tails < heads
        padded = np.column_stack((sources[tails[upper]], targets[heads[upper]]))
        stream.write(padded.tobytes().translate(None, b"\0").decode())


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
    """Stored studies' fingerprints depend on this."""
    return [int(node) if isinstance(node, Integral) else str(node) for node in nodes]


def _write_lines(stream: TextIO, lines: Iterator[str]) -> None:
    while block := "".join(islice(lines, 65_536)):  # a terminal would be flushed after every single row
        stream.write(block)


def _write_json(stream: TextIO, labelled: Labelled) -> None:
    names = json_names(labelled.nodes)
    labels = {"node": names, **{name: column.tolist() for name, column in labelled.columns.items()}}
    stream.write(json.dumps({**labelled.figures(), "labels": labels}, ensure_ascii=False) + "\n")


def _graphml(labelled: Labelled) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for name, kind in _kinds(labelled.columns, "int"):
        yield f'<key id="{name}" for="node" attr.name="{name}" attr.type="{kind}"/>\n'
    yield '<key id="weight" for="edge" attr.name="weight" attr.type="double"/>\n'
    yield f'<graph edgedefault="{"directed" if labelled.directed else "undirected"}">\n'
    values = "".join(f'<data key="{name}">{{}}</data>' for name in labelled.columns)
    names = _quoted(labelled.nodes)
    yield from map(f"<node id={{}}>{values}</node>\n".format, names, *_lists(labelled.columns))
    yield from _edges(labelled, names, '<edge source={1} target={2}><data key="weight">{3}</data></edge>\n', "")
    yield "</graph>\n</graphml>\n"


def _gexf(labelled: Labelled) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">\n'
    yield f'<graph defaultedgetype="{"directed" if labelled.directed else "undirected"}">\n<attributes class="node">\n'
    for name, kind in _kinds(labelled.columns, "integer"):
        yield f'<attribute id="{name}" title="{name}" type="{kind}"/>\n'
    yield "</attributes>\n<nodes>\n"
    values = "".join(f'<attvalue for="{name}" value="{{}}"/>' for name in labelled.columns)
    names, node = _quoted(labelled.nodes), f"<node id={{}} label={{}}><attvalues>{values}</attvalues></node>\n"
    yield from map(node.format, names, names, *_lists(labelled.columns))
    yield "</nodes>\n<edges>\n"
    yield from _edges(labelled, names, '<edge id="{0}" source={1} target={2} weight="{3}"/>\n', ' id="{0}"')
    yield "</edges>\n</graph>\n</gexf>\n"


_XML = {".graphml": _graphml, ".gexf": _gexf}


def _kinds(columns: Columns, integer: str) -> list[tuple[str, str]]:
    return [(name, "double" if column.dtype.kind == "f" else integer) for name, column in columns.items()]


def _lists(columns: Columns) -> list[list[Any]]:
    return [column.tolist() for column in columns.values()]


def _quoted(nodes: Sequence[Hashable]) -> list[str]:
    return [quoteattr(str(node)) for node in nodes]


def _edges(labelled: Labelled, names: list[str], weighted: str, serial: str) -> Iterator[str]:
    """The templates take an edge's number, its two ends and its weight."""
    edges = labelled.adjacency.tocoo() if labelled.directed else sparse.triu(labelled.adjacency, format="coo")
    template = weighted if (edges.data != 1).any() else f"<edge{serial} source={{1}} target={{2}}/>\n"
    for first in range(0, edges.nnz, 65_536):
        block = slice(first, first + 65_536)
        tails, heads = (map(names.__getitem__, ends[block].tolist()) for ends in edges.coords)
        yield from map(template.format, range(first, edges.nnz), tails, heads, edges.data[block].tolist())
