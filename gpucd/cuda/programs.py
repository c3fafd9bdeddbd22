"""The order of the steps in local moves and in refinement. The steps are in cuda_kernels/."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple


class Pass(NamedTuple):
    """A step, and the rules of the pass that it belongs to."""

    step: str = ""
    begins: bool = True  # whether it is the first step of its pass
    number: int = 0  # gives each pass of a level its own random numbers
    slack: float = 0.0  # phi: a node is a candidate if its move keeps more than 1 - phi of its score
    turn: int = 0
    turns: int = 0  # under heat, the passes among which the nodes are shared out
    locks: bool = False  # whether a community lets only one node enter or leave, so that every move gains
    restores: bool = False  # whether a member that is below its best labels then goes back to them
    refines: bool = False
    keeps_large: bool = False  # whether large communities are contracted whole


Program = tuple[Pass, ...]

# The slack of each pass but the last, which has locks. On a grid, borders need this many passes to straighten.
_UP = 0.75, 0.75, 0.75, 0.25, 0.25, 0.25, 0.1, 0.1, 0, 0, 0, 0
_DOWN = 0.5, 0.25, 0.25, 0.1, 0.1, 0.1, 0, 0, 0, 0, 0, 0
_TURNS = 2
_ROUNDS = 4  # of refinement

_FIRST_UP, _FIRST_DOWN, _FIRST_ROUND = 100, 200, 300  # pass numbers
_CHOOSE = "choose_short choose_tiles choose_hubs"


def _steps(names: str, rules: Pass) -> Iterator[Pass]:
    return (rules._replace(step=name, begins=not place) for place, name in enumerate(names.split()))


def _local_moves(slacks: tuple[float, ...], first: int) -> Iterator[Pass]:
    yield from _steps("wake sum_totals commit accept", Pass())
    for place, slack in enumerate(slacks):
        rules = Pass(number=first + place, slack=slack, restores=not any(slacks[place + 1 :]))
        yield from _steps(f"{_CHOOSE} nominate weigh_again decide account commit judge keep_best", rules)
    rules = Pass(number=first + len(slacks), locks=True, restores=True)
    yield from _steps(f"{_CHOOSE} nominate decide account commit judge keep_best", rules)


def _hot_sweep() -> Iterator[Pass]:
    yield from _steps("wake sum_totals sum_strengths", Pass())
    for turn in range(_TURNS):
        rules = Pass(number=_FIRST_UP + turn, turn=turn, turns=_TURNS)
        yield from _steps(f"call_turn {_CHOOSE} nominate weigh_again decide account commit accept", rules)


MOVES_UP: Program = tuple(_local_moves(_UP, _FIRST_UP))
MOVES_DOWN: Program = tuple(_local_moves(_DOWN, _FIRST_DOWN))
HOT_SWEEP: Program = tuple(_hot_sweep())


@cache
def refinement(*, keeps_large: bool) -> Program:
    rounds = (Pass(number=_FIRST_ROUND + place, refines=True) for place in range(_ROUNDS))
    joining = (step for rules in rounds for step in _steps(f"toss {_CHOOSE} join_group", rules))
    return Pass("part", keeps_large=keeps_large), *joining, Pass("close_groups")
