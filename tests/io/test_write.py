import json

import networkx as nx
import pytest
from click.testing import CliRunner

import gpucd
from gpucd.cli import main
from tests.support import triangles

NAMES = ["=1+1", 'a "b" <c> & d', "Zoë", "-5", "@anna", "{0}\tx"]


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
@pytest.mark.parametrize("weight", [1, 0.1])
@pytest.mark.parametrize(("suffix", "read"), [("graphml", nx.read_graphml), ("GEXF", nx.read_gexf)])
def test_networkx_reads_the_graph_and_its_communities(tmp_path, kind, weight, suffix, read):
    graph = kind(nx.relabel_nodes(triangles(weight), dict(enumerate(NAMES))).edges(data=True))
    graph.add_node("alone")
    result = gpucd.detect(graph, method="leiden")
    result.write(tmp_path / f"a.{suffix}")
    back = read(tmp_path / f"a.{suffix}")
    assert dict(back.nodes(data="community")) == dict(zip(result.nodes, result.labels, strict=True))
    assert back.is_directed() == graph.is_directed()
    assert (nx.to_numpy_array(back, result.nodes) == nx.to_numpy_array(graph)).all()


@pytest.mark.parametrize("names", [NAMES, range(6)])
@pytest.mark.parametrize("suffix", ["csv", "json", "graphml", "gexf"])
def test_every_output_reads_back_as_labels(tmp_path, names, suffix):
    result = gpucd.detect(nx.relabel_nodes(triangles(), dict(enumerate(names))), method="leiden")
    result.write(tmp_path / f"a.{suffix}")
    assert result.compare(tmp_path / f"a.{suffix}").ari == 1


def test_json_has_the_figures_and_the_names_as_typed(tmp_path):
    result = gpucd.detect(nx.relabel_nodes(triangles(), {0: "=1+1"}), method="leiden")
    result.write(tmp_path / "a.json")
    written = json.loads((tmp_path / "a.json").read_text())
    assert written["labels"] == {"node": ["=1+1", 1, 2, 3, 4, 5], "community": [0, 0, 0, 1, 1, 1]}
    assert written["modularity"] == pytest.approx(5 / 14)


@pytest.mark.parametrize(("name", "cause"), [("edges.csv", "an input file"), ("a.ods", "belie"), ("a.dot", "belie")])
def test_the_library_refuses_a_wrong_path_too(tmp_path, name, cause):
    (tmp_path / "edges.csv").write_text("1,2\n2,3\n")
    with pytest.raises(gpucd.OutputError, match=cause):
        gpucd.detect(gpucd.read_graph(tmp_path / "edges.csv"), weight=None, method="leiden").write(tmp_path / name)
    assert (tmp_path / "edges.csv").read_text() == "1,2\n2,3\n"


def test_a_name_that_xml_cannot_hold_fails_before_the_search(tmp_path, monkeypatch):
    monkeypatch.setattr(gpucd, "detect", None, raising=False)
    done = CliRunner().invoke(main, ["detect", "-", "-o", str(tmp_path / "a.gexf")], input="from,to\na\x01b,c\n")
    assert (done.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert "XML cannot hold the name 'a\\x01b'" in done.stderr


def test_the_command_reads_standard_input():
    arcs = "0 1\n1 2\n2 0\n3 4\n4 5\n5 3\n2 3\n"
    done = CliRunner().invoke(main, ["detect", "-", "--directed", "--json"], input=arcs, catch_exceptions=False)
    assert json.loads(done.stdout)["modularity"] == pytest.approx(18 / 49)
    assert "6 nodes, 7 edges, directed, unweighted" in done.stderr


def test_a_public_graph_carries_its_truth(graphs):
    assert gpucd.detect(graphs / "football.gml").compare(graphs / "football.gml").truth_communities == 12
