"""python -m bench.wide.own JOB: one call of the library, on the files of `bench.wide.folder` in the current folder."""

import sys
from typing import Any

import gpucd
from bench.wide import given


def read_graph() -> int:
    return gpucd.read_graph("edges.txt").n_edges


def graph() -> int:
    return gpucd.Graph(given.matrix()).n_edges


def detect() -> Any:
    return gpucd.detect(given.matrix(), method="leiden").labels


def wolves() -> Any:
    return gpucd.detect(given.matrix()).labels


def sets_and_frame() -> Any:
    result = gpucd.detect(given.matrix(), method="leiden")
    assert len(result.communities()) == result.n_communities
    return result.to_frame()["community"].to_numpy()


def many_runs() -> Any:
    return gpucd.detect(given.matrix(), method="leiden", runs=given.MANY_RUNS).run_labels[-1]


def sweep() -> Any:
    return gpucd.sweep(given.matrix(), given.RESOLUTIONS, runs=2, method="leiden").at(1).run_labels[-1]


def consensus() -> Any:
    result = gpucd.detect(given.matrix(), method="leiden", runs=4)
    result.stability()
    return result.consensus().labels


def modularity() -> float:
    return gpucd.modularity(given.matrix(), given.array("labels"))


def compare() -> tuple[float, float]:
    found = gpucd.compare(given.matrix(), labels := given.array("labels"), labels // 3)
    return found.nmi, found.ari


def decode() -> Any:
    return gpucd.decode(given.array("genomes")).max(axis=1) + 1


def lfr() -> int:
    return gpucd.lfr(len(given.array("labels")))[0].n_edges


def scanpy() -> Any:
    gpucd.integrations.scanpy.cluster(cells := given.cells(), method="leiden")
    return cells.obs["gpucd"].cat.codes.to_numpy()


def networkx() -> Any:
    return given.louvain_in_networkx("gpucd")


if __name__ == "__main__":
    given.leave(globals()[sys.argv[1]]())
