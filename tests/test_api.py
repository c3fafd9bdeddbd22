import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import gpucd
from gpucd import reference
from gpucd.job import make_job
from tests.support import random_graph, triangles

HALVES = [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize("weights", [None, "integer", "float"])
@pytest.mark.parametrize("resolution", [0, 1, 2.5])
def test_modularity_and_the_reference_equal_networkx(weights, resolution):
    graph, labels = random_graph(0, 40, weights), np.random.default_rng(0).integers(5, size=(19, 40))
    partitions = [nx.utils.groups(dict(enumerate(row))).values() for row in labels]
    expected = [nx.community.modularity(graph, partition, resolution=resolution) for partition in partitions]
    assert gpucd.modularity(graph, labels, resolution=resolution) == pytest.approx(expected, abs=1e-13)
    assert reference.modularity(gpucd.Graph(graph), labels, resolution) == pytest.approx(expected, abs=1e-13)


@pytest.mark.parametrize("n", [1, 2, 5, 60, 5000])
def test_decode_and_the_reference_equal_networkx(n):
    genomes, expected = np.random.default_rng(n).integers(n, size=(20, n)), np.empty((20, n), int)
    for genome, labels in zip(genomes, expected, strict=True):
        for label, nodes in enumerate(sorted(nx.connected_components(nx.Graph(enumerate(genome.tolist()))), key=min)):
            labels[list(nodes)] = label
    assert gpucd.decode(genomes).tolist() == reference.decode(genomes).tolist() == expected.tolist()


def test_decode_every_genome_of_six_nodes():
    genomes = np.indices([6] * 6).reshape(6, -1).T
    np.testing.assert_array_equal(gpucd.decode(genomes), reference.decode(genomes))


def test_decode_keeps_the_shape():
    labels = gpucd.decode([1, 0, 4, 3, 2])
    assert (labels.tolist(), labels.dtype) == ([0, 0, 1, 2, 1], np.int32)
    assert gpucd.decode(np.empty((0, 4), int)).shape == (0, 4)
    assert gpucd.modularity(triangles(), np.empty((0, 6), int)).shape == (0,)


@pytest.mark.parametrize(
    "labels",
    [
        HALVES,
        list("aaabbb"),
        [1, 1, 1, "1", "1", "1"],
        pd.Series(HALVES),
        np.array([-1, -1, -1, 7, 7, 7], np.int32),
        [2**32, 2**32, 2**32, 0, 0, 0],
        [0.25, 0.25, 0.25, 0.5, 0.5, 0.5],
        np.array(HALVES, bool),
        np.array(HALVES, np.uint8),
        np.array(HALVES, ">i4"),
        np.repeat(HALVES, 2).astype(np.int32)[::2],
        np.broadcast_to(np.array(HALVES, np.int32), 6),  # read-only
    ],
)
def test_labels_may_be_anything(labels):
    value = gpucd.modularity(triangles(), labels)
    assert (type(value), value) == (float, pytest.approx(5 / 14))


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([0, 1], "6 nodes, and 2 labels"),
        ([0, 0, 0, 1, np.nan, 1], "position 4 is missing"),
        ([0, None, 0, 1, 1, 1], "position 1 is missing"),
        (["a", "a", "a", np.nan, np.nan, np.nan], "position 3 is missing"),
        ([[0, 1], [2, 3, 4, 5]], "shape"),
        (np.zeros((1, 1, 6)), "shape"),
    ],
)
def test_bad_labels(labels, message):
    with pytest.raises(gpucd.InputError, match=message):
        gpucd.modularity(triangles(), labels)


@pytest.mark.parametrize(
    ("genomes", "message"),
    [
        ([[0, 1], [0, 2]], r"genomes\[1, 1\] is 2"),
        (np.array([0, -1], np.int32), r"genomes\[1\] is -1"),
        ([2**32, 0], "is 4294967296"),
        ([0.0, 1.0], "integers"),
    ],
)
def test_bad_genomes(genomes, message):
    with pytest.raises(gpucd.InputError, match=message):
        gpucd.decode(genomes)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("method", value) for value in ("louvain", gpucd.Bsodcs, None)],
        *[("runs", value) for value in (0, 2.5, True, "3", 2**31)],
        *[("seed", value) for value in (None, 0.5)],
        *[("resolution", value) for value in (-1, np.nan, np.inf, "high")],
        *[("time_limit", value) for value in (0, -1, np.nan)],
        *[("device", value) for value in ("gpu", "cuda:", "cuda:-1", 0)],
        ("threads", 0),
        ("memory_limit", 0),
        ("callback", 3),
    ],
)
def test_bad_options_are_named_before_the_graph_is_read(name, value):
    with pytest.raises(gpucd.SettingsError, match=name):
        gpucd.detect("no such file", **{name: value})


def test_detect_sweep_and_the_job_agree_on_their_keywords():
    of_detect, of_sweep = gpucd.detect.__kwdefaults__, gpucd.sweep.__kwdefaults__
    assert of_detect == make_job.__kwdefaults__ | {"callback": None, "progress": False, "client": None}
    assert of_detect == of_sweep | {"runs": 1, "resolution": 1}


@pytest.mark.parametrize(
    ("method", "name", "value"),
    [
        (gpucd.Bsodcs, "bees", 0),
        (gpucd.Bsodcs, "flip", 0),
        (gpucd.Bsodcs, "limit", -1),
        (gpucd.Bsodcs, "neighbours", 1.5),
        (gpucd.GwoLp, "wolves", 2),
        (gpucd.GwoLp, "crossover", 1.1),
        (gpucd.GwoLp, "mutations", np.nan),
    ],
)
def test_bad_settings_are_named(method, name, value):
    with pytest.raises(gpucd.SettingsError, match=name):
        method(**{name: value})


def test_the_result():
    result = gpucd.detect(
        nx.les_miserables_graph(), method=gpucd.Bsodcs(iterations=2, neighbours=4), runs=4, seed=7, device="cpu"
    )
    best = int(np.argmax(result.run_modularity))
    assert result.modularity == result.quality == result.run_modularity.max() > result.run_modularity.min()
    assert result.labels.tolist() == result.run_labels[best].tolist()
    assert result.history.tolist() == result.run_history[best].tolist()
    assert (result.run_labels.shape, result.run_history.shape) == ((4, 77), (4, 3))
    assert (result.evaluations, result.hits, result.run_seeds.tolist()) == (4 * (1 + 2 * 20 * 5), 1, [7, 8, 9, 10])
    assert result.seconds > 0
    frame = result.to_frame()
    assert list(frame.columns) == ["node", "community"]
    assert [set(nodes) for _, nodes in frame.groupby("community")["node"]] == result.communities()
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


def test_selecting_runs():
    result = gpucd.detect(triangles(), method="leiden", runs=3, seed=7)
    for runs in (1, [-2], [False, True, False]):
        assert (result.select(runs).run_seeds.tolist(), result.select(runs).labels.tolist()) == ([8], HALVES)
    with pytest.raises(gpucd.SettingsError, match="at least one"):
        result.select([])


def test_every_public_name_exists():
    assert all(getattr(gpucd, name) for name in gpucd.__all__)
    assert not hasattr(gpucd, "nothing")
