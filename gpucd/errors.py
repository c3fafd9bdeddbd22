"""What gpucd raises and warns about, and the checks of plain arguments."""

import math
import sys
import warnings
from numbers import Integral, Real
from typing import Any

MAX_COUNT = 2**31 - 1


class GpucdError(Exception):
    """The base of every error that a caller can put right."""


class InputError(GpucdError, ValueError):
    """A graph, a file, labels or genomes that cannot be used."""


class SettingsError(GpucdError, ValueError):
    """An option that is out of range or unknown."""


class OutputError(GpucdError, OSError):
    """A file that cannot be written."""


class DeviceError(GpucdError, RuntimeError):
    """A device that was asked for and does not work."""


class DeviceWarning(RuntimeWarning):
    """A GPU is present, but the search runs on the CPU."""


class LabelsWarning(UserWarning):
    """Labels were given for nodes that the graph does not have."""


class MemoryLimitError(GpucdError, MemoryError):
    """A job that does not fit in memory, even one run at a time."""

    def __init__(self, job: str, needed: int, available: int) -> None:
        super().__init__(job, needed, available)
        self.job, self.needed, self.available = job, needed, available

    def __str__(self) -> str:
        return f"{self.job} needs {self.needed:,} bytes of memory, and {self.available:,} may be used"


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during `detect` or `sweep`. `result` holds the best so far, as a `Result` or a `Sweep`."""

    def __init__(self, result: Any) -> None:
        super().__init__(result)
        self.result = result


def counted(number: int, noun: str, plural: str = "") -> str:
    """For messages."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def one_line(error: BaseException) -> str:
    """Another library's error, for a message."""
    return " ".join(str(error).split()) or type(error).__name__


def warn(warning: Warning) -> None:
    """Point at the user's line, however deep the call."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals["__name__"].partition(".")[0] in ("gpucd", "contextlib"):
        frame, level = frame.f_back, level + 1
    warnings.warn(warning, stacklevel=level)


def check_integer(name: str, value: object, least: float = -math.inf, most: float = math.inf) -> int:
    """Return `value` as an int, if it is a whole number from `least` to `most`."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise SettingsError(f"{name} must be a whole number, not {value!r}")
    _check_range(name, int(value), least, most)
    return int(value)


def check_number(name: str, value: object, least: float, most: float = math.inf) -> float:
    """Return `value` as a float, if it is a finite number from `least` to `most`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise SettingsError(f"{name} must be a finite number, not {value!r}")
    _check_range(name, float(value), least, most)
    return float(value)


def check_counts(settings: object, **least: int) -> None:
    """Check that each named field of frozen settings is a whole number from its `least` value up."""
    for name, bound in least.items():
        object.__setattr__(settings, name, check_integer(name, getattr(settings, name), bound, MAX_COUNT))


def check_amounts(settings: object, **most: float) -> None:
    """Check that each named field of frozen settings is a number from 0 to its `most` value."""
    for name, bound in most.items():
        object.__setattr__(settings, name, check_number(name, getattr(settings, name), 0, bound))


def check_flag(name: str, value: object) -> bool:
    if value not in (True, False):
        raise SettingsError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def _check_range(name: str, value: float, least: float, most: float) -> None:
    if value < least:
        raise SettingsError(f"{name} must be at least {least:,}, not {value:,}")
    if value > most:
        raise SettingsError(f"{name} must be at most {most:,}, not {value:,}")
