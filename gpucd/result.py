"""What `detect` returns."""

import os
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from gpucd.comparison import Comparison, compare
from gpucd.graph import Graph
from gpucd.job import Job, Runs
from gpucd.methods.protocol import Method
from gpucd.search import StopReason

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    """Every run of a search. Labels are aligned with `nodes`, and 0 is the largest community."""

    graph: Graph
    run_labels: NDArray[np.int32]  # [runs, n]
    run_modularity: NDArray[np.float64]  # [runs]: under CPM, at resolution 1
    run_history: NDArray[np.float64]  # [runs, 1 + iterations]: the best quality so far, ending with run_quality
    run_evaluations: NDArray[np.int64]  # [runs]
    run_seeds: NDArray[np.uint64]  # [runs]
    method: Method
    objective: str  # "modularity" or "cpm"
    resolution: float
    resolution_settled: bool | None  # whether "auto" reached its fixed point; None for a given resolution
    device: str  # "cpu" or "cuda:0"
    seconds: float  # without reading the graph or compiling
    stop_reason: StopReason

    @classmethod
    def of(cls, job: Job, runs: Runs) -> Self:
        """From runs that share one resolution."""
        return cls(
            graph=job.graph,
            run_labels=runs.labels,
            run_modularity=runs.modularity,
            run_history=runs.history,
            run_evaluations=runs.evaluations,
            run_seeds=runs.seeds,
            method=job.method,
            objective=job.objective,
            resolution=float(runs.resolutions[0]),
            resolution_settled=runs.settled,
            device=runs.device,
            seconds=runs.seconds,
            stop_reason=runs.stop_reason,
        )

    @property
    def run_quality(self) -> NDArray[np.float64]:
        """Each run's value of the objective, which ranks the runs."""
        return self.run_history[:, -1]

    @property
    def nodes(self) -> Sequence[Hashable]:
        return self.graph.nodes

    @property
    def best_run(self) -> int:
        """The first of the runs with the highest quality."""
        return int(self.run_quality.argmax())

    @property
    def labels(self) -> NDArray[np.int32]:
        return np.asarray(self.run_labels[self.best_run])

    @property
    def modularity(self) -> float:
        return float(self.run_modularity[self.best_run])

    @property
    def quality(self) -> float:
        return float(self.run_quality[self.best_run])

    @property
    def history(self) -> NDArray[np.float64]:
        return np.asarray(self.run_history[self.best_run])

    @property
    def evaluations(self) -> int:
        """The partitions scored by all runs together."""
        return int(self.run_evaluations.sum())

    @property
    def hits(self) -> int:
        """How many runs reached the best quality, rounding errors aside."""
        return int(np.isclose(self.run_quality, self.quality, rtol=1e-12, atol=1e-12).sum())

    @property
    def n_communities(self) -> int:
        return int(self.labels.max(initial=-1)) + 1

    def communities(self) -> list[set[Hashable]]:
        """The best run's communities as sets of nodes, largest first."""
        communities: list[set[Hashable]] = [set() for _ in range(self.n_communities)]
        for node, label in zip(self.nodes, self.labels.tolist(), strict=True):
            communities[label].add(node)
        return communities

    def compare(self, truth: object) -> Comparison:
        """The best run beside the true partition, given in any form that `gpucd.compare` takes."""
        return compare(
            self.graph, self.labels, truth, resolution=self.resolution if self.objective == "modularity" else 1
        )

    def to_frame(self) -> "pd.DataFrame":
        """The best run as a table with the columns node and community."""
        import pandas as pd

        # Left to itself, pandas would turn the nodes 1 and 2.5 into floats.
        nodes = pd.Series(list(self.nodes), dtype=object)
        one_type = len(set(map(type, self.nodes))) == 1
        return pd.DataFrame({"node": nodes.infer_objects() if one_type else nodes, "community": self.labels})

    def figures(self) -> dict[str, object]:
        """Everything but the labels, as plain values for JSON."""
        qualities = self.run_quality
        return {
            **self.graph.figures(),
            "method": self.method.name,
            "settings": dict(vars(self.method)),
            "objective": self.objective,
            "resolution": self.resolution,
            "resolution_settled": self.resolution_settled,
            "device": self.device,
            "runs": len(qualities),
            "modularity": self.modularity,
            "quality": self.quality,
            "communities": self.n_communities,
            "best_run": self.best_run,
            "mean": float(qualities.mean()),
            "standard_deviation": float(qualities.std(ddof=1)) if len(qualities) > 1 else 0.0,
            "hits": self.hits,
            "evaluations": self.evaluations,
            "seconds": self.seconds,
            "stop_reason": self.stop_reason,
            "run_seeds": self.run_seeds.tolist(),
            "run_modularity": self.run_modularity.tolist(),
            "run_quality": qualities.tolist(),
        }

    def columns(self) -> dict[str, NDArray[Any]]:
        """What is written for each node."""
        return {"community": self.labels}

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the best run as .json, or with the graph as .graphml or .gexf; under other names, as CSV."""
        from gpucd.io.write import Labelled, write

        write(
            path,
            Labelled(
                self.nodes, self.graph.adjacency, self.graph.directed, self.columns(), self.figures(), self.graph.path
            ),
        )

    def __repr__(self) -> str:
        fit = f"resolution={self.resolution:.4g}, resolution_settled={self.resolution_settled}, "
        return (
            f"Result({'' if self.objective == 'modularity' else f'{self.objective}={self.quality:.6g}, '}"
            f"modularity={self.modularity:.6f}, communities={self.n_communities}, "
            f"{'' if self.resolution_settled is None else fit}"
            f"runs={len(self.run_labels)}, method={self.method.name!r}, device={self.device!r}, "
            f"seconds={self.seconds:.3g}, stop_reason={self.stop_reason!r})"
        )


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during `detect`. `result` holds the best so far."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result
