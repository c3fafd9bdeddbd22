"""python -m bench.wide.peers PEER JOB: a peer does a job of `bench.wide.own`, or that of a command."""

import os
import sys
from pathlib import Path
from typing import Any

from bench.wide import given

# igraph and NetworKit import these if they are installed, which would take them up to two seconds.
_OPTIONAL = "IPython", "ipywidgets", "matplotlib", "networkx", "pandas", "plotly", "seaborn", "sklearn", "tabulate"


class GraphLibrary:
    """The jobs, for any library that has the operations which they call."""

    def __init__(self) -> None:
        sys.modules |= dict.fromkeys(_OPTIONAL)
        self.library = __import__(type(self).__name__.lower())
        with Path("edges.txt").open(encoding="utf-8") as stream:
            first, _, *weight = stream.readline().split()
        self.named, self.weighted = not first.isdigit(), bool(weight)

    def read_graph(self) -> int:
        return self.edges(self.read())

    def graph(self) -> int:
        return self.edges(self.converted())

    def detect(self) -> Any:
        return self.last_labels(self.converted(), [1])

    def many_runs(self) -> Any:
        return self.last_labels(self.converted(), [1] * given.MANY_RUNS)

    def sweep(self) -> Any:
        return self.last_labels(self.converted(), 2 * given.RESOLUTIONS)

    def consensus(self) -> Any:
        """The runs alone."""
        return self.last_labels(self.converted(), [1] * 4)

    def modularity(self) -> float:
        return self.score(self.converted(), given.array("labels").tolist())

    def detect_command(self) -> bool:
        """A label on each line, with no names. Returns whether the nodes are counted as they appear."""
        self.write(self.solve(self.read(), 1), "found.txt")
        return self.renumbers()

    def sweep_command(self) -> Any:
        return self.last_labels(self.read(), 2 * given.RESOLUTIONS)

    def score_command(self) -> float:
        rows = Path("labels.csv").read_text(encoding="utf-8").split()[1:]
        return self.score(self.read(), [int(row.rpartition(",")[2]) for row in rows])

    def converted(self) -> Any:
        from scipy import sparse

        return self.from_edges(sparse.triu(given.matrix(), format="coo"))

    def last_labels(self, graph: Any, resolutions: Any) -> Any:
        for resolution in resolutions:
            labels = self.labels(self.solve(graph, resolution))
        return labels


class NetworKit(GraphLibrary):
    """PLM with refinement."""

    def renumbers(self) -> bool:
        return self.named

    def read(self) -> Any:
        return self.library.graphio.EdgeListReader(" ", 0, continuous=not self.named).read("edges.txt")

    def from_edges(self, edges: Any) -> Any:
        graph = self.library.Graph(edges.shape[0], weighted=self.weighted)
        return graph.addEdges((edges.data, tuple(ends.astype("uint64") for ends in edges.coords)))

    def edges(self, graph: Any) -> int:
        return graph.numberOfEdges()

    def solve(self, graph: Any, resolution: float) -> Any:
        return self.library.community.PLM(graph, refine=True, gamma=resolution).run().getPartition()

    def labels(self, found: Any) -> list[int]:
        return found.getVector()

    def write(self, found: Any, path: str) -> None:
        self.library.community.PartitionWriter().write(found, path)

    def score(self, graph: Any, labels: list[int]) -> float:
        return self.library.community.Modularity().getQuality(self.library.Partition(len(labels), labels), graph)

    def lfr(self) -> int:
        return self.generated().numberOfEdges()

    def lfr_command(self) -> int:
        self.library.graphio.EdgeListWriter(" ", 0).write(graph := self.generated(), "made.txt")
        return graph.numberOfEdges()

    def generated(self) -> Any:
        """With the settings that `gpucd.lfr` takes at that size."""
        n, degree, most_degree, least, most = given.array("settings").tolist()
        generator = self.library.generators.LFRGenerator(n)
        generator.generatePowerlawDegreeSequence(degree, most_degree, -2)
        generator.generatePowerlawCommunitySizeSequence(least, most, -1)
        generator.setMu(0.3)
        return generator.run().getGraph()


class igraph(GraphLibrary):  # noqa: N801
    """Leiden, with two iterations."""

    def last_labels(self, graph: Any, resolutions: Any) -> Any:
        """It has no threads, so a second process makes half of the runs."""
        if (half := len(resolutions) // 2) and not os.fork():
            super().last_labels(graph, resolutions[:half])
            os._exit(0)
        labels = super().last_labels(graph, resolutions[half:])
        if half:
            os.wait()
        return labels

    def renumbers(self) -> bool:
        return self.named or self.weighted

    def read(self) -> Any:
        if self.renumbers():
            return self.library.Graph.Read_Ncol("edges.txt", directed=False)
        return self.library.Graph.Read_Edgelist("edges.txt", directed=False)

    def from_edges(self, edges: Any) -> Any:
        attributes = {"weight": edges.data.tolist()} if self.weighted else {}
        return self.library.Graph(
            edges.shape[0], zip(edges.row.tolist(), edges.col.tolist(), strict=True), edge_attrs=attributes
        )

    def edges(self, graph: Any) -> int:
        return graph.ecount()

    def solve(self, graph: Any, resolution: float) -> Any:
        return graph.community_leiden("modularity", "weight" if self.weighted else None, resolution)

    def labels(self, found: Any) -> list[int]:
        return found.membership

    def write(self, found: Any, path: str) -> None:
        Path(path).write_text("\n".join(map(str, found.membership)), encoding="utf-8")

    def score(self, graph: Any, labels: list[int]) -> float:
        return graph.modularity(labels)


class SciPy:
    def decode(self) -> list[int]:
        import numpy as np
        from scipy import sparse

        genomes = given.array("genomes")
        ones, starts, shape = np.ones(n := genomes.shape[1]), np.arange(n + 1), (n, n)
        links = (sparse.csr_array((ones, genome, starts), shape=shape) for genome in genomes)
        return [sparse.csgraph.connected_components(matrix, directed=False)[0] for matrix in links]


class sklearn:  # noqa: N801
    def compare(self) -> tuple[float, float]:
        """Without AMI, which would take minutes, and without the two modularities."""
        from sklearn import metrics

        both = (labels := given.array("labels")), labels // 3
        return metrics.normalized_mutual_info_score(*both), metrics.adjusted_rand_score(*both)


class scanpy:  # noqa: N801
    def scanpy(self) -> Any:
        import scanpy

        cells = given.cells()
        scanpy.tl.leiden(cells, adjacency=cells.obsp["connectivities"], flavor="igraph", n_iterations=2)
        return cells.obs["leiden"].cat.codes.to_numpy()


class NetworkX:
    def networkx(self) -> list[int]:
        return given.louvain_in_networkx("networkx")


if __name__ == "__main__":
    given.leave(getattr(globals()[sys.argv[1]](), sys.argv[2])())
