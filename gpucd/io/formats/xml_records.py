"""The nodes and edges of GraphML and GEXF that can start a run, and where their values stand."""

import re
from collections.abc import Callable, Iterator

from gpucd.io.formats.runs import Field

_VALUE = rb'[^"<>&\0-\x1f]*+'  # no references, and nothing that XML forbids or normalises
_ATTRIBUTES = rb'(?:\s++[A-Za-z]++="' + _VALUE + rb'")*+\s*+'
_CHILDREN = (
    rb'<data key="' + _VALUE + rb'">' + _VALUE + rb"</data>",
    rb'<attvalue for="' + _VALUE + rb'" value="' + _VALUE + rb'" ?/?>',
    rb"<viz:(?:color|position|size|thickness)" + _ATTRIBUTES + rb"/?>",
    rb"<attvalues>|</(?:attvalues?|viz:(?:color|position|size|thickness))>",  # expat sees that they pair up
)
RECORD = re.compile(
    rb"<(?P<kind>node|edge)%s(?:/>|>(?:\s*+(?:%s))*+\s*+</(?P=kind)>)(?=(?P<space>[ \t\r\n]*+))"
    % (_ATTRIBUTES, b"|".join(_CHILDREN))
)
_FIELD = re.compile(
    rb'(?P<before><(?:data key|attvalue for)="(?P<key>%s)"(?:>| value=")|\s++(?P<name>[A-Za-z]++)=")%s(?P<after>"?)'
    % (_VALUE, _VALUE)
)


def holds_only_characters(data: bytes) -> bool:
    """Whether all beyond ASCII is UTF-8 that XML allows. A run does not look at that."""
    try:
        text = "" if data.isascii() else data.decode()
    except UnicodeDecodeError:
        return False
    return "\ufffe" not in text and "\uffff" not in text


def fields_of(record: re.Match[bytes], title_of: Callable[[str, str], str | None]) -> Iterator[Field]:
    """`title_of` gives the attribute for a kind of record and a key. Keys and directions must stay as they are."""
    kind, text, done = record["kind"].decode(), record["space"] + record[0], 0
    for field in _FIELD.finditer(text):
        own = (field["name"] or b"").decode()
        if not own:
            name = title_of(kind, field["key"].decode())
        elif kind == "edge" and own in ("directed", "type"):
            continue
        else:
            name = None if field.start() > text.index(b">") or (kind, own) == ("edge", "id") else own
        if done < field.start():
            yield Field(text[done : field.start()])
        yield Field(field["before"], _VALUE, field["after"], name, is_optional=name == own)
        done = field.end()
    yield Field(text[done:])
