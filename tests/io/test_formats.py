"""Every format: files that other libraries write are read back, and damaged ones are refused."""

import gzip
import io
import random

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
from scipy import sparse

from gpucd import InputError, read_graph

NAMES = ["NA", "007", "7", "Ann Lee", "Fox, G.", "Zoë", "a<b&c", "p;q", "=1", "#tag"]


def saved(write):
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


def table(graph):
    return nx.to_pandas_edgelist(graph).assign(Type="Directed" if graph.is_directed() else "Undirected")


# The suffix, the writer, and the first node's number where the format has no names.
WRITERS = {
    "gml": (lambda graph, stream: nx.write_gml(graph, stream), None),
    "graphml": (lambda graph, stream: nx.write_graphml(graph, stream), None),
    "gexf": (lambda graph, stream: nx.write_gexf(graph, stream), None),
    "net": (lambda graph, stream: nx.write_pajek(graph, stream), None),
    "mtx": (lambda graph, stream: scipy.io.mmwrite(stream, nx.to_scipy_sparse_array(graph)), 1),
    "dense.mtx": (lambda graph, stream: scipy.io.mmwrite(stream, nx.to_numpy_array(graph)), 1),
    "npz": (lambda graph, stream: sparse.save_npz(stream, nx.to_scipy_sparse_array(graph)), 0),
    "bare.csv": (lambda graph, stream: np.savetxt(stream, nx.to_numpy_array(graph), delimiter=","), 0),
    "named.csv": (lambda graph, stream: nx.to_pandas_adjacency(graph).to_csv(stream, quoting=2), None),
    "german.csv": (
        lambda graph, stream: nx.to_pandas_adjacency(graph).to_csv(stream, sep=";", decimal=",", quoting=2),
        None,
    ),
    "edges.csv": (lambda graph, stream: table(graph).to_csv(stream, quoting=2), None),
    "parquet": (lambda graph, stream: table(graph).to_parquet(stream), None),
    "xlsx": (lambda graph, stream: table(graph).to_excel(stream, startrow=2, startcol=1, index=False), None),
}


def random_graph(seed, names):
    """Directed for odd seeds, with loops, and with every node on an edge."""
    rng = random.Random(seed)
    names = rng.sample(names, len(names))
    graph = nx.cycle_graph(names, nx.DiGraph if seed % 2 else nx.Graph)
    graph.add_edges_from(rng.choices(names, k=2) for _ in range(12))
    for *_, attributes in graph.edges(data=True):
        attributes["weight"] = rng.choice([1e-5, 0.125, 3.0, 2.5e20])
    return graph


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("suffix", WRITERS)
def test_round_trip(read, suffix, seed):
    write, first = WRITERS[suffix]
    expected = random_graph(seed, NAMES[:8] if suffix == "xlsx" else NAMES)  # where =1 would be a formula
    content = saved(lambda stream: write(expected, stream))
    graph = read(content, f"a.{suffix}") if seed < 2 else read(gzip.compress(content), f"a.{suffix}.gz")
    order = sorted(expected) if first is None else list(expected)
    assert list(graph.nodes) == (order if first is None else list(range(first, first + len(order))))
    assert graph.directed == expected.is_directed()
    np.testing.assert_array_equal(graph.adjacency.toarray(), nx.to_numpy_array(expected, order))
    assert set(read(content, f"a.{suffix}", weight=None).adjacency.data) == {1}
    assert not read(content, f"a.{suffix}", directed=False).directed


@pytest.mark.parametrize("suffix", [*WRITERS, "txt", "graph"])
def test_damage_never_escapes_as_another_error(read, suffix):
    rng, refused = random.Random(1), 0
    own = {"txt": b"1\t2\t3\n2\t3\t4\n", "graph": b"3 2 11\n% c\n1 2 5\n1 1 5 3 2\n1 2 2\n"}
    content = own.get(suffix) or saved(lambda stream: WRITERS[suffix][0](random_graph(1, NAMES[:4]), stream))
    for _ in range(100):
        damaged = [bytes([byte]) for byte in content]
        for _ in range(rng.randint(1, 4)):
            damaged[rng.randrange(len(content))] = rng.choice(["", *'\n\t ,;"#%-.0e9x\xa0\f[]<>*²']).encode()
        try:
            read(b"".join(damaged[: rng.choice([None, rng.randrange(len(content))])]), f"a.{suffix}")
        except InputError as error:
            assert "\n" not in str(error)
            refused += 1
    assert refused > 15


PATH = {("a", "b"): 0.5, ("b", "c"): 1}
GRAPHML = '<graphml><key id="w" for="edge" attr.name="Weight"><default>0.5</default></key>{}</graphml>'
NODES = '<node id="c"/><node id="b"/><node id="a"/>'


@pytest.mark.parametrize(
    "text",
    [
        '# note\nCreator "x"\ngraph\n[\nnode [id 1 label "a" graphics [ id 9 ]] node [ id 2 label b ]\r\n'
        'node [id 3 label "&#99;"] edge [source 2 target 1 value 5e-01] edge [source 2 target 3]]',
        GRAPHML.format(
            f'<graph edgedefault="undirected">{NODES}<edge source="a" target="b"/>'
            '<edge source="b" target="c"><data key="w"> 1 </data></edge></graph>'
        ),
        '\ufeff<?xml version="1.0"?><gexf><graph><nodes><node id="a"><nodes><node id="b"/></nodes></node><node id="c"/>'
        '</nodes><edges><edge source="a" target="b" weight="0,5"/><edge source="b" target="c"/></edges></graph></gexf>',
        '% note\n*Network x\n*vertices 3\n2 "a" 0.1 0.2\n1 b\n3 "c"\n*Arcs\n*Edges\n1 2 0.5 c Blue\n1 3 c Red\n'
        "*Partition p\n*Vertices 3\n1\n1\n2\n",
        "Ties,,,\n,,,\n,c,a,b\na,,,0.5\nb,1,0.5,\nc,,,1\n",
        '"a" "b" "c"\n"a" 0 0.5 0\n"b" 0.5 0 1\n"c" 0 1 0\n',
        "a;b;c\n0;0,5;0\n0,5;0;1\n0;1;0\n",
    ],
)
def test_the_content_tells_the_format(read, edges_of, text):
    graph = read(text, "download")
    assert (graph.directed, edges_of(graph)) == (False, PATH)


@pytest.mark.parametrize(
    "text",
    [
        "graph [ node [id 1] node [id 2] node [id 3] edge [source 1 target 2 directed 1] edge [source 2 target 3] ]",
        "*Vertices 3\n*Arcs\n1 2\n*Edges\n2 3\n",
        "*Vertices 3\n*Arcslist\n1 2\n*Edgeslist\n3 2\n",
        "*Vertices 3\n1 x\n2 x\n3 y\n*Matrix\n0 1 0\n0 0 1\n0 1 0.0\n",
        '<graphml><graph edgedefault="directed"><node id="1"/><node id="2"/><node id="3"/>'
        '<edge source="1" target="2"/><edge source="2" target="3" directed="false"/></graph></graphml>',
        "%MatrixMarket matrix coordinate pattern general\n\n% c\n3 3 4\n1 2\n2 3\n\n3 2\n1 2",
    ],
)
def test_arcs_beside_edges(read, edges_of, text):
    assert edges_of(read(text)) == {(1, 2): 1, (2, 3): 1, (3, 2): 1}
    assert edges_of(read(text, directed=False)) == {(1, 2): 1, (2, 3): 1}


def test_the_attribute_that_names_nodes(read, refusal):
    text = 'graph [ node [id 5 label "x" town "Ys"] node [id 3 label "x" town "Ur"] ]'
    assert (read(text).nodes, read(text, names="town").nodes) == ((3, 5), ("Ur", "Ys"))
    assert "not every node has a 'label' of its own" in refusal(text, names="label")


@pytest.mark.parametrize("suffix", ["gml", "graphml", "graphmlz"])
def test_igraph_s_names(tmp_path, suffix):
    pytest.importorskip("igraph").Graph.TupleList([("b", "a")]).write(str(tmp_path / f"a.{suffix}"))
    assert read_graph(tmp_path / f"a.{suffix}").nodes == ("a", "b")


def test_sheets(read, refusal, edges_of):
    def workbook(*titles):
        stream = io.BytesIO()
        with pd.ExcelWriter(stream) as writer:
            for number, title in enumerate(titles, 2):
                pd.DataFrame({"from": [1], "to": [float(number)]}).to_excel(writer, sheet_name=title, index=False)
        return stream.getvalue()

    assert edges_of(read(workbook("Nodes", "Edges"), "a.xlsx")) == {(1, 3): 1}
    assert edges_of(read(workbook("2019", "2020"), "a.xlsx", sheet="2019")) == {(1, 2): 1}
    assert "'2019', '2020': choose one with --sheet" in refusal(workbook("2019", "2020"), "a.xlsx")


MARKET = "%%MatrixMarket matrix coordinate "
LAUGHS = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(12))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (MARKET + "real general\n2000000000 2000000000 0\n", "the limit is 500,000,000"),
        (MARKET + "real general\n3 3 1000000000\n", "too short"),
        (MARKET + "real general\n3 3 2\n1 2 1\n", "Truncated"),
        (MARKET + "real general\n% c\n3 3 1\n1 2 1,5\n", "line 4: '1 2 1,5' is not 3 plain numbers"),
        (MARKET + "real general\n% c\n3 3 1\n1 4 1\n", "Line 4"),
        (MARKET + "real general\n3 2 1\n1 2 1\n", "must be square"),
        (MARKET + "real symmetric\n3 3 2\n1 2 1\n2 1 1\n", "both ways"),
        (MARKET + "complex general\n3 3 1\n1 2 1 1\n", "complex"),
        ("*Vertices 2000000000\n*Edges\n", "the limit is 500,000,000"),
        ("*Vertices 2\n1 a\n", "cut off"),
        ("*Vertices 2\n*Edges\n1 3\n", "line 3: vertices are numbered from 1 to 2"),
        ("*Vertices 2\n*Edges\n1 2 1\n1 2 x\n", "line 4: this row holds 'x'"),
        ("*Vertices 2\n*Edges\n*Vertices 2\n", "line 3: a second network"),
        ("graph [\nnode [id 1]\nedge [source 1 target 2]\n]", "line 3: no node has the id '2'"),
        ("graph [\nnode [id 1]\nnode [id 1]\n]", "line 3: two nodes have the id"),
        ("graph [\nnode [id 1", "line 2: the list 'node' is never closed"),
        ("graph [ node [id 1] edge [source 1 target 1 count 3] ]", "'count' may hold weights"),
        ("graph [ ]\ngraph [ ]", "holds 2"),
        ('<graphml>\n<graph>\n<node id="a">', "line 3: this is not well-formed"),
        ("<graphml><graph><hyperedge/></graph></graphml>", "hyperedges"),
        (f'<!DOCTYPE g [<!ENTITY e0 "ha">{LAUGHS}]><graphml>&e12;</graphml>', "expands none"),
        ('<!DOCTYPE g [<!ENTITY e SYSTEM "names.txt">]><graphml>&e;</graphml>', "expands none"),
        (",a,b,c\na,0,1,1\nb,1,0,n/a\nc,1,0,0\n", "line 3: the weight 'n/a'"),
        (",a,b,c\na,0,1,1\nb,1,0,1\nsee,1,0,0\n", "line 4: the row 'see' has no column"),
        (",a,b,c\na,0,1,1\nb,1,0,1\nc,1,0,0\ntotal,2,1,2\n", "4 rows for 3 columns"),
        (",a,b,c\na,0,1,1\nb,1,0,-1\nc,1,0,0\n", "line 3: the weight '-1'"),
    ],
)
def test_faults_are_named(refusal, text, cause):
    assert cause in refusal(text)


def test_fractions_in_a_matrix_that_is_declared_whole(read, edges_of):
    assert edges_of(read(MARKET + "unsigned-integer symmetric\n2 2 1\n2 1 1.5\n")) == {(1, 2): 1.5}


def test_a_matrix_can_be_declared(read, refusal, edges_of):
    assert edges_of(read("0,1,1\n0,0,1\n1,0,0\n", format="matrix")) == dict.fromkeys(
        [(0, 1), (0, 2), (1, 2), (2, 0)], 1
    )
    assert edges_of(read('"","V1","V2"\n"1",FALSE,TRUE\n"2",TRUE,FALSE\n', format="matrix")) == {(1, 2): 1}
    assert "2 rows for 3 columns" in refusal("0,1,1\n0,0,1\n", format="matrix")
    assert "line 3: the row 'x' has no column" in refusal(",a,b\na,0,1\nx,1,0\n", format="matrix")


def test_gml_s_numbered_characters_are_code_points(read):
    names = ["a", "a\x1c", "a\x7f", "a\x85", "a\u2026", "a\ufdd0", "a\U0001f600"]
    assert list(read("\n".join(nx.generate_gml(nx.path_graph(names))), "a.gml").nodes) == names
    text = 'graph [ node [ id 0 label "&#x85;&eacute;&#55296;&#9999999;&#x;" ] edge [ source 0 target 0 ] ]'
    assert list(read(text, "a.gml").nodes) == ["\x85\xe9\ufffd\ufffd&#x;"]
