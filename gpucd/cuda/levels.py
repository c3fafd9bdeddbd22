"""The levels of a slab of members, side by side, and the scratch space that they share. See level.cuh."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpucd import rng
from gpucd.backend import GUMBEL, VISIT, Floats, Matrix, OnDevice
from gpucd.cuda.context import Context
from gpucd.cuda.launcher import WARP, Struct
from gpucd.objective import pull_of

_LEDGER = 3 * WARP
_SCRATCH = {
    np.uint8: ("awake", "joined"),
    np.uint32: ("moves", "best_labels", "groups"),
    np.float32: ("gains",),
    np.int64: ("strengths", "own_weights"),
    np.uint64: ("bids", "locks"),
}


class Level:
    """The fields of a `Level` on the device, as they become known, and what the host keeps of it."""

    work: NDArray[np.int64]  # [members]: of visiting every node and arc once
    parents: OnDevice  # uint32 [cells]: each node's node on the next level

    def __init__(self, context: Context, firsts: OnDevice, on_host: NDArray[np.int64], depth: int) -> None:
        self.nodes, self.cells, self.depth = np.diff(on_host), int(on_host[-1]), depth
        self.firsts, self.tiles = firsts, 0
        self._launcher = context.gpu.launcher
        self._fields: dict[str, Any] = dict.fromkeys(field.name for field in self._launcher.fields("Level"))
        self.update(
            members=len(self.nodes),
            cells=self.cells,
            depth=depth,
            shared_arcs=0,
            firsts=firsts,
            owners=context.cupy.empty(self.cells, np.uint32),
            sizes=context.cupy.zeros((self.cells, context.sides), np.int64),
        )

    def update(self, **fields: object) -> None:
        self._fields |= fields
        self.struct: Struct = self._launcher.pack("Level", self._fields)

    @property
    def threads(self) -> int:
        return max(self.cells, WARP * self.tiles)


class Slab:
    """Members that share each launch."""

    def __init__(self, context: Context, keys: rng.Keys, factors: Floats, ceiling: float) -> None:
        """Coarse graphs that would take the device's memory pool past `ceiling` bytes raise MemoryError."""
        self.context, self.members, self._ceiling = context, len(keys), ceiling
        empty, zeros = context.cupy.empty, context.cupy.zeros
        cells, arcs = self.members * context.n, self.members * 2 * context.n_edges
        self._used_slots = empty(arcs, np.uint32)
        self._fields = {
            "sides": context.sides,
            "pair_unit": context.objective.scale.pair_unit,
            "pulls": context.upload(pull_of(context.objective.scale, factors)),
            "gumbel": context.upload(GUMBEL),
            "books": zeros((self.members, len(context.gpu.launcher.fields("Book"))), np.int64),
            "ledgers": zeros((self.members, _LEDGER), np.int64),
            "table_keys": zeros(arcs + arcs // 2, np.uint32),
            "table_weights": zeros(arcs + arcs // 2, np.int64),
            "totals": empty((cells, context.sides), np.int64),
            "shifts": empty((cells, 3), np.int64),
            **{name: zeros(cells, dtype) for dtype, names in _SCRATCH.items() for name in names},
        }
        self.groups = self._fields["groups"]
        self.set_chance(keys, None)

    def set_chance(self, keys: rng.Keys, heats: Floats | None) -> None:
        chance = {"keys": self.context.upload(keys), "heats": None if heats is None else self.context.upload(heats)}
        self.space = self.context.gpu.launcher.pack("Space", self._fields | chance)

    def enrol(self, roster: OnDevice) -> None:
        """The next launches apply to the members that have a place in `roster`, which is like a level's firsts."""
        self.context.launch("enrol", self.members, space=self.space, roster=roster, members=self.members)

    def launch(self, kernel: str, level: Level, **arguments: object) -> None:
        self.context.launch(kernel, level.threads, level=level.struct, space=self.space, **arguments)

    def finest(self, labels: Matrix) -> Level:
        """The graph itself for every member. The level works on `labels` in place."""
        context, firsts = self.context, np.arange(self.members + 1) * self.context.n
        level = Level(context, context.upload(firsts), firsts, 0)
        degrees = self._counts(level)
        context.launch("lay_out", level.cells, level=level.struct, degrees=degrees)
        arcs = {"neighbours": context.graph["neighbours"], "weights": context.graph["arc_weights"]}
        self._place_rows(level, degrees, labels=labels, shared_arcs=2 * context.n_edges, **arcs)
        return level

    def contract(self, level: Level, groups: OnDevice, *, is_base: bool = False) -> Level | None:
        """The next level of the enrolled members, or None if all have reached their tops. It enrols its own.

        With `is_base`, even a member whose groups are single nodes goes on.
        """
        context, empty, zeros = self.context, self.context.cupy.empty, self.context.cupy.zeros
        grouping, counts = {"groups": groups, "group_firsts": zeros(level.cells, np.uint32)}, self._counts(level)
        self.launch("find_group_firsts", level, **grouping)
        self.launch("count_groups", level, counts=counts, is_base=is_base, **grouping)
        numbers, firsts = context.cupy.cumsum(counts), empty(self.members + 1, np.int64)
        self._read_at_firsts(level, numbers, firsts)
        if not (on_host := firsts.get())[-1]:
            return None
        coarse = Level(context, firsts, on_host, level.depth + 1)
        coarse.update(labels=empty(coarse.cells, np.uint32))
        level.parents, volumes, degrees = empty(level.cells, np.uint32), self._counts(coarse), self._counts(coarse)
        labelling = {"coarse": coarse.struct, "label_firsts": zeros(level.cells, np.uint32), "volumes": volumes}
        self.enrol(firsts)
        self.launch("adopt", level, numbers=numbers, parents=level.parents, **grouping, **labelling)
        self.launch("label_groups", level, **labelling)

        tables = {"keys_before": self._arc_offsets(volumes), "used_slots": self._used_slots}
        self.launch("tally_groups", level, coarse=coarse.struct, parents=level.parents, degrees=degrees, **tables)
        arcs = self._place_rows(coarse, degrees)
        if context.cupy.get_default_memory_pool().used_bytes() + 12 * arcs > self._ceiling:
            raise MemoryError
        coarse.update(neighbours=empty(arcs, np.uint32), weights=empty(arcs, np.int64))
        self.launch("fill_rows", coarse, **tables)
        return coarse

    def _place_rows(self, level: Level, degrees: OnDevice, **fields: object) -> int:
        """Give each row its arcs' places and its tiles. Returns where the arcs end."""
        context, empty = self.context, self.context.cupy.empty
        tiles, bounds = empty(level.cells + 1, np.int64), empty((2, self.members + 1), np.int64)
        context.launch("count_tiles", level.cells + 1, degrees=degrees, tiles=tiles, cells=level.cells)
        before = {"arcs_before": self._arc_offsets(degrees), "tiles_before": context.cupy.cumsum(tiles)}
        for row, running in enumerate(before.values()):
            self._read_at_firsts(level, running, bounds[row : row + 1])
        arcs, tiles = bounds.get()
        level.work, level.tiles = np.diff(arcs) + VISIT * level.nodes, int(tiles[-1])
        level.update(tile_cells=empty(level.tiles, np.uint32), **before, **fields)
        context.launch("list_tiles", level.cells, level=level.struct)
        return int(arcs[-1])

    def _counts(self, level: Level) -> OnDevice:
        return self.context.cupy.zeros(level.cells + 1, np.int64)

    def _arc_offsets(self, counts: OnDevice) -> OnDevice:
        """Unlike the numbers of cells and tiles, these can pass 2^32."""
        return self.context.cupy.cumsum(counts)

    def _read_at_firsts(self, level: Level, values: OnDevice, found: OnDevice) -> None:
        places = {"firsts": level.firsts, "members": self.members}
        self.context.launch("read_at_firsts", self.members + 1, values=values, found=found, **places)
