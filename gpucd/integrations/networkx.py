"""The NetworkX backend: `nx.community.louvain_communities(G, backend="gpucd")`, and `leiden_communities`.

NetworkX imports this module for `describe`, so the engine is loaded only by a call. NotImplementedError declines a
call: NetworkX passes it on if the backend was named, and otherwise tries the next one.
"""

from __future__ import annotations

from collections.abc import Hashable
from random import Random
from typing import Any

import gpucd
from gpucd.errors import InputError

_THRESHOLD = 1e-7  # NetworkX's defaults
_THETA = 0.01
_OPTIONS = "method", "runs", "time_limit", "device", "threads", "memory_limit"


def describe() -> dict[str, Any]:
    """What NetworkX adds to its docstrings."""
    options = {", ".join(_OPTIONS): "As for `gpucd.detect`, but the default method is 'leiden'."}
    declined = {"louvain_communities": "a `threshold` above the default", "leiden_communities": "`theta`"}
    return {
        "backend_name": "gpucd",
        "project": "gpucd",
        "package": "gpucd",
        "short_summary": "Compiled community detection, on the CPU or a GPU.",
        "functions": {
            name: {
                "additional_docs": f"Declines `max_level`, {argument} and negative weights.",
                "additional_parameters": options,
            }
            for name, argument in declined.items()
        },
    }


class Converted:
    """What NetworkX keeps in a graph's cache. It may offer that for other weights too, so each is converted apart."""

    __networkx_backend__ = "gpucd"

    def __init__(self, source: Any) -> None:
        self.source = source
        self._by_weight: dict[str | None, gpucd.Graph] = {}

    def is_directed(self) -> bool:
        return bool(self.source.is_directed())

    def is_multigraph(self) -> bool:
        return bool(self.source.is_multigraph())

    def with_weight(self, weight: str | None) -> gpucd.Graph:
        if weight not in self._by_weight or getattr(self.source, "frozen", False):  # a view follows its graph
            # To NetworkX, an attribute that no edge has means weights of 1, and to gpucd a mistake.
            is_used = any(weight in attributes for *_, attributes in self.source.edges(data=True))
            try:
                self._by_weight[weight] = gpucd.Graph(self.source, weight=weight if is_used else None)
            except InputError as error:
                raise NotImplementedError(str(error)) from error
        return self._by_weight[weight]


def convert_from_nx(graph: Any, *_: object, **__: object) -> Converted:
    return Converted(graph)


def convert_to_nx(value: Any, **_: object) -> Any:
    return value.source if isinstance(value, Converted) else value


def louvain_communities(
    G: Converted,  # noqa: N803
    weight: object = "weight",
    resolution: float = 1,
    threshold: float = _THRESHOLD,
    max_level: int | None = None,
    seed: Random | None = None,
    **options: Any,
) -> list[set[Hashable]]:
    if threshold > _THRESHOLD:
        raise NotImplementedError("gpucd does not stop at a threshold of gain")
    return _communities(G, weight, resolution, max_level, seed, "modularity", options)


def leiden_communities(
    G: Converted,  # noqa: N803
    weight: object = "weight",
    resolution: float = 1,
    max_level: int | None = None,
    seed: Random | None = None,
    metric: str = "modularity",  # NetworkX 3.6 has no other, and 3.7 passes its own default, which is CPM
    theta: float = _THETA,
    **options: Any,
) -> list[set[Hashable]]:
    if theta != _THETA:
        raise NotImplementedError("gpucd's refinement has no theta")
    if metric not in ("modularity", "cpm"):
        raise NotImplementedError(f"gpucd has no metric {metric!r}")
    return _communities(G, weight, resolution, max_level, seed, metric, options)


def _communities(
    graph: Converted,
    weight: object,
    resolution: float,
    max_level: int | None,
    seed: Random | None,
    objective: str,
    options: dict[str, Any],
) -> list[set[Hashable]]:
    if unknown := sorted(options.keys() - _OPTIONS):
        raise TypeError(f"the gpucd backend has no option {unknown[0]!r}; it has {', '.join(_OPTIONS)}")
    if max_level is not None:
        raise NotImplementedError("gpucd does not stop at a level")
    if not isinstance(weight, str | None):
        raise NotImplementedError("gpucd takes weights only from an attribute whose name is a string")
    if not 0 <= resolution < float("inf"):
        raise NotImplementedError("gpucd takes no infinite or negative resolution")
    first_seed = int((seed or Random()).random() * 2**53)  # NetworkX's wrapper of a RandomState has no getrandbits
    options = {"method": "leiden", "seed": first_seed, "resolution": resolution, "objective": objective, **options}
    return gpucd.detect(graph.with_weight(weight), **options).communities()
