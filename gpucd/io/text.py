"""A file's text, and the pieces of messages that all readers share."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO

from gpucd.errors import InputError

_OPENERS: dict[str, Callable[..., IO[str]]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_NOT_TEXT = "this is not UTF-8 text: save it as UTF-8, or, if it is compressed, name it .gz, .bz2 or .xz"


def format_suffix(path: Path) -> str:
    """The lower-case suffix that is left once that of a compressor is taken off."""
    name = Path(path.name.lower())
    return Path(name.stem).suffix if name.suffix in _OPENERS else name.suffix


def read_text(path: Path) -> bytes:
    """The whole file as valid UTF-8, with every line, the last one too, ended by a line feed."""
    try:
        with _OPENERS.get(path.suffix.lower(), open)(path, "rt", encoding="utf-8-sig") as stream:
            text: bytes = stream.read().replace("\n\ufeff", "\n").encode()  # files joined end to end
    except UnicodeDecodeError as error:
        raise at_line(line_of(error.object, error.start), _NOT_TEXT) from None
    except EOFError:
        raise InputError("the compressed data is cut off before its end") from None
    except (OSError, ValueError, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or f"cannot be read as a {path.suffix} file ({error})"
        raise InputError(cause) from None
    if b"\0" in text:
        raise at_line(line_of(text, text.index(b"\0")), f"a NUL byte shows that {_NOT_TEXT}")
    if not text or text.isspace():
        raise InputError("the file is empty")
    return text if text.endswith(b"\n") else text + b"\n"


def line_of(text: bytes, offset: int) -> int:
    return text.count(b"\n", 0, offset) + 1


def at_line(line: int, cause: str) -> InputError:
    return InputError(f"line {line}: {cause}")


def quoted(value: str) -> str:
    """A piece of the file, made short enough for a one-line message."""
    return repr(value if len(value) <= 40 else value[:40] + "...")


def ask(option: str, value: str | bool | None) -> str:
    """An option as both the command and `read_graph` spell it."""
    flags = {True: f"--{option}", False: f"--no-{option}", None: "--unweighted"}
    flag = f"--{option} {value}" if isinstance(value, str) else flags[value]
    return f"{flag} ({option}={value!r})"
