"""The structure of the two multilevel swarms, on cases whose answers are plain."""

import networkx as nx
import numpy as np
import pytest

import gpucd
from tests.support import canonical, start

CLIQUES = gpucd.Graph(nx.ring_of_cliques(6, 4))
BEST = np.repeat(np.arange(6, dtype=np.uint32), 4)


@pytest.fixture
def device():
    return "cpu"


def populated(make_problem, method, graph=CLIQUES, seeds=(0,)):
    swarm = start(make_problem(graph), method, seeds)
    swarm.step(0)
    return swarm


def test_wolves_explore_while_a_is_high_and_then_follow_the_three_leaders(make_problem):
    pack = populated(make_problem, gpucd.Wolves(wolves=200), seeds=(0, 1))
    pack.fitness[:] = np.arange(400)
    wolves, shares = np.arange(400), []
    for used in (0, 0.25, 0.5):  # a is 2, 1.5 and 1
        pack.work[:] = used * pack.pace.allowed() + 1
        prey, explores = pack.choose_prey(wolves, 1)
        followers = ~explores & (wolves % 200 < 197)
        assert set(prey[followers]) == {197, 198, 199, 397, 398, 399}
        assert (prey != wolves).all()
        assert (prey // 200 == wolves // 200).all()
        shares.append(explores.mean())
    assert shares == pytest.approx([1 / 2, 1 / 3, 0], abs=0.07)


def test_only_the_later_of_two_equally_fit_wolves_is_driven_out(make_problem):
    pack = populated(make_problem, gpucd.Wolves(wolves=4))
    pack.members[:], pack.fitness[:] = 0, [0.1, 0.2, 0.1, 0.0]
    pack.drive_out_twins(1)
    assert canonical(pack.members) == [[0] * 24, [0] * 24, BEST.tolist(), [0] * 24]
    assert pack.fitness.tolist() == [0.1, 0.2, gpucd.modularity(CLIQUES, BEST), 0.0]


def test_the_dance_table_takes_the_gain_of_every_bee(make_problem):
    hive, reference = populated(make_problem, gpucd.Bees(bees=3)), BEST // 2 * 2
    hive.reference[:], hive.reference_quality[:] = reference, gpucd.modularity(CLIQUES, reference)
    dancers = np.array([np.where(bee == BEST // 2, BEST, reference) for bee in range(3)])  # each parts one pair
    table, qualities = hive.dance(dancers, gpucd.modularity(CLIQUES, dancers))
    assert canonical(table) == [BEST.tolist()]
    assert qualities.tolist() == [gpucd.modularity(CLIQUES, BEST)]


def test_the_bees_restart_when_their_chances_run_out(make_problem):
    hive, seen = populated(make_problem, gpucd.Bees(bees=2, limit=2)), []
    for iteration in range(1, 7):  # the first reference is the optimum, so nothing gains
        hive.step(iteration)
        seen.append((int(hive.chances[0]), int(hive.restarts[0])))
    assert seen == [(1, 0), (0, 0), (2, 1), (1, 1), (0, 1), (2, 2)]


@pytest.mark.parametrize(
    ("graph", "vague"),
    [(nx.gnm_random_graph(4000, 24_000, seed=0), True), (nx.grid_2d_graph(60, 60), False)],
    ids=["no structure", "mesh"],
)
def test_a_vague_graph_gets_long_annealing_for_two_members(make_problem, graph, vague):
    pack = populated(make_problem, gpucd.Wolves(wolves=4), gpucd.Graph(graph))
    pack.step(1)
    assert pack.pace.cycles.tolist() == [[16, 16, 1, 1] if vague else [10] * 4]


@pytest.mark.parametrize(("gain", "times"), [(0.0, 1), (0.001, 4)])
def test_a_large_graph_gets_more_work_for_as_long_as_it_gains(make_problem, monkeypatch, gain, times):
    monkeypatch.setattr("gpucd.methods.pace._WORK", 0)  # which leaves the budget of a large graph
    pace = populated(make_problem, gpucd.Wolves()).pace
    before = pace.allowed()[0]
    pace.adapt(np.arange(1), pace.used(), np.array([gain]))
    assert pace.allowed()[0] == times * before
