"""Reaching a Dask cluster, and knowing which of its workers can take part."""

import itertools
import logging
import math
import os
import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import monotonic, sleep
from typing import Any
from weakref import WeakKeyDictionary

from gpucd import __version__
from gpucd.adjacency import Parts
from gpucd.cluster import remote
from gpucd.devices import Device
from gpucd.errors import DeviceError, DeviceWarning, SettingsError, counted, one_line, warn
from gpucd.graph import Graph

PATIENCE_SECONDS = 60.0  # with a cluster that has no worker
ROLL_CALL_SECONDS = 0.5


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """A client of the scheduler at `address`."""
    try:
        from distributed import Client
    except ImportError:
        raise SettingsError("to use a Dask cluster, install gpucd's extra 'dask'") from None
    if not address.strip():  # Dask would start a cluster of its own
        raise SettingsError("the scheduler's address is empty")
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise DeviceError(f"cannot reach a Dask scheduler at {address!r}: {one_line(error)}") from error
    try:
        yield client
    finally:
        log = logging.getLogger("distributed.client")
        log.disabled, was_disabled = True, log.disabled  # closing one that has lost its scheduler logs tracebacks
        client.close()
        log.disabled = was_disabled


@dataclass(eq=False)
class Worker:
    address: str
    threads: int
    device: Device
    graphs: WeakKeyDictionary[Graph, Any] = field(default_factory=WeakKeyDictionary)  # the futures of its copies


class Roster:
    """The workers that have this version of gpucd and one kind of device: a GPU, if any has one at the start."""

    def __init__(self, client: Any, device: str, threads: int | None) -> None:
        if not hasattr(client, "scatter") or client.asynchronous:
            raise SettingsError(f"client must be a blocking dask.distributed.Client, not {client!r}")
        self._client, self._asked, self._threads = client, device, threads
        self._seats: dict[str, tuple[object, int]] = {}  # of each worker seen: its machine and GPUs, and its rank there
        self.workers: dict[str, Worker] = {}
        self.paused: set[str] = set()  # by Dask, for their memory: they finish a task, and begin none
        self._give_up_at = math.inf
        while not (newcomers := self._survey(self._present())):
            self._be_patient()
            sleep(ROLL_CALL_SECONDS)
        found = [worker.device for worker in newcomers.values() if isinstance(worker, Worker)]
        if not found:
            address, cause = next(iter(newcomers.items()))
            raise DeviceError(f"no worker of the cluster can be used; on {address}, {cause}")
        self.device = max(found, key=lambda device: (device.kind != "cpu", device.compile_seconds))
        self._asked = "cpu" if self.device.kind == "cpu" else device
        self._admit(newcomers)

    def call_roll(self, *, admit: bool, is_busy: bool) -> None:
        """Strike off the workers that have left, and take on new ones."""
        present = self._present()
        for address in self._seats.keys() - present:
            self.dismiss(address)
        if admit:
            self._admit(self._survey(present))
            self._be_patient(is_busy=is_busy)

    def dismiss(self, address: str) -> None:
        """If it is still there, it is a newcomer at the next roll call."""
        self._seats.pop(address, None)
        self.workers.pop(address, None)

    def copy_of(self, graph: Graph, worker: Worker) -> Any:
        """The future of the worker's own copy, which lasts as long as the graph.

        Dask would drop the idle replicas of a shared one. The names stay here, since a worker may lack their classes.
        """
        if graph not in worker.graphs:
            nameless = Graph.trusted(Parts(range(graph.n_nodes), graph.adjacency, graph.directed, graph.notes))
            worker.graphs[graph] = self._client.scatter(nameless, workers=[worker.address], hash=False, timeout=2)
        return worker.graphs[graph]

    def ask(self, addresses: list[str], *call: Any) -> dict[str, Any]:
        """Each worker's answer or exception, except from those that are gone."""
        with self._connected():
            answers = self._client.run(*call, workers=addresses, on_error="return") if addresses else {}
        return {address: answer for address, answer in answers.items() if not isinstance(answer, OSError)}

    def _present(self) -> dict[str, int]:
        with self._connected():
            present = dict(self._client.nthreads())
            self.paused = present.keys() - self._client.sync(self._client.scheduler.ncores_running)
            return present

    @contextmanager
    def _connected(self) -> Iterator[None]:
        if self._client.status != "running":
            raise DeviceError("the Dask client is closed, or has lost its scheduler")
        try:
            yield
        except (OSError, RuntimeError) as error:
            raise DeviceError(f"the Dask scheduler does not answer: {one_line(error)}") from error

    def _be_patient(self, *, is_busy: bool = False) -> None:
        can_go_on = is_busy or self.workers.keys() - self.paused
        self._give_up_at = math.inf if can_go_on else min(self._give_up_at, monotonic() + PATIENCE_SECONDS)
        if monotonic() >= self._give_up_at:
            hint = "; Dask has paused some for lack of memory" if self.paused else ""
            raise DeviceError(f"the cluster has had no worker that can be used for {PATIENCE_SECONDS:g} seconds{hint}")

    def _survey(self, present: dict[str, int]) -> dict[str, Worker | str]:
        """Each newcomer, or why it cannot be used."""
        # Only the standard library is sent until the versions are known to agree.
        versions = self.ask(sorted(present.keys() - self._seats), pkgutil.resolve_name, "gpucd:__version__")
        visible = self.ask(list(versions), os.getenv, "CUDA_VISIBLE_DEVICES")
        newcomers: dict[str, Worker | str] = {}
        for address in sorted(visible):
            place = address.rpartition(":")[0], visible[address]
            seats = ((place, rank) for rank in itertools.count())
            self._seats[address] = next(seat for seat in seats if seat not in self._seats.values())
            if (version := versions[address]) != __version__:
                theirs = f"version {version}" if isinstance(version, str) else "missing"
                newcomers[address] = f"gpucd is {theirs}, and here it is version {__version__}"
        wishes = {
            address: (self._threads or present[address], self._seats[address][1])
            for address in visible.keys() - newcomers
        }
        for address, answer in self.ask(sorted(wishes), remote.open_device, self._asked, wishes).items():
            if isinstance(answer, SettingsError):
                raise answer
            if isinstance(answer, Exception):
                newcomers[address] = one_line(answer)
                continue
            device, complaints = answer
            newcomers[address] = Worker(address, wishes[address][0], Device(*device))
            for complaint in complaints:
                warn(DeviceWarning(f"worker {address} is {complaint}"))
        for address in wishes.keys() - newcomers:
            self.dismiss(address)
        return newcomers

    def _admit(self, newcomers: dict[str, Worker | str]) -> None:
        causes = {}
        for address, worker in newcomers.items():
            if isinstance(worker, Worker) and worker.device.kind == self.device.kind:
                self.workers[address] = worker
            else:
                causes[address] = (
                    worker if isinstance(worker, str) else "no GPU works, and a call uses one kind of device"
                )
        if causes:
            address, cause = next(iter(causes.items()))
            warn(DeviceWarning(f"leaving out {counted(len(causes), 'worker')} of the cluster; on {address}, {cause}"))
