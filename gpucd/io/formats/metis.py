"""METIS files: a header `nodes edges [fmt [ncon]]`, then one row of neighbours for each node."""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gpucd.adjacency import UNWEIGHTED, Parts, check_size, check_weights, ends_of, is_symmetric
from gpucd.errors import InputError
from gpucd.io.faults import RowError, ask, at_line, line_of, quoted
from gpucd.io.options import Options
from gpucd.io.scan import scan_numbers
from gpucd.io.text import as_text

_FIRST_ROW = re.compile(rb"(?:\s*+%.*+)*+\s*+(.*)")
_HEADER = re.compile(rb"(\d{1,30})\s+(\d{1,30})(?:\s+0*([01]{1,3})(?:\s+(\d{1,9}))?)?\s*")
_COMMENT = re.compile(rb"\n[ \t]*%.*")
_HINT = f"if this is an edge list, give {ask('format', 'edgelist')}"


class _Header(NamedTuple):
    n_nodes: int
    n_edges: int
    leading: int  # the node's size and weights, which open each row and play no part in modularity
    stride: int  # numbers for each neighbour: 2 with edge weights, else 1
    end: int  # the offset of the line feed that ends the header


def is_metis(text: bytes) -> bool:
    """Whether the text is a valid METIS file; quick for nearly all that are not."""
    try:
        header = _read_header(text)
        for stop in (header.end + 32 * header.n_nodes + 4096, len(text)):  # an edge list soon has too many rows
            if text[:stop].rstrip().count(b"\n", header.end) - text.count(b"%", header.end, stop) > header.n_nodes:
                return False
        return _read(text, Options(weight=None)).matrix.nnz > 0
    except InputError:
        return False


def read(data: bytes, options: Options) -> Parts:
    return _read(as_text(data), options)


def _read(text: bytes, options: Options) -> Parts:
    header = _read_header(text)
    check_size(header.n_nodes, header.n_edges)
    numbers, lengths = _read_rows(text, header)
    entries, pointers = _drop_node_weights(text, header, numbers, lengths)
    neighbours, nodes = entries[:: header.stride], range(1, header.n_nodes + 1)
    _check_neighbours(text, header, neighbours, pointers)
    weighted = options.weighted and header.stride == 2
    index = sparse.get_index_dtype(maxval=len(neighbours))
    weights = entries[1::2].astype(np.float64) if weighted else np.ones(len(neighbours))
    arrays = weights, np.subtract(neighbours, 1, dtype=index, casting="unsafe"), pointers.astype(index)
    matrix = sparse.csr_array(arrays, shape=(header.n_nodes, header.n_nodes))
    _refuse_repeats(text, header, matrix)
    _refuse_asymmetry(text, header, matrix)
    ones = sparse.csr_array((np.ones(matrix.nnz, bool), matrix.indices, matrix.indptr), shape=matrix.shape)
    if (listed := (matrix.nnz + int(ones.diagonal().sum())) // 2) != header.n_edges:
        cause = f"the header declares {header.n_edges:,} edges, but the rows hold {listed:,}"
        raise at_line(line_of(text, header.end), cause)
    if weighted:
        matrix.eliminate_zeros()  # which the header counts
        check_weights(matrix, nodes)
    return Parts(nodes, matrix, bool(options.directed), ("weights from the rows" if weighted else UNWEIGHTED,))


def _check_neighbours(text: bytes, header: _Header, neighbours: NDArray[Any], pointers: NDArray[np.intp]) -> None:
    wrong = (neighbours < 1) | (neighbours > header.n_nodes)
    if neighbours.dtype.kind == "f":
        wrong |= neighbours != np.floor(neighbours)
    if wrong.any():
        entry = int(wrong.argmax())
        cause = f"lists {neighbours[entry]:.15g}, but the nodes are numbered from 1 to {header.n_nodes}"
        raise _at_entry(text, header, pointers, entry, cause)


def _refuse_asymmetry(text: bytes, header: _Header, matrix: sparse.csr_array) -> None:
    if not is_symmetric(matrix) and (unmatched := sparse.csr_array(matrix > matrix.T)).nnz:
        row, column = ends_of(unmatched, 0)
        raise _at_node(text, header, row + 1, f"lists {column + 1}, whose row does not list it with the same weight")


def _read_header(text: bytes) -> _Header:
    row = _FIRST_ROW.match(text)
    assert row is not None  # every part of the pattern is optional
    if not row[1]:
        raise InputError("the file holds only comments")
    fields = _HEADER.fullmatch(row[1])
    if fields is None:
        cause = f"{quoted(row[1].decode())} is not a METIS header, 'nodes edges [fmt [ncon]]'; {_HINT}"
        raise at_line(line_of(text, row.end()), cause)
    sizes, node_weights, edge_weights = map(int, (fields[3] or b"").decode().zfill(3))
    leading = sizes + node_weights * max(int(fields[4] or 1), 1)
    return _Header(int(fields[1]), int(fields[2]), leading, 1 + edge_weights, row.end())


def _read_rows(text: bytes, header: _Header) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """Every number below the header, and how many of them each node's row holds."""
    body = text if text.find(b"%", header.end) < 0 else text[: header.end] + _COMMENT.sub(b"", text[header.end :])
    try:
        numbers, lengths = scan_numbers(body, header.end + 1)
    except RowError as error:
        raise _at_node(text, header, error.index + 1, str(error)) from None
    if len(lengths) < header.n_nodes:
        raise InputError(
            f"the header declares {header.n_nodes:,} nodes, but only {len(lengths):,} rows follow; "
            f"is the file cut off? Otherwise, {_HINT}"
        )
    if (extra := np.flatnonzero(lengths[header.n_nodes :])).size:
        cause = f"is beyond the header's {header.n_nodes:,} nodes (a blank line is a node too); {_HINT}"
        raise _at_node(text, header, header.n_nodes + int(extra[0]) + 1, cause)
    return numbers, lengths[: header.n_nodes].astype(np.intp)


def _drop_node_weights(
    text: bytes, header: _Header, numbers: NDArray[Any], lengths: NDArray[np.intp]
) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The numbers that describe edges, and the CSR row pointers of those edges."""
    filled = lengths > 0
    degrees, spare = np.divmod(lengths - header.leading * filled, header.stride)
    if (wrong := (degrees < 0) | (spare > 0)).any():
        row = int(wrong.argmax())
        lacking = "its own size or weights" if degrees[row] < 0 else "a weight, which the header's fmt promises"
        raise _at_node(text, header, row + 1, f"lacks {lacking}")
    if header.leading and filled.any():
        starts = (np.cumsum(lengths) - lengths)[filled]
        numbers = np.delete(numbers, (starts[:, None] + np.arange(header.leading)).ravel())
    return numbers, np.concatenate(([0], np.cumsum(degrees)))


def _refuse_repeats(text: bytes, header: _Header, matrix: sparse.csr_array) -> None:
    matrix.sort_indices()
    if not matrix.has_canonical_format:
        repeats = np.flatnonzero(np.diff(matrix.indices) == 0) + 1
        entry = int(np.setdiff1d(repeats, matrix.indptr)[0])
        raise _at_entry(text, header, matrix.indptr, entry, f"lists {matrix.indices[entry] + 1} twice")


def _at_entry(text: bytes, header: _Header, pointers: NDArray[Any], entry: int, cause: str) -> InputError:
    return _at_node(text, header, int(np.searchsorted(pointers, entry, side="right")), cause)


def _at_node(text: bytes, header: _Header, node: int, cause: str) -> InputError:
    line = line_of(text, header.end) + node
    passed, offset = line_of(text, header.end), header.end
    for comment in _COMMENT.finditer(text, header.end):
        passed, offset = passed + text.count(b"\n", offset, comment.end()), comment.end()
        line += passed <= line  # each comment above the row pushes it one line down
    return at_line(line, f"the row of node {node} {cause}")
