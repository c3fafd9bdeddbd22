"""Edge lists: one row for each edge, with two nodes and perhaps a weight."""

import dataclasses
import io
import re
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpucd.adjacency import Parts
from gpucd.io import cells, lookalikes
from gpucd.io.columns import Coded, coded, number_nodes, one_way_of
from gpucd.io.edges import OneWay, Weights, from_edges
from gpucd.io.faults import ask, at_line, line_of
from gpucd.io.headings import has_known_ends
from gpucd.io.layout import Layout, find_layout, headed_layout
from gpucd.io.options import Options
from gpucd.io.scan import Bytes, scan_table
from gpucd.io.table import Row, Table
from gpucd.io.weights import parse_weights, refuse_thousands_points


def read_edge_list(text: bytes, table: Table, rows: list[Row], options: Options) -> Parts:
    """`rows` are the table's first."""
    declared, one_way = options.format is not None or options.source is not None, _konect_direction(text)
    if one_way is not None and options.header is None:
        options = dataclasses.replace(options, header=False)
    if re.match(rb'".*\n"1"[ \t,;]', text) and all(row.width == rows[0].width + 1 for row in rows[1:]):
        rows = [rows[0]._replace(fields=["", *rows[0].fields]), *rows[1:]]  # R heads all but its row numbers
    layout = _commented_layout(text, table, rows, options) or find_layout(rows, options)
    sample = rows[layout.skip :]
    lookalikes.refuse_arrows(sample, layout)
    lookalikes.refuse_units(sample, layout)
    if not (declared or one_way is not None or layout.names):
        lookalikes.refuse_bare_matrix(rows, layout.width)
    with table.locating(layout.skip):
        names, values, stated = _columns(table, layout, sample)
        nodes, ends = number_nodes(names)
        if (at := layout.weight) is not None:
            refuse_thousands_points(["".join(row.fields[at : at + 1]) for row in sample], table.separator)
        weights = None if values is None else Weights(parse_weights(values, table.separator), layout.weight_origin)
        if isinstance(nodes[0], str):
            lookalikes.refuse_tags(text, table, layout, rows)
            if layout.skip:
                lookalikes.refuse_repeated_header(rows[layout.skip - 1], layout, nodes, ends)
            if not declared:
                lookalikes.refuse_caption(nodes, ends)
    if options.header is None and not layout.names:
        lookalikes.check_first_row(rows, table.separator, nodes, ends)
    return from_edges(nodes, ends, weights, one_way if stated is None else stated, options.directed)


def _commented_layout(text: bytes, table: Table, rows: list[Row], options: Options) -> Layout | None:
    """From a comment right above the rows that names their columns, as NumPy and SNAP write one."""
    above = b"".join(islice(io.BytesIO(text), rows[0].line - 1)).rstrip()
    comment = above[above.rfind(b"\n") + 1 :].lstrip(b"#% ")
    header = table.split(comment)
    if header is None or options.header is not None or has_known_ends(rows[0]):
        return None
    if len(header.fields) != len(rows[0].fields) or not has_known_ends(header):
        return None
    return headed_layout(0, header._replace(line=line_of(text, len(above))), rows, options)


def _konect_direction(text: bytes) -> bool | None:
    """Whether the edges are arcs, if the file opens as KONECT's do."""
    found = re.match(rb"\s*%[ \t]*(sym|asym|bip)\b", text)
    if found and found[1] == b"bip":
        cause = "'bip' declares a bipartite graph, whose columns number different nodes; that is not supported"
        raise at_line(line_of(text, found.end()), cause)
    return None if found is None else found[1] == b"asym"


Columns = tuple[NDArray[Any] | Coded, NDArray[Any] | None, OneWay]  # names [edges, 2], weights [edges], directions


def _columns(table: Table, layout: Layout, sample: list[Row]) -> Columns:
    """From the quickest reader that takes the rows. Only the last one finds faults."""
    body = table.from_line(sample[0].line)
    return (
        _whole_columns(body, table.separator, layout)
        or _tidy_columns(body, table.separator, layout, sample)
        or _any_columns(table, layout, sample)
    )


def _whole_columns(body: Bytes, separator: str, layout: Layout) -> Columns | None:
    if (numbers := scan_table(body, separator, layout.width)) is None:
        return None
    names = numbers[:, :2] if layout.ends == (0, 1) else numbers[:, layout.ends]
    return names, None if layout.weight is None else numbers[:, layout.weight], None


def _tidy_columns(body: Bytes, separator: str, layout: Layout, sample: list[Row]) -> Columns | None:
    if layout.ends[0] > layout.ends[1]:  # the cells would not come as source and target
        return None
    if not (found := cells.cut(body, separator, layout.width, layout.ends, [layout.weight], [layout.direction])):
        return None
    names, weights, directions = found
    numbers = cells.whole_numbers(names)
    if numbers is None and layout.has_whole_ends(sample):  # pandas reads large ones as integers, which is quicker
        return None
    values = cells.reals(weights) if weights.size else None
    if weights.size and values is None:
        return None
    return (
        cells.factorize(names) if numbers is None else numbers.reshape(-1, 2),
        values,
        one_way_of(cells.factorize(directions)) if directions.size else None,
    )


def _any_columns(table: Table, layout: Layout, sample: list[Row]) -> Columns:
    from gpucd.io.frame import parse  # imports pandas

    advice = f"quote a name that holds the separator, or give {ask('separator', 'NAME')} or {ask('format', 'NAME')}"
    frame = parse(table, layout, sample, advice)
    names = np.column_stack([frame[end].to_numpy() for end in layout.ends])
    return (
        coded(names.ravel()) if names.dtype == object else names,
        None if layout.weight is None else frame[layout.weight].to_numpy(),
        None if layout.direction is None else one_way_of(coded(frame[layout.direction])),
    )
