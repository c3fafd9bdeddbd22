"""From the parsed columns of an edge list to node names, node positions and directions.

pandas is slow to import, and most files do without it.
"""

import re
import unicodedata
from collections.abc import Hashable, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucd.io.edges import Ends, OneWay
from gpucd.io.faults import RowError, quoted

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,999}")  # only what int() gives back as it was typed
_WHOLE = re.compile(r"-?\d{1,99}(\.0+|(\.\d+)?[eE]\+?\d\d?)?")
_PUNCTUATION = "()[]{}:;,"  # as in (1, 2) or 1: 2


class Coded(NamedTuple):
    """Cells of text, each as its position among the distinct ones."""

    codes: NDArray[Any]
    distinct: list[str]  # in the order in which they first come


def number_nodes(ends: NDArray[Any] | Coded) -> tuple[Sequence[Hashable], Ends]:
    """Sort the names of the edges' ends, integers [edges, 2] or text, and give each end's position among them."""
    if isinstance(ends, Coded):
        typed, codes = [name.strip() for name in ends.distinct], ends.codes.reshape(-1, 2)
        _check_names(typed, codes)
        nodes, positions = sort_names(typed)
        return nodes, positions[codes]
    if ends.min() >= 0 and (largest := int(ends.max())) < min(2 * ends.size + 2**16, 2**31):
        is_node = np.zeros(largest + 1, bool)
        is_node[ends] = True
        ordered = np.flatnonzero(is_node)
        if ordered[-1] - ordered[0] == len(ordered) - 1:
            first = int(ordered[0])
            return range(first, largest + 1), (ends - first if first else ends).astype(np.int32, copy=False)
        return tuple(ordered.tolist()), (is_node.cumsum(dtype=np.int32) - 1)[ends]
    import pandas as pd

    flat, distinct = pd.factorize(ends.ravel())
    nodes, positions = _sorted(distinct)
    return nodes, positions[flat].reshape(-1, 2)


def sort_names(names: list[str]) -> tuple[Sequence[Hashable], NDArray[np.int32]]:
    """The distinct nodes, as integers if all are, and each name's position among them."""
    if all(map(_INTEGER.fullmatch, names)):
        integers = [int(name) for name in names]
        return _sorted(np.array(integers, np.int64 if max(map(len, names), default=0) < 19 else object))
    order = np.array(sorted(range(len(names)), key=names.__getitem__))  # NumPy sorts Python's strings more slowly
    ordered, positions = np.array(names, object)[order], np.empty(len(names), np.int32)
    is_new = np.concatenate(([True], ordered[1:] != ordered[:-1]))
    positions[order] = is_new.cumsum() - 1
    return tuple(ordered[is_new].tolist()), positions


def integer_names(nodes: Sequence[Hashable]) -> NDArray[np.int64] | None:
    """None unless all are Python's integers, of 64 bits."""
    with suppress(OverflowError):
        if isinstance(nodes, range) and nodes.step == 1:  # NumPy counts the steps in floats, and can miss the last
            return np.arange(np.int64(nodes.start), np.int64(nodes.stop))
        if all(kind is int for kind in map(type, nodes)):
            return np.fromiter(nodes, np.int64, len(nodes))
    return None


def _sorted(integers: NDArray[Any]) -> tuple[Sequence[Hashable], NDArray[np.int32]]:
    ordered, positions = np.unique(integers, return_inverse=True)
    nodes = ordered.tolist()
    is_range = nodes and nodes[-1] - nodes[0] == len(nodes) - 1
    return range(nodes[0], nodes[-1] + 1) if is_range else tuple(nodes), positions.astype(np.int32)


def _check_names(names: list[str], codes: NDArray[np.intp]) -> None:
    # Two spellings of one name would split a node in two, and nothing in the output would show why.
    plain = _plain_number if all(_WHOLE.fullmatch(name.strip(_PUNCTUATION)) for name in names) else _plain_text
    if plain is _plain_text and all(names) and (letters := "".join(names)).isascii() and "\n" not in letters:
        return
    spellings: dict[str, str] = {}
    for code, name in enumerate(names):
        twin = spellings.setdefault(plain(name), name)
        if not name:
            cause = "an edge needs two nodes, and this row lacks one"
        elif "\n" in name:
            cause = f"the name {quoted(name)} runs over the end of the line; is a quote left open?"
        elif twin != name:
            cause = f"{name!a} and {twin!a} are two spellings of one name: use one of them throughout"
        else:
            continue
        raise RowError((codes == code).any(axis=1).argmax(), cause)


def plain_name(name: str) -> str:
    """What all spellings of a name have in common."""
    name = name.strip()
    return _plain_number(name) if _WHOLE.fullmatch(name) else _plain_text(name)


def _plain_number(name: str) -> str:
    """7.0 and 7E+00 are what spreadsheets make of 7, but 007 is typed on purpose."""
    name = name.strip(_PUNCTUATION)
    if name.isascii() and name.lstrip("-").isdigit():
        return name
    return f"{Decimal(name).normalize():f}"


def _plain_text(name: str) -> str:
    """What the eye sees: accents composed, and every space an ordinary one."""
    return name if name.isascii() else re.sub(r"\s", " ", unicodedata.normalize("NFC", name))


def coded(values: Any) -> Coded:
    """Of an array or a pandas column."""
    import pandas as pd

    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    return Coded(codes, list(map(str, distinct)))


def one_way_of(column: Coded) -> OneWay:
    """What a column called Type says, as in Gephi's tables. A column of other words says nothing."""
    codes, distinct = column
    words = np.array([word.strip().lower() for word in distinct], object)
    if "directed" not in words:
        return False if "undirected" in words else None
    if (unknown := ~np.isin(words, ("directed", "undirected", "mutual"))).any():
        cause = f"the Type {quoted(distinct[unknown.argmax()])} is neither Directed nor Undirected"
        raise RowError(unknown[codes].argmax(), cause)
    return np.asarray(words[codes] == "directed")
