"""What the name of a column or an attribute says that it holds."""

import re
from itertools import combinations

from gpucd.errors import InputError
from gpucd.io.faults import ask, at_line, quoted
from gpucd.io.table import NUMBER, Row

WEIGHT_OPTIONS = f"give {ask('weight', 'NAME')} or {ask('weight', None)}"
_SOURCE = re.compile(r"(source|from|src|sender|origin)(node)?(id|name)?")
_TARGET = re.compile(r"(target|to|dst|tgt|dest|destination|receiver|recipient)(node)?(id|name)?")
WEIGHT = re.compile(r"(edge)?weights?|wt?")
PERHAPS_WEIGHT = re.compile(r".*weight.*|wt?|value|count|strength|score|freq|frequency|similarity")
# Only these: BRCA1 and BRCA2 are nodes.
_STEM = re.compile(r"(node|vertex|v|user|person|author|character|gene|protein|item|word)?(id|name)?")


def has_known_ends(header: Row) -> bool:
    return known_ends([column_key(name) for name in header.fields]) is not None


def column_key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def known_ends(names: list[str]) -> tuple[int, int] | None:
    return named_ends(names) or numbered_ends(names)


def named_ends(names: list[str]) -> tuple[int, int] | None:
    sources = [at for at, name in enumerate(names) if _SOURCE.fullmatch(name)]
    targets = [at for at, name in enumerate(names) if _TARGET.fullmatch(name)]
    # The shortest, so that `Source` is preferred to `Source name` in whichever order they come.
    shortest = [min(found, key=lambda at: len(names[at])) for found in (sources, targets) if found]
    return (shortest[0], shortest[1]) if len(shortest) == 2 else None


def numbered_ends(names: list[str]) -> tuple[int, int] | None:
    """The first pair of columns like id_1 and id_2, or geneA and geneB; a longer series heads a matrix."""
    for (left, one), (right, other) in combinations(enumerate(names[:20]), 2):
        stem = one[:-1]
        if stem and _STEM.fullmatch(stem) and (one, other) in ((stem + "1", stem + "2"), (stem + "a", stem + "b")):
            return None if stem + "3" in names or stem + "c" in names else (left, right)
    return None


def find_weight(names: list[str], weight: str, kind: str) -> int | None:
    """The position of the weights among columns or attributes. Only the default may be absent."""
    if weight != "weight" or "weight" in map(column_key, names):
        return find_named(names, weight, kind)
    found = [at for at, name in enumerate(names) if WEIGHT.fullmatch(column_key(name))]
    if len(found) > 1:
        raise InputError(f"{len(found)} {kind}s could hold the weights: {WEIGHT_OPTIONS}")
    return found[0] if found else None


def find_named(names: list[str], wanted: str, kind: str) -> int:
    found = [at for at, name in enumerate(names) if name == wanted]
    found = found or [at for at, name in enumerate(names) if column_key(name) == column_key(wanted)]
    if not found and kind == "column":
        found = [at for at in range(len(names)) if str(at + 1) == wanted]
    if not found:
        raise InputError(f"no {kind} is named {wanted!r}; there are {', '.join(names)[:200]!r}")
    if len(found) > 1:
        raise InputError(f"{len(found)} {kind}s could be the one named {wanted!r}")
    return found[0]


def refuse_perhaps_weight(line: int, kind: str, name: str, value: str, *, is_suspect: bool = False) -> None:
    """Rather than drop what may be the weights, ask."""
    if NUMBER.fullmatch(value.strip()) and (is_suspect or PERHAPS_WEIGHT.fullmatch(column_key(name))):
        raise at_line(line, f"the {kind} {quoted(name)} may hold weights: {WEIGHT_OPTIONS}")
