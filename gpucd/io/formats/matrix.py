"""Adjacency matrices as text, with or without the names of their columns and rows."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from gpucd.adjacency import Parts, from_matrix
from gpucd.errors import InputError
from gpucd.io.columns import sort_names
from gpucd.io.faults import RowError, ask, at_line, quoted
from gpucd.io.headings import has_known_ends
from gpucd.io.options import Options
from gpucd.io.table import NUMBER, SAMPLE_ROWS, Row, Table, is_numbering
from gpucd.io.weights import parse_weights

_WIDEST_EDGE = 5  # columns: with no more than these, a few edges can happen to make a square


class Grid(NamedTuple):
    skip: int  # rows above the numbers
    size: int
    names: list[str] | None  # of the columns
    has_row_names: bool


def find_grid(table: Table, rows: list[Row], *, declared: bool, header: bool | None) -> Grid | None:
    """How the rows make a square of numbers, if they do."""
    titles = 0
    while titles < len(rows) - 1 and _is_title(rows[titles]):
        titles += 1
    top, body = rows[titles], rows[titles + 1 :]
    if not declared and has_known_ends(top):
        return None
    if header is not False and (grid := _labelled(titles + 1, top, body, declared)):
        return grid
    is_headed = header or (header is None and not all(map(NUMBER.fullmatch, filter(None, top.fields))))
    size = len(top.fields)
    if header is None and size > 2 and is_numbering(top.fields):
        is_headed = _count(table, rows) - titles == size + 1
    grid = Grid(titles + is_headed, size, top.fields if is_headed else None, False)
    cells = [row.fields for row in rows[grid.skip :]]
    if declared:
        return grid
    if size < 3 or len(cells) != min(size, SAMPLE_ROWS - grid.skip) or any(len(row) != size for row in cells):
        return None
    if not all(NUMBER.fullmatch(cell) for row in cells for cell in row) or _count(table, rows) != grid.skip + size:
        return None
    return grid if size > _WIDEST_EDGE or _is_plainly_adjacency(cells) else None


def _is_title(row: Row) -> bool:
    return row.filled == 1 and not NUMBER.fullmatch(row.fields[-1])


def _count(table: Table, sample: list[Row]) -> int:
    """The rows, or any number above that of a square's."""
    enough = max(row.width for row in sample) + SAMPLE_ROWS
    return sum(1 for _ in zip(table.rows(), range(enough), strict=False))


def _labelled(skip: int, top: Row, body: list[Row], declared: bool) -> Grid | None:
    """The rows have the names of the columns, in any order. R leaves out the corner."""
    row_names = {name.casefold() for row in body for name in row.fields[:1]}
    has_empty_corner = len(top.fields) > 1 and not top.fields[0]
    if has_empty_corner and declared:
        return Grid(skip, len(top.fields) - 1, top.fields[1:], True)
    if len(body) < 2 or len(row_names) < len(body):
        return None
    for names in (top.fields[1:], top.fields):
        matched, size = len(row_names & {name.casefold() for name in names}), min(len(names), SAMPLE_ROWS - skip)
        if len(names) < len(top.fields):
            fits = not NUMBER.fullmatch(top.fields[0])
        else:
            fits = not has_empty_corner and max(row.width for row in body) == len(names) + 1
        hold_numbers = all(NUMBER.fullmatch(cell) for row in body for cell in row.fields[1:] if cell)
        if size <= 3 and is_numbering(names):  # as pandas also heads a few edges and their index
            is_matrix = matched == len(body) == size and all(len(row.fields) == size + 1 for row in body)
            is_matrix = is_matrix and hold_numbers and _is_plainly_adjacency([row.fields[1:] for row in body])
        elif has_empty_corner or declared or size > _WIDEST_EDGE:  # near enough for its faults to be a matrix's
            is_matrix = min(matched, len(body)) >= max(size - 1, 2) and len(body) <= size + 1
        else:
            is_matrix = matched == len(body) == size and hold_numbers
        if fits and is_matrix:
            return Grid(skip, len(names), names, True)
    return None


def _is_plainly_adjacency(cells: list[list[str]]) -> bool:
    values = np.array([[float(cell.replace(",", ".") or 0) for cell in row] for row in cells])
    return not values.diagonal().any() and (len(cells) > 3 or np.array_equal(values, values.T))


def read_matrix(table: Table, grid: Grid, options: Options) -> Parts:
    from gpucd.io.frame import parse_block  # imports pandas

    frame = parse_block(table, grid.skip, grid.size + grid.has_row_names, named=grid.has_row_names)
    if len(frame) != grid.size:
        raise InputError(
            f"an adjacency matrix must be square, and this has {len(frame):,} rows for {grid.size:,} columns; "
            f"if each row is an edge, give {ask('format', 'edgelist')}"
        )
    cells = frame.iloc[:, int(grid.has_row_names) :].to_numpy()
    if cells.dtype == bool:
        cells = cells.view(np.uint8)
    elif cells.dtype == object and grid.has_row_names:
        cells = np.where(cells == "", 0, cells)
    try:
        values = parse_weights(cells.ravel(), table.separator, may_be_negative=not options.weighted)
    except RowError as error:
        raise at_line(table.row(grid.skip + error.index // grid.size).line, str(error)) from None
    values = values.reshape(cells.shape)
    nodes: Sequence[Hashable] = range(grid.size)
    if grid.names is not None:
        row_names = [name.strip() for name in frame[0]] if grid.has_row_names else grid.names
        names = row_names if set(row_names).isdisjoint(grid.names) and options.format else grid.names  # R's V1, V2
        nodes, columns = sort_names(names)
        if len(nodes) < grid.size:
            raise at_line(table.row(grid.skip - 1).line, "two columns have the same name")
        place = dict(zip(names, columns.tolist(), strict=True))
        rows = [place.pop(name, -1) for name in row_names]
        if -1 in rows:
            cause = f"the row {quoted(row_names[rows.index(-1)])} has no column of its own"
            raise at_line(table.row(grid.skip + rows.index(-1)).line, cause)
        values = values[np.ix_(np.argsort(rows), columns.argsort())]
    return from_matrix(values, nodes, weighted=options.weighted, directed=options.directed)
