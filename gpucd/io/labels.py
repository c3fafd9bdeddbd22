"""Labels files: a row for each node with its name and its community, or any file that gpucd writes labels to.

pandas is slow to import, and whole numbers in the order of the nodes do without it.
"""

import json
import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpucd.errors import InputError
from gpucd.io import cells
from gpucd.io.columns import Coded, coded, integer_names, plain_name
from gpucd.io.faults import RowError, delegated, naming, quoted, shown
from gpucd.io.formats import gml, xml
from gpucd.io.formats.listing import Listing
from gpucd.io.kinds import kind_of, unsupported
from gpucd.io.label_layout import SHAPE, community_attribute, find_label_layout
from gpucd.io.layout import ABSENT, Layout
from gpucd.io.scan import scan_table
from gpucd.io.table import NUMBER, Row, Table, make_table
from gpucd.io.text import as_text, format_suffix, read_bytes

_BLANK = re.compile(r"|#N/A|#[A-Z/0]+[!?]")  # or a spreadsheet's error
_SEVERAL = re.compile(r"[\[{].*[, ].*[\]}]|\d+( *[;|] *\d+)+")


def read_labels(path: Path, nodes: Sequence[Hashable]) -> NDArray[np.intp]:
    """The community of each of `nodes`, as numbers that only tell communities apart."""
    with naming(path):
        data = read_bytes(path)
        match kind_of(format_suffix(path), data):
            case None:
                return _from_table(make_table(as_text(data), "labels"), nodes, shown(path))
            case "excel":
                from gpucd.io.formats import excel

                return _from_table(make_table(excel.sheet_as_text(data, None), "labels", ","), nodes, shown(path))
            case "JSON":
                names, labels = _from_json(as_text(data))
            case "gml" | "graphml" | "gexf" as kind:
                names, labels = _from_listing((gml if kind == "gml" else xml).parse(data))
            case kind:
                raise unsupported(kind, "labels")
        from gpucd.io.names import rows_of

        codes = _communities(coded(np.fromiter(map(str, labels), object)))
        return codes[rows_of(_stripped(map(str, names)), codes, nodes, shown(path))]


def _from_table(table: Table, nodes: Sequence[Hashable], source: str) -> NDArray[np.intp]:
    rows = table.sample()
    layout = find_label_layout(rows, table)
    sample = rows[layout.skip :]
    numbers = scan_table(table.from_line(sample[0].line), table.separator, layout.width)
    names = None if numbers is None else integer_names(nodes)
    if numbers is not None and names is not None and np.array_equal(numbers[:, layout.ends[0]], names):
        return numbers[:, layout.ends[1]].astype(np.intp)
    return _matched(table, layout, sample, nodes, source)


def _matched(
    table: Table, layout: Layout, sample: list[Row], nodes: Sequence[Hashable], source: str
) -> NDArray[np.intp]:
    import pandas as pd

    from gpucd.io.names import rows_of

    names, labels = _tidy_columns(table, layout, sample, nodes) or _any_columns(table, layout, sample)
    with table.locating(layout.skip):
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
    numbers = None if integer_names(nodes) is None else cells.whole_numbers(names)
    return _stripped(cells.strings(names.text)) if numbers is None else numbers, cells.factorize(labels)


def _any_columns(table: Table, layout: Layout, sample: list[Row]) -> Columns:
    from gpucd.io.frame import parse

    frame = parse(table, layout, sample, f"quote a name that holds the separator; {SHAPE}")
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
    return [*listing.names(None)], [*listing.node_values(community_attribute(listing.node_attributes()))]


def _refuse_doubtful(labels: list[str], codes: NDArray[np.intp]) -> None:
    """Red and red would silently be two communities. Single letters, as in a to z and A to Z, are meant so."""
    spellings: dict[str, str] = {}
    for code, label in enumerate(labels):
        if _SEVERAL.fullmatch(label):
            raise RowError((codes == code).argmax(), f"{quoted(label)} looks like several communities; {SHAPE}")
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
    import pandas as pd

    spelled = [plain_name(label) for label in labels.distinct]
    _refuse_doubtful(spelled, labels.codes)
    return pd.factorize(_blanked(spelled))[0].take(labels.codes)
