"""What `sweep` returns."""

import math
import os
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gpucd import display, summary
from gpucd.analysis.envelope import upper_envelope
from gpucd.backend import Floats
from gpucd.budget import Budget
from gpucd.errors import SettingsError, check_number
from gpucd.graph import Graph
from gpucd.job import Job
from gpucd.result import Result, write_nodes
from gpucd.runs import Runs, qualities_at, were_searched
from gpucd.search import StopReason
from gpucd.workers import Workers

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class Plateau(NamedTuple):
    """A partition, and the resolutions at which no other run of the sweep beats it."""

    low: float
    high: float
    share: float  # of the swept range: on a logarithmic scale, unless that starts at 0
    result: Result  # the one run that found it


@dataclass(frozen=True, eq=False, repr=False)
class Sweep:
    """The runs at each of several resolutions, in rising order."""

    results: tuple[Result, ...]  # their `seconds` are those of the whole sweep

    @classmethod
    def of(cls, job: Job, runs: Runs) -> Self:
        searched = were_searched(runs.evaluations)

        def at(resolution: float) -> Runs:
            chosen = searched & (runs.resolutions == resolution)
            return Runs._make(field[chosen] if isinstance(field, np.ndarray) else field for field in runs)

        return cls(tuple(Result.of(job, at(resolution)) for resolution in np.unique(runs.resolutions[searched])))

    @property
    def graph(self) -> Graph:
        return self.results[0].graph

    @property
    def seconds(self) -> float:
        return self.results[0].seconds

    @property
    def stop_reason(self) -> StopReason:
        return self.results[0].stop_reason

    @property
    def resolutions(self) -> Floats:
        return np.array([result.resolution for result in self.results])

    @property
    def labels(self) -> NDArray[np.int32]:
        """[resolutions, n]: the best run of each."""
        return np.stack([result.labels for result in self.results])

    @property
    def quality(self) -> Floats:
        return np.array([result.quality for result in self.results])

    @property
    def n_communities(self) -> NDArray[np.int64]:
        return np.array([result.n_communities for result in self.results], np.int64)

    @property
    def agreement(self) -> Floats:
        return np.array([result.agreement for result in self.results])

    @cached_property
    def plateaus(self) -> tuple[Plateau, ...]:
        """The partitions that are best somewhere in the swept range, widest first. All runs compete everywhere."""
        first, low, high = self.results[0], self.results[0].resolution, self.results[-1].resolution
        labels = np.concatenate([result.run_labels for result in self.results])
        owners = [(result, [run]) for result in self.results for run in range(len(result.run_labels))]
        with Workers(first.threads, Budget()) as workers:
            at_zero, at_high = (qualities_at(workers, self.graph, first.objective, labels, at) for at in (0.0, high))
        scale = math.log if low else float
        span = scale(high) - scale(low)
        plateaus = (
            Plateau(start, end, (scale(end) - scale(start)) / span if span else 1.0, Result.select(*owners[line]))
            for line, start, end in upper_envelope(at_zero, (at_high - at_zero) / (high or 1), low, high)
        )
        return tuple(sorted(plateaus, key=lambda plateau: -plateau.share))

    def at(self, resolution: float) -> Result:
        """The runs at one of the resolutions, rounding errors aside."""
        nearest = self.results[np.abs(self.resolutions - check_number("resolution", resolution, 0)).argmin()]
        if not math.isclose(nearest.resolution, resolution):
            raise SettingsError(f"the sweep has no resolution {resolution}; the nearest is {nearest.resolution}")
        return nearest

    def to_frame(self) -> "pd.DataFrame":
        """A row for each resolution."""
        import pandas as pd

        return pd.DataFrame(self._by_resolution())

    def figures(self) -> dict[str, object]:
        """Everything but the labels, as plain values for JSON."""
        shared = self.results[0].figures()
        return {
            **self.graph.figures(),
            **{name: shared[name] for name in ("method", "settings", "objective", "device", "seconds", "stop_reason")},
            "resolutions": self._by_resolution(),
            "plateaus": [
                {
                    "low": low,
                    "high": high,
                    "share": share,
                    "communities": result.n_communities,
                    "resolution": result.resolution,
                    "seed": int(result.run_seeds[0]),
                }
                for low, high, share, result in self.plateaus
            ],
        }

    def columns(self) -> dict[str, NDArray[Any]]:
        """What is written for each node: its community in the best run of each resolution."""
        return {f"resolution_{result.resolution!r}": result.labels for result in self.results}

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write `columns` in the formats of `Result.write`."""
        write_nodes(path, self.graph, self.columns(), self.figures)

    def plot(self, *, title: str | None = None) -> "Figure":
        """A matplotlib figure of the number of communities, the widest plateaus and the agreement."""
        from gpucd.plot.sweep import sweep_figure

        counts = [result.run_labels.max(axis=1, initial=-1) + 1 for result in self.results]
        plateaus = [(plateau.low, plateau.high, plateau.result.n_communities) for plateau in self.plateaus]
        agreement = self.agreement if min(map(len, counts)) > 1 else None
        return sweep_figure(title, self.resolutions, counts, plateaus, agreement)

    def _by_resolution(self) -> list[dict[str, object]]:
        return [
            {
                "resolution": result.resolution,
                "communities": result.n_communities,
                "quality": result.quality,
                "agreement": result.agreement,
                "hits": result.hits,
                "runs": len(result.run_labels),
                "seed": int(result.run_seeds[result.best_run]),
            }
            for result in self.results
        ]

    def __repr__(self) -> str:
        return display.as_text(*summary.of_sweep(self.figures()))

    def _repr_html_(self) -> str:
        return display.as_html(*summary.of_sweep(self.figures()))
