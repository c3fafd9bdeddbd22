"""The progress bar."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gpucd.search import Callback, Progress


def make_bar(**settings: Any) -> Any:
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        """tqdm's own lock is a semaphore, which Python reports as leaked after Ctrl-C."""

    Bar.set_lock(threading.RLock())
    return Bar(leave=False, **settings)


@contextmanager
def reporting(callback: Callback | None, show_bar: bool, *, show_best: bool = True) -> Iterator[Callback]:
    told = callback or (lambda _: False)
    if not show_bar:
        yield told
        return
    with make_bar(total=1, bar_format="{percentage:3.0f}% |{bar}| {elapsed}<{remaining}{postfix}") as bar:

        def report(progress: Progress) -> object:
            if show_best:
                bar.set_postfix_str(f"best {progress.quality:.6f}", refresh=False)
            bar.update(progress.fraction - bar.n)
            return told(progress)

        yield report
