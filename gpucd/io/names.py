"""Finding a graph's nodes among the names in a table of labels."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gpucd.errors import InputError, LabelsWarning, warn
from gpucd.io.columns import plain_name
from gpucd.io.faults import RowError, quoted
from gpucd.io.write import unescaped


def rows_of(
    names: Any, codes: NDArray[np.intp], nodes: Sequence[Hashable], source: str, *, may_have_header: bool = False
) -> NDArray[np.intp]:
    """Each node's row among `names`, whose communities are `codes`, with -1 for none.

    Names that are no nodes get a warning, except for a first one that may be a header.
    """
    index = as_index(names)
    owners = _nodes_named(index, nodes)
    known = np.flatnonzero(owners >= 0)
    rows = np.full(len(nodes), -1)
    rows[owners[known[::-1]]] = known[::-1]
    for wrong, fault in (
        (codes[known] < 0, "has no community"),
        (codes[known] != codes[rows[owners[known]]], "is given two communities, and can be in only one"),
    ):
        if wrong.any():
            row = known[wrong.argmax()]
            raise RowError(row, f"the node {nodes[int(owners[row])]!r} {fault}")
    strangers = np.flatnonzero(owners < 0)
    strangers = strangers[strangers >= may_have_header]
    if missing := np.count_nonzero(rows < 0):
        others = f", nor for {missing - 1:,} more of the graph's {len(nodes):,}" if missing > 1 else ""
        hint = "".join(f"; there is one for {quoted(str(name))}, which is no node" for name in index[strangers[:1]])
        raise InputError(f"there is no label for the node {nodes[int(rows.argmin())]!r}{others}{hint}")
    if extra := len(strangers):
        message = f"{source}: left out {extra:,} of {len(owners):,} labels, whose nodes are not in the graph"
        warn(LabelsWarning(message))
    return rows


def as_index(values: Any) -> "pd.Index[Any]":
    """Tuples stay whole, and Python's values as they are: pandas would make floats of 1 and 2.5."""
    kept = hasattr(values, "dtype") or isinstance(values, range)
    return pd.Index(values, dtype=getattr(values, "dtype", None) if kept else object, tupleize_cols=False)


def _nodes_named(names: "pd.Index[Any]", nodes: Sequence[Hashable]) -> NDArray[np.intp]:
    """Each name's position among the nodes, or -1. What has no equal is matched by its text, as a file holds it."""
    if (
        isinstance(nodes, range)
        and names.inferred_type == "string"
        and max(map(abs, (nodes.start, nodes.stop))) < 2**53
    ):
        return as_index(nodes).get_indexer(as_index(pd.to_numeric(names.to_numpy(), errors="coerce")))
    owners = as_index(nodes).get_indexer(names)
    for spell in (str, lambda name: plain_name(unescaped(str(name)))):
        lost, is_free = np.flatnonzero(owners < 0), np.ones(len(nodes), bool)
        is_free[owners[owners >= 0]] = False
        if len(lost) and is_free.any():
            free = {spell(nodes[node]): node for node in np.flatnonzero(is_free).tolist()}
            owners[lost] = [free.get(spell(name), -1) for name in names[lost].tolist()]
    return owners
