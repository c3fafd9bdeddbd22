"""How a swarm spends its budget, which is counted in passes: the work of visiting every node and arc once.

The constants were fitted on the graphs that the benchmarks mark as tuned.
"""

import math

import numpy as np
from numpy.typing import NDArray

from gpucd.backend import Floats, Rows, work_per_pass
from gpucd.methods.protocol import Batch
from gpucd.objective import Objective

_WORK_PER_SECOND = 2.5e8  # of one thread; it only sizes a population, and the clock ends the search
_WORK = 1.4e6  # times the cube root of a pass, with no time limit
_LEAST_PASSES, _MOST_PASSES = 100, 12_000  # for large graphs, and for tiny ones

_PASSES_PER_SQUARED_MEMBER = 15
_LEAST_MEMBERS, _MOST_MEMBERS = 4, 256
_MOST_CELLS = 2**25  # members x nodes

_PASSES_PER_MEMBER_AND_CYCLE = 8
_LEAST_CYCLES, _MOST_CYCLES = 2, 10
_OVERHEAD = 2  # the cycles that the rest of a member's generation costs as much as

LARGE_GAIN, _GAINING_PASSES = 2e-4, 400  # the least budget, for as long as generations gain this much

# On a graph with little structure, members share so little that their genes hardly shrink it, and gains go on.
_VAGUE_PASSES_PER_CYCLE = 2
_EARLY = 0.5  # of the budget: within it, further generations will tell
_VAGUE_PASSES, _VAGUE_MEMBERS, _VAGUE_CYCLES = 1400, 2, 16
_UNEVEN = 4.5  # the 95th percentile of the weights over their median, beyond which long annealing does not pay
_SMALL_SPREAD = 2e-5  # starts that differ by less leave nothing for a closing cycle to gain


def _has_uneven_weights(objective: Objective) -> bool:
    weights = objective.edges.weights
    if not weights.size:
        return False
    middle, high = np.quantile(weights[:: weights.size // 10_000 + 1], [0.5, 0.95])
    return bool(high > _UNEVEN * middle)


def _passes(objective: Objective, seconds: float, effort: float) -> float:
    work = work_per_pass(objective)
    if math.isfinite(seconds):
        return seconds * _WORK_PER_SECOND / work
    return effort * min(max(_WORK / math.cbrt(work) ** 2, _LEAST_PASSES), _MOST_PASSES)


def population(objective: Objective, seconds: float, effort: float) -> int:
    """The members of a run that has these seconds of one thread, which are infinite with no time limit.

    Members and generations both grow as the root of the budget. An even number suits the threads.
    """
    wanted = math.sqrt(_passes(objective, seconds, effort) / _PASSES_PER_SQUARED_MEMBER)
    return max(2 * round(min(wanted, _MOST_MEMBERS, _MOST_CELLS / max(objective.n_nodes, 1)) / 2), _LEAST_MEMBERS)


class Pace:
    """Each run's budget, in seconds under a time limit and otherwise in work, and the length of its annealing."""

    def __init__(self, batch: Batch, effort: float, work: NDArray[np.int64]) -> None:
        """`work` is the runs' running count."""
        objective = batch.problem.objective
        passes = _passes(objective, batch.seconds, effort)
        self.timed = math.isfinite(batch.seconds)
        self._clock, self._work, self._pass = batch.problem.workers.budget, work, work_per_pass(objective)
        self._started = self._clock.seconds
        self._usual_work = max(passes * self._pass, 1)
        self._effort, self._threads = effort, batch.problem.backend.threads
        self._allowed_work = np.full(batch.runs, float(self._usual_work))
        usual = np.clip(passes / batch.members / _PASSES_PER_MEMBER_AND_CYCLE, _LEAST_CYCLES, _MOST_CYCLES)
        self._usual_cycles = int(usual)
        # Of each member. The first generation is short, which gives an early answer and shows the pace.
        self.cycles = np.full((batch.runs, batch.members), _LEAST_CYCLES)
        self.annealing_work = np.zeros_like(self.cycles)  # for the swarm to fill in
        self.spread = np.zeros(batch.runs)  # of the members' first qualities, until the first generation is judged
        self._may_be_vague = self.timed or not _has_uneven_weights(objective)
        self.vague = np.zeros(batch.runs, bool)
        self.unsettled = np.zeros(batch.runs, bool)  # whether the starts differed, and shared little

    def used(self) -> Floats:
        return np.full(len(self._work), self._clock.seconds - self._started) if self.timed else self._work.astype(float)

    def allowed(self) -> Floats:
        return np.full(len(self._work), self._clock.deadline - self._started) if self.timed else self._allowed_work

    def progress(self) -> Floats:
        """The share of its budget that each run has used."""
        return np.minimum(self.used() / np.maximum(self.allowed(), 1e-9), 1.0)

    def adapt(self, runs: Rows, used_before: Floats, gains: Floats) -> None:
        """Plan the next generation of `runs` from their last."""
        passes_per_cycle = (self.annealing_work[runs] / self.cycles[runs]).min(axis=1) / self._pass
        gaining = gains > LARGE_GAIN
        # Where the starts differed much, the first generation is too short to show that nothing can be gained.
        untried = (self.spread[runs] > LARGE_GAIN) & (self.progress()[runs] > _EARLY)
        shares_little = passes_per_cycle > _VAGUE_PASSES_PER_CYCLE
        self.unsettled[runs] |= shares_little & (self.spread[runs] > _SMALL_SPREAD)
        self.vague[runs], self.spread[runs] = (gaining | untried) & shares_little & self._may_be_vague, 0
        least_passes = np.select([self.vague[runs], gaining], [_VAGUE_PASSES, _GAINING_PASSES], 0)
        self._allowed_work[runs] = np.maximum(self._usual_work, self._effort * least_passes * self._pass)
        self.cycles[runs] = self._affordable(runs, self._wanted(runs), used_before[runs])

    def _wanted(self, runs: Rows) -> NDArray[np.int64]:
        """Where the structure is vague, long annealing does more than crossing: a few members get ever more."""
        cycles, vague = self.cycles[runs], self.vague[runs]
        wanted = np.full_like(cycles, self._usual_cycles)
        wanted[vague] = 1
        wanted[vague, :_VAGUE_MEMBERS] = np.maximum(2 * cycles[vague, :_VAGUE_MEMBERS], _VAGUE_CYCLES)
        return wanted

    def _affordable(self, runs: Rows, wanted: NDArray[np.int64], used_before: Floats) -> Floats:
        """Shorten a generation that, at the pace of the last, would not end within the budget."""
        used, last, planned = self.used()[runs], self.cycles[runs] + _OVERHEAD, wanted + _OVERHEAD
        cost = (used - used_before) * self._length(planned) / self._length(last)
        share = np.clip(0.9 * (self.allowed()[runs] - used) / np.maximum(cost, 1e-9), 0, 1)
        return np.asarray(np.maximum(share[:, None] * planned - _OVERHEAD, np.minimum(wanted, _LEAST_CYCLES)))

    def _length(self, cycles: NDArray[np.int64]) -> Floats:
        """Of each run's generation. On the clock, threads that have nothing to do do not shorten its longest member."""
        longest = cycles.max(axis=1) * self._threads / max(len(cycles), 1) if self.timed else 0
        return np.asarray(np.maximum(cycles.sum(axis=1), longest))
