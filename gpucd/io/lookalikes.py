"""Refuse what parses as an edge list, but is something else or may be."""

import re
from collections.abc import Hashable, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from gpucd.errors import InputError
from gpucd.io.faults import RowError, ask, at_line, line_of, quoted
from gpucd.io.headings import has_known_ends
from gpucd.io.layout import Layout, is_like_data
from gpucd.io.table import NUMBER, SPACES, Row, Table, is_numbering

# Headers that have the shape of the names below them
_STOCK_HEADER = re.compile(r"u v|i j|(\D{2,})1 (?:\1)2", re.IGNORECASE)


def refuse_bare_matrix(edges: list[Row], width: int) -> None:
    """Refuse a block of numbers in which nothing says that a row is an edge."""
    if not all(NUMBER.fullmatch(field) for row in edges for field in row.fields[1:]):
        return
    cells = [field.replace(",", ".") for row in edges for field in row.fields]
    square = width == len(edges) == 3 and len(cells) == 9 and all(map(NUMBER.fullmatch, cells))
    values = [float(cell) for cell in cells] if square else []
    if width > 3 or (square and (set(values) <= {0, 1} or not any(values[::4]))):
        raise at_line(
            edges[0].line,
            f"{width} columns of numbers could be an adjacency matrix or list: give {ask('format', 'matrix')}, "
            f"or if each row starts with two nodes and a weight, {ask('format', 'edgelist')}",
        )


def refuse_arrows(edges: list[Row], layout: Layout) -> None:
    if 1 in layout.ends and all(
        len(row.fields) > 2 and re.fullmatch(r"[-<=>:|\u2192]+", row.fields[1]) for row in edges
    ):
        cause = (
            f"{quoted(edges[0].fields[1])} stands between the nodes: give {ask('source', '1')} and {ask('target', '3')}"
        )
        raise at_line(edges[0].line, cause)


def refuse_units(edges: list[Row], layout: Layout) -> None:
    """Refuse words between a header and numbered nodes, such as a row of units."""
    first, *others = ([bool(NUMBER.fullmatch(name)) for name in layout.nodes_in(row)] for row in edges)
    if layout.names and first == [False, False] and len(others) > 2 and all(map(all, others)):
        raise at_line(edges[0].line, "this looks like a second row of the header: put # before it")


def refuse_tags(text: bytes, table: Table, layout: Layout, rows: list[Row]) -> None:
    """Among named nodes, refuse a comment that has the shape of an edge, as `#python,#java` has."""
    header_line = rows[layout.skip - 1].line if layout.skip else 0
    for offset, comment in table.tags:
        row = table.split(comment)
        is_like_edge = row and layout.width in (len(row.fields), row.width) and not has_known_ends(row)
        if is_like_edge and line_of(text, offset) > header_line:
            raise at_line(
                line_of(text, offset),
                f"{quoted(comment.decode())} could be a comment or an edge: put a space after the "
                f"{comment[:1].decode()} of a comment, and double quotes around such a name",
            )


def refuse_repeated_header(header: Row, layout: Layout, nodes: Sequence[Hashable], ends: NDArray[np.int32]) -> None:
    names = layout.nodes_in(header)
    if all(name in nodes for name in names):
        repeats = (ends == [nodes.index(name) for name in names]).all(axis=1)
        if repeats.any():
            raise RowError(repeats.argmax(), "the header is repeated here")


def refuse_caption(nodes: Sequence[Hashable], ends: NDArray[np.int32]) -> None:
    """Refuse a first or last row that has the only words among numbered nodes, as `34 nodes` or `(3 rows)` has."""
    words = (node for node, name in enumerate(nodes) if not NUMBER.fullmatch(str(name)))
    few = list(islice(words, 5))  # two rows hold four at most
    if len(ends) > 3 and 0 < len(few) < 5 and not (worded := np.isin(ends, few))[1:-1].any():
        cause = (
            f"this could be a title or a total: put # before it, or give {ask('format', 'edgelist')} if it is an edge"
        )
        raise RowError(worded.any(axis=1).argmax(), cause)


def check_first_row(rows: list[Row], separator: str, nodes: Sequence[Hashable], ends: NDArray[np.int32]) -> None:
    """Refuse a first row that was read as an edge, but could as well describe the rows below it."""
    first = rows[0]
    is_numbered = len(first.fields) <= 3 and is_numbering(first.fields)
    is_doubtful = (
        _STOCK_HEADER.fullmatch(" ".join(first.fields))
        or not is_like_data(first._replace(fields=first.fields[:2]), rows[1:])
        or (is_numbered and len(ends) > 3 and (separator != SPACES or isinstance(nodes[0], str)))
    )
    have_decimals = len(rows) > 1 and all("." in "".join(row.fields[2:]) for row in rows[1:])
    has_other_weights = is_numbered and len(first.fields) == 3 and have_decimals
    if has_other_weights or (is_doubtful and not np.isin(ends[1:], ends[0]).any()):
        raise _unclear(first, "a header")
    if len(ends) > 3 and first.fields[-1] == str(len(ends) - 1) and len(set(first.fields[:-1])) == 1:
        below = np.flatnonzero(np.bincount(ends[1:].ravel()))
        if first.fields[0] in (str(len(below)), str(nodes[below[-1]])):
            raise _unclear(first, "the numbers of nodes and edges")


def _unclear(row: Row, meaning: str) -> InputError:
    options = f"give {ask('header', True)} to skip it, or {ask('header', False)} to keep it as an edge"
    return at_line(row.line, f"{quoted(' '.join(row.fields))} could be {meaning}: {options}")
