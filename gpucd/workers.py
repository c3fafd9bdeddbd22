"""The threads of one call, which share out the items of a kernel and can be stopped in the middle of one."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, Self

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from gpucd import jit
from gpucd.budget import Budget

Ticket = NDArray[np.int64]  # [2]: the next unclaimed item, and the stop flag

# Work is counted in steps of about a nanosecond. Less than this is done before a thread has woken.
_WORK_PER_THREAD = 200_000
_WORK_UNWATCHED = 20_000_000  # Ctrl-C and deadlines can wait for this much


@intrinsic  # type: ignore[untyped-decorator]
def _fetch_and_add(_: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = context.make_array(array)(context, builder, arguments[0]).data
        return builder.atomic_rmw("add", first, context.get_constant(numba.int64, 1), "monotonic")

    return numba.int64(array), generate


@intrinsic  # type: ignore[untyped-decorator]
def stopped(_: Any, ticket: Any) -> Any:
    """Whether the kernel should return. An atomic load, which the compiler cannot lift out of a loop."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = context.make_array(ticket)(context, builder, arguments[0]).data
        flag = builder.gep(first, [context.get_constant(numba.int64, 1)])
        return builder.load_atomic(flag, "monotonic", 8)

    return numba.int64(ticket), generate


@jit.helper
def claim(ticket: Ticket, items: int) -> Iterator[int]:
    """Yield the items that this thread gets to before any other."""
    while not stopped(ticket):
        item = _fetch_and_add(ticket)
        if item >= items:
            return
        yield item


class Workers:
    """A pool that lives for one call, so that it is safe after a fork and from several threads."""

    def __init__(self, threads: int | None, budget: Budget) -> None:
        self.threads = threads or self.default_threads()
        self.budget = budget
        self._pool = ThreadPoolExecutor(self.threads, thread_name_prefix="gpucd")

    @staticmethod
    def default_threads() -> int:
        """The cores that this process may use, unless NUMBA_NUM_THREADS says otherwise."""
        return int(numba.config.NUMBA_NUM_THREADS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown()

    def run(
        self,
        kernel: Callable[..., None],
        *arguments: object,
        items: int,
        work: int,
        scratch: Callable[[], tuple[object, ...]] = tuple,
    ) -> None:
        """Call `kernel(ticket, *arguments, *scratch())` on each thread. It claims items until none is left."""
        if not jit.is_loaded(kernel):
            with self.budget.paused():
                jit.load(kernel, np.array([0, 1], np.int64), *arguments, *scratch())  # a ticket that says stop
        if not items:
            return
        self.budget.check()
        ticket = np.zeros(2, np.int64)
        threads = max(min(self.threads, items, work // _WORK_PER_THREAD), 1)
        if threads == 1 and work < _WORK_UNWATCHED:
            kernel(ticket, *arguments, *scratch())
            return
        # This thread only waits, since Python handles Ctrl-C here and not inside compiled code.
        calls = [(ticket, *arguments, *scratch()) for _ in range(threads)]
        jobs = []
        try:
            for call in calls:
                jobs.append(self._pool.submit(kernel, *call))
            while wait(jobs, min(jit.POLL_SECONDS, self.budget.deadline - self.budget.seconds)).not_done:
                self.budget.check()
        finally:
            ticket[1] = 1
            for job in jobs:
                job.result()
