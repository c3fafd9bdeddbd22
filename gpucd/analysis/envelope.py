"""Which of many partitions is best at each resolution. A partition's quality is a straight line in the resolution.

W. H. Weir, S. Emmons, R. Gibson, D. Taylor and P. J. Mucha, "Post-processing partitions to identify domains of
modularity optimization", Algorithms 10, 93, 2017.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

_SLIVER = 1e-9  # a relative width that is only rounding, where three lines meet in a point


def upper_envelope(
    intercepts: NDArray[np.float64], slopes: NDArray[np.float64], low: float, high: float
) -> Iterator[tuple[int, float, float]]:
    """Yield each line that is on top between `low` and `high`, and from where to where. Of equal lines, the first."""
    line, start = int(np.argmax(intercepts + slopes * low)), low
    while len(rising := np.flatnonzero(slopes > slopes[line])):
        crossings = (intercepts[line] - intercepts[rising]) / (slopes[rising] - slopes[line])
        end = float(crossings.min())
        if end >= high * (1 - _SLIVER):
            break
        if end > start * (1 + _SLIVER):
            yield line, start, end
            start = end
        line = int(rising[crossings.argmin()])
    yield line, start, high
