"""Which column of a labels file holds the nodes, and which column or attribute their communities."""

import re
from collections.abc import Sequence

from gpucd.errors import InputError
from gpucd.io.faults import at_line, quoted
from gpucd.io.headings import column_key
from gpucd.io.layout import Layout
from gpucd.io.table import Row, Table, is_numbering

SHAPE = "a labels file has a row for each node, with its name and then its one community"

# Each role's column names, the surest first.
_NODE = r"(node|vertex)(id)?", r"id", r"(node)?name"
_COMMUNITY = (
    r"(true|planted)?(community|cluster|module|partition)(id|label|number)?|(ground)?truth|membership|modularityclass",
    r"(group|class)(id)?|leiden|louvain",
)
_PERHAPS_COMMUNITY = (r"label|target",)  # in Gephi, a label is the name on display
_GRAPH_TRUTH = (r"gt", r"value")  # as in the well-known GML files


def community_attribute(titles: list[str]) -> str:
    found = _columns_named([column_key(title) for title in titles], _COMMUNITY + _GRAPH_TRUTH)
    if len(found) != 1:
        raise InputError(f"cannot tell which node attribute holds the communities, of {quoted(', '.join(titles))}")
    return titles[found[0]]


def find_label_layout(rows: list[Row], table: Table) -> Layout:
    full = [position for position, row in enumerate(rows) if row.filled > 1]
    if not full:
        raise at_line(rows[0].line, f"this row has one field; {SHAPE}")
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
            f"cannot tell which fields of this row to read: {SHAPE}, "
            "or else a header that names two columns node and community",
        )
    # If 0,1 were a label, node 0 would not come again.
    is_header = is_numbering(first.fields) and len(re.findall(rb"(?m)^0[,;\t ]", table.text)) > 1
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
