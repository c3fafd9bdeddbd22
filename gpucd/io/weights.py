"""From a column of numbers or text to weights, with a decimal point or comma."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpucd.io.faults import RowError, ask, quoted

_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")


def parse_weights(column: NDArray[Any], separator: str = "", *, may_be_negative: bool = False) -> NDArray[np.float64]:
    weights = np.asarray(column, np.float64) if column.dtype.kind in "iuf" else _parse_text(column, separator)
    good = np.isfinite(weights) & (may_be_negative or weights >= 0)
    if not good.all():
        value = str(column[good.argmin()]).strip()
        fault = f"{quoted(value)} is not a finite number of 0 or more" if value else "is missing"
        raise RowError(good.argmin(), f"the weight {fault}; to ignore weights, give {ask('weight', None)}")
    return weights


def refuse_thousands_points(sample: list[str], separator: str) -> None:
    """Where semicolons separate, 1.200 beside 950 is likely to be twelve hundred."""
    pointed = [value for value in sample if "." in value]
    if (
        separator == ";"
        and 0 < len(pointed) < len(sample)
        and all(_THOUSANDS.fullmatch(x.replace(".", ",")) for x in pointed)
    ):
        raise _unclear_mark(sample.index(pointed[0]), pointed[0])


def _unclear_mark(row: int | np.intp, value: str) -> RowError:
    cause = f"the mark in the weight {quoted(value)} could be for decimals or thousands: write all weights like 1234.5"
    return RowError(row, cause)


def _parse_text(column: NDArray[Any], separator: str) -> NDArray[np.float64]:
    """NaN for each weight that is not a number, with a decimal comma or point."""
    code_of: dict[str, int] = {}
    codes = np.array([code_of.setdefault(value, len(code_of)) for value in map(str, column.tolist())], np.intp)
    values = [value.strip() for value in code_of]
    commas = [value for value in values if "," in value]
    # Semicolons are what spreadsheets write where the comma is the decimal mark.
    unclear = separator != ";" and all(map(_THOUSANDS.fullmatch, commas))
    if commas and (unclear or any("." in value for value in values)):
        raise _unclear_mark((codes == values.index(commas[0])).argmax(), commas[0])
    return np.array([to_float(value.replace(",", ".")) for value in values])[codes]


def to_float(value: Any) -> float:
    """NaN for what is no number."""
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return np.nan
