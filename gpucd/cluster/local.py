"""Working off backlogs on this machine."""

from collections.abc import Iterable

from gpucd.budget import Budget
from gpucd.cluster.backlog import Backlog, Capacity, carry_out
from gpucd.devices import find_device
from gpucd.runs import Runs
from gpucd.workers import Workers


class Machine:
    """What `Crew` is for a cluster."""

    def __init__(self, device: str, threads: int | None) -> None:
        self._threads = threads or Workers.default_threads()
        self.device = find_device(device, self._threads)

    def work(self, backlogs: Iterable[Backlog]) -> None:
        lanes = self.device.lanes
        for backlog in backlogs:
            while order := backlog.take(Capacity(lanes, lanes, lanes), self.device.name, self._threads):
                answer = carry_out(order.job, lambda _: False, Budget())
                if isinstance(answer, Runs) and answer.stop_reason == "interrupted":
                    raise KeyboardInterrupt  # those runs are not finished
                backlog.settle(order, answer, lanes)
