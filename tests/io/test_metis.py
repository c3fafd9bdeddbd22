import random

import networkx as nx
import pytest


@pytest.mark.parametrize(
    "text",
    [
        "4 2\n2\n1 3\n2\n\n",
        "\n% title\n 4 2 000\r\n%\r\n2\r\n3\t1 \r\n  % note\r\n2\r\n\r\n\r\n\r\n",
        "4 2 10\n7 2\n0 1 3\n7 2\n7",
    ],
)
def test_a_path_and_an_isolated_node(read, edges_of, text):
    graph = read(text, "a.graph")
    assert graph.nodes == range(1, 5)
    assert edges_of(graph) == {(1, 2): 1, (2, 3): 1}


def test_no_edges(read):
    assert read("3 0\n\n\n\n", "a.metis").n_nodes == 3
    assert read("0 0\n", "a.metis").n_nodes == 0


@pytest.mark.parametrize("weight", ["0.5", "1e-30", "100000000000000000000"])
def test_real_weights_and_a_loop(read, edges_of, weight):
    text = f"2 2 1\n1 3 2 {weight}\n1 {weight}\n"
    assert edges_of(read(text, "a.graph")) == {(1, 1): 3, (1, 2): float(weight)}
    assert edges_of(read(text, format="metis", weight=None)) == {(1, 1): 1, (1, 2): 1}


def test_an_edge_of_weight_zero_counts_only_in_the_header(read, edges_of):
    assert edges_of(read("3 2 1\n2 0\n1 0 3 4\n2 4\n", "a.graph")) == {(2, 3): 4}


@pytest.mark.parametrize("fmt", ["0", "1", "10", "11", "100", "101", "110", "111", "001", "011 3", "110 2"])
def test_round_trip_agrees_with_networkx(read, fmt):
    rng = random.Random(fmt)
    code, _, ncon = fmt.partition(" ")
    sizes, node_weights, edge_weights = map(int, code.zfill(3))
    expected = nx.gnm_random_graph(25, 30, seed=rng)
    for _, _, data in expected.edges(data=True):
        data["weight"] = rng.randint(1, 99) if edge_weights else 1
    lines = [f"25 30 {fmt}"]
    for node in expected:
        row = [rng.randint(0, 9) for _ in range(sizes + node_weights * int(ncon or 1))]
        for other, data in expected[node].items():
            row += [other + 1, data["weight"]][: 1 + edge_weights]
        lines.append(" ".join(map(str, row)))
    graph = read("\n".join(lines) + "\n", "a.graph")
    assert (graph.adjacency.toarray() == nx.to_numpy_array(expected)).all()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("% only this\n", "only comments"),
        ("%\na b\n", "line 2: 'a b' is not a METIS header"),
        ("2 1 7\n2\n1\n", "line 1: '2 1 7' is not a METIS header"),
        ("2000000000 1\n2\n1\n", "the limit is 500,000,000"),
        ("3 1\n2\n1\n", "declares 3 nodes, but only 2 rows follow"),
        ("2 1\n2\n\n1\n", "line 4: the row of node 3 is beyond"),
        ("%\n2 5\n2\n1\n", "line 2: the header declares 5 edges, but the rows hold 1"),
        ("2 1\n%\n2\n%\n%\n3\n%\n", "line 6: the row of node 2 lists 3, but"),
        ("2 1\n1\n0\n", "line 3: the row of node 2 lists 0, but"),
        ("2 1\n1.5\n1\n", "line 2: the row of node 1 lists 1.5, but"),
        ("3 3\n2\n1 3 3\n2 2\n", "line 3: the row of node 2 lists 3 twice"),
        ("2 1 1\n2 -7\n1 -7\n", "line 2: the row of node 1 holds '-7'"),
        ("2 1 1\n2 1\n%\n1 nan\n", "line 4: the row of node 2 holds 'nan'"),
        ("2 1 1\n2 1\n1\n", "line 3: the row of node 2 lacks a weight"),
        ("2 1 10 3\n1 1\n1 1 1 1\n", "line 2: the row of node 1 lacks its own"),
        ("3 1\n2\n3\n\n", "line 2: the row of node 1 lists 2, whose row does not"),
        ("2 1 1\n2 5\n1 6\n", "line 3: the row of node 2 lists 1, whose row does not list it with the same weight"),
        ("1 2\n2 3\n3 1\n", "--format edgelist"),
    ],
)
def test_faults_are_named(refusal, text, cause):
    assert cause in refusal(text, "a.graph")
