"""Runs of nodes or edges that are written alike, and differ only in their values.

Programs write most of a large file so. A reader takes the first record of a run in its ordinary way, and says where the
values stand in it. A compiled pass then takes the records that have the same text around their values, to the letter,
and values that need no unescaping. So it accepts only what the reader would, and the reader goes on where it stops.
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucd import jit
from gpucd.budget import Budget
from gpucd.io.formats.listing import NEEDED, Given, Listing
from gpucd.workers import Ticket, Workers, stopped

_SMALL_FILE = 2**16  # bytes, which a reader is through with before compiled code has loaded
_WORTHWHILE = 128  # records in a run, which would take the reader as long as trying does
_FIRST_PAUSE, _LONGEST_PAUSE = 2**8, 2**20  # bytes
_FIRST_BLOCK, _LARGEST_BLOCK = 2**14, 2**19  # bytes
_MOST_FIELDS = 1024  # each takes the room of a block
_SHORTEST_RECORD = len("node[ id 1]")
_NEWLINE = ord("\n")


class Field(NamedTuple):
    """A value in a record, and the text around it. A record is its fields, end to end."""

    before: bytes
    value: bytes = b""  # a regular expression: any number, or one or more, of a class of bytes that has no line end
    after: bytes = b""
    name: str | None = None  # of its attribute, if that is kept
    is_optional: bool = False  # whether a record may lack the whole field


class Runs:
    """Adds the runs in one file to a listing."""

    def __init__(self, data: bytes, listing: Listing) -> None:
        self._data, self._listing = np.frombuffer(data, np.uint8), listing
        # How far the reader should go on alone. It doubles with each try in vain, so that irregular files lose no time.
        self.pause = len(data) if len(data) < _SMALL_FILE else 0

    def read(self, kind: str, fields: Sequence[Field], start: int, line: int) -> tuple[int, int]:
        """Add the records that follow from the byte `start`, which is on `line`. Give the byte and the line after them.

        The first field opens with the space between two records. A record that has no fields starts no run.
        """
        names, before = [field.name for field in fields if field.name is not None], self._listing.count(kind)
        if 0 < len(fields) <= _MOST_FIELDS and len(set(names)) == len(names):  # the reader says what a repeat means
            start, line = self._read(kind, fields, start, line)
        is_worthwhile = self._listing.count(kind) - before >= _WORTHWHILE
        self.pause = 0 if is_worthwhile else min(2 * self.pause + _FIRST_PAUSE, _LONGEST_PAUSE)
        return start, line

    def _read(self, kind: str, fields: Sequence[Field], start: int, line: int) -> tuple[int, int]:
        shape, size = _shape(kind, fields), _FIRST_BLOCK
        space = fields[0].before.removesuffix(fields[0].before.lstrip())
        while len((found := _match(self._data[start : start + size], shape)).lines) > 1:
            given = {
                field.name: Given(np.flatnonzero(filled[1:] != filled[:-1]), cells[: filled[-1]].tobytes())
                for field, cells, filled in zip(fields, found.cells, found.filled, strict=True)
                if field.name is not None
            }
            self._listing.add_run(kind, line + _line_ends(space) + found.lines[:-1], given)
            start, line = start + int(found.reached[1]), line + int(found.lines[-1])
            size = min(2 * size, _LARGEST_BLOCK)
        return start, line


class _Shape(NamedTuple):
    literals: NDArray[np.uint8]
    bounds: NDArray[np.int64]  # [2 * fields + 1]: of each field's `before` and `after` in the literals
    allowed: NDArray[np.bool_]  # [fields, 256]: the bytes of its value
    may_be_empty: NDArray[np.bool_]  # [fields]
    is_optional: NDArray[np.bool_]  # [fields]
    heights: NDArray[np.int64]  # [fields], in line ends


class _Found(NamedTuple):
    cells: NDArray[np.uint8]  # [fields, bytes]: the values, each with a line feed
    filled: NDArray[np.int32]  # [fields, records + 1]: the bytes of cells before each record
    lines: NDArray[np.int64]  # [records + 1]: the line ends before each record
    reached: NDArray[np.int64]  # [2]: how many records there are, and their bytes


def _shape(kind: str, fields: Sequence[Field]) -> _Shape:
    literals = [literal for field in fields for literal in (field.before, field.after)]
    return _Shape(
        np.frombuffer(b"".join(literals), np.uint8),
        np.cumsum([0, *map(len, literals)]),
        np.array([_allowed(field.value) for field in fields]),
        np.array([bool(re.fullmatch(field.value, b"")) for field in fields]),
        np.array([field.is_optional and field.name not in NEEDED[kind] for field in fields]),
        np.array([_line_ends(field.before + field.after) for field in fields]),
    )


@cache
def _allowed(value: bytes) -> NDArray[np.bool_]:
    return np.array([bool(re.fullmatch(value, bytes([byte]))) for byte in range(256)])


def _line_ends(text: bytes) -> int:
    return text.count(b"\n") + text.count(b"\r") - text.count(b"\r\n")


def _match(block: NDArray[np.uint8], shape: _Shape) -> _Found:
    """The whole records with which the block opens."""
    fields, most = len(shape.heights), len(block) // _SHORTEST_RECORD + 2
    cells, filled = np.empty((fields, len(block) + 1), np.uint8), np.empty((fields, most), np.int32)
    found = _Found(cells, filled, np.zeros(most, np.int64), np.zeros(2, np.int64))
    filled[:, 0] = 0
    with Workers(1, Budget()) as workers:
        workers.run(_take_records, block, shape, found, items=1, work=len(block))
    return found._replace(filled=filled[:, : found.reached[0] + 1], lines=found.lines[: found.reached[0] + 1])


@jit.kernel
def _take_records(ticket: Ticket, block: NDArray[np.uint8], shape: _Shape, found: _Found) -> None:
    at = record = 0
    while not stopped(ticket):
        line = found.lines[record]
        for field in range(len(shape.heights)):
            filled = found.filled[field, record]
            first = end = _after_literal(block, at, shape, 2 * field)
            while 0 <= end < len(block) and shape.allowed[field, block[np.uint64(end)]]:
                found.cells[field, np.uint64(filled + end - first)] = block[np.uint64(end)]
                end += 1
            is_value = first >= 0 and (end > first or shape.may_be_empty[field])
            stop = _after_literal(block, end, shape, 2 * field + 1) if is_value else -1
            if stop >= 0:
                found.cells[field, np.uint64(filled + end - first)] = _NEWLINE
                at, line, filled = stop, line + shape.heights[field], filled + end - first + 1
            elif not shape.is_optional[field]:
                return
            found.filled[field, record + 1] = filled
        record += 1
        found.lines[record], found.reached[0], found.reached[1] = line, record, at


@jit.helper
def _after_literal(block: NDArray[np.uint8], at: int, shape: _Shape, literal: int) -> int:
    """Where the literal ends, or -1 if it does not stand here."""
    first = shape.bounds[literal]
    length = shape.bounds[literal + 1] - first
    if at + length > len(block):
        return -1
    for step in range(length):
        if block[np.uint64(at + step)] != shape.literals[np.uint64(first + step)]:
            return -1
    return int(at + length)
