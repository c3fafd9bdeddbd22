"""From columns to rows of text, which is most of every file that gpucd writes."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TextIO

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gpucd import jit
from gpucd.budget import Budget
from gpucd.io.columns import integer_names
from gpucd.workers import Ticket, Workers, stopped

_ROWS_PER_BLOCK = 2**14  # whose text stays in the cache while the columns are put in
_ARCS_PER_BLOCK = 2**19
_MINUS, _ZERO = b"-0"


class Texts(NamedTuple):
    """A column of strings."""

    pool: NDArray[np.uint8]  # UTF-8
    spans: NDArray[np.int64]  # [rows, 2]: where each starts in the pool, and its length


class Escape(NamedTuple):
    """How a format spells a name. Only a name with one of these bytes may change, so only it is looked at."""

    apply: Callable[[str], str]
    anywhere: bytes
    first: bytes = b""


Column = Texts | NDArray[Any]  # [rows], of integers or floats
Columns = Mapping[str, NDArray[Any]]  # what was found for the nodes, by its title


def write_rows(stream: TextIO, template: str, *columns: Column) -> None:
    """Write the template for each row, with `str` of the columns' values in place of its `{}`."""
    literals = [np.frombuffer(bytearray(literal, "utf-8"), np.uint8) for literal in template.split("{}")]
    columns = tuple(map(_printed, columns))
    rows = len(columns[0].spans if isinstance(columns[0], Texts) else columns[0])
    with Workers(1, Budget()) as workers:
        for first in range(0, rows, _ROWS_PER_BLOCK):
            cells = [_cells(take(column, slice(first, first + _ROWS_PER_BLOCK))) for column in columns]
            cells.append(cells[0]._replace(widths=np.zeros_like(cells[0].widths)))  # none follows the last literal
            widths = sum((each.widths for each in cells), np.int64(sum(map(len, literals))))
            cursors, text = widths.cumsum() - widths, np.empty(widths.sum(), np.uint8)
            for literal, each in zip(literals, cells, strict=True):
                workers.run(_append, text, cursors, literal, each, items=1, work=len(text))
            stream.write(str(text.data, "utf-8"))


def take(column: Column, rows: slice | NDArray[np.integer[Any]]) -> Column:
    if isinstance(column, Texts):
        return Texts(column.pool, column.spans[rows] if isinstance(rows, slice) else column.spans.take(rows, axis=0))
    return column[rows]


def name_column(nodes: Sequence[Hashable], escape: Escape) -> Column:
    if (numbers := integer_names(nodes)) is not None:
        return numbers
    names = list(map(str, nodes))
    pool, spans = _texts(names)
    filled = np.flatnonzero(spans[:, 1])
    starts = spans[filled, 0]
    is_doubtful = _is_among(pool[starts], escape.first)
    is_doubtful[starts.searchsorted(np.flatnonzero(_is_among(pool, escape.anywhere)), "right") - 1] = True
    doubtful = filled[is_doubtful]
    escaped = _texts([escape.apply(names[row]) for row in doubtful.tolist()])
    spans[doubtful] = escaped.spans + np.array([len(pool), 0])
    return Texts(np.concatenate((pool, escaped.pool)), spans)


def edge_blocks(adjacency: sparse.csr_array, directed: bool) -> Iterator[tuple[NDArray[Any], ...]]:
    """The tails, heads and weights of every edge, once, a block at a time."""
    offsets = adjacency.indptr
    firsts = offsets.searchsorted(np.arange(0, adjacency.nnz, _ARCS_PER_BLOCK), "right") - 1
    for first, last in zip(firsts, [*firsts[1:], len(offsets) - 1], strict=False):
        tails = np.repeat(np.arange(first, last), np.diff(offsets[first : last + 1]))
        heads, weights = (values[offsets[first] : offsets[last]] for values in (adjacency.indices, adjacency.data))
        kept = slice(None) if directed else np.flatnonzero(tails <= heads)
        yield tails[kept], heads[kept], weights[kept]


def _printed(column: Column) -> Column:
    """Floats become text. They are slow to print, and most columns have few different ones."""
    if isinstance(column, Texts) or column.dtype.kind != "f":
        return column
    bits, rows = np.unique(column.astype(np.float64).view(np.int64), return_inverse=True)
    return take(_texts(list(map(repr, bits.view(np.float64).tolist()))), rows)


def _texts(strings: list[str]) -> Texts:
    joined = "".join(strings)
    pool = np.frombuffer(bytearray(joined, "utf-8"), np.uint8)
    bounds = np.concatenate(([0], np.fromiter(map(len, strings), np.int64, len(strings)).cumsum()))
    if not joined.isascii():  # every byte starts a character, except those of the form 10xxxxxx
        bounds = np.flatnonzero(np.append(pool >> 6 != 0b10, True))[bounds]
    return Texts(pool, np.column_stack((bounds[:-1], np.diff(bounds))))


def _is_among(text: NDArray[np.uint8], marks: bytes) -> NDArray[np.bool_]:
    return np.frombuffer(bytearray(text.data).translate(bytes(byte in marks for byte in range(256))), bool)


class _Cells(NamedTuple):
    are_numbers: bool
    pool: NDArray[np.uint8]
    values: NDArray[np.int64]  # [rows]: the numbers, or starts in the pool
    widths: NDArray[np.int64]  # [rows], in bytes


def _cells(column: Column) -> _Cells:
    if isinstance(column, Texts):
        return _Cells(False, column.pool, column.spans[:, 0].copy(), column.spans[:, 1].copy())
    numbers = column.astype(np.int64)
    sizes, widths = np.abs(numbers).view(np.uint64), (numbers < 0) + np.uint8(1)
    for digits in range(1, len(str(sizes.max()))):
        widths += sizes >= 10**digits
    return _Cells(True, np.empty(0, np.uint8), numbers, widths.astype(np.int64))


@jit.kernel
def _append(
    ticket: Ticket, text: NDArray[np.uint8], cursors: NDArray[np.int64], literal: NDArray[np.uint8], cells: _Cells
) -> None:
    """Put the literal and then the cell at each row's cursor, and move that on."""
    for row in range(0 if stopped(ticket) else len(cursors)):
        start, value, width = cursors[row] + len(literal), cells.values[row], cells.widths[row]
        for at in range(len(literal)):
            text[np.uint64(cursors[row] + at)] = literal[at]
        if cells.are_numbers:
            rest = np.uint64(abs(value))
            for at in range(start + width - 1, start - 1, -1):
                text[np.uint64(at)] = _MINUS if value < 0 and at == start else _ZERO + np.int64(rest % np.uint64(10))
                rest //= np.uint64(10)
        else:
            for at in range(width):
                text[np.uint64(start + at)] = cells.pool[np.uint64(value + at)]
        cursors[row] = start + width
