"""Edge lists: one row for each edge, with two nodes and perhaps a weight."""

from collections.abc import Hashable, Sequence
from itertools import islice

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from gpucd.graph import Graph, both_ways, check_size
from gpucd.io import lookalikes
from gpucd.io.columns import RowError, number_nodes, parse_weights
from gpucd.io.frame import parse
from gpucd.io.layout import Layout, find_layout
from gpucd.io.table import SAMPLE_ROWS, Row, Table, make_table
from gpucd.io.text import ask, at_line


def read_edge_list(text: bytes, *, weight: str | None, header: bool | None, declared: bool) -> Graph:
    """`declared` is true when the caller has said that this is an edge list."""
    konect = lookalikes.check_konect(text)
    if konect and header is None:
        header = False
    table = make_table(text, "edges")
    rows = list(islice(table.rows(), SAMPLE_ROWS))
    lookalikes.refuse_labelled_matrix(rows)
    layout = find_layout(rows, weight=weight, header=header)
    lookalikes.refuse_arrows(rows[layout.skip :])
    lookalikes.refuse_units(rows[layout.skip :], layout)
    if not (declared or konect or layout.names):
        lookalikes.refuse_bare_matrix(rows, layout.width)
    try:
        nodes, ends, weights = _read_edges(table, layout, rows[layout.skip :])
        if isinstance(nodes[0], str):
            lookalikes.refuse_tags(text, table, layout, rows)
            if layout.skip:
                lookalikes.refuse_repeated_header(rows[layout.skip - 1], layout, nodes, ends)
            if not declared:
                lookalikes.refuse_caption(nodes, ends)
    except RowError as error:
        raise at_line(table.row(layout.skip + error.index).line, str(error)) from None
    if header is None and not layout.skip:
        lookalikes.check_first_row(rows, table.separator, nodes, ends)
    check_size(len(nodes), len(ends) // 2)
    return Graph(_merge(len(nodes), ends, weights), nodes=nodes)


def _read_edges(
    table: Table, layout: Layout, sample: list[Row]
) -> tuple[Sequence[Hashable], NDArray[np.int32], NDArray[np.float64] | None]:
    """The sorted nodes, the positions [edges, 2] of each edge's ends among them, and the weights [edges]."""
    advice = f"quote a name that holds the separator, or for a METIS file give {ask('format', 'metis')}"
    frame = parse(table, layout, sample, advice)
    _refuse_directed(frame, layout)
    nodes, ends = number_nodes(np.column_stack([frame[end].to_numpy() for end in layout.ends]))
    if layout.weight is None:
        return nodes, ends, None
    return nodes, ends, parse_weights(frame[layout.weight].to_numpy(), table.separator)


def _refuse_directed(frame: pd.DataFrame, layout: Layout) -> None:
    if "type" in layout.names and (column := layout.names.index("type")) not in layout.ends:
        kinds = frame[column]
        directed = kinds.isin([kind for kind in kinds.unique() if str(kind).strip().lower() == "directed"])
        if directed.any():
            cause = f"the edge's Type is Directed, and {lookalikes.DIRECTED}; remove that column to ignore it"
            raise RowError(directed.to_numpy().argmax(), cause)


def _merge(size: int, ends: NDArray[np.int32], weights: NDArray[np.float64] | None) -> sparse.csr_array:
    """The symmetric adjacency. Weighted repeats add up, unless the list mirrors every edge."""
    values = np.ones(len(ends), dtype=bool) if weights is None else weights
    arcs = sparse.csr_array((values, (ends[:, 0], ends[:, 1])), shape=(size, size))
    if weights is None:
        return arcs + arcs.T  # between booleans, + is "or"
    if arcs.nnz < len(ends):
        # Rounding makes a sum depend on the order of its terms, and the order of the rows must not matter.
        order = np.lexsort((weights, ends[:, 1], ends[:, 0]))
        ends, weights = ends[order], weights[order]
        starts = np.flatnonzero(np.diff(ends, axis=0, prepend=-1).any(axis=1))
        with np.errstate(over="ignore"):  # Graph names the edge
            sums = np.add.reduceat(weights, starts)
        arcs = sparse.csr_array((sums, (ends[starts, 0], ends[starts, 1])), shape=(size, size))
    if (arcs - arcs.T).nnz == 0:
        return arcs
    return both_ways(arcs)
