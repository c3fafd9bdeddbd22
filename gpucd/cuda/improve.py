"""Multilevel cycles. All members of a slab go up and down their levels together."""

import numpy as np
from numpy.typing import NDArray

from gpucd import rng
from gpucd.backend import Floats, Genes, Matrix, OnDevice, Schedule, heat_at
from gpucd.cuda import programs, source
from gpucd.cuda.context import Context
from gpucd.cuda.launcher import BLOCK, Struct
from gpucd.cuda.levels import Level, Slab
from gpucd.cuda.programs import Program

_MOST_LEVELS = 64
_PASSES_PER_LEVEL = 3  # what a level's work counts as, so that a budget buys about the cycles that it does on the CPU

# A block takes a member through a level of this much work in about the time that the launches would.
_SMALL_LEVEL = 2**14
# Beyond this, for all members together, launches cost little, and the steps' own kernels fill the GPU better.
_LARGE_LEVEL = 2**24


class Improver:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._loaded: dict[Program, tuple[list[Struct], OnDevice]] = {}

    def __call__(
        self, labels: Matrix, keys: rng.Keys, factors: Floats, schedule: Schedule, genes: Genes | None, ceiling: float
    ) -> tuple[Matrix, NDArray[np.int64]]:
        """The improved labels, as a new matrix, and each member's work."""
        slab, improved = Slab(self._context, keys, factors, ceiling), self._context.empty(len(labels))
        self._context.copy(improved, labels)
        base = finest = slab.finest(improved)
        work = np.zeros(len(labels), np.int64)
        if genes is not None:
            slab.enrol(finest.firsts)
            base = slab.contract(finest, genes.groups, is_base=True) or finest
            slab.launch("flip", base, thresholds=self._context.upload(genes.flips))
            work += 2 * finest.work

        # Members with fewer cycles start later, so that all end with the same plain one.
        best, most = self._context.cupy.empty(base.cells, np.uint32), int(schedule.cycles.max())
        for left in range(most - 1, -1, -1):
            last = schedule.cycles - 1
            cycle, is_hot = np.maximum(last - left, 0), bool(schedule.heat and left)
            slab.set_chance(
                rng.draw(keys, cycle), heat_at(schedule.heat, cycle, np.maximum(last, 1)) if is_hot else None
            )
            taking_part = last >= left
            unsettled = taking_part & (is_hot | ((cycle == 0) & (not schedule.settled)))
            roster = self._roster(taking_part)
            work += self._cycle(slab, base, roster, unsettled, is_hot) + _PASSES_PER_LEVEL * base.work * taking_part
            slab.enrol(roster)
            slab.launch("judge_cycle", base)
            slab.launch("copy_labels", base, target=best)
        base.update(labels=best)
        if base is finest:
            return best.reshape(labels.shape), work
        self._descend(slab, finest, base)
        return improved, work

    def _cycle(
        self, slab: Slab, base: Level, roster: OnDevice, unsettled: NDArray[np.bool_], is_hot: bool
    ) -> NDArray[np.int64]:
        """Go up from `base` and down again. Returns each member's work on the levels above it."""
        moves = programs.HOT_SWEEP if is_hot else programs.MOVES_UP
        if unsettled.any():
            slab.enrol(self._roster(unsettled))
            self._run(slab, base, moves)
        levels = [base]
        while len(levels) < _MOST_LEVELS:
            level = levels[-1]
            slab.enrol(roster if level is base else level.firsts)
            self._run(slab, level, programs.refinement(keeps_large=level is base and not is_hot))
            if (coarse := slab.contract(level, slab.groups)) is None:
                break
            self._run(slab, coarse, moves)
            levels.append(coarse)
        work = _PASSES_PER_LEVEL * sum((level.work for level in levels[1:]), np.zeros(slab.members, np.int64))
        while len(levels) > 1:
            coarse = levels.pop()
            self._descend(slab, levels[-1], coarse)
        return work

    def _descend(self, slab: Slab, level: Level, coarse: Level) -> None:
        slab.enrol(coarse.firsts)
        slab.launch("hand_down", level, coarse=coarse.struct, parents=level.parents)
        self._run(slab, level, programs.MOVES_DOWN)

    def _roster(self, chosen: NDArray[np.bool_]) -> OnDevice:
        return self._context.upload(np.cumsum(np.append(0, chosen), dtype=np.int64))

    def _run(self, slab: Slab, level: Level, program: Program) -> None:
        """Take the enrolled members through a program: a block for each, or else the whole grid for each step."""
        passes, on_device = self._load(program)
        total = level.work.sum()
        share = total / self._context.gpu.multiprocessors  # each has the registers for one such block
        if total <= _LARGE_LEVEL and level.work.max() <= max(_SMALL_LEVEL, share):
            steps = {"program": on_device, "length": len(program)}
            self._context.launch("take_steps", slab.members * BLOCK, level=level.struct, space=slab.space, **steps)
            return
        for instruction, rules in zip(program, passes, strict=True):
            slab.launch(f"step_{instruction.step}", level, rules=rules)

    def _load(self, program: Program) -> tuple[list[Struct], OnDevice]:
        if program not in self._loaded:
            pack, steps = self._context.gpu.launcher.pack, source.steps()
            passes = [pack("Pass", rules._asdict() | {"step": steps.index(rules.step)}) for rules in program]
            words = np.concatenate([rules.value.view(np.int64) for rules in passes])
            self._loaded[program] = passes, self._context.upload(words)
        return self._loaded[program]
