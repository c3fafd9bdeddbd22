"""A pandas table, whose cells already have their types: one row for each edge, or an adjacency matrix."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gpucd.adjacency import Parts, from_matrix
from gpucd.errors import InputError
from gpucd.io.columns import coded, number_nodes, one_way_of
from gpucd.io.edges import Ends, Weights, from_edges
from gpucd.io.faults import RowError
from gpucd.io.headings import has_known_ends
from gpucd.io.layout import END_OPTIONS, Layout, headed_layout, plain_layout, refuse_named_rows
from gpucd.io.options import Options
from gpucd.io.table import SAMPLE_ROWS, Row
from gpucd.io.weights import parse_weights


def from_frame(frame: pd.DataFrame, options: Options) -> Parts:
    is_unnamed = frame.columns.equals(pd.RangeIndex(frame.shape[1]))
    if options.source is None and (matrix := _as_adjacency(frame, is_unnamed)) is not None:
        options.refuse_all_but("a matrix")
        return from_matrix(matrix, list(frame.index), weighted=options.weighted, directed=options.directed)
    header = Row(0, [str(name) for name in frame.columns], frame.shape[1])
    cells = frame.head(SAMPLE_ROWS).astype(object)
    sample = [header._replace(fields=list(map(str, row))) for row in cells.where(cells.notna(), "").to_numpy()]
    layout = plain_layout(header, options) if is_unnamed else headed_layout(0, header, sample, options)
    if options.source is None and sample and not has_known_ends(header):
        refuse_named_rows(0, str(frame.index[0]), layout.nodes_in(sample[0]))
        if is_unnamed and header.width > 3:
            raise InputError(f"{header.width} columns with no names could be a matrix; for edges, {END_OPTIONS}")
    try:
        return _from_edge_table(frame, layout, options)
    except RowError as error:
        raise InputError(f"row {frame.index[error.index]}: {error}") from None


def _as_adjacency(frame: pd.DataFrame, is_unnamed: bool) -> NDArray[np.float64] | None:
    """The matrix, if the rows have the names of the columns, or the columns of a square have none."""
    if not len(frame) == frame.shape[1] > 0:
        return None
    rows, columns = frame.index.map(str), frame.columns.map(str)  # read_csv makes numbers of the index alone
    if is_unnamed and len(frame) <= 3:
        raise InputError("this table could hold edges or a matrix: name its columns, or pass its to_numpy()")
    if columns.is_unique and set(rows) == set(columns):
        frame = frame.iloc[:, columns.get_indexer(rows)]
    elif not is_unnamed or rows.str.isdigit().all():
        return None
    try:
        return frame.to_numpy(np.float64, na_value=0)  # a pivot leaves gaps where there is no edge
    except (TypeError, ValueError) as error:
        raise InputError(f"weights must be real numbers: {error}") from None


def _from_edge_table(frame: pd.DataFrame, layout: Layout, options: Options) -> Parts:
    nodes, ends = _number(*(frame.iloc[:, end] for end in layout.ends))
    weights = None
    if layout.weight is not None:
        column = frame.iloc[:, layout.weight]
        is_numeric = pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_complex_dtype(column)
        values = column.to_numpy(np.float64, na_value=np.nan) if is_numeric else column.to_numpy(object).astype(str)
        weights = Weights(parse_weights(values), layout.weight_origin)
    one_way = None if layout.direction is None else one_way_of(coded(frame.iloc[:, layout.direction]))
    return from_edges(nodes, ends, weights, one_way, options.directed)


def _number(tails: "pd.Series[Any]", heads: "pd.Series[Any]") -> tuple[Sequence[Hashable], Ends]:
    """A table has no order of nodes, so they are sorted as a file's are, if they can be."""
    if (lacking := (tails.isna() | heads.isna()).to_numpy()).any():
        raise RowError(lacking.argmax(), "an edge needs two nodes, and this row lacks one")
    columns = [column.to_numpy() for column in (tails, heads)]
    if len(tails) and all(column.dtype.kind in "iu" for column in columns) and np.result_type(*columns).kind != "f":
        return number_nodes(np.column_stack(columns))
    try:
        codes, distinct = pd.factorize(np.column_stack([tails.to_numpy(object), heads.to_numpy(object)]).ravel())
    except TypeError as error:
        raise InputError(f"each cell must name one node: {error}") from None
    order = np.arange(len(distinct))
    with suppress(TypeError):
        order = np.argsort(distinct)
    if tails.dtype != heads.dtype:
        _refuse_twins(distinct.tolist())
    return tuple(distinct[order].tolist()), order.argsort().astype(np.int32)[codes].reshape(-1, 2)


def _refuse_twins(nodes: list[Any]) -> None:
    """Where pandas has read one column as numbers and the other as text, every node would be two."""
    texts = {node for node in nodes if isinstance(node, str)}
    for node in nodes:
        if not isinstance(node, str) and str(node) in texts:
            raise InputError(f"one column has the node {node!r}, and the other {str(node)!r}: give both one dtype")
