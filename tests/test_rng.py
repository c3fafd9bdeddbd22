import numpy as np
from scipy import stats

from gpucd import rng


def test_draw_is_splitmix64():
    # The generator's well-known first outputs for the seed 1234567.
    assert rng.draw(np.uint64(1234567), np.arange(3)).tolist() == [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
    ]


def test_streams_of_nearby_seeds_members_generations_and_purposes_are_unrelated():
    members = rng.member_keys(np.arange(20, dtype=np.uint64), 20)
    keys = np.array([members ^ rng.salt(generation, purpose) for generation in range(20) for purpose in rng.Purpose])
    numbers = rng.draw(keys[..., None], np.arange(4))
    assert len(np.unique(numbers)) == numbers.size
    for half in (rng.high(numbers), rng.low(numbers)):
        assert stats.kstest(half.ravel() / 2**32, "uniform").pvalue > 0.001
        for axis in range(3):
            lined_up = np.moveaxis(half, axis, 0)
            assert abs(np.corrcoef(lined_up[1:].ravel(), lined_up[:-1].ravel())[0, 1]) < 0.01
