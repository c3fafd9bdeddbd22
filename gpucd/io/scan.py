"""Rows of plain whole numbers, which is what most large files hold, in one compiled pass."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucd import jit
from gpucd.budget import Budget
from gpucd.workers import Ticket, Workers, claim

_PIECE = 2**21  # bytes, which one thread takes at a time
_NEWLINE, _SPACE, _TAB, _ZERO, _NINE = b"\n \t09"
_MOST_DIGITS = 10


class Scanned(NamedTuple):
    numbers: NDArray[np.int32]
    lengths: NDArray[np.int32]  # [lines]: how many of them each line holds


def scan(text: bytes, start: int, separator: str) -> Scanned | None:
    """The lines from `start` on, or None unless they hold nothing but separated numbers like 0 and 120.

    So a sign, a leading zero, an empty field or a number of 2^31 or more is left to a general reader.
    """
    bounds = [start]
    while bounds[-1] < len(text):
        bounds.append(text.index(b"\n", min(bounds[-1] + _PIECE, len(text) - 1)) + 1)
    pieces, places = len(bounds) - 1, np.array(bounds)
    # Each piece fills the start of its own stretch. The pages that none reaches take no memory.
    room = Scanned(np.empty(len(text) // 2 + 1, np.int32), np.empty(len(text), np.int32))
    counts = np.full((pieces, 2), -1)
    with Workers(None, Budget()) as workers:
        arguments = np.frombuffer(text, np.uint8), ord(separator), places, room, counts
        workers.run(_scan, *arguments, items=pieces, work=2 * len(text))
    if not pieces or counts.min() < 0:
        return None
    return Scanned(
        *(
            np.concatenate([array[first : first + count] for first, count in zip(firsts, used, strict=True)])
            for array, firsts, used in zip(room, (places[:-1] // 2, places[:-1]), counts.T, strict=True)
        )
    )


@jit.kernel
def _scan(
    ticket: Ticket,
    text: NDArray[np.uint8],
    separator: int,
    places: NDArray[np.int64],
    room: Scanned,
    counts: NDArray[np.int64],
) -> None:
    for piece in claim(ticket, len(counts)):
        part = text[places[piece] : places[piece + 1]]  # it ends with a line feed
        numbers, lengths = room.numbers[places[piece] // 2 :], room.lengths[places[piece] :]
        at = count = line = line_start = 0
        while at < len(part):
            first, value, byte = at, 0, part[np.uint64(at)]
            while _ZERO <= byte <= _NINE:
                value, at = 10 * value + byte - _ZERO, at + 1
                byte = part[np.uint64(at)]
            is_plain = (byte == separator) | (byte == _NEWLINE) | (separator == _SPACE) & (byte == _TAB)
            if at > first:
                is_plain &= at - first <= _MOST_DIGITS and value < 2**31
                is_plain &= part[np.uint64(first)] != _ZERO or at == first + 1
                numbers[np.uint64(count)] = value
                count += 1
            elif separator != _SPACE:
                is_plain &= byte == _NEWLINE
            if not is_plain:
                return
            if byte == _NEWLINE:
                lengths[np.uint64(line)] = count - line_start
                line, line_start = line + 1, count
            at += 1
        counts[piece, 0], counts[piece, 1] = count, line
