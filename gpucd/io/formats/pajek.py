"""Pajek: numbered vertices, and then sections of arcs and edges.

NetworkX's reader drops weights that it cannot parse, and misreads files that have both kinds of section.
"""

import re
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucd.adjacency import Parts, check_size
from gpucd.errors import InputError
from gpucd.io.columns import sort_names
from gpucd.io.edges import Ends, Weights, from_edges
from gpucd.io.faults import RowError, at_line, locating, quoted
from gpucd.io.formats.listing import are_names
from gpucd.io.options import Options
from gpucd.io.scan import scan_numbers
from gpucd.io.text import as_text

_HEADING = re.compile(rb"\n[ \t]*(\*\w*)(.*)")
_COMMENT = re.compile(rb"\n[ \t]*[%#].*")
_VERTEX = re.compile(r'\s*([0-9]{1,18})(?!\S)\s*(?:"(.*?)"(?!\S)|([^"\s]\S*)|$)')
_DECORATION = re.compile(rb"[ \t](?:\[|[A-Za-z]+[ \t]+\S).*")  # times, or drawing options and their values
_LINKS = "*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix"
_OTHER_DATA = "*partition", "*vector", "*cluster", "*permutation", "*hierarchy"  # in a project file


class _Section(NamedTuple):
    line: int
    name: str
    remark: str  # the rest of its heading
    body: bytes  # from the line feed that ends the heading


def read(data: bytes, options: Options) -> Parts:
    sections = list(_sections(as_text(data)))
    if len(sections) < 2 or sections[0].name != "*vertices":
        raise InputError("a Pajek file needs *Vertices, and then *Arcs or *Edges; is it cut off?")
    vertices, *links = sections
    if not (count := re.match(r"\s*([0-9]{1,30})(?!\S)", vertices.remark)):
        raise at_line(vertices.line, "*Vertices must be followed by their number")
    check_size(size := int(count[1]), 0)
    ends, values = zip(*(_links(section, size) for section in links), strict=True)
    one_way = np.repeat([not section.name.startswith("*edges") for section in links], list(map(len, ends)))
    nodes, named_ends = _name(vertices, size, np.concatenate(ends), options.names)
    weights = Weights(np.concatenate(values), "the lines' values")
    is_weighted = options.weighted and (weights.values != 1).any()
    return from_edges(nodes, named_ends, weights if is_weighted else None, one_way, options.directed)


def _sections(text: bytes) -> Iterator[_Section]:
    """Those of the network."""
    text = _COMMENT.sub(b"\n", b"\n" + text) if b"%" in text or b"#" in text else b"\n" + text
    headings, last, has_vertices = list(_HEADING.finditer(text)), "", False
    for heading, stop in zip(headings, [*(later.start() + 1 for later in headings[1:]), len(text)], strict=False):
        name, line = heading[1].decode().lower(), text.count(b"\n", 0, heading.start(1))
        if name not in ("*vertices", *_LINKS, *_OTHER_DATA, "*network", "*description"):
            raise at_line(line, f"{quoted(heading[1].decode())} is no section of a Pajek file")
        if name in _LINKS or (name == "*vertices" and last not in _OTHER_DATA):
            if name == "*vertices" and has_vertices:
                raise at_line(line, "a second network starts here, and gpucd reads files of one")
            has_vertices = True
            yield _Section(line, name, heading[2].decode(), text[heading.end() : stop])
        last = name


def _links(section: _Section, size: int) -> tuple[Ends, NDArray[np.float64]]:
    body = _DECORATION.sub(b"", section.body) if section.body.translate(None, b"0123456789. \t\n") else section.body
    with locating(lambda row: section.line + row):
        try:
            numbers, lengths = scan_numbers(body)
        except RowError as error:
            raise RowError(error.index, f"this row {error}") from None
        rows = np.flatnonzero(lengths)
        lengths = lengths[rows]
        starts = np.cumsum(lengths) - lengths
        if section.name == "*matrix":
            _refuse(lengths != size, rows, f"this row does not have {size:,} entries")
            if len(rows) != size:
                raise RowError(0, f"the matrix has {len(rows):,} rows for {size:,} vertices")
            entries = np.flatnonzero(numbers)
            ends, values, rows = np.column_stack(np.divmod(entries, size)) + 1, numbers[entries], rows[entries // size]
        elif section.name.endswith("list"):
            ends = np.column_stack((numbers[starts].repeat(lengths - 1), np.delete(numbers, starts)))
            values, rows = np.ones(len(ends)), rows.repeat(lengths - 1)
        else:
            _refuse((lengths < 2) | (lengths > 3), rows, "an edge is two vertices, and perhaps a weight")
            ends = np.column_stack((numbers[starts], numbers[starts + 1]))
            values = np.where(lengths == 3, numbers.take(starts + 2, mode="clip"), 1) if len(rows) else numbers
        wrong = (ends < 1) | (ends > size) | (ends != np.floor(ends))
        _refuse(wrong[:, 0] | wrong[:, 1], rows, f"vertices are numbered from 1 to {size}")
    return (ends - 1).astype(np.int32), values.astype(np.float64)


def _refuse(wrong: NDArray[np.bool_], rows: NDArray[Any], cause: str) -> None:
    if wrong.any():
        raise RowError(rows[wrong.argmax()], cause)


def _name(vertices: _Section, size: int, ends: Ends, chosen: str | None) -> tuple[Sequence[Hashable], Ends]:
    if chosen not in (None, "id", "label"):
        raise InputError(f"a Pajek vertex has an 'id' and a 'label', and no {chosen!r}")
    labels: dict[int, str] = {}
    for line, text in enumerate(vertices.body.decode().split("\n"), vertices.line):
        if text.strip():
            vertex = _VERTEX.match(text)
            if not vertex or not 1 <= int(vertex[1]) <= size or int(vertex[1]) in labels:
                raise at_line(line, f"a vertex needs a number of its own from 1 to {size}, and closed quotes")
            labels[int(vertex[1])] = vertex[2] or vertex[3] or ""
    names = [labels[vertex] for vertex in range(1, size + 1)] if len(labels) == size else [""]
    if chosen == "id" or not are_names(names, chosen):
        return range(1, size + 1), ends
    nodes, positions = sort_names(names)
    return nodes, positions[ends]
