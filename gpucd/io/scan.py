"""Rows of numbers. Plain whole ones, which is what most large files hold, take one compiled pass."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucd import jit
from gpucd.budget import Budget
from gpucd.io.faults import RowError, quoted
from gpucd.workers import Ticket, Workers, stopped

_NEWLINE, _SPACE, _TAB, _ZERO, _NINE = b"\n \t09"
_MOST_DIGITS = 10
_NUMBERS = re.compile(rb"(?:\s*+(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?(?!\S))*+\s*+(\S*)")
_ROW_END = -1  # free to mark rows, since no number is negative

Bytes = NDArray[np.uint8]  # text whose last byte is a line feed


class Scanned(NamedTuple):
    numbers: NDArray[Any]
    lengths: NDArray[Any]  # [lines]: how many of them each line holds


def scan_numbers(text: bytes, start: int = 0) -> Scanned:
    """The lines from `start` on, which must hold numbers of 0 or more, between spaces."""
    if scanned := scan(np.frombuffer(text, np.uint8)[start:], " "):
        return scanned
    if (rest := _NUMBERS.match(text, start)) and rest[1]:
        cause = f"holds {quoted(rest[1].decode())}, which is not a number of 0 or more"
        raise RowError(text.count(b"\n", start, rest.start(1)), cause)
    numbers = np.fromstring(text[start:].replace(b"\n", b" %d " % _ROW_END), np.float64, sep=" ")
    marks = numbers == _ROW_END
    return Scanned(numbers[~marks], np.diff(np.flatnonzero(marks), prepend=-1) - 1)


def scan(text: Bytes, separator: str) -> Scanned | None:
    """None unless the lines hold nothing but separated numbers like 0 and 120.

    So a sign, a leading zero, an empty field or a number of 2^31 or more is left to a general reader.
    """
    room = Scanned(np.empty(len(text) // 2, np.int32), np.empty(len(text), np.int32))  # unreached pages take no memory
    if (lines := run_pass(_scan, text, ord(separator), room)) is None:
        return None
    return Scanned(room.numbers[: room.lengths[:lines].sum()], room.lengths[:lines])


def scan_table(text: Bytes, separator: str, width: int) -> NDArray[np.int32] | None:
    """[rows, width], or None unless `scan` takes the text and every line that is not empty is that wide."""
    scanned = scan(text, separator)
    if scanned is None or ((scanned.lengths != width) & (scanned.lengths != 0)).any():
        return None
    return scanned.numbers.reshape(-1, width)


def run_pass(kernel: Callable[..., None], text: Bytes, *arguments: object) -> int | None:
    """Call `kernel(ticket, text, *arguments, count)`, and give the count that it stores. None if it declines to."""
    count, read_only = np.full(1, -1), np.frombuffer(text.data.toreadonly(), np.uint8)  # one type is compiled once
    with Workers(1, Budget()) as workers:
        workers.run(kernel, read_only, *arguments, count, items=1, work=2 * len(text))
    return None if count[0] < 0 else int(count[0])


@jit.kernel
def _scan(ticket: Ticket, text: Bytes, separator: int, room: Scanned, lines: NDArray[np.int64]) -> None:
    at = count = line = line_start = 0
    while at < len(text) and not stopped(ticket):
        first, value, byte = at, 0, text[np.uint64(at)]
        while _ZERO <= byte <= _NINE:
            value, at = 10 * value + byte - _ZERO, at + 1
            byte = text[np.uint64(at)]
        is_plain = (byte == separator) | (byte == _NEWLINE) | (separator == _SPACE) & (byte == _TAB)
        if at > first:
            is_plain &= (at - first <= _MOST_DIGITS) & (value < 2**31)
            is_plain &= (text[np.uint64(first)] != _ZERO) | (at == first + 1)
            room.numbers[np.uint64(count)] = value
            count += 1
        elif separator != _SPACE:
            is_plain &= byte == _NEWLINE
        if not is_plain:
            return
        if byte == _NEWLINE:
            room.lengths[np.uint64(line)] = count - line_start
            line, line_start = line + 1, count
        at += 1
    if at == len(text):
        lines[0] = line
