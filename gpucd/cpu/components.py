"""From genes to links, and connected components. A thread takes one member at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpucd import jit
from gpucd.labelling import Row, number_by_first_node
from gpucd.objective import Arcs, Edges
from gpucd.rng import below
from gpucd.workers import Ticket, Workers, claim

Population = NDArray[np.uint32]  # [members, n]


@jit.helper
def express_member(arcs: Arcs, genes: Row, links: Row) -> None:
    for node in range(len(genes)):
        start = arcs.offsets[node]
        degree = arcs.offsets[node + 1] - start
        links[node] = arcs.neighbours[start + below(genes[node], degree)] if degree else np.uint32(node)


@jit.kernel
def express(ticket: Ticket, arcs: Arcs, genes: Population, links: Population) -> None:
    for member in claim(ticket, len(genes)):
        express_member(arcs, genes[member], links[member])


@jit.helper
def find_roots(links: Row, roots: Row, pending: Row) -> None:
    """Point every node at one node on its component's cycle of links.

    Pointer jumping in place keeps each component connected, and shrinks its cycle until one node points at
    itself. It takes O(log n) passes on any shape, and unlike a walk it has no branch to mispredict. Passes that
    read what they have just written are slow, so the first ones are kept plain.
    """
    n = len(links)
    for node in range(n):
        roots[node] = links[node]
    for place in range(n):  # one pass each way settles a chain in either order
        last = np.uint64(n - 1 - place)
        roots[last] = roots[roots[last]]
    for node in range(n):
        roots[node] = roots[roots[node]]
    count = np.uint64(0)
    for node in range(n):
        second = roots[roots[node]]
        third = roots[node] = roots[second]
        pending[count] = node
        count += np.uint64(second != third)
    while count:
        before, count = count, np.uint64(0)
        for place in range(before):
            node = pending[count] = pending[place]
            second = roots[node] = roots[roots[node]]
            count += np.uint64(second != roots[second])


def decode(workers: Workers, links: Population) -> Population:
    """Label each member's components 0, 1, ... in the order of their first nodes."""
    labels = np.empty_like(links)
    members, n = links.shape
    workers.run(
        _decode,
        links,
        labels,
        items=members,
        work=4 * links.size,
        scratch=lambda: (np.empty(n, np.uint32), np.empty(n, np.uint32)),
    )
    return labels


@jit.kernel
def _decode(ticket: Ticket, links: Population, labels: Population, roots: Row, spare: Row) -> None:
    for member in claim(ticket, len(links)):
        find_roots(links[member], roots, spare)
        number_by_first_node(roots, labels[member], spare)


def overlay(workers: Workers, edges: Edges, first: Population, second: Population) -> Population:
    pieces = np.empty_like(first)
    work = len(first) * (first.shape[1] + 4 * len(edges.tails))
    workers.run(_overlay, edges, first, second, pieces, items=len(first), work=work)
    return pieces


@jit.kernel
def _overlay(ticket: Ticket, edges: Edges, first: Population, second: Population, pieces: Population) -> None:
    for member in claim(ticket, len(first)):
        one, other, parents = first[member], second[member], pieces[member]
        for node in range(len(parents)):
            parents[node] = node
        for edge in range(len(edges.tails)):
            tail, head = edges.tails[edge], edges.heads[edge]
            # Most edges are cut or already joined, so one branch for all that is easy to predict.
            if (one[tail] == one[head]) & (other[tail] == other[head]) & (parents[tail] != parents[head]):
                parents[tail] = parents[head] = unite(parents, tail, head)
        flatten(parents)


@jit.helper
def unite(parents: Row, one: Any, other: Any) -> Any:
    """Join two trees of a forest in which parents come before their children. Returns the root."""
    one, other = _find(parents, one), _find(parents, other)
    root = parents[max(one, other)] = min(one, other)
    return root


@jit.helper
def flatten(parents: Row) -> None:
    for node in range(len(parents)):
        parents[node] = parents[parents[node]]


@jit.helper
def _find(parents: Row, node: Any) -> Any:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node
