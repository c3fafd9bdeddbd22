"""When two qualities count as equal."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

_ROUNDING = 1e-12


def are_tied(first: ArrayLike, second: ArrayLike) -> NDArray[np.bool]:
    return np.isclose(first, second, rtol=_ROUNDING, atol=_ROUNDING)
