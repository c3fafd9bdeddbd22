"""The shortcut for runs of like nodes and edges must change nothing: not a value, a line or a message."""

import io
import random

import networkx as nx
import pytest

from gpucd import InputError
from gpucd.io.formats import gml, runs, xml
from gpucd.io.formats.listing import Listing
from gpucd.io.options import Options

KEYS = '<key id="w" for="edge" attr.name="weight"><default>2</default></key><key id="s" attr.name="source"/>'
# Each dialect's frame, and ways to write a node and an edge.
DIALECTS = {
    "graphml": (
        f'<graphml xmlns:g="g">{KEYS}<graph edgedefault="undirected">{{}}</graph></graphml>',
        [
            '<node id="{a}"/>',
            '<node id="{a}">{_}<data key="name">{x}</data>{_}</node>',
            '<g:node id="{a}"/>',
            '<node id="{a}" k="{x}"><data key="k">{w}</data></node>',
        ],
        [
            '<edge source="{a}" target="{b}"/>',
            '<edge id="{x}"{_} target="{b}" source="{a}" directed="true">{_}</edge>',
            '<edge id="{x}"{_} target="{b}" source="{a}" directed="false">{_}</edge>',
            '<edge source="{a}" target="{b}">{_}<data key="w">{w}</data><data key="s">{x}</data></edge>',
            "<edge source='{a}' target='{b}'/>",
        ],
    ),
    "gexf": (
        '<gexf><graph><attributes class="edge"><attribute id="0" title="weight"/></attributes>{}</graph></gexf>',
        [
            '<node id="{a}"{_} label="{x}" />',
            '<node id="{a}" />',
            '<node id="{a}"><viz:size value="{w}"></viz:size><viz:color r="{x}"/></node>',
        ],
        [
            '<edge source="{a}" target="{b}"{_} weight="{w}"/>',
            '<edge source="{a}" target="{b}"/>',
            '<edge source="{a}" target="{b}" type="directed"/>',
            '<edge source="{a}" target="{b}"><attvalues>{_}<attvalue for="0" value="{w}"/></attvalues></edge>',
        ],
    ),
    "gml": (
        'Creator "Zoë" graph [ {} ]',
        [
            "node [ id {a} ]",
            'Node{_}[ ID {a}{_} label "{x}"]',
            "node [ id {a} graphics [ x {w}{_} node [ id {a} ]] k {d} ]",
            "node [ id {a} k {w} k {d} ]",
        ],
        [
            "edge [{_} source {a}{_} target {b}{_}]",
            "edge [{_} source {a}{_} target {b}{_} value {w}{_}]",
            'edge [ Target "{b}" source {a} directed {d} ]',
            "edge [ source {a} # target {a}\n target {b} ]",
        ],
    ),
}
WORDS = ["a", "b c", "Zoë", "日本", "", " ", "'", "x=", "&amp;", "&#99;", "a>b", "a\tb", "a\nb", "a\r\nb"]
DAMAGE = [*"\"'<>&[]#/= \t\n\r\0\f\x1c\xa0\ufffe\udcff", "", "]]>", "--", "&x;"]
WRAPPERS = [
    "<!--{}-->",
    "<![CDATA[{}]]>",
    "<?note {}?>",
    '<node id="outer"><graph edgedefault="directed">{}</graph></node>',
    '<key id="k" for="edge" attr.name="weight"><default>3{}4</default></key>',
    "#{}\n",
    "inner [ {} ]",
]
PROLOGUES = [
    ('<?xml version="1.0" encoding="UTF-8"?>', "utf-8-sig"),
    ('<?xml version="1.0" encoding="ISO-8859-1"?>', "utf-8"),
    ('<?xml version="1.0" encoding="UTF-16"?>', "utf-16"),
    ('<!DOCTYPE g [<!ATTLIST edge weight CDATA "5"><!ATTLIST node label NMTOKENS #IMPLIED>]>', "utf-8"),
]


def document(dialect, seed):
    rng, (frame, nodes, edges) = random.Random(seed), DIALECTS[dialect]
    space, oddness = rng.choice(["", " ", "\n  ", "\r\n", "\r"]), rng.choice([0, 0.03, 0.3])

    def records(templates, names):
        template, written = rng.choice(templates), []
        for a in names:
            template = rng.choice(templates) if rng.random() < 0.15 else template
            x = rng.choice(WORDS if rng.random() < oddness else WORDS[:6])
            w = rng.choice(["-1", "x", "1,5", ""] if rng.random() < oddness / 9 else ["1", "0.5", "1e-3"])
            written.append(template.format(a=a, b=rng.randrange(12), x=x, w=w, d=rng.randrange(2), _=space))
        return written

    pieces = records(nodes, range(12)) + records(edges, rng.choices(range(12), k=30))
    if rng.random() < 0.4:
        first = rng.randrange(len(pieces))
        pieces[first : first + 5] = [rng.choice(WRAPPERS).format(space.join(pieces[first : first + 5]))]
    prologue, encoding = rng.choice(PROLOGUES) if dialect != "gml" and rng.random() < 0.3 else ("", "utf-8")
    text = prologue + frame.format(space.join(pieces))
    if rng.random() < 0.4:
        at = rng.choice([rng.randrange(len(text)), rng.choice([at for at, c in enumerate(text) if c.isdigit()])])
        text = text[:at] + rng.choice(DAMAGE) + text[at + rng.randrange(2) :]
    data = text.encode(encoding, "surrogatepass")
    return data[: rng.randrange(len(data))] if rng.random() < 0.1 else data


def outcome(dialect, data):
    try:
        listing = (gml if dialect == "gml" else xml).parse(data)
        parts = listing.parts(Options())
    except InputError as error:
        return str(error)
    lines = list(map(listing.line_of_edge, range(listing.count("edge"))))
    values = {attribute: listing.node_values(attribute) for attribute in listing.node_attributes()}
    return values, lines, parts.nodes, parts.matrix.toarray().tolist(), parts.directed, parts.notes


@pytest.fixture
def in_runs(monkeypatch):
    """Try a run after every record, in small blocks. Gives the numbers of records that were added so."""
    counts, add_run = [], Listing.add_run

    def counting(self, kind, lines, attributes):
        counts.append(len(lines))
        add_run(self, kind, lines, attributes)

    monkeypatch.setattr(Listing, "add_run", counting)
    for name, value in {"_SMALL_FILE": 0, "_WORTHWHILE": 0, "_FIRST_BLOCK": 128, "_LARGEST_BLOCK": 256}.items():
        monkeypatch.setattr(runs, name, value)
    return counts


@pytest.mark.parametrize("dialect", DIALECTS)
def test_runs_change_nothing(request, dialect):
    documents = [document(dialect, seed) for seed in range(100)]
    expected = [outcome(dialect, data) for data in documents]
    counts = request.getfixturevalue("in_runs")
    for data, plain in zip(documents, expected, strict=True):
        assert outcome(dialect, data) == plain, data
    assert sum(counts) > 700
    assert 20 < sum(isinstance(plain, str) for plain in expected) < 70


EDGES = '<edge source="a" target="a"/><edge source="a" target="b"/>'
TWO = '<graphml><graph><node id="a"/><node id="b"/>{}</graph></graphml>'


@pytest.mark.parametrize(
    "data",
    [
        TWO.format(f'<edge source="b" target="b"/><!--{EDGES}-->').encode(),
        TWO.format(f'<edge source="b" target="b" directed="true">{EDGES}</edge>').encode(),
        TWO.format(f'<key for="edge" id="weight"><default>1{EDGES[:29]}\n{EDGES[29:]}2</default></key>').encode(),
        *(TWO.format(f'<node id="{name}"/>').encode(errors="surrogateescape") for name in ["\uffff", "\udcff", "a"]),
        TWO.format(f'{EDGES}<edge target="a"/>').encode(),
        *(TWO.format(f'<node id="{name}"/>').encode() for name in ["c\td", "&lt;", "<", "\x01"]),
        b'<?xml version="1.0" encoding="latin1"?>' + TWO.format('<node id="é"/>').encode(),
        b"<!DOCTYPE g [<!ATTLIST node id ID #REQUIRED>]>" + TWO.format('<node id=" c "/>').encode(),
        TWO.format("".join(f'<node id="{i}"><data key="k">{i}</data></node>' for i in ["c", "d", "]]>"])).encode(),
    ],
)
def test_what_only_looks_like_a_run(request, data):
    expected = outcome("graphml", data)
    request.getfixturevalue("in_runs")
    assert outcome("graphml", data) == expected


@pytest.mark.parametrize("suffix", DIALECTS)
def test_networkx_s_files_are_runs(read, in_runs, suffix):
    graph, stream = nx.les_miserables_graph(), io.BytesIO()
    getattr(nx, f"write_{suffix}")(graph, stream)
    found = read(stream.getvalue(), f"a.{suffix}")
    assert (found.adjacency.toarray() == nx.to_numpy_array(graph, found.nodes)).all()
    assert sum(in_runs) == 77 + 254 - 2
