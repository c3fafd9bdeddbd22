"""From seats to the finished graph: nodes numbered at random, each community wired, and the rows sorted."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gpucd import jit, rng
from gpucd.generator.seating import Seating
from gpucd.generator.sequences import Counts, offsets_of
from gpucd.generator.stubs import Stubs
from gpucd.generator.within import Workshop, make_workshop, wire
from gpucd.graph import Graph
from gpucd.workers import Ticket, Workers, claim, stopped

Nodes = NDArray[np.int32]


def assemble(seating: Seating, between: Stubs, key: np.uint64, workers: Workers) -> tuple[Graph, Nodes]:
    """The graph, and each node's community."""
    n, sizes = len(seating.inside), np.diff(seating.starts)
    name_key, wire_key = rng.draw(key, np.arange(2))
    names, degrees, truth = np.empty(n, np.int32), np.empty(n, np.int32), np.empty(n, np.int32)
    workers.run(_shuffle, names, name_key, items=1, work=10 * n)
    degrees[names] = seating.inside + seating.outside
    truth[names] = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    offsets = offsets_of(degrees)
    columns, longest = np.empty(offsets[-1], np.int32), int(degrees.max())
    volume = int(np.add.reduceat(seating.inside, seating.starts[:-1], dtype=np.int64).max())
    workers.run(
        _fill_rows,
        seating,
        between,
        names,
        offsets,
        columns,
        wire_key,
        items=len(sizes),
        work=100 * len(columns),
        scratch=lambda: (make_workshop(sizes[0], volume), *np.empty((2, longest + 1), np.int32)),
    )
    pointers = offsets.astype(sparse.get_index_dtype(maxval=len(columns)))
    return Graph.numbered(sparse.csr_array((np.ones(len(columns)), columns, pointers), shape=(n, n))), truth


@jit.kernel
def _shuffle(ticket: Ticket, names: Nodes, key: np.uint64) -> None:
    for _ in claim(ticket, 1):
        for seat in range(len(names)):
            other = rng.pick(key, seat, seat + 1)
            names[seat] = names[other]
            names[other] = seat


@jit.kernel
def _fill_rows(
    ticket: Ticket,
    seating: Seating,
    between: Stubs,
    names: Nodes,
    offsets: Counts,
    columns: Nodes,
    key: np.uint64,
    shop: Workshop,
    found: Nodes,
    buckets: Nodes,
) -> None:
    for community in claim(ticket, len(seating.starts) - 1):
        start, stop = seating.starts[community], seating.starts[community + 1]
        wire(ticket, shop, seating.inside[start:stop], rng.draw(key, community))
        for seat in range(start, stop):
            if stopped(ticket):
                return
            count = _name_neighbours(shop.graph, seat - start, names[start:], found)
            count += _name_neighbours(between, seat, names, found[count:])
            _sort_into(columns[offsets[names[seat]] :], found[:count], len(names), buckets)


@jit.helper
def _name_neighbours(graph: Stubs, node: Any, names: Nodes, found: Nodes) -> Any:
    row = graph.neighbours[graph.offsets[node] : graph.offsets[node + 1]]
    for place in range(len(row)):
        found[place] = names[row[place]]
    return len(row)


@jit.helper
def _sort_into(row: Nodes, found: Nodes, n: int, buckets: Nodes) -> None:
    """Names are random, so one bucket for each leaves little for insertion to do, however long the row."""
    count = len(found)
    scale = (count << 32) // n
    for bucket in range(count + 1):
        buckets[bucket] = 0
    for place in range(count):
        buckets[np.uint64((found[place] * scale >> 32) + 1)] += 1
    for bucket in range(count):
        buckets[bucket + 1] += buckets[bucket]
    for place in range(count):
        own = np.uint64(found[place] * scale >> 32)
        row[np.uint32(buckets[own])] = found[place]
        buckets[own] += 1
    for end in range(1, count):
        name, place = row[end], end
        while place and row[place - 1] > name:
            row[place] = row[place - 1]
            place -= 1
        row[place] = name
