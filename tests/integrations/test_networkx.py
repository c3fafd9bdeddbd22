import random
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest

import gpucd
from tests.support import random_graph, triangles

pytestmark = [
    pytest.mark.skipif("gpucd" not in nx.utils.backends.backends, reason="gpucd's entry points are not installed"),
    pytest.mark.filterwarnings("ignore:Note. conversions to backend graphs"),
]

HAS_CPM = hasattr(nx.community, "constant_potts_model")  # from NetworkX 3.7
NEEDS_CPM = pytest.mark.skipif(not HAS_CPM, reason="needs NetworkX 3.7")


def louvain(graph, *arguments, **options):
    return nx.community.louvain_communities(graph, *arguments, backend="gpucd", **options)


def leiden(graph, **options):
    if not hasattr(nx.community, "leiden_communities"):
        pytest.skip("needs NetworkX 3.5")
    return nx.community.leiden_communities(
        graph, backend="gpucd", **({"metric": "modularity"} if HAS_CPM else {}), **options
    )


@pytest.mark.parametrize("find", [louvain, leiden])
@pytest.mark.parametrize("kind", [nx.Graph, nx.MultiGraph, nx.DiGraph, nx.MultiDiGraph])
def test_it_does_as_well_as_networkx_for_each_weight(find, kind):
    graph = kind(nx.relabel_nodes(random_graph(2, weights="float"), str))
    graph.add_edges_from([(str(node), str(node + 5)) for node in range(9)] * 2, cost=5)
    if find is leiden and graph.is_directed() and not HAS_CPM:
        pytest.skip("NetworkX 3.6 refuses directed graphs itself")
    for weight in ("weight", None, "cost", "absent"):  # NetworkX hands the first conversion to the second call
        options = {"weight": weight, "resolution": 1.2}
        theirs = nx.community.modularity(graph, nx.community.louvain_communities(graph, seed=0, **options), **options)
        assert nx.community.modularity(graph, find(graph, seed=0, runs=20, **options), **options) >= theirs - 1e-12


def test_leidens_default_metric_is_that_of_this_networkx():
    found = nx.community.leiden_communities(triangles(), resolution=0.2, backend="gpucd")
    assert len(found) == (2 if HAS_CPM else 1)


@NEEDS_CPM
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("resolution", [0.05, 0.3])
def test_cpm_is_on_networkxs_scale(directed, resolution):
    graph = nx.planted_partition_graph(4, 8, 0.6, 0.08, seed=1, directed=directed)
    theirs = nx.community.leiden_communities(graph, resolution=resolution, seed=0)
    ours = nx.community.leiden_communities(graph, resolution=resolution, seed=0, backend="gpucd", runs=20)
    values = [nx.community.constant_potts_model(graph, found, resolution=resolution) for found in (ours, theirs)]
    assert values[0] >= values[1] - 1e-9


@pytest.mark.parametrize("make", [int, random.Random, np.random.default_rng, np.random.RandomState])
def test_every_kind_of_seed_fixes_the_answer(make):
    ring = nx.cycle_graph(200)
    assert louvain(ring, seed=make(1)) == louvain(ring, seed=make(1)) != louvain(ring, seed=make(2))


def test_positional_arguments_empty_graphs_and_options():
    assert louvain(triangles(), "weight", 0.1, 1e-9, None, 3) == [set(range(6))]
    assert (leiden(nx.Graph()), leiden(nx.empty_graph(2))) == ([], [{0}, {1}])
    with pytest.raises(gpucd.SettingsError, match="bees"):
        louvain(triangles(), method="ants")
    with pytest.raises(TypeError, match="no option 'rnus'"):
        louvain(triangles(), rnus=3)


@pytest.mark.parametrize(
    ("find", "weight", "options", "cause"),
    [
        (louvain, 1, {"max_level": 1}, "level"),
        (leiden, 1, {"max_level": 1}, "level"),
        (louvain, 1, {"threshold": 0.1}, "threshold"),
        (louvain, 1, {"resolution": -1}, "negative resolution"),
        (louvain, 1, {"weight": 3}, "string"),
        (louvain, -1, {}, "not negative"),
        pytest.param(leiden, 1, {"theta": 0.5}, "theta", marks=NEEDS_CPM),
    ],
)
def test_what_it_cannot_honour_it_declines(find, weight, options, cause):
    with pytest.raises(NotImplementedError) as refusal:
        find(triangles(weight), **options)
    assert cause in str(refusal.value.__cause__)


def test_by_priority_a_declined_call_goes_to_networkx():
    ring, find = nx.cycle_graph(200), nx.community.louvain_communities
    expected = louvain(ring, seed=0), find(ring, seed=0, max_level=1)
    with nx.config.backend_priority(algos=["gpucd"]):
        assert (find(ring, seed=0), find(ring, seed=0, max_level=1)) == expected


def test_importing_networkx_loads_no_engine():
    code = (
        "import networkx as nx, sys; assert 'gpucd :' in nx.community.louvain_communities.__doc__; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-W", "error", "-c", code], text=True).split()
    assert "gpucd.integrations.networkx" in loaded
    assert not {"numba", "cupy", "scipy", "pandas"} & set(loaded)


def test_a_view_follows_its_graph():
    graph = triangles()
    view = graph.subgraph(range(6))
    louvain(view)
    graph.remove_node(0)
    assert set().union(*louvain(view)) == set(range(1, 6))
