"""The edges between communities: a random pairing of stubs, whose forbidden edges are switched away."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpucd import jit, rng
from gpucd.errors import SettingsError
from gpucd.generator.seating import Seating
from gpucd.generator.settings import Settings
from gpucd.generator.stubs import Stubs, edges_between, join, lay_out, make_stubs, owner_of, switch
from gpucd.workers import Ticket, Workers, claim, stopped

# With two communities, the last forbidden edges need about ln(stubs) tries for each stub to find each other.
_TRIES_PER_STUB, _LEAST_TRIES = 40, 100_000


def is_roomy(seating: Seating) -> bool:
    """Whether any try removes a forbidden edge with a chance of 1 in 4 or more, so that `link` cannot fail."""
    volumes = np.add.reduceat(seating.outside, seating.starts[:-1], dtype=np.int64)
    return bool(4 * volumes.max() <= volumes.sum() >= 8 * int(seating.outside.max()) ** 2)


def link(settings: Settings, seating: Seating, key: np.uint64, workers: Workers) -> Stubs:
    """A simple graph on the seats, with their external degrees and no edge inside a community."""
    stubs = int(seating.outside.sum(dtype=np.int64))
    graph, done = make_stubs(settings.n, stubs), np.zeros(1, bool)
    communities = np.repeat(np.arange(len(seating.starts) - 1, dtype=np.int32), np.diff(seating.starts))
    workers.run(_link, seating, communities, graph, key, done, items=1, work=50 * stubs + _LEAST_TRIES)
    if not done[0]:
        raise SettingsError(
            f"no simple graph was found with the external degrees of "
            f"{settings.named('mu', 'average_degree', 'max_degree', 'tau1')} between the communities of "
            f"{settings.named('n', 'min_community', 'max_community')}: lower max_degree or max_community"
        )
    return graph


@jit.kernel
def _link(
    ticket: Ticket,
    seating: Seating,
    communities: NDArray[np.int32],
    graph: Stubs,
    key: np.uint64,
    done: NDArray[np.bool_],
) -> None:
    for _ in claim(ticket, 1):
        stubs = lay_out(graph, seating.outside)
        _pair_at_random(ticket, graph, key)
        turn, last_turn = stubs, _TRIES_PER_STUB * stubs + _LEAST_TRIES
        for node in range(len(communities)):
            if stopped(ticket):
                return
            start, stop = seating.starts[communities[node]], seating.starts[communities[node] + 1]
            for stub in range(graph.offsets[node], graph.offsets[node + 1]):
                other = graph.neighbours[stub]
                if start <= other < stop or (other > node and edges_between(graph, np.uint32(node), other) > 1):
                    turn = _mend(ticket, graph, communities, np.uint32(stub), key, turn, last_turn)
                    if turn == last_turn:
                        return
        done[0] = True


@jit.helper
def _pair_at_random(ticket: Ticket, graph: Stubs, key: Any) -> None:
    """Add the stubs two by two. The second takes any earlier stub, and the first that one's former mate."""
    previous = 0
    for node in range(len(graph.offsets) - 1):
        if stopped(ticket):
            return
        for stub in range(np.int64(graph.offsets[node]), np.int64(graph.offsets[node + 1])):
            if stub % 2:
                join(graph, stub - 1, previous, stub, node)
                other = rng.pick(key, stub, stub)
                if other != stub - 1:
                    switch(graph, stub, other)
            previous = node


@jit.helper
def _mend(
    ticket: Ticket, graph: Stubs, communities: NDArray[np.int32], stub: Any, key: Any, turn: Any, last_turn: Any
) -> Any:
    """Give one end of a forbidden edge an allowed mate. If the two stubs left over cannot be joined, go on with them.

    Returns the count of tries.
    """
    while turn < last_turn and not stopped(ticket):
        turn += 1
        bits = rng.pick(key, turn, 2 * len(graph.mates))
        stub, other = graph.mates[stub] if bits % 2 else stub, np.uint32(bits // 2)
        node, partner = owner_of(graph, stub), owner_of(graph, other)
        if communities[node] != communities[partner] and not edges_between(graph, node, partner):
            left_over, node, partner = graph.mates[stub], graph.neighbours[stub], graph.neighbours[other]
            switch(graph, stub, other)
            if communities[node] != communities[partner] and edges_between(graph, node, partner) == 1:
                break
            stub = left_over
    return turn
