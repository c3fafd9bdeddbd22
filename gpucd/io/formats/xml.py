"""GraphML and GEXF, in one pass of expat.

NetworkX's readers refuse graphs that mix arcs and edges, and leave default weights out.
"""

import re
from xml.parsers import expat

import numpy as np

from gpucd.adjacency import Parts
from gpucd.errors import InputError
from gpucd.io.faults import at_line, quoted
from gpucd.io.formats.listing import NEEDED, Attributes, Listing
from gpucd.io.formats.runs import Runs
from gpucd.io.formats.xml_records import RECORD, fields_of, holds_only_characters
from gpucd.io.options import Options

_INDENTED_DECLARATION = re.compile(rb"\A(\s+)(<\?xml[^>]*>)")  # as pasted; XML wants it first
_ONE_WAY = {
    **dict.fromkeys(("directed", "true", "1"), True),
    **dict.fromkeys(("undirected", "mutual", "mixed", "false", "0"), False),
}


def read(data: bytes, options: Options) -> Parts:
    return parse(data).parts(options)


def parse(data: bytes) -> Listing:
    reader = _Reader()
    try:
        reader.feed(_INDENTED_DECLARATION.sub(rb"\2\1", data, 1) if _INDENTED_DECLARATION.match(data) else data)
    except expat.ExpatError as error:
        raise at_line(error.lineno, f"this is not well-formed XML: {expat.ErrorString(error.code)}") from None
    except InputError:
        raise
    except (LookupError, ValueError) as error:
        raise at_line(1, f"its encoding cannot be read: {error}") from None
    if reader.graphs != 1:
        raise InputError(f"the file must hold one graph, and holds {reader.graphs}")
    reader.listing.one_way = np.array(reader.one_way, bool) if reader.says_direction else None
    if all(name == f"n{place}" for place, name in enumerate(reader.listing.ids)):  # igraph's ids
        reader.listing.naming = ("name",)
    return reader.listing


class _Reader:
    """The formats differ in how they declare attributes and give their values, and in little else."""

    def __init__(self) -> None:
        self.listing = Listing()
        self.graphs = 0
        self.one_way = bytearray()  # for each edge
        self.says_direction = False
        self._root = ""
        self._usual_ways: list[bool] = []  # of the open graphs, which may be nested
        self._open: list[tuple[str, int, Attributes]] = []  # nodes and edges: the element, its line, its values
        self._titles: dict[tuple[str, str], str] = {}  # of attributes, by their owner and id
        self._owner = self._title = ""  # of the attribute that was last declared or given
        self._text: list[str] = []
        self._open_texts = 0
        self._is_plain = True  # whether the file is UTF-8, with no document type that could add or change values
        self._fed = 0  # bytes
        self._last_opened = -1  # the byte at which expat last met a node or an edge
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.EntityDeclHandler = self._refuse_entity
        self.parser.XmlDeclHandler = self._note_encoding
        self.parser.StartDoctypeDeclHandler = self._note_document_type

    def feed(self, data: bytes) -> None:
        """Expat gets the whole file, except that of each run it gets the first record, and then only the line ends."""
        runs, at, view = Runs(data, self.listing), 0, memoryview(data)
        self._is_plain = holds_only_characters(data)
        while self._is_plain and (record := RECORD.search(data, at + runs.pause)):
            self._parse(view[at : record.end()])
            # What looks like a record could lie in a comment, or within another element that has values.
            is_seen = self._last_opened == self._fed - len(record[0])
            starts_run = is_seen and self._is_plain and not (self._open or self._open_texts)
            fields, line = list(fields_of(record, self._title_of)) if starts_run else [], self.parser.CurrentLineNumber
            at, last_line = runs.read(record["kind"].decode(), fields, record.end(), line)
            self.one_way += self.one_way[-1:] * (self.listing.count("edge") - len(self.one_way))
            self._parse(b"\n" * (last_line - line))
        self.parser.Parse(view[at:], True)

    def _parse(self, piece: bytes | memoryview) -> None:
        self.parser.Parse(piece)
        self._fed += len(piece)

    def _note_encoding(self, _: str, encoding: str | None, __: int) -> None:
        self._is_plain &= (encoding or "utf-8").lower() == "utf-8"

    def _note_document_type(self, *_: object) -> None:
        self._is_plain = False

    def _fault(self, cause: str) -> InputError:
        return at_line(self.parser.CurrentLineNumber, cause)

    def _refuse_entity(self, name: str, *_: object) -> None:
        raise self._fault(f"it declares the XML entity {quoted(name)}, and gpucd expands none")

    def _start(self, tag: str, given: Attributes) -> None:
        tag = tag.rpartition(":")[2] if ":" in tag else tag
        if not self._root:
            self._root = tag
            if tag not in ("graphml", "gexf"):
                raise self._fault(f"this XML file holds {quoted(tag)}, and neither GraphML nor GEXF")
        elif tag in ("node", "edge") and self._usual_ways:
            if tag == "edge":
                self.one_way.append(self._way(given.pop("directed", given.pop("type", None)), self._usual_ways[-1]))
                given.pop("id", None)
            self._open.append((tag, self.parser.CurrentLineNumber, given))
            self._last_opened = self.parser.CurrentByteIndex
        elif tag in ("data", "default"):
            self._title = given.get("key", self._title)
            self._text = []
            self._open_texts += 1
            self.parser.CharacterDataHandler = self._text.append
        elif tag == "attvalue":
            self._give(given.get("for", given.get("id", "")), given.get("value", ""))
        elif tag == "graph":
            self.graphs += not self._usual_ways
            self._usual_ways.append(self._way(given.get("edgedefault", given.get("defaultedgetype")), False))
        elif tag == "attributes":
            self._owner = given.get("class", "")
        elif tag in ("key", "attribute"):
            self._owner = given.get("for", "all") if tag == "key" else self._owner
            self._title = given.get("attr.name", given.get("title", given.get("id", "")))
            for owner in ("node", "edge") if self._owner == "all" else (self._owner,):
                self._titles[owner, given.get("id", "")] = self._title
        elif tag == "hyperedge":
            raise self._fault("hyperedges are not supported")

    def _end(self, tag: str) -> None:
        tag = tag.rpartition(":")[2] if ":" in tag else tag
        if tag in ("node", "edge") and self._open:
            self.listing.add(*self._open.pop())
        elif tag in ("data", "default"):
            self.parser.CharacterDataHandler = None
            self._open_texts -= 1
            if tag == "data":
                self._give(self._title, "".join(self._text))
            elif self._owner in ("edge", "all"):
                self.listing.defaults[self._title] = "".join(self._text)
        elif tag == "graph":
            self._usual_ways.pop()

    def _give(self, key: str, value: str) -> None:
        if not self._open:
            return
        owner, _, values = self._open[-1]
        title = self._title_of(owner, key)
        if title is not None and values.setdefault(title, value) != value:
            values[title] += f" {value}"  # so that a weight that changes over time is no number

    def _title_of(self, owner: str, key: str) -> str | None:
        """None for an attribute that would hide one of the element's own."""
        title = self._titles.get((owner, key), key)
        return None if title in NEEDED["node"] + NEEDED["edge"] else title

    def _way(self, word: str | None, usual: bool) -> bool:
        if word is None:
            return usual
        if word.lower() not in _ONE_WAY:
            raise self._fault(f"{quoted(word)} is neither directed nor undirected")
        self.says_direction = True
        return _ONE_WAY[word.lower()]
