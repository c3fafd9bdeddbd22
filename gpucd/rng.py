"""The counter-based generator: every random number is a hash of where it is used.

Nothing has state, so a number does not depend on the other runs, the threads or the device. The functions
take scalars in compiled code and arrays in NumPy. cuda_kernels/common.cuh holds their CUDA twins.
"""

from enum import IntEnum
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
    ENCIRCLE = 4
    CROSSOVER = 5
    MUTATION = 6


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


def threshold(probability: Any) -> NDArray[np.int64]:
    """The bound that 32 random bits stay under with this probability."""
    return np.asarray(np.rint(np.multiply(probability, 2.0**32)), np.int64)


def member_keys(seeds: NDArray[np.uint64], generation: int, purpose: Purpose, members: int) -> Keys:
    """One stream for each of the `members` of each run, run after run."""
    # The seed is hashed alone first, or runs with nearby seeds would be related.
    keys = seeds
    for counter in (0, generation, int(purpose)):
        keys = draw(keys, np.array([counter]))
    return np.ravel(draw(keys[:, None], np.arange(members)))
