import numpy as np
import pytest

import gpucd
from gpucd.cluster.backlog import CHUNK_SECONDS, Backlog, Capacity, Pace
from gpucd.devices import one_edge
from gpucd.job import make_job
from gpucd.runs import Runs


class Kept(Backlog):
    def __init__(self, runs):
        super().__init__(make_job(one_edge(), runs=runs), Pace())
        self.seeds = []

    def keep(self, order, runs):
        self.seeds += order.job.seeds.tolist()

    def timed_share(self, waiting, capacity):
        raise AssertionError("the job has no time limit")


@pytest.mark.parametrize("seed", range(20))
def test_each_run_is_made_once_in_short_chunks_that_end_together(seed):
    """On a simulated cluster, which loses some orders."""
    chance = np.random.default_rng(seed)
    runs, seconds, lanes = (
        int(chance.integers(1, 2000)),
        10 ** chance.uniform(-2, 1),
        chance.integers(1, 9, 1 + seed % 4),
    )
    backlog, busy, now, losses = Kept(runs), {}, 0.0, 3
    while not backlog.is_done:
        for worker in sorted(set(range(len(lanes))) - set(busy)):
            capacity = Capacity(lanes[worker], lanes.sum() - lanes[list(busy)].sum(), lanes.sum())
            if order := backlog.take(capacity, "cpu", None):
                length = seconds * np.ceil(len(order.rows) / lanes[worker])
                assert 0 < length <= max(CHUNK_SECONDS, seconds) * 1.001
                if losses and chance.random() < 0.1:
                    losses -= 1
                    backlog.give_back(order, "it was lost")
                    break
                busy[worker] = now + length, length, order
        else:
            worker = min(busy, key=lambda worker: busy[worker][0])
            now, length, order = busy.pop(worker)
            backlog.settle(order, Runs._make([None] * len(Runs._fields))._replace(seconds=length), lanes[worker])
    assert sorted(backlog.seeds) == list(range(runs))
    assert now <= runs * seconds / lanes.sum() + 2 * seconds + 0.25


def test_runs_that_keep_failing_end_the_job():
    backlog = Kept(10)
    with pytest.raises(gpucd.DeviceError, match=r"4 times .* out of memory"):
        for _ in range(4):
            backlog.give_back(backlog.take(Capacity(1, 1, 1), "cpu", None), "out of memory")
