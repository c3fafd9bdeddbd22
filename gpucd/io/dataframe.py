"""A pandas table, whose cells already have their types: one row for each edge, or an adjacency matrix."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from gpucd.adjacency import Parts, from_matrix
from gpucd.errors import InputError
from gpucd.io.columns import number_nodes, one_way_of, parse_weights
from gpucd.io.edges import Ends, Weights, from_edges
from gpucd.io.layout import Layout, headed_layout, plain_layout
from gpucd.io.options import Options
from gpucd.io.table import Row
from gpucd.io.text import RowError


def from_frame(frame: pd.DataFrame, options: Options) -> Parts:
    is_unnamed = frame.columns.equals(pd.RangeIndex(frame.shape[1]))
    if options.source is None and len(frame) == frame.shape[1] > 0 and set(frame.index) == set(frame.columns):
        if is_unnamed and len(frame) <= 3:
            raise InputError("this table could hold edges or a matrix: name its columns, or pass its to_numpy()")
        options.refuse_all_but("a matrix")
        matrix = frame[frame.index].infer_objects().to_numpy()
        return from_matrix(matrix, list(frame.index), weighted=options.weighted, directed=options.directed)
    header = Row(0, [str(name) for name in frame.columns], frame.shape[1])
    first = header._replace(fields=[str(value) for row in frame.head(1).itertuples(index=False) for value in row])
    layout = plain_layout(header, options) if is_unnamed else headed_layout(0, header, first, options)
    try:
        return _from_edge_table(frame, layout, options)
    except RowError as error:
        raise InputError(f"row {frame.index[error.index]}: {error}") from None


def _from_edge_table(frame: pd.DataFrame, layout: Layout, options: Options) -> Parts:
    nodes, ends = _number(*(frame.iloc[:, end] for end in layout.ends))
    weights = None
    if layout.weight is not None:
        column = frame.iloc[:, layout.weight]
        is_numeric = pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_complex_dtype(column)
        values = column.to_numpy(np.float64, na_value=np.nan) if is_numeric else column.to_numpy(object).astype(str)
        weights = Weights(parse_weights(values), layout.weight_origin)
    one_way = None if layout.direction is None else one_way_of(frame.iloc[:, layout.direction])
    return from_edges(nodes, ends, weights, one_way, options.directed)


def _number(tails: "pd.Series[Any]", heads: "pd.Series[Any]") -> tuple[Sequence[Hashable], Ends]:
    """A table has no order of nodes, so they are sorted as a file's are, if they can be."""
    if (lacking := (tails.isna() | heads.isna()).to_numpy()).any():
        raise RowError(lacking.argmax(), "an edge needs two nodes, and this row lacks one")
    columns = [column.to_numpy() for column in (tails, heads)]
    if len(tails) and np.result_type(*columns).kind in "iu":
        return number_nodes(np.column_stack(columns))
    codes, distinct = pd.factorize(np.column_stack([tails.to_numpy(object), heads.to_numpy(object)]).ravel())
    order = np.arange(len(distinct))
    with suppress(TypeError):
        order = np.argsort(distinct)
    if all(len(set(map(type, column[:1000]))) == 1 for column in columns) and tails.dtype != heads.dtype:
        _refuse_twins(distinct.tolist())
    return tuple(distinct[order].tolist()), order.argsort().astype(np.int32)[codes].reshape(-1, 2)


def _refuse_twins(nodes: list[Any]) -> None:
    """Where pandas has read one column as numbers and the other as text, every node would be two."""
    texts = {node for node in nodes if isinstance(node, str)}
    for node in nodes:
        if not isinstance(node, str) and str(node) in texts:
            raise InputError(f"one column has the node {node!r}, and the other {str(node)!r}: give both one dtype")
