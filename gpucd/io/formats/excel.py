"""A workbook's sheet, read by pandas, and then as any other table. Its rows count as lines."""

import csv
import dataclasses
import io

import pandas as pd

from gpucd.adjacency import Parts
from gpucd.errors import InputError
from gpucd.io.faults import ask, delegated
from gpucd.io.formats import tables
from gpucd.io.options import Options
from gpucd.io.text import check_archive


def read(data: bytes, options: Options) -> Parts:
    kind = None if options.format == "excel" else options.format
    return tables.read(sheet_as_text(data, options.sheet), dataclasses.replace(options, format=kind, separator=","))


def sheet_as_text(data: bytes, name: str | None) -> bytes:
    with delegated("a workbook", extra="excel"):
        check_archive(data)
        sheets = pd.read_excel(io.BytesIO(data), None, header=None, dtype=object, na_filter=False, engine="calamine")
    cells = _choose({str(title): sheet for title, sheet in sheets.items() if not sheet.empty}, name)
    cells = cells.loc[:, (cells != "").any()]
    stream = io.StringIO()
    writer = csv.writer(stream, quoting=csv.QUOTE_ALL, lineterminator="\n")
    for row in cells.to_numpy().tolist():
        is_comment = str(row[0]).startswith(("# ", "% "))
        writer.writerow([] if is_comment else [" ".join(str(cell).splitlines()) for cell in row])
    return stream.getvalue().encode()


def _choose(sheets: dict[str, pd.DataFrame], name: str | None) -> pd.DataFrame:
    if not sheets:
        raise InputError("the workbook is empty")
    wanted = [title for title in sheets if title.casefold() == (name or "edges").casefold()]
    if wanted or (name is None and len(sheets) == 1):
        return sheets[(wanted or list(sheets))[0]]
    raise InputError(f"its sheets are {', '.join(map(repr, sheets))}: choose one with {ask('sheet', 'NAME')}")
