"""A partition: the nodes of a small graph, or the graph of a large one's communities."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gpucd import display
from gpucd.backend import Floats
from gpucd.graph import Graph
from gpucd.plot.figure import INK, PLAIN
from gpucd.plot.layout import arrange

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_NODES = 300
MOST_COMMUNITIES = 40

_MOST_NUMBERED = 130  # nodes whose short names are written inside them
_MOST_NAMED = 20  # nodes whose long names are written below them; of more, only each community's hub is named
_LINKS_EACH = 3  # a community's heaviest links, which are drawn

# For the largest communities. The rest take paler versions in turn.
_FILLS = (
    *("#5B9BD5", "#EE8B3C", "#56B881", "#D982B5", "#F2CF4A", "#9887D6"),
    *("#D9605A", "#66CDD6", "#B08B66", "#A9C858", "#9AA3AD", "#3F8F9B"),
)


def draw_communities(axes: Axes, graph: Graph, labels: NDArray[np.int32]) -> str:
    """For labels with 0 for the largest community. Directions are not shown. Returns a caption."""
    axes.set_axis_off()
    axes.set_aspect("equal")
    if not graph.n_nodes:
        return "no nodes"
    return (_draw_nodes if graph.n_nodes <= MOST_NODES else _draw_quotient)(axes, graph, labels)


def _draw_nodes(axes: Axes, graph: Graph, labels: NDArray[np.int32]) -> str:
    n, linked = graph.n_nodes, graph.adjacency.toarray() > 0
    linked, inside = np.triu(linked | linked.T, 1), labels == labels[:, None]
    # A community needs room in proportion to its nodes, and others keep that far away.
    reach = 0.33 * np.sqrt(np.bincount(labels))[labels]
    radii = np.full(n, 0.26)
    centres = arrange(linked.astype(np.float64), 1.15 * radii, ~inside * (reach + reach[:, None]) * min(n / 60, 1.3))
    fills, (tails, heads) = _fills(labels), np.nonzero(linked)
    faint = min(1.0, (400 / max(len(tails), 1)) ** 0.5)
    between = ~inside[tails, heads]
    _draw_lines(axes, centres, tails[between], heads[between], colors="#808080", linewidths=0.5, alpha=0.5 * faint)
    tails, heads = tails[~between], heads[~between]
    _draw_lines(axes, centres, tails, heads, colors=0.85 * fills[tails], linewidths=0.9, alpha=0.85 * faint)
    names = [display.shortened(node, 16) for node in graph.nodes]
    _draw_discs(axes, centres, radii, fills)
    caption, are_short = display.communities(int(labels.max()) + 1), max(map(len, names)) <= 3
    if n <= (_MOST_NUMBERED if are_short else _MOST_NAMED):
        _write(axes, centres, radii, names, inside=are_short)
        return caption
    by_degree = np.argsort(-(linked.sum(axis=0) + linked.sum(axis=1)), kind="stable")
    hubs = by_degree[np.unique(labels[by_degree], return_index=True)[1]][:_MOST_NAMED]
    _write(axes, centres[hubs], 0 * radii[hubs], [names[hub] for hub in hubs], inside=False)
    return f"{caption}, named by their nodes of highest degree"


def _draw_quotient(axes: Axes, graph: Graph, labels: NDArray[np.int32]) -> str:
    sizes = np.bincount(labels)
    # Specks beside the largest would only be clutter.
    count = int(np.count_nonzero(sizes[:MOST_COMMUNITIES] >= sizes[0] / 100))
    edges = graph.adjacency.tocoo()
    tails, heads = (np.minimum(labels, count)[ends] for ends in edges.coords)
    relative = edges.data / edges.data.max(initial=0) if edges.nnz else edges.data
    weights = sparse.coo_array((relative, (tails, heads)), shape=(count + 1, count + 1)).toarray()[:count, :count]
    weights += weights.T
    np.fill_diagonal(weights, 0)
    drawn = (weights > 0) & (weights >= np.sort(weights)[:, -min(_LINKS_EACH, count), None])
    drawn = np.triu(drawn | drawn.T)
    strengths = weights / (weights.max() or 1)

    radii = 0.5 * np.sqrt(sizes[:count] / sizes[0])
    centres = arrange(drawn * (radii + radii[:, None] + 1.3 - 0.6 * np.sqrt(strengths)), radii + 0.14)
    _draw_lines(axes, centres, *np.nonzero(drawn), colors="#8c8c8c", linewidths=0.3 + 4 * strengths[drawn], alpha=0.55)
    _draw_discs(axes, centres, radii, _fills(np.arange(count)))
    _write(axes, centres, radii, list(map(str, range(count))), inside=True)
    which = display.communities(len(sizes))
    if count < len(sizes):
        which = f"the {count} largest of {which}, with {sizes[:count].sum() / graph.n_nodes:.0%} of the nodes"
    return f"{which}\narea: nodes; lines: each one's {_LINKS_EACH} heaviest links"


def _fills(labels: NDArray[Any]) -> Floats:
    from matplotlib.colors import to_rgba_array

    turn, place = np.divmod(labels, len(_FILLS))
    paleness = np.array([0, 0.5, 0.25, 0.7])[turn % 4, None]
    return np.asarray(to_rgba_array(_FILLS)[place, :3] * (1 - paleness) + paleness)


def _draw_lines(axes: Axes, centres: Floats, tails: NDArray[np.intp], heads: NDArray[np.intp], **style: Any) -> None:
    from matplotlib.collections import LineCollection

    if len(tails):
        axes.add_collection(LineCollection(list(np.stack([centres[tails], centres[heads]], 1)), zorder=1, **style))


def _draw_discs(axes: Axes, centres: Floats, radii: Floats, fills: Floats) -> None:
    from matplotlib.collections import PatchCollection
    from matplotlib.patches import Circle

    discs = [Circle(centre, radius) for centre, radius in zip(centres.tolist(), radii.tolist(), strict=True)]
    axes.add_collection(PatchCollection(discs, facecolors=fills, edgecolors=0.6 * fills, linewidths=0.5, zorder=2))
    low, high = (centres - radii[:, None]).min(axis=0), (centres + radii[:, None]).max(axis=0)
    half = np.maximum(0.52 * (high - low), 6 * radii.max())  # so that a few discs do not fill the page
    (left, bottom), (right, top) = (low + high) / 2 - half, (low + high) / 2 + half
    axes.set(xlim=(left, right), ylim=(bottom, top))


def _write(axes: Axes, centres: Floats, radii: Floats, names: list[str], *, inside: bool) -> None:
    from matplotlib.patheffects import withStroke

    box = axes.get_position(original=True).transformed(axes.figure.transFigure)
    points = 72 / axes.figure.dpi * min(box.width / np.ptp(axes.get_xlim()), box.height / np.ptp(axes.get_ylim()))
    letters = max(2, *map(len, names))
    for (x, y), radius, name in zip(centres.tolist(), radii.tolist(), names, strict=True):
        style: dict[str, Any] = {"ha": "center", "zorder": 3, "in_layout": False, **PLAIN}
        size = min(2.7 * radius * points / letters, 8)
        if inside and size >= 3.5:
            axes.text(x, y, name, va="center_baseline", color="black", fontsize=size, **style)
        else:
            halo = [withStroke(linewidth=2, foreground="white")]
            place = "top" if radius else "center_baseline"
            axes.text(x, y - radius, name, va=place, color=INK, fontsize=5 if inside else 7, path_effects=halo, **style)
