import networkx as nx
import pytest

from tests.study.support import write_study


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    graph = nx.karate_club_graph()
    nx.write_weighted_edgelist(graph, "club.txt")
    rows = (f"{node},{club}\n" for node, club in graph.nodes(data="club"))
    (tmp_path / "club.csv").write_text("node,community\n" + "".join(rows))
    write_study()
    return tmp_path
