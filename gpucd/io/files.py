"""Files that are written whole or not at all."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from gpucd.errors import OutputError
from gpucd.io.faults import STANDARD_INPUT, shown

_DESCRIPTOR = re.compile(r"/(?:dev|proc/self)/fd/(\d+)")


def check_writable(path: str | os.PathLike[str], *sources: Path | None) -> None:
    """Raise OutputError now if `whole_file(path)` is bound to fail, or would replace one of the input files."""
    with _reporting(path):
        target = _file_to_replace(path)
        given = Path(path)
        inputs = [Path("/dev/stdin") if source == Path(STANDARD_INPUT) else source for source in sources]
        if given.is_file() and any(source and source.exists() and given.samefile(source) for source in inputs):
            raise OSError("it is an input file")
        if target is not None:
            probe = _beside(target)
            probe.touch(exist_ok=False)
            probe.unlink()


@contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[TextIO]:
    """Yield a UTF-8 stream whose content replaces `path` only if the block ends without an exception.

    A device or a pipe cannot be replaced, and is written to directly.
    """
    with _reporting(path):
        target = _file_to_replace(path)
        if target is None:
            # Opening a redirected descriptor afresh would lose its position, and writes would overlap.
            descriptor = _descriptor(path)
            handle = os.open(path, os.O_WRONLY) if descriptor is None else os.dup(descriptor)
            with os.fdopen(handle, "w", encoding="utf-8", newline="") as stream:
                yield stream
            return
        draft = _beside(target)
        try:
            with draft.open("x", encoding="utf-8", newline="") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())  # or a crash could leave the new name on an empty file
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def _file_to_replace(path: str | os.PathLike[str]) -> Path | None:
    """The regular file, existing or not, that `path` leads to; None for a device, a pipe or a descriptor."""
    given = Path(path)
    if (descriptor := _descriptor(path)) is not None:
        os.fstat(descriptor)  # raises if it is closed
        return None
    if given.is_dir() or os.fspath(path).endswith(os.sep):
        raise OSError("it is a directory")
    try:
        given.stat()  # unlike exists(), this reports a loop of links
    except FileNotFoundError:
        return given.resolve()
    if not os.access(given, os.W_OK):
        raise OSError("it is read-only")
    return given.resolve() if given.is_file() else None


def _descriptor(path: str | os.PathLike[str]) -> int | None:
    name = os.fspath(path)
    found = _DESCRIPTOR.fullmatch(name)
    return int(found[1]) if found else {"/dev/stdout": 1, "/dev/stderr": 2}.get(name)


def _beside(target: Path) -> Path:
    return target.with_name(f".gpucd-{os.urandom(8).hex()}.tmp")


@contextmanager
def _reporting(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except OutputError:
        raise
    except FileNotFoundError:
        raise OutputError(f"cannot write {shown(path)}: its directory does not exist") from None
    except (OSError, UnicodeEncodeError) as error:
        raise OutputError(f"cannot write {shown(path)}: {getattr(error, 'strerror', None) or error}") from error
