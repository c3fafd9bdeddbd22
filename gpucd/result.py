"""What `detect` returns."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from gpucd.comparison import Comparison, compare
from gpucd.graph import Graph
from gpucd.methods.protocol import Method
from gpucd.search import StopReason

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    """Every run of a search. Labels are aligned with `nodes`, and 0 is the largest community."""

    graph: Graph
    run_labels: NDArray[np.int32]  # [runs, n]
    run_modularity: NDArray[np.float64]  # [runs]
    run_history: NDArray[np.float64]  # [runs, 1 + iterations]: the best so far, ending with run_modularity
    run_evaluations: NDArray[np.int64]  # [runs]
    run_seeds: NDArray[np.uint64]  # [runs]
    method: Method
    resolution: float
    resolution_settled: bool | None  # whether "auto" reached its fixed point; None for a given resolution
    device: str  # "cpu" or "cuda:0"
    seconds: float  # without reading the graph or compiling
    stop_reason: StopReason

    @property
    def nodes(self) -> Sequence[Hashable]:
        return self.graph.nodes

    @property
    def best_run(self) -> int:
        """The first of the runs with the highest quality."""
        return int(self.run_modularity.argmax())

    @property
    def labels(self) -> NDArray[np.int32]:
        return np.asarray(self.run_labels[self.best_run])

    @property
    def modularity(self) -> float:
        return float(self.run_modularity[self.best_run])

    @property
    def quality(self) -> float:
        """The best run's value of the objective that ranks the runs, which is modularity."""
        return self.modularity

    @property
    def history(self) -> NDArray[np.float64]:
        return np.asarray(self.run_history[self.best_run])

    @property
    def evaluations(self) -> int:
        """The partitions scored by all runs together."""
        return int(self.run_evaluations.sum())

    @property
    def hits(self) -> int:
        """How many runs reached the best modularity, rounding errors aside."""
        return int(np.isclose(self.run_modularity, self.modularity, rtol=0, atol=1e-12).sum())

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
        return compare(self.graph, self.labels, truth, resolution=self.resolution)

    def to_frame(self) -> "pd.DataFrame":
        """The best run as a table with the columns node and community."""
        import pandas as pd

        # Left to itself, pandas would turn the nodes 1 and 2.5 into floats.
        nodes = pd.Series(list(self.nodes), dtype=object)
        one_type = len(set(map(type, self.nodes))) == 1
        return pd.DataFrame({"node": nodes.infer_objects() if one_type else nodes, "community": self.labels})

    def __repr__(self) -> str:
        fit = f"resolution={self.resolution:.4g}, resolution_settled={self.resolution_settled}, "
        return (
            f"Result(modularity={self.modularity:.6f}, communities={self.n_communities}, "
            f"{'' if self.resolution_settled is None else fit}"
            f"runs={len(self.run_labels)}, method={self.method.name!r}, device={self.device!r}, "
            f"seconds={self.seconds:.3g}, stop_reason={self.stop_reason!r})"
        )


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during `detect`. `result` holds the best so far."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result
