"""The counter-based generator: every random number is a hash of where it is used.

Nothing has state, so a number does not depend on the other runs, the threads or the device. The functions
take scalars in compiled code and arrays in NumPy. cuda_kernels/common.cuh holds their CUDA twins.
"""

from enum import IntEnum
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpucd.jit import helper

Keys = NDArray[np.uint64]  # [members]: each member's own stream of random numbers


class Purpose(IntEnum):
    """Gives each use of randomness within a generation its own streams."""

    START = 0
    FLIP = 1
    LOCAL_SEARCH = 2
    RESTART = 3
    HUNT = 4
    SCOUT = 5


@helper
def draw(key: Any, counter: Any) -> Any:
    """Number `counter` of the stream `key`: 64 random bits from SplitMix64."""
    bits = key + (np.uint64(counter) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@helper
def high(bits: Any) -> Any:
    return np.uint32(bits >> np.uint64(32))


@helper
def low(bits: Any) -> Any:
    return np.uint32(bits & np.uint64(0xFFFFFFFF))


@helper
def below(fraction: Any, count: Any) -> Any:
    """Turn a 32-bit fraction of one into a whole number below `count`."""
    return high(np.uint64(fraction) * np.uint64(count))


@helper
def pick(key: Any, counter: Any, count: Any) -> Any:
    """Number `counter` of the stream, as a whole number below `count`, which may be billions."""
    return np.int64(draw(key, counter) % np.uint64(count))


def fractions(keys: Keys, counter: int) -> NDArray[np.float64]:
    """Number `counter` of each stream, from 0 up to but not including 1."""
    return np.asarray(high(draw(keys, np.full(1, counter))) / 2**32)


def threshold(probability: Any) -> NDArray[np.int64]:
    """The bound that 32 random bits stay under with this probability."""
    return np.asarray(np.rint(np.multiply(probability, 2.0**32)), np.int64)


def member_keys(seeds: NDArray[np.uint64], members: int) -> Keys:
    """One key for each of the `members` of each run, run after run."""
    # The seed is hashed alone first, or runs with nearby seeds would be related.
    return np.ravel(draw(draw(seeds, np.zeros(1))[:, None], np.arange(members)))


@lru_cache(maxsize=1024)
def salt(generation: int, purpose: Purpose) -> np.uint64:
    """What turns a member's key, by exclusive or, into its stream for one use."""
    with np.errstate(over="ignore"):  # NumPy warns when scalars wrap around
        return np.uint64(draw(np.uint64(0), generation << 8 | purpose))
