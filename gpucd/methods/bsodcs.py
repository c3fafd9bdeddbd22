"""BSODCS, as published.

N. Dakiche, "BSODCS: Bee Swarm Optimization for Detecting Community Structure", WEBIST 2023,
doi:10.5220/0012209300003584. `Swarm` is its Algorithm 1, step by step. Comments give the paper's names.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gpucd.backend import Floats, Matrix, Rows, Spans
from gpucd.errors import check_counts
from gpucd.methods.locus import LocusState, random_genomes, spans
from gpucd.methods.pearson import pearson_neighbourhood
from gpucd.methods.protocol import Batch, Size
from gpucd.objective import Objective
from gpucd.rng import Purpose


@dataclass(frozen=True, kw_only=True)
class Bsodcs:
    """Settings of the bee paper's method. The defaults are the paper's."""

    name: ClassVar[str] = "bsodcs"
    multilevel: ClassVar[bool] = False

    bees: int = 20  # N
    flip: int = 5  # a bee starts n / flip genes away from the reference solution
    limit: int = 3  # the chances that a reference solution gets before a restart
    iterations: int = 50  # itermax
    neighbours: int = 100  # tried by each bee in each iteration; 1 is Algorithm 1 to the letter

    def __post_init__(self) -> None:
        check_counts(self, bees=1, flip=1, limit=0, iterations=1, neighbours=0)

    def size(self, objective: Objective, seconds: float) -> Size:
        return Size(self.bees, rows=self.bees + 1 + LocusState.ROWS)

    def start(self, batch: Batch) -> "Swarm":
        return Swarm(self, batch)


class Swarm(LocusState):
    """The bees of all runs.

    Algorithm 1 only ever asks the taboo list for its best entry, so `best` stands for the list, and is decoded at
    the end. A dancer must beat that entry to become the reference solution, which keeps it from repeating any other.
    """

    def __init__(self, settings: Bsodcs, batch: Batch) -> None:
        super().__init__(batch)  # GenerateInitialSolution, the first entry of TabuList
        self.settings = settings
        self.reference = self.take(self.best, self.runs)  # RefSolution
        self.chances = np.full(batch.runs, settings.limit)  # nbChances
        self.bees = self.backend.empty(batch.runs * settings.bees)
        self._run_of_bee = np.repeat(self.runs, settings.bees)
        self._flips = flip_spans(settings, self.problem.objective.n_nodes, batch.runs)

    def step(self, iteration: int) -> float:
        """The body of the main loop."""
        self.determine_search_space(iteration)
        dance_table = self.explore_neighbourhoods(iteration)
        self.select_reference(dance_table, iteration)
        return (iteration + 1) / self.settings.iterations

    def determine_search_space(self, iteration: int) -> None:
        """Section 3.3: each bee starts from the reference solution, with some genes flipped."""
        self.backend.copy_rows(self.bees, np.arange(len(self.bees)), self.reference, self._run_of_bee)
        self.backend.redraw(self.bees, self.batch.keys(iteration, Purpose.FLIP), self._flips)  # ApplyFlippingStrategies

    def explore_neighbourhoods(self, iteration: int) -> Floats:
        """Section 3.4: each bee searches around its start. Returns the dance table, [runs, bees]."""
        keys, steps = self.batch.keys(iteration, Purpose.LOCAL_SEARCH), self.settings.neighbours
        neighbourhood = self.problem.table(pearson_neighbourhood)  # GenerateNeighborBee draws from it
        # Each bee keeps the better of itself and its neighbour (BestSol), and that is its entry in DanceTable.
        dance_table = self.backend.climb(self.bees, keys, self.batch.member_factors, neighbourhood, steps)
        self.evaluations += self.settings.bees * (1 + steps)
        return dance_table.reshape(self.batch.runs, self.settings.bees)

    def select_reference(self, dance_table: Floats, iteration: int) -> None:
        """Section 3.5. Each run takes one of the three branches."""
        dancers, qualities = self.runs * self.settings.bees + dance_table.argmax(axis=1), dance_table.max(axis=1)
        # The best dancer beats the taboo list, and becomes the reference solution.
        improves = qualities > self.best_quality
        self.adopt(self.runs[improves], self.bees, dancers[improves], qualities[improves])
        # Intensification: while chances are left, one is used up, and the reference solution stays.
        intensifies = ~improves & (self.chances > 0)
        self.chances[intensifies] -= 1
        # Diversification: otherwise a random solution takes its place.
        diversifying = self.runs[~improves & ~intensifies]
        if len(diversifying):
            keys = self.batch.keys(iteration, Purpose.RESTART)[diversifying * self.settings.bees]
            genes, qualities = random_genomes(self.problem, keys, self.batch.factors[diversifying])
            self.evaluations[diversifying] += 1
            self.adopt(diversifying, genes, np.arange(len(diversifying)), qualities)

    def adopt(self, runs: Rows, genes: Matrix, rows: Rows, qualities: Floats) -> None:
        """Make these rows the reference solutions of `runs`, with fresh chances, and enter them in the taboo list."""
        self.backend.copy_rows(self.reference, runs, genes, rows)
        self.chances[runs] = self.settings.limit
        self.record(runs, genes, rows, qualities)


def flip_spans(settings: Bsodcs, n: int, runs: int) -> Spans:
    """The genes that each bee flips (section 3.3).

    The first `flip` bees take every flip-th gene, and the next `flip` take n / flip genes in a row. The
    remainder take each gene with probability 1 / flip.
    """
    flip = settings.flip
    strategy, k = np.divmod(np.tile(np.arange(settings.bees), runs), flip)
    spaced, contiguous = strategy == 0, strategy == 1
    return spans(
        starts=np.select([spaced, contiguous], [k, k * n // flip], 0),
        strides=np.where(spaced, flip, 1),
        stops=np.where(contiguous, (k + 1) * n // flip, n),
        probabilities=np.where(spaced | contiguous, 1, 1 / flip),
    )
