"""The columns of a tidy table, in compiled passes. What is not tidy is declined, and left to `frame`.

Cells are held as text with a line feed after each, so that no Python object is made for any of them.
"""

import io
from collections.abc import Container
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucd import jit, rng
from gpucd.io.columns import Coded
from gpucd.io.scan import Bytes, run_pass, scan
from gpucd.workers import Ticket, stopped

_NEWLINE, _SPACE, _TAB, _COMMA, _SEMICOLON, _QUOTE = b'\n \t,;"'
_ZERO, _NINE, _POINT, _PLUS, _MINUS, _SMALL_E, _CAPITAL_E = b"09.+-eE"
_FNV_PRIME = 0x100000001B3


class Cells(NamedTuple):
    text: Bytes
    size: int  # how many they are


def cut(text: Bytes, separator: str, width: int, *groups: Container[int | None]) -> list[Cells] | None:
    """The cells of each group of columns, in the order of the text. A column goes to the first group that has it.

    None unless each row has `width` fields, quotes stand only around whole ones, and the wanted ones hold something.
    """
    group_of = [next((at for at, group in enumerate(groups) if column in group), -1) for column in range(width)]
    room = np.empty((len(groups) + 1, len(text)), np.uint8)  # pages not reached take no memory
    filled = np.zeros(len(room), np.uint64)
    if (rows := run_pass(_cut, text, ord(separator), np.array(group_of), room, filled)) is None:
        return None
    return [Cells(room[at, : filled[at]], rows * group_of.count(at)) for at in range(len(groups))]


def strings(text: Bytes) -> list[str]:
    return str(text.data, "utf-8").split("\n")[:-1]


def whole_numbers(cells: Cells) -> NDArray[np.int32] | None:
    """None unless `scan` takes them all."""
    return None if (scanned := scan(cells.text, "\n")) is None else scanned.numbers


def reals(cells: Cells) -> NDArray[np.float64] | None:
    """Correctly rounded, or None unless all are finite numbers with no sign, like 2, 0.5 and 1e-05."""
    from scipy.io import mmread  # many times as fast as NumPy's and pandas's exact parsers, but it checks little

    if run_pass(_check_reals, cells.text) is None:
        return None
    header = b"%%%%MatrixMarket matrix array real general\n%d 1\n" % cells.size
    values = np.asarray(mmread(io.BytesIO(header + cells.text.data), spmatrix=False)).ravel()
    return values if values.max() < np.inf else None


def factorize(cells: Cells) -> Coded:
    codes, slots = np.empty(cells.size, np.int32), np.zeros(1 << (3 * cells.size // 2).bit_length(), np.int32)
    distinct, starts = np.empty_like(cells.text), np.zeros(cells.size + 1, np.uint64)
    count = run_pass(_factorize, cells.text, slots, distinct, starts, codes)
    return Coded(codes, strings(distinct[: starts[count]]))


@jit.kernel
def _cut(
    ticket: Ticket,
    text: Bytes,
    separator: int,
    group_of: NDArray[np.int64],  # [columns]: -1 for one that is ignored
    room: Bytes,  # [groups + 1, bytes]: the last row takes each ignored field, and is never filled
    filled: NDArray[np.uint64],
    count: NDArray[np.int64],
) -> None:
    other = _TAB if separator == _SPACE else separator
    at = rows = 0
    while at < len(text):
        if stopped(ticket):
            return
        at = _after_spaces(text, at, separator)
        if text[np.uint64(at)] == _NEWLINE:
            at += 1
            continue
        for column, group in enumerate(group_of):
            at, cells, first = _after_spaces(text, at, separator), room[group], filled[group]
            if text[np.uint64(at)] == _QUOTE:
                at, end = _copy_up_to(_QUOTE, _QUOTE, text, at + 1, cells, first)
                if text[at] != _QUOTE:
                    return
                at += 1
            else:
                at, end = _copy_up_to(separator, other, text, at, cells, first)
            if (group >= 0 or separator == _SPACE) and cells[first] in (_NEWLINE, _SPACE, _TAB, _COMMA, _SEMICOLON):
                return  # the row may be short, or count as empty
            if column + 1 == len(group_of):
                at = _after_spaces(text, at, separator) if separator == _SPACE else at
                if text[np.uint64(at)] != _NEWLINE:
                    return
            elif text[np.uint64(at)] not in (separator, other):
                return
            at, filled[group] = at + 1, end if group >= 0 else first
        rows += 1
    count[0] = rows


@jit.helper
def _copy_up_to(stop: int, other_stop: int, text: Bytes, at: int, cells: Bytes, filled: Any) -> tuple[int, Any]:
    """Copy a cell, which the end of the line also stops. Give where it stopped, and how far `cells` are then filled."""
    byte = text[np.uint64(at)]
    while byte != stop and byte != other_stop and byte != _NEWLINE:
        cells[filled] = byte
        at, filled = at + 1, filled + np.uint64(1)
        byte = text[np.uint64(at)]
    cells[filled] = _NEWLINE
    return at, filled + np.uint64(1)


@jit.helper
def _after_spaces(text: Bytes, at: int, separator: int) -> int:
    while text[np.uint64(at)] == _SPACE or (text[np.uint64(at)] == _TAB and separator == _SPACE):
        at += 1
    return at


@jit.kernel
def _check_reals(ticket: Ticket, text: Bytes, count: NDArray[np.int64]) -> None:
    at = cells = 0
    while at < len(text):
        first, at = at, _after_digits(text, at)
        if text[np.uint64(at)] == _POINT:
            first, at = first + 1, _after_digits(text, at + 1)
        if at > first and text[np.uint64(at)] in (_SMALL_E, _CAPITAL_E):
            first = at + 1 + (text[at + 1] in (_PLUS, _MINUS))
            at = _after_digits(text, first)
        if at == first or text[np.uint64(at)] != _NEWLINE or stopped(ticket):
            return
        at, cells = at + 1, cells + 1
    count[0] = cells


@jit.helper
def _after_digits(text: Bytes, at: int) -> int:
    while _ZERO <= text[np.uint64(at)] <= _NINE:
        at += 1
    return at


@jit.kernel
def _factorize(
    ticket: Ticket,
    text: Bytes,
    slots: NDArray[np.int32],  # a hash table with linear probing, whose size is a power of 2: a code plus 1, or 0
    distinct: Bytes,
    starts: NDArray[np.uint64],  # [codes + 1]: of each cell in `distinct`
    codes: NDArray[np.int32],
    count: NDArray[np.int64],
) -> None:
    mask, first, found = np.uint64(len(slots) - 1), 0, 0
    for cell in range(len(codes)):
        if stopped(ticket):
            return
        end, key = first, np.uint64(0)
        while text[np.uint64(end)] != _NEWLINE:
            end, key = end + 1, (key ^ text[np.uint64(end)]) * np.uint64(_FNV_PRIME)
        slot = rng.draw(key, 0) & mask
        while slots[slot] and not _is_same(text, np.uint64(first), distinct, starts[np.uint64(slots[slot] - 1)]):
            slot = (slot + np.uint64(1)) & mask
        if not slots[slot]:
            starts[found + 1] = _copy_up_to(_NEWLINE, _NEWLINE, text, first, distinct, starts[found])[1]
            slots[slot] = found = found + 1
        codes[cell], first = slots[slot] - 1, end + 1
    count[0] = found


@jit.helper
def _is_same(text: Bytes, at: Any, other: Bytes, other_at: Any) -> bool:
    while text[at] == other[other_at] != _NEWLINE:
        at, other_at = at + np.uint64(1), other_at + np.uint64(1)
    return bool(text[at] == other[other_at])
