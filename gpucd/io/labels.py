"""Labels files: a row for each node with its name and its community, or any file that gpucd writes labels to."""

import json
import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gpucd.errors import InputError
from gpucd.io import cells
from gpucd.io.columns import Coded, coded, plain_name
from gpucd.io.formats import excel, gml, xml
from gpucd.io.frame import parse
from gpucd.io.kinds import kind_of, unsupported
from gpucd.io.layout import ABSENT, Layout, column_key
from gpucd.io.listing import Listing
from gpucd.io.names import rows_of
from gpucd.io.table import NUMBER, SAMPLE_ROWS, Row, Table, make_table
from gpucd.io.text import (
    RowError,
    as_text,
    at_line,
    delegated,
    format_suffix,
    locating,
    naming,
    quoted,
    read_bytes,
    shown,
)

# Each role's column names, the surest first.
_NODE = r"(node|vertex)(id)?", r"id", r"(node)?name"
_COMMUNITY = (
    r"(true|planted)?(community|cluster|module|partition)(id|label|number)?|(ground)?truth|membership|modularityclass",
    r"(group|class)(id)?|leiden|louvain",
)
_PERHAPS_COMMUNITY = (r"label|target",)  # in Gephi, a label is the name on display
_GRAPH_TRUTH = (r"gt", r"value")  # as in the well-known GML files
_BLANK = re.compile(r"|#N/A|#[A-Z/0]+[!?]")  # or a spreadsheet's error
_SEVERAL = re.compile(r"[\[{].*[, ].*[\]}]|\d+( *[;|] *\d+)+")
_SHAPE = "a labels file has a row for each node, with its name and then its one community"


def read_labels(path: Path, nodes: Sequence[Hashable]) -> NDArray[np.intp]:
    """The community of each of `nodes`, as numbers that only tell communities apart."""
    with naming(path):
        data = read_bytes(path)
        match kind_of(format_suffix(path), data):
            case None:
                return _from_table(make_table(as_text(data), "labels"), nodes, shown(path))
            case "excel":
                return _from_table(make_table(excel.sheet_as_text(data, None), "labels", ","), nodes, shown(path))
            case "JSON":
                names, labels = _from_json(as_text(data))
            case "gml" | "graphml" | "gexf" as kind:
                names, labels = _from_listing((gml if kind == "gml" else xml).parse(data))
            case kind:
                raise unsupported(kind, "labels")
        codes = _communities(coded(np.fromiter(map(str, labels), object)))
        return codes[rows_of(_stripped(map(str, names)), codes, nodes, shown(path))]


def _from_table(table: Table, nodes: Sequence[Hashable], source: str) -> NDArray[np.intp]:
    rows = list(islice(table.rows(), SAMPLE_ROWS))
    layout = _find_layout(rows, table)
    sample = rows[layout.skip :]
    names, labels = _tidy_columns(table, layout, sample, nodes) or _any_columns(table, layout, sample)
    with locating(lambda row: table.row(layout.skip + row).line):
        codes = _communities(labels) if isinstance(labels, Coded) else pd.factorize(labels)[0]
        try:
            may_have_header = isinstance(labels, Coded) and not layout.names
            return codes[rows_of(names, codes, nodes, source, may_have_header=may_have_header)]
        except InputError as error:
            if isinstance(error, RowError) or layout.width == 2:
                raise
            raise InputError(
                f"{error}; the nodes were read from the column {quoted(layout.names[layout.ends[0]])}"
            ) from None


Columns = tuple[NDArray[Any], NDArray[Any] | Coded]  # the names, and their labels as integers or text


def _tidy_columns(table: Table, layout: Layout, sample: list[Row], nodes: Sequence[Hashable]) -> Columns | None:
    """pandas is slow to make strings, and they are slow to match with nodes that are numbers."""
    body, (name, label) = table.from_line(sample[0].line), layout.ends
    if layout.has_whole_ends(sample) or not (found := cells.cut(body, table.separator, layout.width, [name], [label])):
        return None
    names, labels = found
    numbers = cells.whole_numbers(names) if all(type(node) is int for node in nodes) else None
    return _stripped(cells.strings(names.text)) if numbers is None else numbers, cells.factorize(labels)


def _any_columns(table: Table, layout: Layout, sample: list[Row]) -> Columns:
    frame = parse(table, layout, sample, f"quote a name that holds the separator; {_SHAPE}")
    names, labels = (frame[column].to_numpy() for column in layout.ends)
    return (_stripped(names), coded(labels)) if names.dtype == object else (names, labels)


def _stripped(names: Iterable[str]) -> NDArray[np.object_]:
    return np.fromiter(map(str.strip, names), object)


def _from_json(text: bytes) -> tuple[list[object], list[object]]:
    with delegated("JSON"):
        found = json.loads(text)
    match found:
        case {"labels": {"node": list(names), "community": list(labels)}} if len(names) == len(labels):
            return names, ["" if label is None else label for label in labels]
    raise InputError('JSON labels must be as gpucd writes them: {"labels": {"node": [...], "community": [...]}}')


def _from_listing(listing: Listing) -> tuple[list[object], list[object]]:
    titles = list(dict.fromkeys(title for attributes in listing.nodes.values() for title in attributes))
    found = _columns_named([column_key(title) for title in titles], _COMMUNITY + _GRAPH_TRUTH)
    if len(found) != 1:
        raise InputError(f"cannot tell which node attribute holds the communities, of {quoted(', '.join(titles))}")
    return [*listing.names(None)], [attributes.get(titles[found[0]], "") for attributes in listing.nodes.values()]


def _find_layout(rows: list[Row], table: Table) -> Layout:
    full = [position for position, row in enumerate(rows) if sum(map(bool, row.fields)) > 1]  # a title fills one cell
    if not full:
        raise at_line(rows[0].line, f"this row has one field; {_SHAPE}")
    for position in full[:10]:
        row, data = rows[position], rows[position + 1 :]
        if data and all(len(other.fields) == row.width + 1 for other in data):  # R heads all but its row names
            row = row._replace(fields=["", *row.fields])
        if ends := _named_columns(row, is_first=position == full[0]):
            if not data:
                raise at_line(row.line, "the file holds a header and no labels")
            return Layout(position + 1, row.fields, len(row.fields), ends, None)
    first = rows[full[0]]
    if len(first.fields) > 2:
        raise at_line(
            first.line,
            f"cannot tell which fields of this row to read: {_SHAPE}, "
            "or else a header that names two columns node and community",
        )
    # pandas heads unnamed columns with 0,1. If that were a label, node 0 would not come again.
    is_header = first.fields == ["0", "1"] and len(re.findall(rb"(?m)^0[,;\t ]", table.text)) > 1
    return Layout(full[0] + is_header, [], 2, (0, 1), None)


def _named_columns(row: Row, *, is_first: bool) -> tuple[int, int] | None:
    """The columns of the nodes and of the communities, if this row is a header that tells them."""
    keys = [column_key(name) for name in row.fields]
    nodes, communities = _columns_named(keys, _NODE), _columns_named(keys, _COMMUNITY)
    others = [at for at, key in enumerate(keys) if key and at not in communities and not _columns_named([key], _NODE)]
    if not communities and others == _columns_named(keys, _PERHAPS_COMMUNITY):
        communities, others = others, []
    # One name tells both, where only one other column could be meant. A column with no name is an index, which
    # could hold the nodes but not the communities.
    if is_first and len(others) == 1 and (len(keys) > 2 or nodes == [1] or communities == [0]):
        if nodes:
            communities = communities or others
        elif all(keys):
            nodes = others
    if not nodes or not communities:
        return None
    for role, columns in (("nodes", nodes), ("communities", communities)):
        if len(columns) > 1:
            found = " and ".join(quoted(row.fields[at]) for at in columns)
            raise at_line(row.line, f"the columns {found} could each hold the {role}: rename all but one")
    return nodes[0], communities[0]


def _columns_named(keys: list[str], patterns: Sequence[str]) -> list[int]:
    found = ([at for at, key in enumerate(keys) if re.fullmatch(pattern, key)] for pattern in patterns)
    return next(filter(None, found), [])


def _refuse_doubtful(labels: list[str], codes: NDArray[np.intp]) -> None:
    """Red and red would silently be two communities. Single letters, as in a to z and A to Z, are meant so."""
    spellings: dict[str, str] = {}
    for code, label in enumerate(labels):
        if _SEVERAL.fullmatch(label):
            raise RowError((codes == code).argmax(), f"{quoted(label)} looks like several communities; {_SHAPE}")
        key = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
        if len(key) > 1 and (twin := spellings.setdefault(key, label)) != label:
            cause = f"{quoted(label)} and {quoted(twin)} look like one community: spell them alike, or further apart"
            raise RowError((codes == code).argmax(), cause)


def _blanked(labels: list[str]) -> NDArray[np.object_]:
    """None for what stands for no label. Among words, NA could be North America. The first could be a header."""
    are_numbers = all(NUMBER.fullmatch(x) or _BLANK.fullmatch(x) or x.lower() in ABSENT for x in labels[1:])
    is_blank = [_BLANK.fullmatch(label) or (are_numbers and label.lower() in ABSENT) for label in labels]
    return np.array([None if blank else label for label, blank in zip(labels, is_blank, strict=True)], object)


def _communities(labels: Coded) -> NDArray[np.intp]:
    """One number for all spellings of a label, and -1 for none."""
    spelled = [plain_name(label) for label in labels.distinct]
    _refuse_doubtful(spelled, labels.codes)
    return pd.factorize(_blanked(spelled))[0].take(labels.codes)
