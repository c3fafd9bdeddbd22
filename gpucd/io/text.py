"""A file's bytes and text."""

import bz2
import gzip
import io
import lzma
import os
import sys
import zipfile
import zlib
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import IO, Any

import psutil

from gpucd.errors import InputError
from gpucd.io.faults import STANDARD_INPUT, at_line, line_of

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".graphmlz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_BLOCK = 2**24
_NOT_TEXT = "this is not UTF-8 text: save it as UTF-8, or, if it is compressed, name it .gz, .bz2 or .xz"


def format_suffix(path: str | os.PathLike[str]) -> str:
    """The lower-case suffix that is left once that of a compressor is taken off."""
    name = Path(Path(path).name.lower())
    return Path(name.stem).suffix if name.suffix in OPENERS else name.suffix


def check_bytes(count: int) -> None:
    """A file is held whole, and beside it its text and what is made of that."""
    if count > (limit := psutil.virtual_memory().total // 4):
        raise InputError(f"unpacked, it passes the limit of {limit:,} bytes, a quarter of this machine's memory")


def check_archive(data: bytes) -> None:
    if zipfile.is_zipfile(io.BytesIO(data)):
        check_bytes(sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()))


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    file, is_piped = Path(path), os.fspath(path) == STANDARD_INPUT
    opener = OPENERS.get(file.suffix.lower())
    try:
        if file.is_file() and not (opener or is_piped):
            check_bytes(file.stat().st_size)
            return file.read_bytes()
        with nullcontext(sys.stdin.buffer) if is_piped else (opener or open)(file, "rb") as stream:
            return _read_to_the_limit(stream)
    except EOFError:
        raise InputError("the compressed data is cut off before its end") from None
    except InputError:
        raise
    except (OSError, ValueError, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or f"cannot be read as a {file.suffix} file ({error})"
        raise InputError(cause) from None


def _read_to_the_limit(stream: IO[bytes]) -> bytes:
    data = io.BytesIO()
    while data.write(stream.read(_BLOCK)):
        check_bytes(data.tell())
    return data.getvalue()


def as_text(data: bytes) -> bytes:
    """Valid UTF-8, with every line, the last one too, ended by a line feed."""
    try:
        decoded = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise at_line(line_of(error.object, error.start), _NOT_TEXT) from None
    text = decoded.replace("\n\ufeff", "\n").encode()  # files joined end to end
    if b"\0" in text:
        raise at_line(line_of(text, text.index(b"\0")), f"a NUL byte shows that {_NOT_TEXT}")
    if not text or text.isspace():
        raise InputError("the file is empty")
    return text if text.endswith(b"\n") else text + b"\n"
