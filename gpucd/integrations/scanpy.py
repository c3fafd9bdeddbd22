"""Clustering the cells of an AnnData, by the conventions of `scanpy.tl.leiden`. It needs no import of scanpy."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gpucd.api import detect
from gpucd.errors import InputError, SettingsError, check_flag, check_integer
from gpucd.graph import Graph
from gpucd.result import Result

_KEY = "gpucd"


def cluster(
    adata: Any,
    resolution: float | Literal["auto"] = 1.0,
    *,
    restrict_to: tuple[str, Sequence[str]] | None = None,
    random_state: int = 0,
    key_added: str = _KEY,
    adjacency: Any = None,
    directed: bool | None = None,
    use_weights: bool = True,
    neighbors_key: str | None = None,
    obsp: str | None = None,
    copy: bool = False,
    consensus: bool = False,
    **options: Any,
) -> Any:
    """Put each cell's cluster in `adata.obs[key_added]`, and the parameters in `adata.uns[key_added]["params"]`.

    After several runs, `adata.obs[key_added + "_stability"]` has each cell's stability.

    Args:
        adata: An AnnData, on which `scanpy.pp.neighbors` has run.
        resolution: Higher values give more clusters.
        restrict_to: A column of `obs` and some of its categories. Only their cells are clustered, and the others
            keep their category. The default key is then "gpucd_R".
        random_state: The first run's seed.
        key_added: The name of the results.
        adjacency: A matrix to use in place of the neighbour graph.
        directed: By default, the graph is directed unless its matrix is symmetric.
        use_weights: Whether edges count by their weights.
        neighbors_key: The `key_added` that `scanpy.pp.neighbors` was given.
        obsp: The name of a matrix in `adata.obsp` to use in place of the neighbour graph.
        copy: Whether to return a copy, and leave `adata` as it is.
        consensus: Whether to store the consensus of the runs in place of the best.
        options: Further keywords of `gpucd.detect`, such as `method`, `runs` and `device`.
    """
    if not isinstance(key_added, str) or not key_added or "/" in key_added:
        raise SettingsError(f"key_added must be a name without a slash, which .h5ad cannot hold, not {key_added!r}")
    if "seed" in options or "weight" in options:
        raise SettingsError("cluster takes random_state in place of seed, and use_weights in place of weight")
    consensus, use_weights = check_flag("consensus", consensus), check_flag("use_weights", use_weights)
    matrix = _choose_graph(adata, adjacency, neighbors_key, obsp)
    chosen = np.ones(adata.n_obs, bool)
    if restrict_to is not None:
        chosen = _cells_of(adata.obs, restrict_to)
        matrix = (matrix.tocsr() if hasattr(matrix, "tocsr") else matrix)[chosen][:, chosen]
        key_added += "_R" * (key_added == _KEY)
    if isinstance(initial := options.get("initial"), pd.Series):  # such as a column of obs
        options["initial"] = initial.reindex(adata.obs_names).to_numpy(object)[chosen]
    graph = Graph(matrix, weight="weight" if use_weights else None, directed=directed)
    runs = detect(
        graph, resolution=resolution, seed=check_integer("random_state", random_state, -(2**63), 2**63 - 1), **options
    )
    result = runs.consensus() if consensus else runs

    adata = adata.copy() if copy else adata
    names = result.labels.astype(str).astype(object)
    if restrict_to is not None:
        inner, names = names, adata.obs[restrict_to[0]].astype("string").to_numpy(object, copy=True, na_value=None)
        names[chosen] = f"{'-'.join(restrict_to[1])}," + inner
    from natsort import natsorted  # it comes with AnnData

    adata.obs[key_added] = pd.Categorical(names, natsorted(set(names) - {None}))
    column, before = f"{key_added}_stability", adata.uns.get(key_added)
    if len(runs.searched.run_labels) > 1:
        stability = np.full(adata.n_obs, np.nan)
        stability[chosen] = runs.stability()
        adata.obs[column] = stability
    elif column in adata.obs and isinstance(before, dict) and before.get("params", {}).get("runs", 1) > 1:
        del adata.obs[column]  # an earlier call wrote it, about other clusters
    adata.uns[key_added] = {
        "params": {
            **_parameters(runs),
            "random_state": random_state,
            "use_weights": use_weights,
            "consensus": consensus,
        },
        "modularity": result.modularity,
    }
    return adata if copy else None


def _choose_graph(adata: Any, adjacency: Any, neighbors_key: str | None, obsp: str | None) -> Any:
    if sum(source is not None for source in (adjacency, neighbors_key, obsp)) > 1:
        raise SettingsError("give only one of adjacency, neighbors_key and obsp")
    if adjacency is not None:
        if getattr(adjacency, "shape", None) != (adata.n_obs, adata.n_obs):
            raise InputError(f"adjacency must be a matrix with a row and a column for each of {adata.n_obs:,} cells")
        return adjacency
    if obsp is None and neighbors_key not in (None, "neighbors"):
        if "connectivities_key" not in adata.uns.get(neighbors_key, ()):
            raise InputError(f"adata has no neighbours {neighbors_key!r}: run scanpy.pp.neighbors with that key_added")
        obsp = adata.uns[neighbors_key]["connectivities_key"]
    if obsp is None and "connectivities" not in adata.obsp:
        raise InputError("adata has no neighbour graph: run scanpy.pp.neighbors first")
    if obsp is not None and obsp not in adata.obsp:
        raise InputError(f"adata.obsp has no {obsp!r}; it has {', '.join(map(repr, adata.obsp)) or 'nothing'}")
    return adata.obsp["connectivities" if obsp is None else obsp]


def _cells_of(obs: pd.DataFrame, restrict_to: Any) -> NDArray[np.bool_]:
    match restrict_to:
        case (str(key), categories) if np.ndim(categories) == 1 and len(categories):
            if key not in obs:
                raise InputError(f"adata.obs has no column {key!r}")
            known = obs[key].astype("category").cat.categories
            for category in categories:
                if not isinstance(category, str) or category not in known:
                    raise InputError(f"{category!r} is not a category of {key!r}; name categories by strings")
            return obs[key].isin(categories).to_numpy(bool)
    raise SettingsError(f"restrict_to must be a column and a list of its categories, not {restrict_to!r}")


def _parameters(result: Result) -> dict[str, object]:
    """Values that any version of anndata can save, which None is not."""
    settings = {name: value for name, value in vars(result.method).items() if value is not None}
    figures = result.figures()
    return {"settings": settings} | {
        name: figures[name] for name in ("resolution", "method", "objective", "runs", "device", "directed")
    }
