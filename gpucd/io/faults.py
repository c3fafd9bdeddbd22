"""The pieces of messages that all readers share: the file, the line, and the option that would settle it."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from gpucd.errors import InputError, one_line

STANDARD_INPUT = "-"


class RowError(InputError):
    """A fault in a row of data, counted from 0. The caller knows its line."""

    def __init__(self, index: int | np.integer[Any], cause: str) -> None:
        super().__init__(cause)
        self.index = int(index)


def shown(path: str | os.PathLike[str]) -> str:
    """A path for a one-line message."""
    name = os.fspath(path)
    return "standard input" if name == STANDARD_INPUT else name if name and name.isprintable() else repr(name)


@contextmanager
def naming(path: str | os.PathLike[str]) -> Iterator[None]:
    """Put the file's name on whatever is wrong with it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{shown(path)}: {error}") from None


@contextmanager
def locating(line_of_row: Callable[[int], int]) -> Iterator[None]:
    """Put the line on a fault in a row."""
    try:
        yield
    except RowError as error:
        raise at_line(line_of_row(error.index), str(error)) from None


@contextmanager
def delegated(kind: str, extra: str = "") -> Iterator[None]:
    """Around another library's reader, which may raise anything for a damaged file."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except ImportError:
        raise InputError(f"to read {kind}, install gpucd's extra '{extra}'") from None
    except Exception as error:
        raise InputError(f"cannot be read as {kind}: {one_line(error)}") from None


def line_of(text: bytes, offset: int) -> int:
    return text.count(b"\n", 0, offset) + 1


def at_line(line: int, cause: str) -> InputError:
    """Line 0 stands for a source that has no lines."""
    return InputError(f"line {line}: {cause}" if line else cause)


def quoted(value: str) -> str:
    """A piece of the file, made short enough for a one-line message."""
    return repr(value if len(value) <= 40 else value[:40] + "...")


def ask(option: str, value: str | bool | None) -> str:
    """An option as both the command and `read_graph` spell it."""
    flags = {True: f"--{option}", False: f"--no-{option}", None: "--unweighted"}
    flag = f"--{option} {value}" if isinstance(value, str) else flags[value]
    return f"{flag} ({option}={value!r})"
