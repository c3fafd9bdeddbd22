"""Label propagation. A thread takes one member at a time.

Nodes of an independent set do not see each other, so visiting them in turn equals moving them at once.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpucd import jit
from gpucd.backend import Ballot
from gpucd.cpu.components import Population
from gpucd.labelling import Row
from gpucd.objective import Arcs
from gpucd.workers import Ticket, Workers, claim, stopped


def propagate(workers: Workers, arcs: Arcs, labels: Population, ballot: Ballot) -> None:
    members, n = labels.shape
    workers.run(
        _propagate,
        arcs,
        labels,
        ballot,
        items=members,
        work=members * (n + 20 * len(arcs.neighbours)),
        scratch=lambda: (np.zeros(n, np.int64), np.empty(n, np.bool_)),
    )


@jit.kernel
def _propagate(
    ticket: Ticket,
    arcs: Arcs,
    labels: Population,
    ballot: Ballot,
    tally: NDArray[np.int64],
    unsettled: NDArray[np.bool_],
) -> None:
    for member in claim(ticket, len(labels)):
        row = labels[member]
        for node in range(len(row)):
            unsettled[node] = True
        changed = True
        while changed and not stopped(ticket):
            changed = False
            for node in ballot.nodes:
                if not unsettled[node]:
                    continue
                unsettled[node] = False
                winner = _elect(arcs, ballot.votes, row, node, tally)
                if winner != row[node]:
                    row[node], changed = winner, True
                    for arc in range(arcs.offsets[node], arcs.offsets[node + 1]):
                        unsettled[arcs.neighbours[arc]] = True


@jit.helper
def _elect(arcs: Arcs, votes: NDArray[np.int64], labels: Row, node: Any, tally: NDArray[np.int64]) -> Any:
    """The label with the most votes at `node`. `tally` is all zeros before and after."""
    start, stop = arcs.offsets[node], arcs.offsets[node + 1]
    for arc in range(start, stop):
        tally[labels[arcs.neighbours[arc]]] += votes[arc]
    winner = labels[node]
    most = tally[winner]
    for arc in range(start, stop):
        label = labels[arcs.neighbours[arc]]
        if tally[label] > most:
            winner, most = label, tally[label]
        tally[label] = 0
    return winner
