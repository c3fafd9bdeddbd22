import csv
import io
import random

import networkx as nx
import numpy as np
import pytest

from gpucd.io import scan

PATH = {(1, 2): 1, (2, 3): 1}
WEIGHTED = {(1, 2): 0.5, (2, 3): 4}


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n2 3",
        "\ufeff1 2\n\ufeff2 3",
        "\ufeff1,2\r\n2,3\r\n",
        "1\t2\r2\t3\r",
        "1;2\n\n;\n  \n2;3\n",
        "  1 \t 2  \n2 3\n",
        "1\t2\n2 3\n",
        "1, 2,\n2 ,3,\n",
        '"1","2"\n"",""\n"2","3"\n',
        '# Directed graph, "odd\n% more\n1 2\n  # between\n#7 8\n2 3 # remark\n',
        "1,2 # remark\n2,3\n",
        "1 2\n2 1\n1 2\n3 2\n",
        "id_1,id_2\n1,2\n2,3\n",
        "u v\n1 2\n2 3\n",
        "Friendships,\n,\n SOURCE , Target \n1,2\n2,3\n",
        "A list of friends\nfrom to\n1 2\n2 3\n",
        "sep=;\n1;2\n2;3\n",
        ",source,target\n0,1,2\n1,2,3\n",
        ",0,1\n0,1,2\n1,2,3\n",
        "#,source,target\n1,1,2\n2,2,3\n",
        '"from" "to"\n"1" 1 2\n"2" 2 3\n',
        "1,2,{}\n2,3,{}\n",
        ",left,right\n0,1,2\n1,2,3\n",
        'Id,Target,Type,Source,year,note\n7,2,Undirected,1,1999,"a,\nb"\n8,3,Undirected,2,2001,\n',
        "% sym unweighted\n% 2 3 3\n1 2\n2 3\n",
        "1 2 {}\n2 3 {'colour': 'red'}\n",
    ],
)
def test_ways_to_write_a_path(read, edges_of, text):
    graph = read(text)
    assert graph.nodes == range(1, 4)
    assert edges_of(graph) == PATH


@pytest.mark.parametrize(
    "text",
    [
        "1 2 0.5\n2 3 4\n",
        "1 2 5e-01\n2 3 4.0e+00\n",
        "1;2;0,5\n2;3;4\n",
        "1 2 0,5\n2 3 4\n",
        '1,2,"0,5"\n2,3,4\n',
        "1 2 0.25\n2 1 0.25\n2 3 4\n",
        "1 2 0.5\n2 1 0.5\n3 2 4\n2 3 4\n",
        "1 2 0.5\n2 3 4\n1 3 0\n",
        ",0,1,2\n0,1,2,0.5\n1,2,3,4.0\n",
        "# made today\n# weight source target\n0.5 1 2\n4 2 3\n",
        "1\t2\t{'Weight': 0.5}\n2\t3\t{'Weight': 4}\n",
        "Weight,to,from\n0.5,2,1\n4,3,2\n",
        "a\tb\tweight\n1\t2\t0.5\n2\t3\t4\n",
        "% sym posweighted\n1 2 0.5 1700000000\n2 3 4 1700000001\n",
        "1 2 {'weight': 0.5}\n2 3 {'kind': 'a b', 'weight': np.int64(4)}\n",
    ],
)
def test_ways_to_write_weights(read, edges_of, text):
    assert edges_of(read(text)) == WEIGHTED


@pytest.mark.parametrize(
    ("text", "nodes"),
    [
        ("NA null\n007 7\n", ("007", "7", "NA", "null")),
        ("7 8\n" * 200 + "007 8\n", ("007", "7", "8")),
        ("+7 7\n-0 0\n", ("+7", "-0", "0", "7")),
        ("7 8\n" * 200 + "1e3 8\n", ("1e3", "7", "8")),
        ("1.1 1.10\n", ("1.1", "1.10")),
        ("True False\nFalse True\n", ("False", "True")),
        ("0 1000000000000\n", (0, 10**12)),
        (f"10 9\n-5 {2**63}\n9 {2**70}\n", (-5, 9, 10, 2**63, 2**70)),
        ('Ann Lee,"Fox, G."\nZoë, Ann Lee \n', ("Ann Lee", "Fox, G.", "Zoë")),
        ("Lee, A;Fox, G\nFox, G;Room # 5\n", ("Fox, G", "Lee, A", "Room # 5")),
        ('"#py",C#\nC#,5%\n', ("#py", "5%", "C#")),
        ("a b # remark\nc d\n", ("a", "b", "c", "d")),
        ("node1 node2\nnode2 node3\n", ("node1", "node2", "node3")),
        ("Character1,Character2\nJon,Arya\n", ("Arya", "Jon")),
    ],
)
def test_names_come_back_as_typed(read, text, nodes):
    found = read(text).nodes
    assert found == nodes
    assert [type(node) for node in found] == [type(node) for node in nodes]


def test_a_loop_is_stored_once(read, edges_of):
    assert edges_of(read("1 1 3\n1 2 5\n")) == edges_of(read("1 1 3\n1 2 5\n2 1 5\n")) == {(1, 1): 3, (1, 2): 5}
    assert edges_of(read("1 1\n1 1\n1 2\n")) == {(1, 1): 1, (1, 2): 1}


def test_opposite_rows_add_up_unless_all_are_mirrored(read, edges_of):
    assert edges_of(read("1 2 5\n2 1 5\n2 3 1\n")) == {(1, 2): 10, (2, 3): 1}
    assert edges_of(read("1 2 5\n2 1 4\n")) == {(1, 2): 9}


def test_sums_do_not_depend_on_row_order(read, edges_of):
    assert edges_of(read("1 2 .1\n1 2 .2\n1 2 .3\n")) == edges_of(read("1 2 .3\n1 2 .2\n1 2 .1\n"))


def test_weight_option(read, refusal, edges_of):
    text = "source,target,weight,Cost\n1,2,-1,0.5\n2,3,x,4\n"
    assert edges_of(read(text, weight="cost")) == WEIGHTED
    assert edges_of(read(text, weight=None)) == PATH
    assert "no column is named 'price'" in refusal(text, weight="price")
    assert "no header" in refusal("1 2 3\n", weight="price")


def test_networkx_s_attributes(read, refusal, edges_of):
    text = "1 2 {'count': 0.5, 'kind': 'a'}\n2 3 {'count': 4}\n"
    assert "'count' may hold weights" in refusal(text)
    assert (edges_of(read(text, weight="count")), edges_of(read(text, weight=None))) == (WEIGHTED, PATH)


def test_options_settle_what_is_ambiguous(read, refusal, edges_of):
    text = "person,friend\nann,bob\n"
    assert "--no-header (header=False)" in refusal(text)
    assert read(text, header=True).nodes == ("ann", "bob")
    assert read(text, header=False).n_nodes == 4
    assert "'cost' may hold weights" in refusal("p q cost\n1 2 3\n", header=True)
    assert read("from to\nto be\n", header=False).nodes == ("be", "from", "to")
    assert edges_of(read("1 2 0.5 1999\n2 3 4 2001\n", format="edgelist")) == WEIGHTED


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("# c\n1 2 1\n\n2 3 -7\n", 4, "'-7' is not a finite number"),
        ("1 2 1\n2 3 NaN\n", 2, "'NaN' is not a finite number"),
        ("1 2 inf\n", 1, "'inf' is not a finite number"),
        ("1 2 True\n2 3 False\n", 1, "'True', is no weight"),
        ("1 2 x\n2 3 1\n", 1, "--unweighted (weight=None)"),
        ("1 2 1\n2 3\n", 2, "weight is missing"),
        ("1\t2\t1,234\n", 1, "decimals or thousands"),
        ("1;2;1.25\n2;3;0,5\n", 2, "decimals or thousands"),
        ("1 2\n3\n", 2, "needs two nodes"),
        ("6\n1 2\n", 1, "needs two nodes"),
        ('from,to,note\n1,2,"a\nb"\n,,\nTotal,,1\n', 5, "needs two nodes"),
        ("1 2\n2 3 4\n", 2, "3 fields"),
        ("1,2\n" * 200 + "# c\n2,3,4\n", 202, "3 fields"),
        ("from to\n1 5 6\n", 2, "3 fields"),
        (",e1,e2\nAnn,1,0\nBob,0,1\nCy,1,1\n", 1, "a matrix that is not square"),
        ("0;1\nann;bob\nbob;cy\ncy;dee\n", 1, "could be a header"),
        ("exporter,importer,2020\nUS,UK,3\nUK,FR,5\n", 1, "could be a header"),
        ("source,target\n#fromage,cheese\ncheese,wine\n", 2, "a comment or an edge"),
        ("source,target,label\n#py,a,\na,b,\n", 2, "a comment or an edge"),
        ("source,target,count\na,b,\nb,c,5\n", 1, "'count' may hold weights"),
        ("Ann Lee Bob Fox\nBob Fox Cy Orr\n", 1, "quote names that hold the separator"),
        ("A;B;950\nB;C;1.200\n", 2, "decimals or thousands"),
        ('a,b\nb,"c\nc,d\n', 2, "quote"),
        ('a,b\nb,"c\nc,d"\n', 2, "quote"),
        ("1.0,2\n2.0,3\n", 2, "two spellings"),
        ("a,Zo\u00eb\na,Zoe\u0308\n", 2, "two spellings"),
        ("1E+01,2\n2,10\n", 2, "two spellings"),
        ("a,Ann Lee\na,Ann\xa0Lee\n", 2, "two spellings"),
        ("BRCA1,BRCA2\nTP53,ATM\n", 1, "could be a header"),
        ("#\n {}\n", 2, "needs two nodes"),
        ("id_1,id_2\n", 1, "could be a header"),
        ("from,to\n-,-\n1,2\n2,3\n3,4\n", 2, "second row of the header"),
        ("target,weight\n1,2\n", 1, "give --source NAME"),
        ("Report,,\n1,2,3\n", 1, "if this row is a title"),
        ("ann,bob\n#python,bob\n", 2, "a comment or an edge"),
        ("from,to\n1,2\nfrom,to\n2,3\n", 3, "header is repeated"),
        ("Made,today\nfrom,to\n1,2\n", 1, "could be a title"),
        ("from,to\n", 1, "no edges"),
        ("u v\na b\nb c\n", 1, "could be a header"),
        ("5 4\n1 2\n2 3\n3 4\n4 5\n", 1, "numbers of nodes and edges"),
        ("from,to,value\n1,2,3\n", 1, "'value' may hold weights: give --weight NAME"),
        ("year,author,friend\n1999,ann,bob\n", 1, "give --source NAME"),
        ("1 -> 2\n2 -> 3\n", 1, "between the nodes"),
        ("from,to,type\n1,2,Directed\n2,3,Directd\n", 3, "neither Directed nor Undirected"),
        ("% bip unweighted\n1 1\n", 1, "bipartite"),
    ],
)
def test_faults_are_located(refusal, text, line, cause):
    message = refusal(text)
    assert message.startswith(f"line {line}: ")
    assert cause in message


@pytest.mark.parametrize("seed", range(40))
def test_round_trip_agrees_with_networkx(read, edges_of, seed):
    rng = random.Random(seed)
    pool = rng.choice([range(-20, 500), ["NA", "007", "7", "a b", "x,y", 'say "hi"', "é", "p;q", "=1"]])
    names = rng.sample(pool, 8)
    rows = [(rng.choice(names), rng.choice(names), rng.randint(1, 99) / 8) for _ in range(30)]
    stream = io.StringIO()
    writer = csv.writer(stream, delimiter=rng.choice(",;\t "), lineterminator=rng.choice(["\n", "\r\n"]))
    writer.writerows([("source", "target", "weight"), *rows])
    expected = nx.MultiGraph()
    expected.add_weighted_edges_from(rows)

    graph = read(stream.getvalue())
    assert list(graph.nodes) == sorted(expected)
    assert (graph.adjacency.toarray() == nx.to_numpy_array(expected, nodelist=graph.nodes)).all()
    assert edges_of(read(stream.getvalue(), weight=None)) == dict.fromkeys(edges_of(graph), 1)


def test_weights_keep_every_digit(read):
    rng = random.Random(0)
    weights = [rng.random() * 10.0 ** rng.randint(-30, 30) for _ in range(200)]
    graph = read("".join(f"0 {node} {weight!r}\n" for node, weight in enumerate(weights, 1)))
    assert graph.adjacency.toarray()[0, 1:].tolist() == weights


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,1\n10,20\n20,30\n30,40\n", "line 1: '0 1' could be a header"),
        ("0,1,2\n0,1,1.0\n1,2,3.0\n2,3,1.0\n", "line 1: '0 1 2' could be a header"),
        ("(1, 2)\n(2, 3)\n", "line 2: '(2' and '2)' are two spellings"),
        ("1: 2\n2: 3\n", "line 2: '2:' and '2' are two spellings"),
        ("1 2;\n2 3;\n", "line 2: '2' and '2;' are two spellings"),
        ("34 nodes\n1 2\n2 3\n3 4\n", "line 1: this could be a title"),
        ("1 2\n2 3\n3 4\n(3 rows)\n", "line 4: this could be a title or a total"),
    ],
)
def test_decoration_is_not_taken_for_nodes(refusal, text, cause):
    assert cause in refusal(text)


@pytest.mark.parametrize(
    ("text", "options", "arcs"),
    [
        ("1 2\n2 1\n2 3\n2 3\n", {"directed": True}, {(1, 2): 1, (2, 1): 1, (2, 3): 1}),
        ("% asym posweighted\n1 2 5\n2 1 5\n1 2 1\n", {}, {(1, 2): 6, (2, 1): 5}),
        ("% sym\n1 2\n", {"directed": True}, {(1, 2): 1, (2, 1): 1}),
        ("Source,Target,Type\n2,1,Directed\n", {}, {(2, 1): 1}),
        (
            "to,from,type\n1,2,undirected\n2,3,directed\n3,3,undirected\n",
            {},
            {(1, 2): 1, (2, 1): 1, (3, 2): 1, (3, 3): 1},
        ),
    ],
)
def test_arcs(read, edges_of, text, options, arcs):
    graph = read(text, **options)
    assert (graph.directed, edges_of(graph), graph.n_edges) == (True, arcs, len(arcs))


@pytest.mark.parametrize(
    ("text", "options", "summary"),
    [
        ("1 2\n2 1\n2 3\n1 2\n", {}, "3 nodes, 2 edges, undirected, unweighted, 2 repeated pairs merged"),
        ("1 2 3\n2 1 3\n", {}, "2 nodes, 1 edge, undirected, weights from column 3, every edge listed both ways"),
        ("1 2 3\n2 1 4\n1 3 0\n", {}, "1 edge of weight 0 left out, 1 repeated pair added up"),
        ("from,to,W,type\n1,2,3,link\n", {}, "1 edge, undirected, weights from the column 'W'"),
        (
            "% asym\n1 2\n2 1\n2 3\n",
            {"directed": False},
            "2 edges, undirected, unweighted, directions ignored, 1 repeated pair merged",
        ),
    ],
)
def test_the_summary_says_what_was_read(read, text, options, summary):
    assert read(text, **options).summary.endswith(summary)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Report\nyear,Boss,clerk,n\n1999,1,2,0.5\n2001,2,3,4\n", {"source": "boss", "target": "clerk", "weight": "n"}),
        ("year,boss,clerk,n\n1999,1,2,0.5\n2001,2,3,4\n", {"source": "2", "target": "3", "weight": "4"}),
        ("0.5 1 x 2\n4 2 x 3\n", {"source": "2", "target": "4", "weight": "1"}),
        ("1 -> 2 0.5\n2 -> 3 4\n", {"source": "1", "target": "3", "weight": "4"}),
        ("1 2 0,5\n2 3 4,0\n", {"separator": "space"}),
    ],
)
def test_columns_can_be_named(read, edges_of, text, options):
    assert edges_of(read(text, **options)) == WEIGHTED


@pytest.mark.parametrize("seed", range(30))
def test_the_scanner_splits_as_python_does_or_declines(seed):
    rng = random.Random(seed)
    separator = rng.choice(" ,\t;")
    rows = [[rng.choice([0, 7, 10, 2**31 - 1]) for _ in range(rng.randint(0, 4))] for _ in range(30)]
    text = "".join(separator.join(map(str, row)) + "\n" for row in rows)
    numbers, lengths = scan.scan(np.frombuffer(text.encode(), np.uint8), separator)
    assert (numbers.tolist(), lengths.tolist()) == ([n for row in rows for n in row], list(map(len, rows)))
    for field in ("007", "-1", "1.0", "2147483648", str(2**64), "a", ",1"):
        assert scan.scan(np.frombuffer(f"{text}1{separator}{field}\n{text}".encode(), np.uint8), separator) is None
