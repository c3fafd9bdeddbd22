import networkx as nx
import numpy as np
import pytest

import gpucd
from gpucd.cpu.vary import follow
from tests import plain
from tests.support import canonical, start, triangles

ONE = 2**32


def test_defaults_are_the_papers():
    assert (gpucd.GwoLp().wolves, gpucd.GwoLp().iterations) == (80, 100)
    assert gpucd.detect(triangles(), method="gwo-lp").method == gpucd.GwoLp()


def test_position_update_on_paper():
    # A = 2 * 2 * 0.75 - 2 = 1 and C = 0.5, so X_L = 6 - |3 - 1| = 4.
    assert follow(leader=6, position=1, a=2, r1=0.75, r2=0.25) == 4
    # A = -0.5 and C = 0.25, so X_L = 4 + 0.5 |1 - 3| = 5.
    assert follow(leader=4, position=3, a=1, r1=0.25, r2=0.125) == 5


@pytest.fixture
def make_pack(make_problem):
    """Four wolves on 2,000 nodes, at 0.1, 0.2, 0.3 and 0.7 in every coordinate. The first is the least fit."""

    def make(**settings):
        pack = start(make_problem(gpucd.Graph(nx.cycle_graph(2000))), gpucd.GwoLp(wolves=4, iterations=10, **settings))
        pack.positions = pack.backend.upload((np.outer([0.1, 0.2, 0.3, 0.7], np.ones(2000)) * ONE).astype(np.uint32))
        pack.fitness = np.array([0.1, 0.3, 0.4, 0.3])
        pack.choose_leaders()
        return pack

    return make


def first_wolf_after_hunt(pack, iteration):
    pack.hunt(iteration)
    return pack.backend.download(pack.trials)[0] / ONE


def test_the_three_fittest_lead(make_pack):
    assert make_pack().leaders.tolist() == [[2, 1, 3]]


def test_wolves_close_in_on_the_leaders_mean_as_a_falls(make_pack):
    pack = make_pack(crossover=0, mutations=0)
    early, late, at_zero = (first_wolf_after_hunt(pack, iteration) for iteration in (5, 9, 10))
    assert at_zero == pytest.approx(np.full(2000, (0.2 + 0.3 + 0.7) / 3))
    assert early.mean() == pytest.approx(0.4, abs=0.015)
    assert early.std() / late.std() == pytest.approx(1 / 0.2, rel=0.1)


def test_crossover_keeps_half_the_old_coordinates(make_pack):
    moved = first_wolf_after_hunt(make_pack(mutations=0), 10).round(6)
    assert set(moved) == {0.1, 0.4}
    assert np.mean(moved == 0.1) == pytest.approx(0.5, abs=0.04)


def test_mutation_redraws_coordinates_evenly(make_pack):
    moved = first_wolf_after_hunt(make_pack(crossover=1, mutations=500), 10).round(6)
    mutated = moved[moved != 0.1]
    assert len(mutated) == pytest.approx(500, abs=60)
    assert np.quantile(mutated, [0.25, 0.5, 0.75]) == pytest.approx([0.25, 0.5, 0.75], abs=0.07)


def test_a_wolf_keeps_the_better_position(make_pack):
    pack = make_pack(crossover=0, mutations=0)
    pack.hunt(10)
    pack.keep_better(np.array([0.2, 0.3, 0.1, 0.5]))
    assert pack.backend.download(pack.positions)[:, 0] / ONE == pytest.approx([0.4, 0.2, 0.3, 0.4])
    assert pack.fitness.tolist() == [0.2, 0.3, 0.4, 0.5]


def polished(make_problem, graph, before):
    pack = start(make_problem(gpucd.Graph(graph)), gpucd.GwoLp(wolves=3))
    labels = pack.backend.upload(np.array([before], np.uint32))
    pack.best_quality = pack.backend.score(labels, np.ones(1))
    pack.polish(labels)
    return canonical(pack.backend.download(labels))[0]


def cliques_and(edges):
    """The cliques 0-3 and 4-7, and more edges."""
    graph = nx.disjoint_union(nx.complete_graph(4), nx.complete_graph(4))
    graph.add_edges_from(edges)
    return graph


def test_propagation_follows_importance_and_not_the_majority(make_problem):
    # Node 8 has the leaves 9 and 10 (importance 1 each) against node 0 (importance 4). The leaves follow it.
    graph = cliques_and([(8, 0), (8, 9), (8, 10)])
    graph.add_edges_from(nx.complete_graph(range(11, 22)).edges)  # so that the merge raises modularity
    before = [0] * 4 + [4] * 4 + [8, 8, 10] + [11] * 11
    assert polished(make_problem, graph, before) == [0] * 4 + [1] * 4 + [0] * 3 + [2] * 11


def test_propagation_is_dropped_when_modularity_falls(make_problem):
    # The hub outvotes each leaf's partner, which would end in one community, of modularity 0.
    graph, before = nx.windmill_graph(3, 3), [0, 0, 0, 1, 1, 2, 2]
    assert len(set(plain.Landscape(graph).propagate(before))) == 1
    assert polished(make_problem, graph, before) == before


def test_a_community_that_propagation_cuts_is_split(make_problem):
    # Node 8 alone joins the two cliques, and leaves for the heavy triangle 9-11. Modularity goes from 0.46 to
    # 0.54 with the split, and would go to 0.43 without.
    graph = cliques_and([(8, 0), (8, 4), (8, 9)])
    graph.add_edges_from([(9, 10), (9, 11), (10, 11)], weight=4)
    assert polished(make_problem, graph, [0] * 9 + [9] * 3) == [0] * 4 + [1] * 4 + [2] * 4


@pytest.mark.parametrize("weights", [None, "integer"])
def test_whole_runs_equal_the_method_in_plain_python(device, weights):
    graph = nx.relaxed_caveman_graph(5, 12, 0.1, seed=1)
    if weights:
        nx.set_edge_attributes(graph, {edge: 1 + sum(edge) % 3 for edge in graph.edges}, "weight")
    settings = gpucd.GwoLp(wolves=5, iterations=4, local_steps=1)
    land = plain.Landscape(graph, factor=1.25)
    labels, histories, kept = zip(*(plain.gwo_lp(land, settings, seed) for seed in range(3, 9)), strict=True)

    result = gpucd.detect(graph, method=settings, runs=6, seed=3, resolution=1.25, device=device)
    assert canonical(result.run_labels) == canonical(labels)
    assert result.run_history.tolist() == list(histories)
    assert any(kept)
    assert result.run_evaluations.tolist() == [5 + 4 * 5 * (1 + 1) + 1] * 6


@pytest.mark.parametrize("seed", [0, 2**40])
def test_the_papers_figure(graphs, seed):
    assert round(gpucd.detect(graphs / "dolphins.graph", method="gwo-lp", runs=30, seed=seed).modularity, 4) >= 0.5277
