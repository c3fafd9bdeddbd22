"""A file's text as a table: comments, the separator, rows and their line numbers."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucd.errors import InputError
from gpucd.io.faults import at_line, locating

SPACES = " "  # as a separator: any run of spaces and tabs
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
SAMPLE_ROWS = 100

_MARK = re.compile(rb"[#%](?!N/A|[A-Z/0]+[!?]).*")  # #N/A and #REF! are a spreadsheet's cells
# Elsewhere after the start of a line, a mark could be part of a name.
_BEFORE_REMARK = re.compile(rb"[ \t]*[-\d.]+([ \t,;]+[-+\d.eE]+)+[ \t]+")
_WORDS_AND_REMARK = re.compile(rb' *([^\s,;"#%]+ +){2,3}[#%] [^\t,;]*')
EMPTY_ROW = rb'(?:[ \t,;]|"")++(?=\n)'
_EXCEL_HINT = re.compile(rb"sep=.\n")
_SPACES_AND_DECIMAL_COMMA = re.compile(r"[^\s,;]+ +[^\s,;]+ +\d+,\d+\s*")


class Row(NamedTuple):
    line: int
    fields: list[str]  # stripped, without the empty ones at the end
    width: int  # with them

    @property
    def filled(self) -> int:
        """How many fields hold something. A title has one."""
        return sum(map(bool, self.fields))


@dataclass(frozen=True)
class Table:
    text: bytes  # comments are blank lines here, so that line numbers still hold
    separator: str
    tags: list[tuple[int, bytes]]  # the offset and text of each comment that could be a name, like #python

    def rows(self) -> Iterator[Row]:
        """The rows that are not blank. This is slow: it is for the first few, and for locating a fault."""
        lines = ("\n" if re.match(EMPTY_ROW, line) else line.decode() for line in io.BytesIO(self.text))
        if self.separator == SPACES:
            lines = (line.replace("\t", " ") for line in lines)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        line = 1
        try:
            for cells in reader:
                fields = [cell.strip() for cell in cells]
                while fields and not fields[-1]:
                    fields.pop()
                if cells:
                    yield Row(line, fields, len(fields) if self.separator == SPACES else len(cells))
                line = reader.line_num + 1
        except csv.Error:
            raise at_line(line, "a quote is never closed, or a field is far too long") from None

    def row(self, index: int) -> Row:
        return next(islice(self.rows(), index, None))

    def sample(self, skip: int = 0) -> list[Row]:
        return list(islice(self.rows(), skip, skip + SAMPLE_ROWS))

    def split(self, line: bytes) -> Row | None:
        """Other text, such as a comment, as if it were a row."""
        return next(Table(line + b"\n", self.separator, []).rows(), None)

    def locating(self, skip: int) -> AbstractContextManager[None]:
        """Put the line on a fault in the rows below the first `skip`."""
        return locating(lambda row: self.row(skip + row).line)

    def from_line(self, line: int) -> NDArray[np.uint8]:
        """The text from there on, with no copy."""
        return np.frombuffer(self.text, np.uint8)[sum(map(len, islice(io.BytesIO(self.text), line - 1))) :]


def is_numbering(names: list[str]) -> bool:
    """Whether these are 0, 1 and so on, which is how pandas heads columns that have no names."""
    return names == list(map(str, range(len(names))))


def make_table(text: bytes, content: str, separator: str | None = None) -> Table:
    """`content` says what the rows are, such as "edges"."""
    if hint := _EXCEL_HINT.match(text):
        text = text[hint.end() - 1 :]
    text, tags = _blank_comments(text)
    sample = _first_lines(text)
    if not sample:
        raise InputError(f"the file holds no {content}, only comments (lines that start with # or %) or empty rows")
    return Table(text, separator or _choose_separator(sample), tags)


def _first_lines(text: bytes) -> list[str]:
    filled = (line for line in io.BytesIO(text) if line != b"\n" and not re.match(EMPTY_ROW, line))
    return [line[:-1].decode() for line in islice(filled, SAMPLE_ROWS)]


def _blank_comments(text: bytes) -> tuple[bytes, list[tuple[int, bytes]]]:
    tags = []

    def blank(mark: re.Match[bytes]) -> bytes:
        before = text[text.rfind(b"\n", 0, mark.start()) + 1 : mark.start()]
        if not before.strip():
            if mark[0][1:2].strip(b"#% \t"):
                tags.append((mark.start(), mark[0]))
            return b""
        is_remark = _BEFORE_REMARK.fullmatch(before) or _WORDS_AND_REMARK.fullmatch(before + mark[0])
        return b"" if is_remark else mark[0]

    # Most large files have comments only at the top, and the rest need not be searched.
    if (last := max(text.rfind(b"#"), text.rfind(b"%"))) < 0:
        return text, tags
    end = text.index(b"\n", last)
    return _MARK.sub(blank, text[:end]) + memoryview(text)[end:], tags


def _choose_separator(lines: list[str]) -> str:
    def count(separator: str) -> int:
        between_fields = re.compile(rf"[^\s,;] *{separator}+\s*[^\s,;]")
        return sum(bool(between_fields.search(line)) for line in lines)

    best = max("\t;,", key=count)  # a tie goes to the one that is rarest within names and numbers
    if 2 * count(best) < len(lines):
        return SPACES
    if best == "," and all(_SPACES_AND_DECIMAL_COMMA.fullmatch(line) for line in lines if "," in line):
        return SPACES
    if best == "\t" and all(NUMBER.fullmatch(word) for line in lines for word in line.split()):
        return SPACES  # between numbers, tabs and spaces may be mixed freely
    return best
