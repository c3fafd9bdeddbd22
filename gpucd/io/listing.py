"""Nodes and edges with attributes, as GML, GraphML and GEXF list them."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from gpucd.adjacency import Parts
from gpucd.errors import InputError
from gpucd.io.columns import parse_weights, sort_names
from gpucd.io.edges import Weights, from_edges
from gpucd.io.layout import find_weight, refuse_perhaps_weight
from gpucd.io.options import Options
from gpucd.io.text import ask, at_line, locating, quoted

Attributes = dict[str, str]


@dataclass
class Listing:
    nodes: dict[str, Attributes] = field(default_factory=dict)  # by id
    ends: list[str] = field(default_factory=list)  # two ids for each edge
    lines: list[int] = field(default_factory=list)  # of each edge
    one_way: list[bool] | bool | None = None  # None where the file does not say
    values: dict[str, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))  # by attribute and edge
    defaults: Attributes = field(default_factory=dict)  # of edge attributes
    naming: tuple[str, ...] = ()  # the attributes that usually name the nodes in this format
    usual_weight: str = "weight"  # the attribute to take if none is called weight

    def add(self, kind: str, line: int, attributes: Attributes) -> None:
        """A "node" or an "edge"."""
        if kind == "edge":
            if "source" not in attributes or "target" not in attributes:
                raise at_line(line, "an edge needs a source and a target")
            self.add_edge(line, attributes.pop("source"), attributes.pop("target"), attributes)
        elif "id" not in attributes:
            raise at_line(line, "this node has no id")
        elif self.nodes.setdefault(attributes["id"], attributes) is not attributes:
            raise at_line(line, f"two nodes have the id {quoted(attributes['id'])}")

    def add_edge(self, line: int, source: str, target: str, attributes: Attributes) -> None:
        self.ends += source, target
        for name, value in attributes.items():
            self.values[name][len(self.lines)] = value
        self.lines.append(line)

    def names(self, chosen: str | None) -> list[str]:
        """The ids stand in for the format's usual names where those are missing or repeat."""
        for attribute in (chosen,) if chosen else self.naming:
            if are_names(names := [attributes.get(attribute, "") for attributes in self.nodes.values()], chosen):
                return names
        return list(self.nodes)

    def parts(self, options: Options) -> Parts:
        nodes, ends = self._number(options.names)
        one_way = np.array(self.one_way, bool) if isinstance(self.one_way, list) else self.one_way
        return from_edges(nodes, ends, self._weights(options), one_way, options.directed)

    def _number(self, chosen: str | None) -> tuple[Sequence[Hashable], NDArray[np.int32]]:
        nodes, positions = sort_names(self.names(chosen))
        position = dict(zip(self.nodes, positions.tolist(), strict=True))
        try:
            return nodes, np.fromiter(map(position.__getitem__, self.ends), np.int32).reshape(-1, 2)
        except KeyError as error:
            (name,) = error.args
            raise at_line(self.lines[self.ends.index(name) // 2], f"no node has the id {quoted(name)}") from None

    def _weights(self, options: Options) -> Weights | None:
        known = list({**self.values, **self.defaults})
        if options.weight is None or not self.lines:
            return None
        found = find_weight(known, options.weight, "edge attribute")
        name = self.usual_weight if found is None else known[found]
        if name not in known:
            for other, values in self.values.items():
                refuse_perhaps_weight(0, "edge attribute", other, next(iter(values.values())))
            return None
        column, given = np.full(len(self.lines), self.defaults.get(name, "1"), object), self.values[name]
        column[list(given)] = list(given.values())
        with locating(self.lines.__getitem__):
            return Weights(parse_weights(column), f"the attribute {quoted(name)}")


def are_names(names: list[str], chosen: str | None) -> bool:
    """Whether every node has one of its own. If the caller has chosen these, they must."""
    if len(set(names) - {""}) == len(names):
        return True
    if chosen is not None:
        raise InputError(f"not every node has a {chosen!r} of its own; give {ask('names', 'id')}")
    return False
