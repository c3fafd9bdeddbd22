import numpy as np
import pytest

from gpucd.analysis.envelope import upper_envelope


@pytest.mark.parametrize("seed", range(60))
def test_the_ranges_tile_the_axis_and_each_line_is_on_top_in_its_own(seed):
    chance = np.random.default_rng(seed)
    slopes = -chance.integers(8, size=12) / 7  # coarse, so that lines repeat, run parallel and meet in threes
    intercepts = chance.integers(3, size=12) / 7 + np.sqrt(-slopes) * (seed % 2) - slopes
    low, high = seed % 3 / 2, 1 + seed % 5
    lines, starts, ends = zip(*upper_envelope(intercepts, slopes, low, high), strict=True)
    assert (starts[0], starts[1:], ends[-1]) == (low, ends[:-1], high)
    assert len(set(slopes[list(lines)])) == len(lines)
    for line, start, end in zip(lines, starts, ends, strict=True):
        assert end - start > 1e-6 or low == high
        heights = intercepts + slopes * np.linspace(start, end, 5)[:, None]
        np.testing.assert_allclose(heights[:, line], heights.max(axis=1), atol=1e-12)
