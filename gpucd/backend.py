"""The whole-population operations that the methods are written over.

A population is a matrix of uint32 [members, n] that stays on the device. It holds one of:

- genes: 32-bit fractions of one. Node i links to its neighbour number floor(gene * degree), or to itself if it
  has none. Any bits are thus a valid locus genome, and a gene is also a wolf's coordinate.
- links: the node that each gene picks.
- labels: a number below n for each community. Which number is the backend's choice.

Everything else, one value per member or per run, is a NumPy array on the host. Every backend gives the same
genes, partitions and qualities, to the bit, except that `improve` may search in the backend's own way.
"""

from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gpucd.jit import helper
from gpucd.objective import Objective
from gpucd.rng import Keys

OnDevice: TypeAlias = Any  # an array of the backend's own kind, which only the backend looks into
Matrix: TypeAlias = Any  # a population, on the device
Rows = NDArray[np.int64]
Floats = NDArray[np.float64]

MOST_CHANGES = 2  # the genes that one neighbour can change
_COLDEST = 0.2  # see Schedule
VISIT = 8  # work is counted in arcs read, and coming to a node costs as much as this many

NOISE_BITS = 10
# The best of gain + temperature * Gumbel noise is a draw from the Boltzmann distribution. Single precision hides
# the last bits, in which machines' logarithms differ.
GUMBEL = -np.log(-np.log((np.arange(2**NOISE_BITS) + 0.5) / 2**NOISE_BITS)).astype(np.float32).astype(np.float64)


@helper
def heat_at(heat: float, cycle: Any, last: Any) -> Any:
    """Of a cycle before the last."""
    return heat * (1 - (1 - _COLDEST) * cycle / last)


def work_per_pass(objective: Objective) -> int:
    """The work of visiting every node and reading every arc once."""
    return max(len(objective.arcs.neighbours) + VISIT * objective.n_nodes, 1)


class Spans(NamedTuple):
    """The genes start, start + stride, ... below stop, each taken by chance. All are int64 [members]."""

    starts: NDArray[np.int64]
    strides: NDArray[np.int64]
    stops: NDArray[np.int64]
    thresholds: NDArray[np.int64]  # see rng.threshold


class Hunt(NamedTuple):
    """How a wolf's gene moves: three stages in one pass. The chances are thresholds, see rng.threshold."""

    a: float  # 1. to the mean of X_L = L - A |C L - X| over the leaders, with A = 2 a r1 - a and C = 2 r2
    crossover: int  # 2. by this chance, back to its old value
    mutation: int  # 3. by this chance, to a random value


class Neighbourhood(NamedTuple):
    """How a local search makes a neighbour of a genome.

    Each member goes round its genes, from a random start with a random stride. Any one neighbour is thus as
    likely to change one gene as another, but no gene gets a second turn before all have had their first.
    """

    changes: int  # the genes that a neighbour redraws, from 1 to MOST_CHANGES
    # uint32 [arcs]: a drawn neighbour stands if 32 random bits do not pass its entry; empty for even odds
    roulette: OnDevice


class Ballot(NamedTuple):
    """The votes of label propagation, and the order in which nodes count them."""

    votes: OnDevice  # int64 [arcs]: positive, and the same in both directions
    nodes: OnDevice  # uint32 [n]: independent sets, one after the other
    set_offsets: OnDevice  # uint32 [sets + 1]


class Schedule(NamedTuple):
    """The multilevel cycles of each member: an annealing, or, with no heat, plain cycles.

    With heat, each level gets one sweep on the way up, in which a node draws its community from the Boltzmann
    distribution of the gains, at a temperature of heat * the weight of its arcs. The heat falls evenly from
    cycle to cycle, towards a fifth of what it was, and the last cycle is plain.
    """

    cycles: NDArray[np.int64]  # [members]
    heat: float = 0.0
    settled: bool = False  # whether the labels come straight from a cycle, which makes the first local moves idle


class Genes(NamedTuple):
    """The groups of nodes that each member's cycles move as wholes."""

    groups: Matrix  # labels; a group starts in the community of its first node
    flips: NDArray[np.int64]  # [members]: the chance that a community first falls into its groups; see rng.threshold


class Improved(NamedTuple):
    """Filled in as members finish, so that an operation that is cut off leaves those."""

    qualities: Floats  # [members]
    work: NDArray[np.int64]  # [members]: see VISIT

    @classmethod
    def none_of(cls, members: int) -> "Improved":
        return cls(np.full(members, -np.inf), np.zeros(members, np.int64))


class Backend(Protocol):
    """The operations on one device, for one objective. Any of them may raise `OutOfTime`."""

    device: str  # "cpu" or "cuda:0"
    threads: int  # the CPU threads that it is worth, when a time limit sizes a search

    def usable_bytes(self, free_on_host: int, one_run: int) -> int:
        """The memory that a search may take by default, given what a single run needs."""

    def footprint(self, runs: int, members: int, rows: int) -> int:
        """The bytes for `runs` runs that each keep `rows` rows and search with `members` members."""

    def multilevel_footprint(self, runs: int, members: int, rows: int) -> int:
        """As `footprint`, for a search with `improve`, `overlay` and `merge`."""

    def grant(self, runs: int, spare_bytes: int) -> None:
        """Say how many runs go side by side, and what their search may take beyond its footprint."""

    def upload(self, array: NDArray[Any]) -> OnDevice: ...

    def download(self, array: OnDevice) -> NDArray[Any]: ...

    def empty(self, members: int) -> Matrix: ...

    def copy_rows(self, target: Matrix, target_rows: Rows, source: Matrix, source_rows: Rows) -> None:
        """target[target_rows] = source[source_rows], between two matrices. The target rows are distinct."""

    def redraw(self, genes: Matrix, keys: Keys, spans: Spans) -> None:
        """Give the genes of each member's span new random values."""

    def hunt(self, moved: Matrix, genes: Matrix, leaders: Rows, keys: Keys, rule: Hunt) -> None:
        """Write each wolf's next position to `moved`. `leaders` holds three rows for each pack, [packs, 3]."""

    def express(self, genes: Matrix) -> Matrix:
        """The links of these genes."""

    def components(self, links: Matrix) -> Matrix:
        """Decode: label the connected components of each member's links."""

    def split(self, labels: Matrix) -> Matrix:
        """Label the connected pieces of each member's communities."""

    def score(self, labels: Matrix, factors: Floats) -> Floats:
        """Each member's quality, at its own factor."""

    def climb(self, genes: Matrix, keys: Keys, factors: Floats, neighbourhood: Neighbourhood, steps: int) -> Floats:
        """Make `steps` neighbours of each member in turn, keep those that are no worse, and score the result."""

    def propagate(self, labels: Matrix, ballot: Ballot) -> None:
        """Give each node the label with the most votes among its neighbours, until nothing changes.

        A tie keeps the node's own label, or else goes to the first neighbour.
        """

    def improve(
        self, labels: Matrix, keys: Keys, factors: Floats, schedule: Schedule, genes: Genes | None, improved: Improved
    ) -> None:
        """Take each member through its cycles, and keep the best that one of them ended with.

        A cycle makes local moves, refines the communities into groups and contracts those, level after level,
        and makes local moves again on the way down. Plain cycles never lower the quality. With `genes`, the
        cycles run on the graph of the groups, and single nodes move only at the end.
        """

    def overlay(self, first: Matrix, second: Matrix) -> Matrix:
        """Label the connected pieces of what each pair of partitions agrees on."""

    def merge(self, labels: Matrix, others: Matrix, factors: Floats) -> Floats:
        """Give each member the other's communities in the blocks where these are no worse, and score it.

        A block is a smallest set of nodes that is made of whole communities in both partitions.
        """
