"""The progress bar."""

from collections.abc import Iterator
from contextlib import contextmanager

from gpucd.search import Callback, Progress


@contextmanager
def reporting(callback: Callback | None, show_bar: bool, *, show_best: bool = True) -> Iterator[Callback]:
    told = callback or (lambda _: False)
    if not show_bar:
        yield told
        return
    from tqdm import tqdm

    with tqdm(total=1, leave=False, bar_format="{percentage:3.0f}% |{bar}| {elapsed}<{remaining}{postfix}") as bar:

        def report(progress: Progress) -> object:
            if show_best:
                bar.set_postfix_str(f"best {progress.quality:.6f}", refresh=False)
            bar.update(progress.fraction - bar.n)
            return told(progress)

        yield report
