"""A result's consensus, stability and summaries."""

import pickle
from dataclasses import replace
from html.parser import HTMLParser

import networkx as nx
import numpy as np
import pytest

import gpucd
from tests.support import assert_sound, random_graph, triangles


def potts(graph, communities, resolution):
    ways = 1 if graph.is_directed() else 2
    return sum(graph.subgraph(c).size("weight") - resolution * len(c) * (len(c) - 1) / ways for c in communities)


def test_any_method_on_any_device(method_and_device):
    graph, (method, device) = random_graph(0), method_and_device
    result = gpucd.detect(graph, method=method, runs=3, resolution=1.5, device=device)
    assert_sound(graph, result.consensus(), 1.5)
    assert 0 < result.stability().min() <= result.stability()[-1] == 1  # the last node is isolated


@pytest.mark.parametrize("seed", range(12))
def test_a_consensus_keeps_what_is_agreed_and_is_scored_on_the_users_graph(seed):
    graph = nx.gnp_random_graph(60, 0.08, seed, directed=bool(seed % 2))
    nx.set_edge_attributes(graph, {edge: 1 + sum(edge) % 3 for edge in graph.edges}, "weight")
    objective, resolution = [("modularity", 1.3), ("cpm", 0.2)][seed // 2 % 2]
    result = gpucd.detect(graph, method="leiden", runs=7, objective=objective, resolution=resolution)
    agreed, runs = result.consensus(), result.run_labels
    cores = nx.Graph(edge for edge in graph.edges if (runs[:, edge[0]] == runs[:, edge[1]]).all())
    cores.add_nodes_from(graph)
    assert all(agreed.labels[u] == agreed.labels[v] for u, v in cores.edges)
    assert agreed.n_communities <= result.consensus(threshold=1).n_communities <= nx.number_connected_components(cores)
    assert all(nx.is_connected(graph.to_undirected().subgraph(nodes)) for nodes in agreed.communities())
    modularity = nx.community.modularity(graph, agreed.communities(), resolution=1 if objective == "cpm" else 1.3)
    assert agreed.modularity == pytest.approx(modularity)
    assert agreed.quality == pytest.approx(
        potts(graph, agreed.communities(), 0.2) if objective == "cpm" else modularity
    )
    # Runs that are all alike are their own consensus, whatever a search would find.
    alike = replace(result, run_labels=runs[[2] * 7])
    np.testing.assert_array_equal(alike.consensus().labels, runs[2])


@pytest.mark.parametrize(
    ("objective", "resolution"), [("modularity", 0.5), ("modularity", 8), ("cpm", 0.01), ("cpm", 0.1)]
)
def test_a_consensus_stays_near_the_runs_scale_where_the_graph_has_none(objective, resolution):
    lattice = nx.grid_2d_graph(24, 24, periodic=True)
    lattice.add_nodes_from(range(2000))  # without degrees, so that the two objectives' node sizes differ
    result = gpucd.detect(lattice, method="leiden", runs=20, objective=objective, resolution=resolution)
    assert 0.8 < (result.consensus().n_communities - 2000) / (result.n_communities - 2000) < 2  # disputes add some


def test_a_consensus_is_nearer_the_truth_and_steadier_than_a_run():
    graph, truth = gpucd.lfr(1000, mu=0.7)
    first, second = (gpucd.detect(graph, method="leiden", runs=30, seed=seed) for seed in (0, 30))
    agreed = first.consensus()
    assert agreed.compare(truth).nmi > max(gpucd.compare(graph, row, truth).nmi for row in first.run_labels)
    assert agreed.compare(second.consensus()).nmi > 2 * first.compare(second).nmi
    np.testing.assert_array_equal(replace(first, threads=1).consensus().labels, agreed.labels)
    np.testing.assert_array_equal(agreed.stability(), first.stability())
    np.testing.assert_array_equal(agreed.consensus(threshold=1).labels, first.consensus(threshold=1).labels)
    assert pickle.loads(pickle.dumps(agreed)).figures()["consensus_of"]["runs"] == 30


@pytest.mark.parametrize("scale", [2.0**-1000, 2.0**1020])
def test_the_scale_of_the_weights_does_not_matter(scale):
    matrix = nx.to_scipy_sparse_array(nx.cycle_graph(40), dtype=float)
    plain, scaled = (gpucd.detect(m, method="leiden", runs=5).consensus() for m in (matrix, matrix * scale))
    np.testing.assert_array_equal(plain.labels, scaled.labels)


@pytest.mark.parametrize("objective", ["modularity", "cpm"])
@pytest.mark.parametrize(("n", "runs"), [(0, 1), (0, 3), (1, 2), (4, 1), (4, 3)])
def test_no_edges_and_no_nodes(n, runs, objective):
    result = gpucd.detect(nx.empty_graph(n), runs=runs, objective=objective)
    agreed = result.consensus()
    assert (agreed.labels.tolist(), result.stability().tolist(), result.agreement) == (list(range(n)), [1] * n, 1)
    assert list(agreed.columns()) == ["community", "stability"][: min(runs, 2)]
    assert f"with {n} communit" in agreed._repr_html_()


def test_a_bad_threshold_and_ctrl_c(monkeypatch):
    result = gpucd.detect(nx.cycle_graph(40), method="leiden", runs=5)
    for threshold in (-0.1, 2, "half", np.nan):
        with pytest.raises(gpucd.SettingsError, match="threshold"):
            result.consensus(threshold=threshold)

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("gpucd.search.Search._progress", interrupt)
    with pytest.raises(KeyboardInterrupt):
        result.consensus()


def test_the_summaries_and_names_stay_text():
    name = "<script>$x$&amp;"
    result = gpucd.detect(nx.relabel_nodes(triangles(), {0: name}), method="leiden", runs=2)
    assert "best modularity 0.357143, with 2 communities (seed 0)" in str(result)
    assert str(result.consensus()).splitlines()[-1] == "consensus modularity 0.357143, with 2 communities"
    texts, parser = [], HTMLParser()
    parser.handle_data = texts.append
    parser.feed(result._repr_html_())
    assert texts[-6:] == ["0", "3", f"{name}, 1, 2", "1", "3", "3, 4, 5"]


def test_runs_that_a_stop_left_at_their_start_do_not_count(ticking_clock):
    graph = nx.ring_of_cliques(8, 5)
    options = {"method": "leiden", "runs": 12, "time_limit": 1, "threads": 2, "device": "cpu"}
    result = gpucd.detect(graph, **options)
    assert (result.run_evaluations == 1).sum() == 10 and len(result.searched.run_labels) == 2
    assert (result.consensus().n_communities, result.agreement) == (8, 1)
    swept = gpucd.sweep(graph, [0.9, 1, 1.1], **options)
    assert (swept.resolutions.tolist(), swept.n_communities.tolist()) == ([0.9, 1], [8, 8])
