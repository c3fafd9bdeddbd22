import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import gpucd
from tests.support import triangles

KARATE = nx.karate_club_graph()
CLUBS = dict(KARATE.nodes(data="club"))


def test_a_result_is_compared_at_its_own_resolution():
    result = gpucd.detect(KARATE, resolution=0.8)
    found, clubs = result.compare(CLUBS), list(CLUBS.values())
    assert found.nmi == pytest.approx(metrics.normalized_mutual_info_score(clubs, result.labels))
    assert found.ami == pytest.approx(metrics.adjusted_mutual_info_score(clubs, result.labels))
    assert found.ari == pytest.approx(metrics.adjusted_rand_score(clubs, result.labels))
    true_parts = nx.utils.groups(CLUBS).values()
    assert found.truth_modularity == pytest.approx(nx.community.modularity(KARATE, true_parts, resolution=0.8))
    assert (found.modularity, found.resolution) == (result.modularity, 0.8)
    assert (found.n_communities, found.truth_communities) == (result.n_communities, 2)
    assert pickle.loads(pickle.dumps(result)).compare(CLUBS) == found


@pytest.mark.parametrize("names", [[3, 0, 4, 1, 5, 2], "uvwxyz", [(0, 1), (1, 0), 2.5, 1, "1", "a"]])
def test_every_form_of_labels_is_matched_by_name(names):
    graph = nx.relabel_nodes(triangles(), dict(enumerate(names)))
    truth = {names[node]: "ab"[node // 3] for node in (5, 0, 3, 1, 2, 4)}
    index = pd.Index(list(truth), dtype=object, tupleize_cols=False)
    series = pd.Series(list(truth.values()), index)
    result = gpucd.detect(graph)
    forms = [
        [truth[node] for node in graph],
        truth,
        series,
        series.astype("category"),
        pd.DataFrame({"community": list(truth.values()), "node": index}),
        list(nx.utils.groups(truth).values()),
        nx.utils.groups(truth).values(),
        result,
        result.to_frame().iloc[::-1],
        gpucd.detect(nx.Graph(list(graph.edges)[::-1])),
    ]
    for form in forms:
        assert result.compare(form).ari == gpucd.compare(graph, form, result.labels).nmi == 1
        assert gpucd.modularity(graph, form) == pytest.approx(5 / 14)
        assert gpucd.detect(graph, initial=form).history[0] == pytest.approx(5 / 14)


def test_a_series_with_no_index_of_its_own_goes_by_position_unless_it_counts_the_nodes():
    labels = pd.Series([0, 0, 0, 1, 1, 1])
    assert gpucd.modularity(nx.relabel_nodes(triangles(), lambda node: node + 1), labels) == pytest.approx(5 / 14)
    reordered = nx.empty_graph([0, 3, 1, 4, 2, 5])
    reordered.add_edges_from(triangles().edges)
    for graph in (reordered, nx.relabel_nodes(reordered, str)):
        assert gpucd.modularity(graph, labels) == pytest.approx(5 / 14)


def test_a_generator_of_sets():
    graph = nx.caveman_graph(2, 3)
    assert gpucd.modularity(graph, nx.connected_components(graph)) == 1 / 2


@pytest.mark.parametrize(
    ("truth", "message"),
    [
        (dict.fromkeys(range(5), 0), "truth: there is no label for the node 5$"),
        (dict.fromkeys(range(2, 8), 0), "no label for the node 0, nor for 1 more of the graph's 6"),
        ({}, "no label for the node 0"),
        ({**dict.fromkeys(range(6), 0), 4: None}, "the node 4 has no community"),
        (pd.Series([0, 0, np.nan, 1, 1, 1], range(5, -1, -1)), "the node 3 has no community"),
        ([{0, 1, 2, 3}, {3, 4, 5}], "the node 3 is given two communities"),
        ({**dict.fromkeys(range(6), 0), 2: {0, 1}}, "must be one number or string"),
        ([[0, 1, 2], [3, 4, 5]], "6 nodes, and 3 labels .* as a set"),
        ([0, 1], "6 nodes, and 2 labels"),
        (np.zeros((2, 6)), "one partition"),
        (pd.DataFrame({"id": range(6), "c": 0}), "one column named node and one named community"),
        (None, "not a NoneType"),
    ],
)
def test_a_bad_truth_is_refused(truth, message):
    with pytest.raises(gpucd.InputError, match=message):
        gpucd.compare(triangles(), np.zeros(6), truth)


def test_labels_of_other_nodes_are_left_out_with_a_warning():
    with pytest.warns(gpucd.LabelsWarning, match="truth: left out 2 of 8 labels") as caught:
        found = gpucd.detect(triangles()).compare({node: node // 3 for node in range(8)})
    assert (found.nmi, found.truth_communities, caught[0].filename) == (1, 2, __file__)
