"""The one Numba wrapper.

Compiled code allocates nothing: scratch arrays are passed in. That lets it run without Numba's reference
counts, whose atomic updates on shared arrays would make the threads wait for each other.
"""

import hashlib
import logging
import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

POLL_SECONDS = 0.02  # how often a waiting thread looks for Ctrl-C and deadlines

_OPTIONS = {"_nrt": False, "error_model": "numpy"}

_loading = threading.RLock()
if hasattr(os, "register_at_fork"):  # a fork waits, since its child could not finish another thread's compilation
    os.register_at_fork(before=_loading.acquire, after_in_parent=_loading.release, after_in_child=_loading.release)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, on first use. It releases the GIL, and is cached on disk."""
    # Numba names its cache files after the function, and misses edits to helpers in other files.
    function.__qualname__ += f"_{_source_digest()}"
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # no cache folder is writable
        compiled._cache = _QuickCache(function)
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Let kernels call a function, inlined. It stays plain Python for everyone else."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def routine(function: Function) -> Function:
    """A function that only kernels call, and that is too large to inline. A literal argument compiles it again."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)(function))


def is_loaded(function: Any) -> bool:
    return bool(function.overloads)


def load(function: Callable[..., None], *arguments: object) -> None:
    """Make a kernel's first call, which compiles it or reads it from the cache.

    That happens on a thread of its own, because LLVM's bindings swallow Ctrl-C or break on it.
    """

    def call() -> None:
        with _loading, event.install_listener("numba:compile", _CompileListener(function)):
            function(*arguments)

    compiler = ThreadPoolExecutor(1)
    job = compiler.submit(call)
    compiler.shutdown(wait=False)
    while wait([job], POLL_SECONDS).not_done:  # on Windows, an endless wait would not see Ctrl-C
        pass
    compiler.shutdown()
    job.result()


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Reads a kernel without first importing all that Numba can compile, which takes a fifth of a small job's time."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


class _CompileListener(event.Listener):  # type: ignore[misc]
    def __init__(self, function: Any) -> None:
        self._function = function

    def on_start(self, _: object) -> None:
        _announce(cached=self._function.stats.cache_path is not None)

    def on_end(self, _: object) -> None:
        pass


@cache
def _announce(*, cached: bool) -> None:
    later = (
        "later calls start from a cache" if cached else "to do so only once, set NUMBA_CACHE_DIR to a writable folder"
    )
    logging.getLogger("gpucd").warning("gpucd: compiling for this processor; %s", later)


@cache
def _source_digest() -> str:
    """Of every module that uses Numba. The constants of compiled code must stand in one of these."""
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    compiled = (source for source in sources if b"jit" in source or b"numba" in source)
    return hashlib.sha256(b"".join(compiled)).hexdigest()[:12]
