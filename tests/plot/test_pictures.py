from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
from matplotlib.collections import LineCollection
from scipy.spatial.distance import pdist, squareform

import gpucd
from gpucd.plot.figure import save


def discs(axes):
    boxes = [path.get_extents() for path in axes.collections[-1].get_paths()]
    return np.array([box.get_points().mean(axis=0) for box in boxes]), np.array([box.width / 2 for box in boxes])


def lines(axes):
    """As pairs of discs."""
    centres = discs(axes)[0]
    segments = [
        segment for part in axes.collections if isinstance(part, LineCollection) for segment in part.get_segments()
    ]
    return {frozenset(np.linalg.norm(centres - end, axis=1).argmin() for end in segment) for segment in segments}


def test_a_small_graph_shows_every_node_and_edge_and_its_communities_apart():
    graph = nx.karate_club_graph()
    result = gpucd.detect(graph, method="leiden", runs=5, resolution=2)
    nodes, curve = result.plot().axes
    (centres, radii), together = discs(nodes), result.labels == result.labels[:, None]
    assert lines(nodes) == set(map(frozenset, graph.edges))
    assert pdist(centres).min() >= 2 * radii.max()
    assert squareform(pdist(centres))[together].mean() < squareform(pdist(centres))[~together].mean() / 3
    fills = nodes.collections[-1].get_facecolor()
    np.testing.assert_array_equal((fills == fills[:, None]).all(axis=2), together)
    assert [line.get_ydata().tolist() for line in curve.lines] == [
        np.median(result.run_history, axis=0)[1:].tolist(),
        result.history[1:].tolist(),
    ]


def test_a_large_graph_shows_its_communities():
    sizes = [90, 80, 70, 60, 50]
    graph = nx.disjoint_union_all(map(nx.complete_graph, sizes))
    graph.add_edges_from([(0, 100), (100, 200), (200, 320)])
    (axes,) = gpucd.detect(graph, method="leiden").plot("communities").axes
    areas = discs(axes)[1] ** 2
    assert areas / areas[0] * 90 == pytest.approx(sizes)
    assert lines(axes) == {frozenset(pair) for pair in [(0, 1), (1, 2), (2, 4)]}


def test_a_sweep_shows_its_runs_plateaus_and_agreement():
    found = gpucd.sweep(nx.karate_club_graph(), [0.25, 1, 4], runs=2, method="leiden")
    top, bottom = found.plot().axes
    assert top.lines[0].get_xydata().tolist() == [
        [result.resolution, len(set(row))] for result in found.results for row in result.run_labels
    ]
    assert sorted(segment.tolist() for segment in top.collections[0].get_segments()) == sorted(
        [[low, best.n_communities], [high, best.n_communities]] for low, high, _, best in found.plateaus
    )
    assert bottom.lines[0].get_ydata().tolist() == found.agreement.tolist()


def test_names_and_titles_stay_text(tmp_path):
    names = [r"$\bad{$", "<b>&", "two\nlines\0"]
    figure = gpucd.detect(nx.cycle_graph(names), method="leiden").plot("communities", title=names[0] * 2)
    save(figure, tmp_path / "plot.svg")
    ElementTree.parse(tmp_path / "plot.svg")
    assert [text.get_text() for text in figure.axes[0].texts] == [*names[:2], "two lines "]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "graph",
    [nx.empty_graph(0), nx.empty_graph(1), nx.empty_graph(400), nx.star_graph(400), nx.DiGraph([(0, 0), (0, 1)])],
    ids=str,
)
def test_the_plainest_graphs(graph):
    found = gpucd.sweep(graph, [0, 0.5][: 1 + len(graph) % 2], runs=1, method="leiden", objective="cpm")
    for figure in (found.plot(), found.results[0].consensus().plot()):
        assert figure._repr_png_().startswith(b"\x89PNG")


def test_an_unknown_kind():
    with pytest.raises(gpucd.SettingsError, match="'convergence' or 'both'"):
        gpucd.detect(nx.path_graph(2), method="leiden").plot("sweep")
