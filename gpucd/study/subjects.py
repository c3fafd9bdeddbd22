"""The graphs of a study, which need not all fit in memory at once."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil
from numpy.typing import NDArray

from gpucd import api
from gpucd.budget import Budget
from gpucd.errors import SettingsError
from gpucd.generator.generate import prove
from gpucd.generator.settings import Settings
from gpucd.graph import Graph, read_graph
from gpucd.partitions import as_partition
from gpucd.workers import Workers

_KEPT_SHARE = 0.1  # of the free memory, for the files that were read to check them
_BYTES_PER_NODE, _BYTES_PER_ARC = 100, 16


class Loaded(NamedTuple):
    graph: Graph
    truth: NDArray[np.uint32] | None


class FileSubject(NamedTuple):
    name: str
    published: Mapping[str, float]  # by the name of a method
    path: Path
    truth: Path | None
    reading: Mapping[str, Any]  # the keywords of `read_graph`

    def load(self, threads: int | None) -> Loaded:
        graph = read_graph(self.path, **self.reading)
        return Loaded(graph, as_partition("truth", self.truth, graph) if self.truth else None)


class LfrSubject(NamedTuple):
    name: str
    series: str  # names the graphs that differ only in mu and their seeds
    settings: Settings
    seed: int

    def load(self, threads: int | None) -> Loaded:
        graph, truth = api.lfr(**vars(self.settings), seed=self.seed, threads=threads)
        return Loaded(graph, truth.view(np.uint32))


Subject = FileSubject | LfrSubject


def loaded(subjects: Sequence[Subject], threads: int | None) -> Iterator[Loaded]:
    """Each in turn. Files are read and settings tried at once, since a fault must not wait for hours of runs."""
    with Workers(threads, Budget()) as workers:
        for settings, name in {s.settings: s.name for s in subjects if isinstance(s, LfrSubject)}.items():
            try:
                prove(settings, workers)
            except SettingsError as error:
                raise SettingsError(f"{name}: {error}") from None
    kept, room = {}, _KEPT_SHARE * psutil.virtual_memory().available
    for subject in subjects:
        if isinstance(subject, FileSubject):
            read = subject.load(threads)
            room -= _BYTES_PER_NODE * read.graph.n_nodes + _BYTES_PER_ARC * read.graph.adjacency.nnz
            if room > 0:
                kept[subject.name] = read
    return (kept.pop(subject.name) if subject.name in kept else subject.load(threads) for subject in subjects)
