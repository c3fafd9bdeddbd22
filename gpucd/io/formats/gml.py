"""GML: nested lists of keys and values.

NetworkX's reader refuses repeated edges and accents, and takes the weight 1e-05 for 1.
"""

import html
import re

from gpucd.adjacency import Parts
from gpucd.errors import InputError
from gpucd.io.listing import Attributes, Listing
from gpucd.io.options import Options
from gpucd.io.text import as_text, at_line, quoted

# Most of a large file is plain edges, and each is one token.
_PLAIN_EDGE = r"edge\s*+\[\s*+source (\d++)\s++target (\d++)\s*+(?:(weight|value) ([-+.\w]++)\s*+)?\]|"
_TOKEN = re.compile(_PLAIN_EDGE + r'([A-Za-z_][\w.]*+)\s*+(?:(\[)|"([^"]*+)"|([^\s\[\]"]++))|(\])|#.*|(\S+)')
_KEYWORDS = "id", "label", "source", "target", "directed"
_ENTITY = re.compile(r"&#?\w{1,30};")


def read(data: bytes, options: Options) -> Parts:
    return parse(data).parts(options)


def parse(data: bytes) -> Listing:
    text, listing = as_text(data).decode(), Listing(naming=("label", "name"), usual_weight="value")
    lists: list[tuple[str, int, Attributes]] = [("", 1, {})]  # the open ones: key, line, and the values so far
    graphs, line, counted = 0, 1, 0
    for token in _TOKEN.finditer(text):
        source, target, name, weight, key, opening, string, word, closing, stray = token.groups()
        if word or string is not None:
            value, values = word or _unescaped(string), lists[-1][2]
            key = key.lower() if key.lower() in _KEYWORDS else key
            values[key] = f"{values[key]} {value}" if key in values else value
            continue
        line, counted = line + text.count("\n", counted, token.start()), token.start()
        if source:
            if len(lists) == 2:
                listing.add_edge(line, source, target, {name: weight} if name else {})
        elif opening:
            lists.append((key.lower(), line, {}))
        elif stray or (closing and len(lists) == 1):
            raise at_line(line, f"{quoted(token[0])} stands where GML has a key and its value")
        elif closing:
            key, first_line, values = lists.pop()
            if len(lists) == 2 and lists[1][0] == "graph" and key in ("node", "edge"):
                listing.add(key, first_line, values)
            elif len(lists) == 1 and key == "graph":
                graphs += 1
                listing.one_way = _is_directed(first_line, values.get("directed"))
    if len(lists) > 1:
        raise at_line(lists[-1][1], f"the list {quoted(lists[-1][0])} is never closed; is the file cut off?")
    if graphs != 1:
        raise InputError(f"a GML file must hold one graph, and this holds {graphs}")
    if own := listing.values.pop("directed", None):  # Gephi says it of each edge
        listing.one_way = [
            bool(_is_directed(line, own[edge]) if edge in own else listing.one_way)
            for edge, line in enumerate(listing.lines)
        ]
    return listing


def _unescaped(string: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), string) if "&" in string else string


def _is_directed(line: int, word: str | None) -> bool | None:
    if word not in (None, "0", "1"):
        raise at_line(line, f"directed must be 0 or 1, not {quoted(word or '')}")
    return None if word is None else word == "1"
