"""Working off backlogs on a Dask cluster.

Each worker has one order at a time, for all its threads or its GPU. Dask's own scheduling would not keep an order to
the workers that suit it, nor size it for the one that gets it.
"""

import logging
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any, NamedTuple

from gpucd.cluster import remote
from gpucd.cluster.backlog import Backlog, Capacity, Order
from gpucd.cluster.roster import ROLL_CALL_SECONDS, Roster, Worker
from gpucd.errors import one_line
from gpucd.search import Progress

Watcher = Callable[[Order, Progress], None]


class _Shift(NamedTuple):
    order: Order
    worker: Worker
    future: Any


class Crew:
    def __init__(self, client: Any, device: str, threads: int | None) -> None:
        self._client, self._roster = client, Roster(client, device, threads)
        self.device = self._roster.device
        self.is_stopping = False  # once it is set, `work` collects the best so far and returns
        self._shifts: dict[str, _Shift] = {}  # by the key of the task
        self._open: list[Backlog] = []
        self._news: SimpleQueue[tuple[str, Any]] = SimpleQueue()  # a key, with its progress or else None at its end
        self._topic: str | None = None
        self._last_roll_call = monotonic()

    def work(self, backlogs: Iterable[Backlog], watcher: Watcher | None = None) -> None:
        """A backlog is drawn only once a worker has nothing else to do.

        With a watcher, who hears of the progress, Ctrl-C collects the best so far before it is raised.
        """
        with self._session(watcher):
            try:
                self._work(iter(backlogs), watcher)
            except KeyboardInterrupt:
                if watcher:
                    self._wind_down()
                raise
            self._wind_down()

    @contextmanager
    def _session(self, watcher: Watcher | None) -> Iterator[None]:
        if watcher:
            self._topic, news = f"gpucd-{uuid.uuid4().hex}", self._news
            self._client.subscribe_topic(self._topic, lambda event: news.put(event[1]))
        try:
            yield
        finally:
            for shift in self._shifts.values():
                shift.future.release()
            for worker in self._roster.workers.values():
                worker.graphs.clear()
            if watcher and self._client.status == "running":
                self._client.unsubscribe_topic(self._topic)

    def _work(self, backlogs: Iterator[Backlog], watcher: Watcher | None) -> None:
        while not self.is_stopping:
            self._open = [backlog for backlog in self._open if not backlog.is_done]
            if not self._open and not self._draw(backlogs):
                return
            self._hand_out(backlogs)
            self._listen(watcher)

    def _draw(self, backlogs: Iterator[Backlog]) -> bool:
        backlog = next((backlog for backlog in backlogs if not backlog.is_done), None)
        if backlog:
            self._open.append(backlog)
        return backlog is not None

    def _hand_out(self, backlogs: Iterator[Backlog]) -> None:
        workers = [worker for address, worker in self._roster.workers.items() if address not in self._roster.paused]
        busy = {shift.worker for shift in self._shifts.values()}
        idle = [worker for worker in workers if worker not in busy]
        total, idle_lanes = (sum(worker.device.lanes for worker in group) for group in (workers, idle))
        for worker in idle:
            capacity = Capacity(worker.device.lanes, idle_lanes, total)
            idle_lanes -= capacity.own
            while not (order := self._order_for(worker, capacity)):
                if not self._draw(backlogs):
                    return
            self._begin(order, worker)

    def _order_for(self, worker: Worker, capacity: Capacity) -> Order | None:
        orders = (backlog.take(capacity, worker.device.name, worker.threads) for backlog in self._open)
        return next(filter(None, orders), None)

    def _begin(self, order: Order, worker: Worker) -> None:
        key, news = f"gpucd-{uuid.uuid4().hex}", self._news
        try:
            graph = self._roster.copy_of(order.job.graph, worker)
            future = self._client.submit(
                remote.Task(key, order.job, self._topic), graph, key=key, workers=worker.address
            )
        except Exception as error:  # the worker has just died, which Dask tells in several ways
            self._fail(order, worker, one_line(error))
            return
        self._shifts[key] = _Shift(order, worker, future)
        future.add_done_callback(lambda _: news.put((key, None)))

    def _listen(self, watcher: Watcher | None) -> None:
        """Deal with one piece of news, if any comes soon."""
        try:
            key, progress = self._news.get(timeout=ROLL_CALL_SECONDS)
        except Empty:
            key, progress = "", None
        if key in self._shifts and progress is None:
            self._end(key)
        elif key in self._shifts and watcher:
            watcher(self._shifts[key].order, Progress(*progress))
        if monotonic() - self._last_roll_call >= ROLL_CALL_SECONDS:
            self._call_roll()

    def _call_roll(self) -> None:
        self._roster.call_roll(admit=not self.is_stopping, is_busy=bool(self._shifts))
        self._last_roll_call = monotonic()
        for key, (order, worker, future) in list(self._shifts.items()):
            if self._roster.workers.get(worker.address) is not worker:
                self._drop(key)
                self._fail(order, worker, "it left the cluster")
            elif future.done():  # Ctrl-C may have swallowed the news
                self._end(key)
            elif worker.address in self._roster.paused and not self._has_begun(key, worker):
                self._drop(key)
                order.backlog.put_back(order)

    def _drop(self, key: str) -> None:
        self._shifts.pop(key).future.release()

    def _has_begun(self, key: str, worker: Worker) -> bool:
        return any(self._roster.ask([worker.address], remote.has_begun, key).values())

    def _end(self, key: str) -> None:
        order, worker, future = self._shifts[key]
        try:
            answer, cause = future.result(), "its task was interrupted"
        except Exception as error:
            answer, cause = None, "it left the cluster" if future.cancelled() else one_line(error)
        self._drop(key)
        if isinstance(answer, remote.Refusal):
            raise answer.kind(*answer.arguments)
        if answer is None:
            self._fail(order, worker, cause)
        else:
            order.backlog.settle(order, answer, worker.device.lanes)

    def _fail(self, order: Order, worker: Worker, cause: str) -> None:
        if not self.is_stopping:
            self._roster.dismiss(worker.address)
            order.backlog.give_back(order, f"worker {worker.address} failed: {cause}")
            logging.getLogger("gpucd").warning(
                f"gpucd: worker {worker.address} failed, so its runs start again: {cause}"
            )

    def _wind_down(self) -> None:
        self.is_stopping = True
        if self._shifts:
            self._call_roll()  # Ctrl-C in a terminal also ends the workers that were started from it
        addresses = [shift.worker.address for shift in self._shifts.values()]
        answers = self._roster.ask(addresses, remote.stop, list(self._shifts)).values()
        begun = {key for keys in answers if not isinstance(keys, Exception) for key in keys}
        for key in self._shifts.keys() - begun:
            if not self._shifts[key].future.done():
                self._drop(key)
        while self._shifts:
            self._listen(None)
