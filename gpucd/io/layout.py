"""What the first rows of an edge list tell: whether there is a header, and which column holds what."""

import re
from dataclasses import dataclass
from itertools import combinations

from gpucd.errors import InputError
from gpucd.io.foreign import unsupported
from gpucd.io.table import NUMBER, Row
from gpucd.io.text import ask, at_line, quoted

HEADER_OPTIONS = f"give {ask('header', True)} to skip it, or {ask('header', False)} to keep it as an edge"

_SOURCE = re.compile(r"(source|from|src|sender|origin)(node)?(id|name)?")
_TARGET = re.compile(r"(target|to|dst|tgt|dest|destination|receiver|recipient)(node)?(id|name)?")
_WEIGHT = re.compile(r"(edge)?weights?|wt?")
_PERHAPS_WEIGHT = re.compile(r".*weight.*|wt?|value|count|strength|score|freq|frequency|similarity")
_NODE_TABLE = re.compile(r"(node|id) (community|label|name|target)")
# Only these: BRCA1 and BRCA2 are nodes.
_STEM = re.compile(r"(node|vertex|v|user|person|author|character|gene|protein|item|word)?(id|name)?")
ABSENT = ("", "na", "n/a", "nan", "null", "none")


@dataclass(frozen=True)
class Layout:
    skip: int  # rows above the data: titles and the header
    names: list[str]  # of the columns, as `column_key` spells them; empty without a header
    width: int
    ends: tuple[int, int]  # the two columns of names
    weight: int | None

    def nodes_in(self, row: Row) -> list[str]:
        return [row.fields[end] for end in self.ends if end < len(row.fields)]


def find_layout(rows: list[Row], *, weight: str | None, header: bool | None) -> Layout:
    position = None if header is False else _find_header(rows, certain=header is True)
    if position is None:
        if weight not in (None, "weight"):
            raise InputError(f"the file has no header, so no column is named {weight!r}")
        width = len(rows[0].fields)
        if width < 2:
            raise at_line(rows[0].line, "an edge needs two nodes; if this row is a title, put # before it")
        return Layout(0, [], width, (0, 1), 2 if width > 2 and weight is not None else None)
    row, edges = rows[position], rows[position + 1 :]
    if not edges:
        raise at_line(row.line, "the file holds a header and no edges")
    names = [column_key(name) for name in row.fields]
    if header is None and _NODE_TABLE.fullmatch(" ".join(names[:2])) and not _named_ends(names):
        raise unsupported("a table of nodes")
    column = None if weight is None else _find_weight(row, names, weight)
    ends = _known_ends(names) or _other_ends(row, names, column, certain=header is True)
    if column in ends and weight != "weight":
        raise at_line(row.line, f"the column {weight!r} holds nodes, not weights")
    if column is None and weight is not None:
        _refuse_unnamed_weights(row, names, ends, edges[0])
    return Layout(position + 1, names, len(names), ends, None if column in ends else column)


def is_like_data(first: Row, others: list[Row]) -> bool:
    """Whether a row has the look of an edge: it holds a number, or a name shaped like those below."""
    if any(NUMBER.fullmatch(field) for field in first.fields):
        return True
    shapes = {_shape(name) for row in others for name in row.fields[:2]}
    return not others or any(name.lower() in ABSENT or _shape(name) in shapes for name in first.fields[:2])


def column_key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _shape(name: str) -> str:
    """What n1 and n27 have in common, or a and b."""
    return "a" if len(name) == 1 and name.isalpha() else re.sub(r"\d+", "0", name)


def _find_header(rows: list[Row], *, certain: bool) -> int | None:
    for position, row in enumerate(rows[:10]):
        if ends := _named_ends([column_key(name) for name in row.fields]):
            for title in rows[:position]:
                if len(title.fields) == len(row.fields) and all(title.fields[end] for end in ends):
                    raise at_line(
                        title.line,
                        f"this could be a title above the header on line {row.line}, or an edge: "
                        f"put # before a title, or give {ask('header', False)}",
                    )
            return position
    for position, row in enumerate(rows):
        if sum(map(bool, row.fields)) > 1:  # a title fills one cell
            return position if certain or _is_like_header(row, rows[position + 1 :]) else None
    return None


def _is_like_header(first: Row, others: list[Row]) -> bool:
    if any(_WEIGHT.fullmatch(column_key(name)) for name in first.fields[2:]):
        return True
    if is_like_data(first._replace(fields=[name for name in first.fields if name]), others):
        return False
    # A column of numbers that starts with a word
    columns = ([row.fields[at] for row in others if at < len(row.fields)] for at in range(len(first.fields)))
    numeric = [bool(column) and all(map(NUMBER.fullmatch, column)) for column in columns]
    return any(numeric) or _numbered_ends([column_key(name) for name in first.fields]) is not None


def _known_ends(names: list[str]) -> tuple[int, int] | None:
    return _named_ends(names) or _numbered_ends(names)


def _named_ends(names: list[str]) -> tuple[int, int] | None:
    sources = [at for at, name in enumerate(names) if _SOURCE.fullmatch(name)]
    targets = [at for at, name in enumerate(names) if _TARGET.fullmatch(name)]
    # The shortest, so that `Source` is preferred to `Source name` in whichever order they come.
    shortest = [min(found, key=lambda at: len(names[at])) for found in (sources, targets) if found]
    return (shortest[0], shortest[1]) if len(shortest) == 2 else None


def _numbered_ends(names: list[str]) -> tuple[int, int] | None:
    """The first pair of columns like id_1 and id_2, or geneA and geneB; a longer series heads a matrix."""
    for (left, one), (right, other) in combinations(enumerate(names[:20]), 2):
        stem = one[:-1]
        if stem and _STEM.fullmatch(stem) and (one, other) in ((stem + "1", stem + "2"), (stem + "a", stem + "b")):
            return None if stem + "3" in names or stem + "c" in names else (left, right)
    return None


def _other_ends(row: Row, names: list[str], weight: int | None, *, certain: bool) -> tuple[int, int]:
    if len(names) == 2 and "weight" not in names:
        return 0, 1
    # A column without a name is the index that pandas and R write.
    free = [at for at, name in enumerate(row.fields) if name and at != weight]
    free = [at for at in free if at < 2 or not _PERHAPS_WEIGHT.fullmatch(names[at])]
    if len(free) == 2 or (certain and len(free) > 2):
        return free[0], free[1]
    raise at_line(
        row.line,
        f"cannot tell which columns of {quoted(', '.join(row.fields))} hold the two nodes of an edge: name "
        f"them source and target, or give {ask('header', True)} to take the first two; "
        "adjacency matrices are not supported",
    )


def _find_weight(row: Row, names: list[str], weight: str) -> int | None:
    exact = [at for at, name in enumerate(row.fields) if name == weight]
    found = exact or [at for at, name in enumerate(names) if name == column_key(weight)]
    if not found and weight != "weight":
        raise at_line(row.line, f"no column is named {weight!r}; the header has {', '.join(row.fields)!r}")
    found = found or [at for at, name in enumerate(names) if _WEIGHT.fullmatch(name)]
    if len(found) > 1:
        raise at_line(row.line, f"{len(found)} columns could be the one named {weight!r}")
    return found[0] if found else None


def _refuse_unnamed_weights(row: Row, names: list[str], ends: tuple[int, int], edge: Row) -> None:
    """Rather than drop what may be the weights, ask."""
    is_unknown = len(names) == 3 and all(names) and not _known_ends(names)
    for at, value in enumerate(edge.fields[: len(names)]):
        if at not in ends and NUMBER.fullmatch(value) and (is_unknown or _PERHAPS_WEIGHT.fullmatch(names[at])):
            options = f"give {ask('weight', 'NAME')} or {ask('weight', None)}"
            raise at_line(row.line, f"the column {quoted(row.fields[at])} may hold weights: {options}")
