"""Matrix Market files, read by SciPy."""

import io
import re

import scipy.io
from scipy import sparse

from gpucd.adjacency import Parts, check_shape, from_matrix
from gpucd.errors import InputError
from gpucd.io.faults import ask, at_line, delegated, line_of, quoted
from gpucd.io.options import Options
from gpucd.io.text import as_text

_KIND = "a Matrix Market file"
_HEAD = re.compile(rb"\s*%+ ?MatrixMarket(.*)((?:\s*+%.*+)*+\s*+.*)\n", re.IGNORECASE)
_NUMBER = rb"[-+]?+(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?+\d++)?+"


def read(data: bytes, options: Options) -> Parts:
    text = as_text(data)
    if (head := _HEAD.match(text)) is None:
        raise InputError(
            f"it lacks the banner %%MatrixMarket; if this is an edge list, give {ask('format', 'edgelist')}"
        )
    # SciPy would drop the fractions of what is declared to be whole.
    banner = re.sub(rb"\S*integer", b"real", head[1].lower())
    if b"complex" in banner:
        raise InputError("weights must be real numbers, and this matrix holds complex ones")
    _check_rows(text, head.end(), banner)
    text = (
        b"%%MatrixMarket"
        + banner
        + b"\n" * (line_of(text, head.end(2)) - 1)
        + text[text.rfind(b"\n", 0, head.end(2)) + 1 :]
    )
    with delegated(_KIND):
        rows, columns, entries, *_ = scipy.io.mminfo(io.BytesIO(text))
        check_shape((rows, columns), entries)
        if entries > 2 * len(text):
            raise InputError(f"it declares {entries:,} entries, and is too short for them; is it cut off?")
        matrix = sparse.coo_array(scipy.io.mmread(io.BytesIO(text), spmatrix=False))
    if b"general" not in banner and b"coordinate" in banner and _lists_both_triangles(matrix, entries):
        raise InputError("it is declared symmetric, and lists entries both ways: declare it general")
    weighted = options.weighted and b"pattern" not in banner
    return from_matrix(matrix, range(1, rows + 1), weighted=weighted, directed=options.directed)


def _check_rows(text: bytes, start: int, banner: bytes) -> None:
    """SciPy reads a number up to the first byte that does not fit, and skips the rest of the line."""
    fields = [_NUMBER] if b"array" in banner else [rb"\d++", rb"\d++"] + [_NUMBER] * (b"pattern" not in banner)
    rows = re.compile(rb"(?:\s*+" + rb"[ \t]++".join(fields) + rb"[ \t]*+\n)*+\s*+(.*)").match(text, start)
    if rows and rows[1]:
        cause = f"{quoted(rows[1].decode())} is not {len(fields)} plain numbers, as the banner promises"
        raise at_line(line_of(text, rows.start(1)), cause)


def _lists_both_triangles(matrix: sparse.coo_array, entries: int) -> bool:
    """SciPy adds the mirror images after the entries, which would double only such pairs."""
    rows, columns = (ends[:entries] for ends in matrix.coords)
    return bool((rows < columns).any() and (rows > columns).any() and matrix.tocsr().nnz < matrix.nnz)
