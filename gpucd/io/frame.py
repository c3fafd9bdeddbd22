"""All rows of a table at once, parsed by pandas."""

import io
import re
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from gpucd.errors import InputError, one_line
from gpucd.io.faults import at_line
from gpucd.io.layout import Layout
from gpucd.io.table import EMPTY_ROW, SPACES, Row, Table

_LEADING_ZERO = re.compile(rb"0(?<![0-9.]0)(?<![eE][-+]0)[0-9]")
_EMPTY_LINE = re.compile(rb'\n(?=[ \t,;"])' + EMPTY_ROW)
_SIGN = re.compile(rb"\+(?<![eE]\+)|-(?<![eE]-)0")
# Since 3.1, pandas rounds correctly by default and warns about this option.
_EXACT_FLOATS: dict[str, Any] = {"float_precision": "round_trip"} if re.match(r"2\.|3\.0\.", pd.__version__) else {}


def parse(table: Table, layout: Layout, sample: list[Row], advice: str) -> pd.DataFrame:
    """The rows from the sample's first on. The two columns of names are both integers, or both text.

    `advice` ends the message about a row of the wrong width.
    """
    # Integers parse several times faster than text, but the parser would make one name of 007, +7 and 7.
    integers = layout.has_whole_ends(sample)
    signed = (b"+" in table.text or b"-" in table.text) and _SIGN.search(table.text)
    integers = integers and not signed and not _LEADING_ZERO.search(table.text)
    frame = _parse(table, layout, sample, advice, () if integers else layout.ends)
    if integers and any(frame[end].dtype != np.int64 for end in layout.ends):
        frame = _parse(table, layout, sample, advice, layout.ends)
    if table.separator == SPACES and not layout.names and layout.width - 1 not in (1, layout.weight):
        _refuse_rows(frame[layout.width - 1] == "", table, layout, advice)  # ragged rows are lists of neighbours
    return frame


def parse_block(table: Table, skip: int, width: int, *, named: bool) -> pd.DataFrame:
    """The rows of a matrix, whose first column may be names."""
    sample = table.sample(skip)
    if not sample:
        raise InputError("the file holds a header and no rows")
    layout = Layout(skip, [], width, (0, 0), None)
    return _parse(table, layout, sample, "an adjacency matrix must be square", (0,) if named else ())


def _refuse_rows(wrong: Any, table: Table, layout: Layout, advice: str) -> None:
    if wrong.any():
        row = table.row(layout.skip + int(wrong.argmax()))
        raise _wrong_width(row.line, len(row.fields), layout, advice)


def _parse(table: Table, layout: Layout, sample: list[Row], advice: str, text: tuple[int, ...]) -> pd.DataFrame:
    """The columns in `text` are left as they were typed."""
    stream = io.BytesIO(_EMPTY_LINE.sub(b"\n", table.from_line(sample[0].line).data))
    width = max(layout.width, *(row.width for row in sample))
    try:
        frame: pd.DataFrame = pd.read_csv(
            stream,
            sep=r"\s+" if table.separator == SPACES else table.separator,
            header=None,
            names=range(width),
            dtype=dict.fromkeys(text, object),
            na_filter=False,
            skipinitialspace=True,
            low_memory=False,  # in chunks, a column could change its type halfway
            **_EXACT_FLOATS,
        )
    except pd.errors.ParserError as error:
        # pandas counts rows in its own way, so the line is found again.
        for row in islice(table.rows(), layout.skip, None):
            if row.width > width:
                raise _wrong_width(row.line, row.width, layout, advice) from None
        if "EOF inside string" in str(error):
            raise at_line(row.line, "a quote is never closed") from None
        raise InputError(one_line(error)) from None
    if surplus := [frame[column].astype(str).str.strip() != "" for column in frame.columns[layout.width :]]:
        _refuse_rows(np.any(surplus, axis=0), table, layout, advice)
    return frame.iloc[:, : layout.width]


def _wrong_width(line: int, found: int, layout: Layout, advice: str) -> InputError:
    model = "header" if layout.names else "first"
    return at_line(line, f"this row has {found} fields, and the {model} has {layout.width}; {advice}")
