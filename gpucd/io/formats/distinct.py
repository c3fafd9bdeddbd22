"""The distinct ones among many cells of text, with no Python object for each cell."""

import numpy as np
from numpy.typing import NDArray

from gpucd import jit, rng
from gpucd.budget import Budget
from gpucd.workers import Ticket, Workers, stopped

_NEWLINE = ord("\n")


def factorize(cells: bytes, count: int) -> tuple[NDArray[np.int32], list[str]]:
    """Each cell's position among the distinct ones, and those. The cells are UTF-8, each ended by a line feed."""
    codes, slots = np.empty(count, np.int32), np.zeros(1 << (3 * count // 2).bit_length(), np.int32)
    distinct, starts = np.empty(len(cells), np.uint8), np.zeros(count + 1, np.int64)
    with Workers(1, Budget()) as workers:
        text = np.frombuffer(cells, np.uint8)
        workers.run(_factorize, text, slots, distinct, starts, codes, items=1, work=8 * len(cells))
    return codes, str(distinct[: starts[codes.max() + 1]].data, "utf-8").split("\n")[:-1]


@jit.kernel
def _factorize(
    ticket: Ticket,
    text: NDArray[np.uint8],
    slots: NDArray[np.int32],  # a hash table with linear probing: a code plus 1, or 0
    distinct: NDArray[np.uint8],
    starts: NDArray[np.int64],  # [codes + 1]: in `distinct`
    codes: NDArray[np.int32],
) -> None:
    first = count = 0
    for cell in range(len(codes)):
        if stopped(ticket):
            return
        length = key = 0
        while text[np.uint64(first + length)] != _NEWLINE:
            length, key = length + 1, 257 * key + text[np.uint64(first + length)]
        slot = np.int64(rng.draw(np.uint64(key), 0)) & (len(slots) - 1)
        while slots[slot]:
            other, same = starts[slots[slot] - 1], 0
            while same <= length and distinct[np.uint64(other + same)] == text[np.uint64(first + same)]:
                same += 1
            if same > length:
                break
            slot = (slot + 1) & (len(slots) - 1)
        else:
            for at in range(length + 1):
                distinct[starts[count] + at] = text[first + at]
            starts[count + 1] = starts[count] + length + 1
            slots[slot] = count = count + 1
        codes[cell], first = slots[slot] - 1, first + length + 1
