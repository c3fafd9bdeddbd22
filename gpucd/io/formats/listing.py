"""Nodes and edges with attributes, as GML, GraphML and GEXF list them."""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucd.adjacency import Parts
from gpucd.errors import InputError
from gpucd.io.cells import Cells, factorize
from gpucd.io.columns import sort_names
from gpucd.io.edges import Ends, OneWay, Weights, from_edges
from gpucd.io.faults import RowError, ask, at_line, locating, quoted
from gpucd.io.headings import find_weight, refuse_perhaps_weight
from gpucd.io.options import Options
from gpucd.io.weights import parse_weights

Attributes = dict[str, str]

NEEDED = {"node": ("id",), "edge": ("source", "target")}


class Given(NamedTuple):
    """An attribute in a run of nodes or edges."""

    rows: NDArray[np.intp]  # those that have it
    cells: bytes  # its values, each ended by a line feed


@dataclass
class _Column:
    """An attribute of the nodes or of the edges."""

    single: dict[int, str] = field(default_factory=dict)  # by row
    runs: list[Given] = field(default_factory=list)

    def coded(self, size: int, default: str) -> tuple[NDArray[np.int32], list[str]]:
        """Each row's position in a list of the values, which has few repeats if most came in runs."""
        codes, values = np.full(size, -1, np.int32), list(self.single.values())
        codes[list(self.single)] = np.arange(len(values))
        if count := sum(len(run.rows) for run in self.runs):
            found, distinct = factorize(Cells(np.frombuffer(b"".join(run.cells for run in self.runs), np.uint8), count))
            codes[np.concatenate([run.rows for run in self.runs])] = found + len(values)
            values += distinct
        if len(self.single) + count < size:
            codes[codes < 0] = len(values)
            values.append(default)
        return codes, values


@dataclass
class _Table:
    lines: "array[int]" = field(default_factory=lambda: array("q"))  # of each row
    columns: dict[str, _Column] = field(default_factory=lambda: defaultdict(_Column))

    def coded(self, name: str, default: str = "") -> tuple[NDArray[np.int32], list[str]]:
        return self.columns.get(name, _Column()).coded(len(self.lines), default)

    def values(self, name: str) -> list[str]:
        codes, values = self.coded(name)
        return list(map(values.__getitem__, codes.tolist()))


class Listing:
    def __init__(self, naming: tuple[str, ...] = (), usual_weight: str = "weight") -> None:
        self.naming = naming  # the attributes that usually name the nodes in this format
        self.usual_weight = usual_weight  # the attribute to take if none is called weight
        self.one_way: OneWay = None
        self.defaults: Attributes = {}  # of edge attributes
        self._tables = {"node": _Table(), "edge": _Table()}
        self._nodes, self._edges = self._tables.values()

    def count(self, kind: str) -> int:
        """A kind is "node" or "edge"."""
        return len(self._tables[kind].lines)

    def add(self, kind: str, line: int, attributes: Attributes) -> None:
        if not all(map(attributes.__contains__, NEEDED[kind])):
            raise at_line(line, "an edge needs a source and a target" if kind == "edge" else "this node has no id")
        table = self._tables[kind]
        row, columns = len(table.lines), table.columns
        for name, value in attributes.items():
            columns[name].single[row] = value
        table.lines.append(line)

    def add_run(self, kind: str, lines: NDArray[np.int64], attributes: dict[str, Given]) -> None:
        """They follow one that was added singly and has all these attributes, and each has the `NEEDED` ones."""
        table = self._tables[kind]
        for name, given in attributes.items():
            table.columns[name].runs.append(Given(given.rows + len(table.lines), given.cells))
        table.lines.frombytes(lines.tobytes())

    @cached_property
    def ids(self) -> list[str]:
        """Of the nodes, once all are added."""
        ids = self._nodes.values("id")
        if len(set(ids)) < len(ids):
            firsts: dict[str, int] = {}
            row = next(row for row, name in enumerate(ids) if firsts.setdefault(name, row) != row)
            raise at_line(self._nodes.lines[row], f"two nodes have the id {quoted(ids[row])}")
        return ids

    def node_attributes(self) -> list[str]:
        return list(self._nodes.columns)

    def node_values(self, attribute: str) -> list[str]:
        """Empty for a node that lacks it."""
        return self._nodes.values(attribute)

    def pop_edge_attribute(self, name: str, default: str) -> tuple[NDArray[np.int32], list[str]] | None:
        """As positions in a list of values, unless no edge has it."""
        return self._edges.columns.pop(name).coded(self.count("edge"), default) if name in self._edges.columns else None

    def line_of_edge(self, edge: int) -> int:
        return self._edges.lines[edge]

    def names(self, chosen: str | None) -> list[str]:
        """The ids stand in for the format's usual names where those are missing or repeat."""
        ids = self.ids
        for attribute in (chosen,) if chosen else self.naming:
            if are_names(names := self._nodes.values(attribute), chosen):
                return names
        return ids

    def parts(self, options: Options) -> Parts:
        with locating(self.line_of_edge):
            nodes, ends = self._number(options.names)
            return from_edges(nodes, ends, self._weights(options), self.one_way, options.directed)

    def _number(self, chosen: str | None) -> tuple[Sequence[Hashable], Ends]:
        nodes, positions = sort_names(self.names(chosen))
        position = dict(zip(self.ids, positions.tolist(), strict=True))
        sides = [self._edges.coded(side) for side in NEEDED["edge"]]
        found = (np.fromiter(map(position.get, ids, repeat(-1)), np.int32)[codes] for codes, ids in sides)
        ends = np.column_stack(tuple(found))
        if (ends < 0).any():
            edge, side = divmod(int(ends.argmin()), 2)
            codes, ids = sides[side]
            raise RowError(edge, f"no node has the id {quoted(ids[codes[edge]])}")
        return nodes, ends

    def _weights(self, options: Options) -> Weights | None:
        given = {name: column for name, column in self._edges.columns.items() if name not in NEEDED["edge"]}
        known = list({**given, **self.defaults})
        if options.weight is None or not self._edges.lines:
            return None
        found = find_weight(known, options.weight, "edge attribute")
        name = self.usual_weight if found is None else known[found]
        if name not in known:
            for other, column in given.items():
                refuse_perhaps_weight(0, "edge attribute", other, next(iter(column.single.values())))
            return None
        codes, values = given.get(name, _Column()).coded(self.count("edge"), self.defaults.get(name, "1"))
        try:
            weights = parse_weights(np.array(values, object))[codes]
        except RowError:  # again with a value for each edge, to blame the first
            weights = parse_weights(np.array(values, object)[codes])
        return Weights(weights, f"the attribute {quoted(name)}")


def are_names(names: list[str], chosen: str | None) -> bool:
    """Whether every node has one of its own. If the caller has chosen these, they must."""
    if len(set(names) - {""}) == len(names):
        return True
    if chosen is not None:
        raise InputError(f"not every node has a {chosen!r} of its own; give {ask('names', 'id')}")
    return False
