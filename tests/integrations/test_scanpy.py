import numpy as np
import pandas as pd
import pytest

import gpucd
from gpucd.integrations.scanpy import cluster

scanpy = pytest.importorskip("scanpy")


@pytest.fixture(scope="module")
def blood():
    return scanpy.datasets.pbmc68k_reduced()


@pytest.fixture
def adata(blood):
    return blood.copy()


def test_through_to_a_saved_file(adata, tmp_path):
    assert gpucd.integrations.scanpy.cluster(adata, 2, method=gpucd.Wolves(effort=0.05), runs=3, random_state=7) is None
    cluster(adata, "auto", restrict_to=("gpucd", ["0", "1"]), method="leiden", runs=4, consensus=True)
    adata.write_h5ad(tmp_path / "blood.h5ad")
    saved = scanpy.read_h5ad(tmp_path / "blood.h5ad")
    pd.testing.assert_frame_equal(saved.obs, adata.obs)
    assert saved.uns["gpucd"] == adata.uns["gpucd"]
    result = gpucd.detect(adata.obsp["connectivities"], resolution=2, method=gpucd.Wolves(effort=0.05), runs=3, seed=7)
    assert saved.obs["gpucd"].cat.codes.tolist() == result.labels.tolist()
    assert saved.obs["gpucd"].cat.categories.tolist() == list(map(str, range(result.n_communities)))
    assert result.n_communities > 10
    assert saved.obs["gpucd_stability"].tolist() == result.stability().tolist()
    assert saved.uns["gpucd"]["params"].items() >= {"resolution": 2, "random_state": 7, "runs": 3}.items()
    assert saved.obs["gpucd_R_stability"].notna().tolist() == (result.labels < 2).tolist()


@pytest.mark.parametrize("options", [{}, {"use_weights": False}, {"restrict_to": ("phase", ["S", "G1"])}])
def test_it_does_as_scanpy_does(adata, options):
    """At resolution 0, clusters are components, so that both must find the same."""
    pytest.importorskip("igraph")
    kinds = adata.obs["bulk_labels"].cat.codes.to_numpy()
    adata.obsp["within"] = adata.obsp["connectivities"].multiply(kinds == kinds[:, None]).tocsr()
    adata.obsp["within"].eliminate_zeros()
    scanpy.tl.leiden(adata, 0, obsp="within", flavor="igraph", key_added="theirs", **options)
    cluster(adata, 0, obsp="within", method="leiden", key_added="ours", **options)
    ours, theirs = adata.obs["ours"], adata.obs["theirs"]
    assert ours.dtype == theirs.dtype
    assert ours.cat.categories.tolist() == theirs.cat.categories.tolist()
    assert len(set(zip(ours, theirs, strict=True))) == ours.nunique() > 10
    assert ours.str.replace(r"\d+$", "", regex=True).equals(theirs.str.replace(r"\d+$", "", regex=True))


def test_each_way_to_name_the_graph_and_copy(adata):
    other = adata.obsp["distances"]
    adata.obsp["other_connectivities"], adata.uns["other"] = other, {"connectivities_key": "other_connectivities"}
    expected = gpucd.detect(other, method="leiden", weight=None).labels.tolist()
    for option in ({"neighbors_key": "other"}, {"obsp": "distances"}, {"adjacency": other}):
        copied = cluster(adata, method="leiden", use_weights=False, copy=True, **option)
        assert copied.obs["gpucd"].cat.codes.tolist() == expected
    assert "gpucd" not in {*adata.obs, *adata.uns}


def test_cells_without_a_category_stay_so_and_old_stability_goes(adata):
    adata.obs.loc[adata.obs_names[:3], "phase"] = np.nan
    for runs in (2, 1):
        cluster(adata, restrict_to=("phase", ["S"]), method="leiden", runs=runs)
        assert ("gpucd_R_stability" in adata.obs) == (runs == 2)
    assert adata.obs["gpucd_R"].isna().tolist() == [True] * 3 + [False] * 697
    assert adata.obs["gpucd_R"].cat.categories[:5].tolist() == ["G1", "G2M", "S,0", "S,1", "S,2"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"obsp": "distances", "neighbors_key": "neighbors"}, "only one of"),
        ({"obsp": "nothing"}, "it has 'connectivities', 'distances'|it has 'distances', 'connectivities'"),
        ({"neighbors_key": "nothing"}, "no neighbours 'nothing'"),
        ({"adjacency": np.eye(3)}, "each of 700 cells"),
        ({"restrict_to": ("louvain", [1])}, "by strings"),
        ({"restrict_to": ("louvain", ["99"])}, "'99' is not a category"),
        ({"restrict_to": ("louvain", "10")}, "a list of its categories"),
        ({"restrict_to": ("nothing", ["1"])}, "no column"),
        ({"key_added": "a/b"}, "without a slash"),
        ({"seed": 1}, "random_state in place of seed"),
        ({"resolution": -1}, "at least 0"),
    ],
)
def test_bad_arguments_change_nothing(blood, options, cause):
    before = [*blood.obs, *blood.uns]
    with pytest.raises(gpucd.GpucdError, match=cause):
        cluster(blood, **options)
    assert [*blood.obs, *blood.uns] == before


def test_neighbours_come_first(adata):
    del adata.obsp["connectivities"]
    with pytest.raises(gpucd.InputError, match=r"run scanpy\.pp\.neighbors first"):
        cluster(adata)


def test_a_column_as_the_start(adata):
    start = adata.obs["louvain"]
    cluster(adata, 0, method="leiden", initial=start[::-1], restrict_to=("louvain", ["0", "1"]))
    assert set(adata.obs["gpucd_R"][start.isin(["0", "1"])]) <= {"0-1,0", "0-1,1"}
