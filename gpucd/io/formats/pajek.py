"""Pajek: numbered vertices, and then sections of arcs and edges.

NetworkX's reader drops weights that it cannot parse, and misreads files that have both kinds of section.
"""

import re
from collections.abc import Hashable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from gpucd.adjacency import Parts, check_size
from gpucd.errors import InputError
from gpucd.io.columns import parse_weights, sort_names
from gpucd.io.edges import Weights, from_edges
from gpucd.io.listing import are_names
from gpucd.io.options import Options
from gpucd.io.text import as_text, at_line, locating, quoted

_LABEL = re.compile(r'\s*\d+\s*(?:"(.*?)"(?!\S)|(\S*))')
_LINKS = "*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix"
_OTHER_DATA = "*partition", "*vector", "*cluster", "*permutation", "*hierarchy"  # in a project file

Link = tuple[str, str, str]  # two vertices, and a weight or nothing


def read(data: bytes, options: Options) -> Parts:
    size, section, rows = -1, "", 0
    labels: dict[int, str] = {}
    links: list[tuple[int, int, int, bool]] = []  # the line, two vertices, and whether it is an arc
    weights: list[str] = []
    for line, text in enumerate(as_text(data).decode().split("\n"), 1):
        words = text.split()
        if not words or words[0][0] in "%#":
            continue
        if words[0][0] == "*":
            _check_end(line, section, rows, size)
            section, size = _open_section(line, words, section, size)
            rows = 0
        elif section == "*vertices":
            vertex, label = _vertex(line, words[0], size), _LABEL.match(text)
            assert label is not None  # the row starts with a number
            if vertex in labels or (label[2] or "").startswith('"'):
                raise at_line(line, "this vertex is listed twice" if vertex in labels else "a quote is never closed")
            labels[vertex] = label[1] or label[2] or ""
        elif section in _LINKS:
            rows += 1
            for tail, head, weight in _links(line, section, words, rows, size):
                links.append((line, _vertex(line, tail, size), _vertex(line, head, size), section[1] != "e"))
                weights.append(weight)
        elif size < 0 and section not in _OTHER_DATA and words[0].isdigit():
            raise at_line(line, "a Pajek file starts with *Vertices and their number")
    _check_end(line - 1, section, rows, size)
    if size < 0 or section == "*vertices":
        raise InputError("a Pajek file needs *Vertices, and then *Arcs or *Edges; is it cut off?")

    table = np.array(links, np.int32).reshape(-1, 4)
    nodes, ends = _name(size, labels, table[:, 1:3], options.names)
    found = None
    if options.weighted and set(weights) - {""}:
        with locating(lambda row: links[row][0]):
            found = Weights(parse_weights(np.array([weight or "1" for weight in weights], object)), "the lines' values")
    return from_edges(nodes, ends, found, table[:, 3] != 0, options.directed)


def _open_section(line: int, words: list[str], last: str, size: int) -> tuple[str, int]:
    """The section that the next rows belong to, and the number of vertices."""
    section = words[0].lower()
    if section == "*vertices" and last in _OTHER_DATA:
        return last, size
    if section == "*vertices":
        if size >= 0:
            raise at_line(line, "a second network starts here, and gpucd reads files of one")
        if len(words) < 2 or not re.fullmatch(r"[0-9]{1,30}", words[1]):
            raise at_line(line, "*Vertices must be followed by their number")
        size = int(words[1])
        check_size(size, 0)
    elif section not in (*_LINKS, *_OTHER_DATA, "*network", "*description"):
        raise at_line(line, f"{quoted(words[0])} is no section of a Pajek file")
    elif section in _LINKS and size < 0:
        raise at_line(line, "a Pajek file starts with *Vertices and their number")
    return section, size


def _check_end(line: int, section: str, rows: int, size: int) -> None:
    if section == "*matrix" and rows != size:
        raise at_line(line, f"the matrix has {rows:,} rows for {size:,} vertices")


def _links(line: int, section: str, words: list[str], row: int, size: int) -> Iterator[Link]:
    if section == "*matrix":
        if len(words) != size:
            raise at_line(line, f"this row has {len(words):,} entries for {size:,} vertices")
        entries = ((at, word) for at, word in enumerate(words, 1) if word.strip("0."))
        yield from ((str(row), str(at), "" if word == "1" else word) for at, word in entries)
    elif section.endswith("list"):
        yield from ((words[0], head, "") for head in words[1:])
    elif len(words) < 2:
        raise at_line(line, "an edge needs two vertices")
    else:  # drawing options are pairs of a word and its value, and times stand in brackets
        has_weight = len(words) > 2 and words[2][0] != "[" and not (words[2].isalpha() and len(words) > 3)
        yield words[0], words[1], words[2] if has_weight else ""


def _vertex(line: int, word: str, size: int) -> int:
    if not (word.isascii() and word.isdigit() and len(word) < 30 and 1 <= int(word) <= size):
        raise at_line(line, f"{quoted(word)} is not the number of a vertex, from 1 to {size}")
    return int(word) - 1


def _name(
    size: int, labels: dict[int, str], ends: NDArray[np.int32], chosen: str | None
) -> tuple[Sequence[Hashable], NDArray[np.int32]]:
    if chosen not in (None, "id", "label"):
        raise InputError(f"a Pajek vertex has an 'id' and a 'label', and no {chosen!r}")
    names = [labels[vertex] for vertex in range(size)] if len(labels) == size else [""]
    if chosen == "id" or not are_names(names, chosen):
        return range(1, size + 1), ends
    nodes, positions = sort_names(names)
    return nodes, positions[ends]
