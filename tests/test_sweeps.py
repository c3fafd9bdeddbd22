import json

import networkx as nx
import numpy as np
import pytest

import gpucd
from gpucd import api
from gpucd.runs import run_job
from tests.support import random_graph, triangles
from tests.test_ensemble import potts


def test_one_batch_gives_what_detect_gives(method_and_device):
    graph, (method, device) = gpucd.Graph(random_graph(1)), method_and_device
    options = {"method": method, "device": device, "runs": 2, "seed": 5}
    found = gpucd.sweep(graph, [2, 0.5, 2], **options)
    assert found.resolutions.tolist() == [0.5, 2]
    for result in found.results:
        alone = gpucd.detect(graph, resolution=result.resolution, **options)
        np.testing.assert_array_equal(result.run_labels, alone.run_labels)
        np.testing.assert_array_equal(result.run_quality, alone.run_quality)


def test_the_plateaus_of_two_triangles_on_paper():
    """All in one scores 1 - r, and the triangles 6/7 - r/2."""
    found = gpucd.sweep(triangles(), [0.1, 0.5, 1], runs=2, method="leiden")
    (two, one) = found.plateaus
    assert (one.low, one.high, two.low, two.high) == pytest.approx((0.1, 2 / 7, 2 / 7, 1))
    assert (two.share, two.result.communities()) == (pytest.approx(np.log10(3.5)), [{0, 1, 2}, {3, 4, 5}])
    assert found.to_frame()[["communities", "agreement", "hits"]].to_numpy().tolist() == [
        [1, 1, 2],
        [2, 1, 2],
        [2, 1, 2],
    ]
    assert "best from 0.2857 to 1: 2 communities (resolution 0.5, seed 0)" in repr(found)
    assert "<td>0.357143</td>" in found._repr_html_()
    assert found.at(0.1 + 0.2 + 0.2) is found.results[1]
    with pytest.raises(gpucd.SettingsError, match=r"the nearest is 0\.5"):
        found.at(0.6)


@pytest.mark.parametrize("seed", range(8))
def test_no_run_beats_a_plateau_within_its_range(seed):
    graph, objective = nx.gnp_random_graph(30, 0.15, seed, directed=bool(seed % 2)), ("modularity", "cpm")[seed // 4]
    resolutions = np.linspace(seed // 2 % 2 * 0.1, 1, 5) * (3 if objective == "modularity" else 0.6)
    found = gpucd.sweep(graph, resolutions, runs=3, method="leiden", objective=objective)

    def value(labels, at):
        parts = nx.utils.groups(dict(enumerate(labels.tolist()))).values()
        return potts(graph, parts, at) if objective == "cpm" else nx.community.modularity(graph, parts, resolution=at)

    assert found.quality == pytest.approx(list(map(value, found.labels, resolutions)))
    shares = [plateau.share for plateau in found.plateaus]
    assert (sum(shares), shares) == (pytest.approx(1), sorted(shares, reverse=True))
    for low, high, _, best in found.plateaus:
        for at in (low, high):
            rivals = [value(row, at) for result in found.results for row in result.run_labels]
            assert value(best.labels, at) == pytest.approx(max(rivals))
        again = {"resolution": best.resolution, "seed": int(best.run_seeds[0]), "objective": objective}
        np.testing.assert_array_equal(gpucd.detect(graph, method="leiden", **again).labels, best.labels)


@pytest.mark.parametrize(("n", "resolutions"), [(0, [1, 2]), (3, [0]), (3, [0, 1])])
def test_no_edges_no_nodes_and_one_run(n, resolutions, tmp_path):
    found = gpucd.sweep(nx.empty_graph(n), resolutions, runs=1)
    assert [plateau[:3] for plateau in found.plateaus] == [(resolutions[0], resolutions[-1], 1)]
    found.write(tmp_path / "sweep.json")
    saved = json.loads((tmp_path / "sweep.json").read_text(), parse_constant=pytest.fail)
    assert saved["labels"][f"resolution_{resolutions[0]}.0"] == list(range(n))
    assert [row["communities"] for row in saved["resolutions"]] == [n] * len(resolutions)


def test_each_seed_starts_from_its_own_row():
    starts = np.arange(40) // np.array([[5], [8]])
    found = gpucd.sweep(nx.cycle_graph(40), [0.5, 1, 2], runs=2, method="leiden", initial=starts)
    for result in found.results:
        expected = gpucd.modularity(nx.cycle_graph(40), starts, resolution=result.resolution)
        assert result.run_history[:, 0] == pytest.approx(expected)


def test_ctrl_c_keeps_the_runs_that_started(monkeypatch):
    """As one job, which goes where `detect`'s goes."""

    def first_four(job, callback, client):
        assert client == "a client"
        runs = run_job(job, callback)
        fields = {name: value[:4] for name, value in runs._asdict().items() if isinstance(value, np.ndarray)}
        return runs._replace(stop_reason="interrupted", **fields)

    monkeypatch.setattr(api, "_run", first_four)
    with pytest.raises(gpucd.Interrupted) as stop:
        gpucd.sweep(triangles(), [1, 2, 3], method="leiden", client="a client")
    assert [result.run_seeds.tolist() for result in stop.value.result.results] == [[0, 1], [0], [0]]


@pytest.mark.parametrize("resolutions", [[], 1.0, "12", None, [1, -1], [np.nan], ["auto"], [[1, 2]], np.array(1)])
def test_bad_resolutions_are_refused_before_the_graph_is_read(resolutions):
    with pytest.raises(gpucd.SettingsError, match="resolution"):
        gpucd.sweep("no such file", resolutions)
