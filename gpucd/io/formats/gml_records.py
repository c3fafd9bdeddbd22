"""The nodes and edges of GML that can start a run, and where their values stand."""

import re
from functools import lru_cache

from gpucd.io.formats.listing import Listing
from gpucd.io.formats.runs import Field, Runs

# What a node or an edge that starts a run may hold: no comments, and nothing to unescape.
_WORD, _STRING = rb'[^\0- \[\]"\x7f-\xff]++', rb'[^"&\n]*+'
_PIECE = re.compile(
    rb"(?P<opening>\s*+[A-Za-z_]\w*+\s*+\[)|\s*+\](?=(?P<space>\s*+))"
    rb'|(?P<before>\s++(?P<key>[A-Za-z_]\w*+)\s++)(?:%s|(?P<quote>")%s")' % (_WORD, _STRING)
)
_KEYWORDS = "id", "label", "source", "target", "directed"


class TextRuns:
    """Runs count bytes, and tokens characters."""

    def __init__(self, text: str, data: bytes, listing: Listing) -> None:
        self._text, self._data, self._runs = text, data, Runs(data, listing)
        self._character = self._byte = 0  # where the last run ended
        self.next_try = self._runs.pause

    def read(self, kind: str, start: int, stop: int, line: int) -> tuple[int, int]:
        """As `Runs.read`, after the record between these characters."""
        record = self._byte + len(self._text[self._character : start].encode())
        first = record + len(self._text[start:stop].encode())
        self._byte, line = self._runs.read(kind, _fields(self._data, record), first, line)
        self._character = stop + len(self._data[first : self._byte].decode())
        self.next_try = self._character + self._runs.pause
        return self._character, line


def _fields(data: bytes, start: int) -> list[Field]:
    """Those of the node or edge that starts here, if it is plain."""
    fields, depth = [], 0
    while piece := _PIECE.match(data, start):
        if piece["key"]:
            name, quote = attribute(piece["key"].decode()) if depth == 1 else None, piece["quote"] or b""
            fields.append(Field(piece["before"] + quote, _STRING if quote else _WORD, quote, name, depth == 1))
        else:
            fields.append(Field(piece[0]))
            depth += 1 if piece["opening"] else -1
        start = piece.end()
        if not depth:
            return [Field(piece["space"] + fields[0].before), *fields[1:]]
    return []


@lru_cache
def attribute(key: str) -> str:
    """The name under which a key's value is kept."""
    return key.lower() if key.lower() in _KEYWORDS else key
