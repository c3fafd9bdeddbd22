"""A graph and what was found for its nodes, as GraphML or GEXF."""

import re
from collections.abc import Hashable, Sequence
from typing import TextIO

import numpy as np
from scipy import sparse

from gpucd.adjacency import is_all_ones
from gpucd.io.columns import integer_names
from gpucd.io.rows import Column, Columns, Escape, edge_blocks, name_column, take, write_rows

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
_TABLE = str.maketrans(_ENTITIES)
_ESCAPE = Escape(lambda name: name.translate(_TABLE), "".join(_ENTITIES).encode())
_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


def fault_of(nodes: Sequence[Hashable]) -> str | None:
    """Why these names cannot be ids, if so."""
    if integer_names(nodes) is not None:
        return None
    names = list(map(str, nodes))
    if _NOT_XML.search("".join(names)):
        return f"XML cannot hold the name {next(filter(_NOT_XML.search, names))!r}; CSV and JSON can"
    return "two nodes have the same name as text" if len(set(names)) < len(names) else None


def graphml(
    stream: TextIO, nodes: Sequence[Hashable], adjacency: sparse.csr_array, directed: bool, columns: Columns
) -> None:
    stream.write(_DECLARATION + '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    for name, kind in _kinds(columns, "int"):
        stream.write(f'<key id="{name}" for="node" attr.name="{name}" attr.type="{kind}"/>\n')
    stream.write('<key id="weight" for="edge" attr.name="weight" attr.type="double"/>\n')
    stream.write(f'<graph edgedefault="{"directed" if directed else "undirected"}">\n')
    names, values = name_column(nodes, _ESCAPE), "".join(f'<data key="{name}">{{}}</data>' for name in columns)
    write_rows(stream, f'<node id="{{}}">{values}</node>\n', names, *columns.values())
    _write_edges(stream, names, adjacency, directed, '><data key="weight">{}</data></edge>', are_numbered=False)
    stream.write("</graph>\n</graphml>\n")


def gexf(
    stream: TextIO, nodes: Sequence[Hashable], adjacency: sparse.csr_array, directed: bool, columns: Columns
) -> None:
    stream.write(_DECLARATION + '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">\n')
    stream.write(f'<graph defaultedgetype="{"directed" if directed else "undirected"}">\n<attributes class="node">\n')
    for name, kind in _kinds(columns, "integer"):
        stream.write(f'<attribute id="{name}" title="{name}" type="{kind}"/>\n')
    stream.write("</attributes>\n<nodes>\n")
    names, values = name_column(nodes, _ESCAPE), "".join(f'<attvalue for="{name}" value="{{}}"/>' for name in columns)
    node = f'<node id="{{}}" label="{{}}"><attvalues>{values}</attvalues></node>\n'
    write_rows(stream, node, names, names, *columns.values())
    stream.write("</nodes>\n<edges>\n")
    _write_edges(stream, names, adjacency, directed, ' weight="{}"/>', are_numbered=True)
    stream.write("</edges>\n</graph>\n</gexf>\n")


WRITERS = {".graphml": graphml, ".gexf": gexf}


def _kinds(columns: Columns, integer: str) -> list[tuple[str, str]]:
    return [(name, "double" if column.dtype.kind == "f" else integer) for name, column in columns.items()]


def _write_edges(
    stream: TextIO, names: Column, adjacency: sparse.csr_array, directed: bool, weighted_end: str, *, are_numbered: bool
) -> None:
    is_weighted, written = not is_all_ones(adjacency), 0
    start = '<edge id="{}"' if are_numbered else "<edge"
    template = start + ' source="{}" target="{}"' + (weighted_end if is_weighted else "/>") + "\n"
    for tails, heads, weights in edge_blocks(adjacency, directed):
        numbers = [np.arange(written, written + len(tails))] if are_numbered else []
        write_rows(
            stream, template, *numbers, take(names, tails), take(names, heads), *[weights] if is_weighted else []
        )
        written += len(tails)
