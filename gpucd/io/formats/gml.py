"""GML: nested lists of keys and values.

NetworkX's reader refuses repeated edges and accents, and takes the weight 1e-05 for 1.
"""

import html
import re
from typing import NamedTuple

import numpy as np

from gpucd.adjacency import Parts
from gpucd.errors import InputError
from gpucd.io.faults import at_line, quoted
from gpucd.io.formats.gml_records import TextRuns, attribute
from gpucd.io.formats.listing import Attributes, Listing
from gpucd.io.options import Options
from gpucd.io.text import as_text

_TOKEN = re.compile(r'([A-Za-z_][\w.]*+)\s*+(?:(\[)|"([^"]*+)"|([^\s\[\]"]++))|(\])|#.*|(\S+)')
_ENTITY = re.compile(r"&(?:#(?P<decimal>[0-9]{1,7})|#[xX](?P<hex>[0-9a-fA-F]{1,6})|#?\w{1,30});")


class _List(NamedTuple):
    key: str
    start: int
    line: int
    values: Attributes  # so far


def read(data: bytes, options: Options) -> Parts:
    return parse(data).parts(options)


def parse(data: bytes) -> Listing:
    data = as_text(data)
    text, listing = data.decode(), Listing(naming=("label", "name"), usual_weight="value")
    lists = [_List("", 0, 1, {})]  # the open ones
    graphs, line, counted = 0, 1, 0
    tokens, runs = _TOKEN.finditer(text), TextRuns(text, data, listing)
    while token := next(tokens, None):
        key, opening, string, word, closing, stray = token.groups()
        if word or string is not None:
            key, value, values = attribute(key), word or _unescaped(string), lists[-1].values
            values[key] = f"{values[key]} {value}" if key in values else value
            continue
        line, counted = line + text.count("\n", counted, token.start()), token.start()
        if opening:
            lists.append(_List(key.lower(), counted, line, {}))
        elif stray or (closing and len(lists) == 1):
            raise at_line(line, f"{quoted(token[0])} stands where GML has a key and its value")
        elif closing:
            key, start, first_line, values = lists.pop()
            if len(lists) == 2 and lists[1].key == "graph" and key in ("node", "edge"):
                listing.add(key, first_line, values)
                if start >= runs.next_try:
                    counted, line = runs.read(key, start, token.end(), line)
                    tokens = _TOKEN.finditer(text, counted)
            elif len(lists) == 1 and key == "graph":
                graphs += 1
                listing.one_way = _is_directed(first_line, values.get("directed"))
    if len(lists) > 1:
        raise at_line(lists[-1].line, f"the list {quoted(lists[-1].key)} is never closed; is the file cut off?")
    if graphs != 1:
        raise InputError(f"a GML file must hold one graph, and this holds {graphs}")
    _take_edges_directions(listing)
    return listing


def _unescaped(string: str) -> str:
    return _ENTITY.sub(_character, string) if "&" in string else string


def _character(entity: re.Match[str]) -> str:
    """A number is a code point. HTML would drop some, and take 128 to 159 for Windows's characters."""
    code = int(entity["hex"], 16) if entity["hex"] else int(entity["decimal"] or 0)
    return chr(code) if 0 < code < 0xD800 or 0xDFFF < code < 0x110000 else html.unescape(entity[0])


def _take_edges_directions(listing: Listing) -> None:
    """Gephi says it of each edge."""
    if own := listing.pop_edge_attribute("directed", "1" if listing.one_way else "0"):
        codes, words = own
        ways, firsts = np.empty(len(words), bool), np.unique(codes, return_index=True)[1]
        for edge in np.sort(firsts).tolist():
            ways[codes[edge]] = _is_directed(listing.line_of_edge(edge), words[codes[edge]])
        listing.one_way = ways[codes]


def _is_directed(line: int, word: str | None) -> bool | None:
    if word not in (None, "0", "1"):
        raise at_line(line, f"directed must be 0 or 1, not {quoted(word or '')}")
    return None if word is None else word == "1"
