"""What the first rows of an edge list tell: whether there is a header, and which column holds what."""

import re
from dataclasses import dataclass
from itertools import zip_longest

from gpucd.errors import InputError
from gpucd.io.faults import ask, at_line, quoted
from gpucd.io.headings import (
    PERHAPS_WEIGHT,
    WEIGHT,
    WEIGHT_OPTIONS,
    column_key,
    find_named,
    find_weight,
    known_ends,
    named_ends,
    numbered_ends,
    refuse_perhaps_weight,
)
from gpucd.io.kinds import unsupported
from gpucd.io.options import Options
from gpucd.io.table import NUMBER, Row, is_numbering

END_OPTIONS = f"give {ask('source', 'NAME')} and {ask('target', 'NAME')}"

_NODE_TABLE = re.compile(r"(node|id) (community|label|name|target)")
ABSENT = ("", "na", "n/a", "nan", "null", "none")


@dataclass(frozen=True)
class Layout:
    skip: int  # rows above the data: titles and the header
    names: list[str]  # of the columns, as `column_key` spells them; empty without a header
    width: int
    ends: tuple[int, int]  # the two columns of names
    weight: int | None
    weight_origin: str = ""
    direction: int | None = None  # Gephi's column Type

    def nodes_in(self, row: Row) -> list[str]:
        return [row.fields[end] for end in self.ends if end < len(row.fields)]

    def has_whole_ends(self, rows: list[Row]) -> bool:
        return all(name.lstrip("-").isdigit() for row in rows for name in self.nodes_in(row))


def find_layout(rows: list[Row], options: Options) -> Layout:
    top = rows[0].fields
    is_numbered = len(top) in (3, 4) and not top[0] and is_numbering(top[1:])
    if is_numbered and len(rows) > 1 and options.header is not False and not options.source:
        weight = 3 if len(top) == 4 and options.weighted else None  # pandas's index, and its unnamed columns
        return Layout(1, top, len(top), (1, 2), weight, "the column '2'")
    position = None if options.header is False else _find_header(rows, options)
    if position is None:
        return plain_layout(rows[0], options)
    row = rows[position]
    if position + 1 == len(rows):
        raise at_line(row.line, "the file holds a header and no edges")
    names = [column_key(name) for name in row.fields]
    is_unexplained = options.header is None and options.source is None
    if is_unexplained and _NODE_TABLE.fullmatch(" ".join(names[:2])) and not named_ends(names):
        raise unsupported("a table of nodes")
    return headed_layout(position + 1, row, rows[position + 1 :], options)


def plain_layout(first: Row, options: Options) -> Layout:
    """Without a header, columns go by their numbers."""
    width = len(first.fields)
    if width < 2:
        raise at_line(first.line, "an edge needs two nodes; if this row is a title, put # before it")

    def numbered(name: str | None) -> int:
        if name is None or name not in map(str, range(1, width + 1)):
            raise InputError(f"there is no header, so no column is named {name!r}: give a number from 1 to {width}")
        return int(name) - 1

    ends = (0, 1) if options.source is None else (numbered(options.source), numbered(options.target))
    others = [at for at in range(width) if at not in ends]
    weight = numbered(options.weight) if options.names_weight else None
    if options.weight == "weight" and others:
        if options.source is not None:
            raise at_line(first.line, f"a further column may hold weights: {WEIGHT_OPTIONS}")
        weight = others[0]
        if first.line and first.fields[weight].isalpha() and first.fields[weight].lower() not in (*ABSENT, "inf"):
            raise at_line(
                first.line,
                f"the third field, {quoted(first.fields[weight])}, is no weight: quote names that hold the separator, "
                f"or say which columns to read, by number: {END_OPTIONS}, and {ask('weight', None)}",
            )
    _check_distinct(first, ends, weight)
    return Layout(0, [], width, ends, weight, f"column {(weight or 0) + 1}")


def headed_layout(skip: int, header: Row, sample: list[Row], options: Options) -> Layout:
    names = [column_key(name) for name in header.fields]
    try:
        weight = None if options.weight is None else find_weight(header.fields, options.weight, "column")
        if options.source is None or options.target is None:
            ends = known_ends(names) or _other_ends(header, names, weight, certain=options.header is True)
        else:
            ends = (
                find_named(header.fields, options.source, "column"),
                find_named(header.fields, options.target, "column"),
            )
    except InputError as error:
        raise at_line(header.line, str(error)) from None
    weight = None if weight in ends and not options.names_weight else weight
    _check_distinct(header, ends, weight)
    examples = [next(filter(None, column), "") for column in zip_longest(*(row.fields for row in sample), fillvalue="")]
    is_guess = options.source is None and not known_ends(names)
    if is_guess and not names[0] and len(examples) > max(ends):
        refuse_named_rows(header.line, examples[0], [examples[end] for end in ends])
    if weight is None and options.weighted:
        for at, (name, value) in enumerate(zip(header.fields, examples, strict=False)):
            if at not in ends:
                refuse_perhaps_weight(
                    header.line, "column", name, value, is_suspect=is_guess and len(names) == 3 and all(names)
                )
    origin = "" if weight is None else f"the column {quoted(header.fields[weight])}"
    direction = next((at for at, name in enumerate(names) if name == "type" and at not in ends), None)
    return Layout(skip, names, len(names), ends, weight, origin, direction)


def refuse_named_rows(line: int, row_name: str, nodes: list[str]) -> None:
    if row_name and not NUMBER.fullmatch(row_name) and all(map(NUMBER.fullmatch, nodes)):
        raise at_line(line, f"named rows of numbers look like a matrix that is not square; for edges, {END_OPTIONS}")


def _check_distinct(row: Row, ends: tuple[int, int], weight: int | None) -> None:
    if len({*ends, weight}) < 3:
        raise at_line(row.line, "the source, the target and the weight must be different columns")


def is_like_data(first: Row, others: list[Row]) -> bool:
    """Whether a row has the look of an edge: it holds a number, or a name shaped like those below."""
    if any(NUMBER.fullmatch(field) for field in first.fields):
        return True
    shapes = {_shape(name) for row in others for name in row.fields[:2]}
    return not others or any(name.lower() in ABSENT or _shape(name) in shapes for name in first.fields[:2])


def _shape(name: str) -> str:
    """What n1 and n27 have in common, or a and b."""
    return "a" if len(name) == 1 and name.isalpha() else re.sub(r"\d+", "0", name)


def _find_header(rows: list[Row], options: Options) -> int | None:
    certain = options.header is True
    named = {column_key(name) for name in (options.source, options.target) if name and not name.isdigit()}
    for position, row in enumerate(rows[:10]):
        if named and named <= set(map(column_key, row.fields)):
            return position
    for position, row in enumerate(rows[:10]):
        if ends := named_ends([column_key(name) for name in row.fields]):
            for title in rows[:position]:
                if len(title.fields) == len(row.fields) and all(title.fields[end] for end in ends):
                    raise at_line(
                        title.line,
                        f"this could be a title above the header on line {row.line}, or an edge: "
                        f"put # before a title, or give {ask('header', False)}",
                    )
            return position
    for position, row in enumerate(rows):
        if row.filled > 1:
            return position if certain or _is_like_header(row, rows[position + 1 :]) else None
    return None


def _is_like_header(first: Row, others: list[Row]) -> bool:
    if any(WEIGHT.fullmatch(column_key(name)) for name in first.fields[2:]):
        return True
    if is_like_data(first._replace(fields=[name for name in first.fields if name]), others):
        return False
    # A column of numbers that starts with a word
    columns = ([row.fields[at] for row in others if at < len(row.fields)] for at in range(len(first.fields)))
    numeric = [bool(column) and all(map(NUMBER.fullmatch, column)) for column in columns]
    return any(numeric) or numbered_ends([column_key(name) for name in first.fields]) is not None


def _other_ends(row: Row, names: list[str], weight: int | None, *, certain: bool) -> tuple[int, int]:
    if len(names) == 2 and "weight" not in names:
        return 0, 1
    # A column without a name is the index that pandas and R write.
    free = [at for at, name in enumerate(row.fields) if name and at != weight]
    free = [at for at in free if at < 2 or not PERHAPS_WEIGHT.fullmatch(names[at])]
    if len(free) == 2 or (certain and len(free) > 2):
        return free[0], free[1]
    raise InputError(
        f"cannot tell which columns of {quoted(', '.join(row.fields))} hold the two nodes of an edge: "
        f"{END_OPTIONS}, or for a file of adjacency {ask('format', 'matrix')}"
    )
