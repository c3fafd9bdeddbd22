"""How well the planted communities of LFR graphs are found, as tables and as docs/nmi-mu.svg."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import metrics

import gpucd
from bench import peers
from bench.common import checked, print_table, timed
from bench.inputs import LFR
from gpucd.plot.figure import save

PLOT = Path("docs/nmi-mu.svg")
MUS = 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8
SMALL, LARGE, HUGE = 1000, 100_000, 1_000_000
SETTINGS = {SMALL: {"max_degree": 50, "min_community": 20, "max_community": 100}, LARGE: LFR, HUGE: LFR}
SEEDS = {SMALL: 10, LARGE: 3, HUGE: 1}


def own(graph: gpucd.Graph, **options: Any) -> Any:
    return checked(graph, gpucd.detect(graph, device="cpu", **options)).labels


def igraph_at_the_fit(graph: gpucd.Graph) -> Any:
    fitted = gpucd.detect(graph, method="leiden", resolution="auto").resolution
    return peers.igraph_leiden(graph, resolution=fitted)(0)()


METHODS: dict[str, Callable[[gpucd.Graph], Any]] = {
    "wolves, auto": partial(own, resolution="auto"),
    "leiden, auto": partial(own, method="leiden", resolution="auto"),
    "wolves": own,
    "igraph Leiden": lambda graph: peers.igraph_leiden(graph)(0)(),
    "igraph at gpucd's fit": igraph_at_the_fit,
    "Infomap": lambda graph: peers.infomap(graph)(0)(),
    "bsodcs": partial(own, method="bsodcs"),
    "gwo-lp": partial(own, method="gwo-lp"),
}
TABLED = list(METHODS)[:6]
PLOTTED = {SMALL: [name for name in METHODS if name != "igraph at gpucd's fit"]}
PLOTTED[LARGE] = PLOTTED[SMALL][:-2]


@cache
def recovery(method: str, n: int, mu: float) -> tuple[float, float]:
    """The mean NMI and AMI, over several graphs."""
    figures = []
    for seed in range(SEEDS[n]):
        graph, truth = gpucd.lfr(n, mu=mu, seed=seed, **SETTINGS[n])
        labels = METHODS[method](graph)
        found = gpucd.compare(graph, labels, truth)
        np.testing.assert_allclose(found.nmi, metrics.normalized_mutual_info_score(truth, labels), atol=1e-9)
        figures.append((found.nmi, found.ami))
    return tuple(np.mean(figures, axis=0))


def cost_rows() -> Iterator[tuple[object, ...]]:
    for n in (LARGE, HUGE):
        graph, truth = gpucd.lfr(n, mu=0.4, **LFR)
        plain, _ = timed(partial(gpucd.detect, graph, method="leiden"), 3)
        auto, result = timed(partial(gpucd.detect, graph, method="leiden", resolution="auto"), 3)
        comparing, found = timed(partial(result.compare, truth), 3)
        peer, ami = timed(partial(metrics.adjusted_mutual_info_score, truth, result.labels), 1)
        np.testing.assert_allclose(found.ami, ami, atol=1e-9)
        yield (
            f"{n:,}",
            f"{plain:.2f} s",
            f"{auto:.2f} s",
            f"{result.resolution:.1f}",
            f"{comparing:.3f} s",
            f"{peer:.2f} s",
        )


def plot() -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 4.2), layout="constrained")
    for axes, (n, names) in zip(figure.subplots(1, 2), PLOTTED.items(), strict=True):
        for name in names:
            style = "s--" if name in ("igraph Leiden", "Infomap") else "o-"
            axes.plot(MUS, [recovery(name, n, mu)[0] for mu in MUS], style, label=name, markersize=4)
        axes.set(title=f"{n:,} nodes", xlabel="mu", ylabel="NMI", ylim=(-0.02, 1.02))
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center")
    save(figure, PLOT)


def main() -> None:
    print_table(["nodes", "`leiden`", "with auto", "resolution", "`compare`", "scikit-learn's AMI"], cost_rows())
    for title, measure, n, mus, names in (
        ("NMI", 0, LARGE, MUS[:5], TABLED),
        ("NMI", 0, HUGE, MUS[:5], TABLED[:2]),
        ("AMI", 1, LARGE, MUS[5:], TABLED),
    ):
        rows = ((name, *(f"{recovery(name, n, mu)[measure]:.5f}" for mu in mus)) for name in names)
        print_table([f"{title}, {n:,} nodes", *(f"mu {mu}" for mu in mus)], rows)
    plot()
