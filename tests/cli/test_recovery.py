"""`gpucd lfr`, `gpucd score`, and `detect` with a truth."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import gpucd
from tests.support import command


def test_lfr_writes_the_library_s_graph_and_truth():
    flags = "--mu 0.2 --average-degree 8 --max-degree 30 --min-community 15 --max-community 90 --tau1 2.5 --tau2 1.5"
    done = command(f"lfr 5000 {flags} --seed 3 -o edges.csv --truth truth.csv")
    settings = {"average_degree": 8, "max_degree": 30, "min_community": 15, "max_community": 90}
    graph, truth = gpucd.lfr(5000, mu=0.2, tau1=2.5, tau2=1.5, seed=3, **settings)
    edges = pd.read_csv("edges.csv")
    assert list(edges) == ["source", "target"]
    np.testing.assert_array_equal(edges, np.argwhere(np.triu(graph.adjacency.astype(bool).toarray())))
    assert pd.read_csv("truth.csv").to_dict("list") == {"node": list(range(5000)), "community": truth.tolist()}
    assert f"truth.csv: {truth.max() + 1} communities, realised mu 0.200" in done.stderr


def test_detect_and_score_agree_with_the_library():
    command("lfr 2000 --mu 0.65 -o edges.csv --truth truth.csv")
    done = command("detect edges.csv --method leiden --resolution auto --truth truth.csv -o labels.csv --json")
    result = gpucd.detect("edges.csv", method="leiden", resolution="auto")
    found = result.compare(gpucd.lfr(2000, mu=0.65)[1])
    assert 0.3 < found.nmi < 1
    scored = command(f"score edges.csv labels.csv --truth truth.csv --resolution {result.resolution} --json")
    for figures in (json.loads(done.stdout), json.loads(scored.stdout)):
        for name in ("nmi", "ami", "ari", "modularity", "truth_modularity", "truth_communities", "resolution"):
            assert figures[name] == getattr(found, name)
    assert json.loads(done.stdout)["resolution_settled"] is True
    assert f"resolution {result.resolution:.6g}: the fit settled" in done.stderr
    assert f"NMI {found.nmi:.6f}, AMI {found.ami:.6f}, ARI {found.ari:.6f}" in done.stderr


@pytest.mark.parametrize(("flag", "weight"), [("", "weight"), ("--unweighted", None)])
def test_score_gives_networkx_s_modularity(folder, flag, weight):
    novel = nx.les_miserables_graph()
    initials = {name: name[0] for name in novel}
    (folder / "initials.txt").write_text("".join(f"{name} {label}\n" for name, label in initials.items()))
    parts = nx.utils.groups(initials).values()
    expected = f"modularity {nx.community.modularity(novel, parts, weight):.6f}, with {len(parts)} communities\n"
    assert command(f"score novel.txt initials.txt {flag}").stdout == expected


def test_a_search_goes_on_from_its_own_output():
    best = json.loads(command("detect novel.txt --json -o labels.csv").stdout)["modularity"]
    quick = "detect novel.txt --json --method leiden --set cycles=1 --runs 20"
    assert min(json.loads(command(quick).stdout)["run_modularity"]) < best
    assert set(json.loads(command(f"{quick} --initial labels.csv -o labels.csv").stdout)["run_modularity"]) == {best}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("lfr 20 --min-community 20 --mu 0.5 -o kept.csv --truth new.csv", "allow only one community"),
        ("lfr 100 -o kept.csv --truth ./kept.csv", "the same file"),
        ("lfr 100 -o kept.csv --truth absent/truth.csv", "does not exist"),
        ("lfr 100 -o new.graph --truth kept.csv", "plain CSV"),
        ("lfr 100 -o - --truth kept.csv", "take files"),
        ("detect novel.txt --truth kept.csv -o kept.csv", "an input file"),
        ("detect novel.txt --truth kept.csv -o new.csv", "kept.csv: there is no label for the node 'Anzelma'"),
        ("detect novel.txt --resolution best", "neither a number nor auto"),
        ("score novel.txt kept.csv", "kept.csv: there is no label for the node 'Anzelma', nor for 75 more"),
        ("score novel.txt absent.csv", "absent.csv: No such file"),
    ],
)
def test_errors_lose_nothing(folder, line, message):
    (folder / "kept.csv").write_text("Valjean,0\n")
    done = command(line)
    assert done.exit_code == 2 and message in done.stderr and not done.stdout
    assert sorted(path.name for path in folder.iterdir()) == ["kept.csv", "novel.txt"]
    assert (folder / "kept.csv").read_text() == "Valjean,0\n"
