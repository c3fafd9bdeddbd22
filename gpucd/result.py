"""What `detect` returns."""

import os
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from gpucd import display, summary
from gpucd.analysis.stability import stability
from gpucd.analysis.ties import are_tied
from gpucd.budget import Budget
from gpucd.comparison import Comparison, compare
from gpucd.ensemble import find_consensus
from gpucd.errors import SettingsError, check_number
from gpucd.graph import Graph
from gpucd.job import Job
from gpucd.methods.protocol import Method
from gpucd.runs import Runs, qualities_at, were_searched
from gpucd.search import StopReason
from gpucd.workers import Workers

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_DECIMALS = 6  # of a stability in a file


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
    threads: int | None = None  # as the call gave them; `stability` and `consensus` keep to that
    consensus_of: "Result | None" = None  # the runs, if this is their consensus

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
            threads=job.threads,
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
        return int(are_tied(self.run_quality, self.quality).sum())

    @property
    def n_communities(self) -> int:
        return int(self.labels.max(initial=-1)) + 1

    def communities(self) -> list[set[Hashable]]:
        """The best run's communities as sets of nodes, largest first."""
        communities: list[set[Hashable]] = [set() for _ in range(self.n_communities)]
        for node, label in zip(self.nodes, self.labels.tolist(), strict=True):
            communities[label].add(node)
        return communities

    def select(self, runs: Any) -> "Result":
        """Only these runs, given as an index, a list of indices or a mask."""
        chosen = np.atleast_1d(np.arange(len(self.run_seeds))[runs])
        if not len(chosen):
            raise SettingsError("select needs at least one run")
        fields: dict[str, Any] = {name: value[chosen] for name, value in vars(self).items() if name.startswith("run_")}
        return replace(self, **fields)

    @property
    def searched(self) -> "Result":
        """The runs that stability and consensus count: not those that a stop left at their start."""
        runs = self.consensus_of or self
        chosen = were_searched(runs.run_evaluations)
        return runs if chosen.all() else runs.select(chosen)

    def stability(self) -> NDArray[np.float64]:
        """For each node, from 0 to 1, how consistently the runs place it. A consensus gives that of its runs.

        It is the mean, over pairs of runs, of the nodes that its two communities share, as a part of the larger.
        """
        return (self.consensus_of or self)._stability.copy()

    @property
    def agreement(self) -> float:
        """The mean stability of the nodes, which is the mean element-centric similarity of two runs."""
        return float(self.stability().mean()) if self.graph.n_nodes else 1.0

    @cached_property
    def _stability(self) -> NDArray[np.float64]:
        with Workers(self.threads, Budget()) as workers:
            return stability(workers, self.searched.run_labels)

    def consensus(self, *, threshold: float = 0.5) -> "Result":
        """One partition that the runs agree on, as a result with one run.

        Args:
            threshold: An edge counts if at least this share of the runs have it inside a community. Higher
                values usually give more and smaller communities.
        """
        threshold, runs = check_number("threshold", threshold, 0, 1), self.consensus_of or self
        graph, objective, resolution = self.graph, self.objective, self.resolution
        with Workers(self.threads, Budget()) as workers:
            labels = find_consensus(workers, graph, objective, resolution, runs.searched.run_labels, threshold)
            return replace(
                runs,
                run_labels=labels,
                run_modularity=qualities_at(workers, graph, "modularity", labels, self._modularity_resolution),
                run_history=qualities_at(workers, graph, objective, labels, resolution)[None],
                run_evaluations=np.array([runs.evaluations], np.int64),
                run_seeds=runs.run_seeds[:1],
                seconds=runs.seconds + workers.budget.seconds,
                consensus_of=runs,
            )

    def plot(self, kind: str = "both", *, title: str | None = None) -> "Figure":
        """A matplotlib figure of the "communities", of the runs' "convergence", or of "both" side by side."""
        from gpucd.plot.search import result_figure

        history, quality = self.searched.run_history, display.quality_name(self.objective)
        return result_figure(kind, title, self.graph, self.labels, history, quality, self.method.name)

    @property
    def _modularity_resolution(self) -> float:
        return self.resolution if self.objective == "modularity" else 1.0

    def compare(self, truth: object) -> Comparison:
        """The best run beside the true partition, given in any form that `gpucd.compare` takes."""
        return compare(self.graph, self.labels, truth, resolution=self._modularity_resolution)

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
            **({} if self.consensus_of is None else {"consensus_of": self.consensus_of.figures()}),
        }

    def columns(self) -> dict[str, NDArray[Any]]:
        """What is written for each node: its community, and after several runs its stability."""
        if len(self.searched.run_labels) == 1:
            return {"community": self.labels}
        return {"community": self.labels, "stability": self.stability().round(_DECIMALS)}

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the best run as .json, or with the graph as .graphml or .gexf; under other names, as CSV."""
        write_nodes(path, self.graph, self.columns(), self.figures)

    def __str__(self) -> str:
        """The summary that the command prints."""
        return summary.of_result(self.figures(), iterations=(self.consensus_of or self).run_history.shape[1] - 1)

    def __repr__(self) -> str:
        return summary.in_one_line(self.figures())

    def _repr_html_(self) -> str:
        return display.as_html(f"{self.graph.summary}\n{self}", summary.of_communities(self.nodes, self.labels))


def write_nodes(
    path: str | os.PathLike[str],
    graph: Graph,
    columns: dict[str, NDArray[Any]],
    figures: Callable[[], dict[str, object]],
) -> None:
    from gpucd.io.write import Labelled, write

    write(path, Labelled(graph.nodes, graph.adjacency, graph.directed, columns, figures, graph.path))
