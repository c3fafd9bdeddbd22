"""Labels and edges as CSV, and files that are written whole or not at all."""

import os
import re
import shutil
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import SupportsInt, TextIO

import numpy as np
from scipy import sparse

from gpucd.errors import OutputError

_FORMULA = re.compile(
    r"""\s*( =
           | [-+] (?! (\d+\.?\d*|\.\d+) ([eE][-+]?\d+)? \Z) .  # a sign, unless that of a plain number
           | @ .* [(|!+*/^&=<>]                                # a call or an operator, unlike a handle
           )""",
    re.VERBOSE | re.DOTALL,
)
_NEEDS_QUOTES = re.compile(r'[",\r\n#%]')  # the last two could start a comment
_NOT_CSV = (
    ".tsv",
    ".gz",
    ".bz2",
    ".xz",
    ".zip",
    ".xlsx",
    ".parquet",
    ".json",
    ".graphml",
    ".gexf",
    ".gml",
    ".mtx",
    ".graph",
    ".metis",
    ".npz",
    ".npy",
)
_NODES_PER_BLOCK = 4096
_DESCRIPTOR = re.compile(r"/(?:dev|proc/self)/fd/(\d+)")


def write_labels(stream: TextIO, nodes: Iterable[Hashable], labels: Iterable[SupportsInt]) -> None:
    """Write `node,community` rows. A name that a spreadsheet would run gets a leading apostrophe."""
    stream.write("node,community\n")
    rows = (f"{_cell(node)},{int(label)}\n" for node, label in zip(nodes, labels, strict=True))
    while block := "".join(islice(rows, 65_536)):  # a terminal would be flushed after every single row
        stream.write(block)


def write_edges(stream: TextIO, adjacency: sparse.csr_array) -> None:
    """Write `source,target` rows for a graph with no weights or loops, whose nodes are their positions."""
    stream.write("source,target\n")
    n, offsets = adjacency.shape[0], adjacency.indptr
    names = np.arange(n).astype(f"S{len(str(n))}")
    sources, targets = np.strings.add(names, b","), np.strings.add(names, b"\n")
    for first in range(0, n, _NODES_PER_BLOCK):
        last = min(first + _NODES_PER_BLOCK, n)
        tails = np.repeat(np.arange(first, last), np.diff(offsets[first : last + 1]))
        heads = adjacency.indices[offsets[first] : offsets[last]]
        upper = tails < heads
        padded = np.column_stack((sources[tails[upper]], targets[heads[upper]]))
        stream.write(padded.tobytes().translate(None, b"\0").decode())


def unescaped(cell: str) -> str:
    """The name for which `write_labels` writes this."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def _cell(node: Hashable) -> str:
    name = str(node)
    if name.isalnum():
        return name
    if _FORMULA.match(name):
        name = "'" + name
    return '"' + name.replace('"', '""') + '"' if _NEEDS_QUOTES.search(name) else name


def check_writable(path: str | os.PathLike[str], *sources: Path | None) -> None:
    """Raise OutputError now if `whole_file(path)` is bound to fail, or would replace one of the input files."""
    with _reporting(path):
        target = _file_to_replace(path)
        given = Path(path)
        if given.is_file() and any(source and source.exists() and given.samefile(source) for source in sources):
            raise OSError("it is an input file")
        if given.suffix.lower() in _NOT_CSV:
            raise OSError("gpucd writes plain CSV, which that name would belie")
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


def shown(path: str | os.PathLike[str]) -> str:
    """A path for a one-line message."""
    name = os.fspath(path)
    return name if name and name.isprintable() else repr(name)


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
