import networkx as nx
import pytest


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nx.write_weighted_edgelist(nx.les_miserables_graph(), "novel.txt")
    return tmp_path
