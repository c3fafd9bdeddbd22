import networkx as nx
import numpy as np
import pytest

import gpucd
from gpucd.methods.pearson import pearson_neighbourhood
from tests import plain
from tests.support import canonical, random_graph, start, triangles


def test_defaults_are_the_papers():
    assert gpucd.Bsodcs() == gpucd.Bsodcs(bees=20, flip=5, limit=3, iterations=50, neighbours=100)
    assert gpucd.detect(triangles(), method="bsodcs").method == gpucd.Bsodcs()


def flipped(make_problem, n, settings):
    swarm = start(make_problem(gpucd.Graph(nx.cycle_graph(n))), settings)
    swarm.determine_search_space(0)
    return swarm.backend.download(swarm.bees) != swarm.backend.download(swarm.reference)


def test_flips_of_the_papers_example(make_problem):
    positions = [(np.flatnonzero(row) + 1).tolist() for row in flipped(make_problem, 9, gpucd.Bsodcs(bees=6, flip=3))]
    assert positions == [[1, 4, 7], [2, 5, 8], [3, 6, 9], [1, 2, 3], [4, 5, 6], [7, 8, 9]]


def test_each_strategy_covers_every_gene_once_when_flip_does_not_divide_n(make_problem):
    changed = flipped(make_problem, 11, gpucd.Bsodcs(bees=8, flip=4))
    assert changed[:4].sum(axis=0).tolist() == changed[4:].sum(axis=0).tolist() == [1] * 11


def test_the_remaining_bees_flip_at_random(make_problem):
    remainder = flipped(make_problem, 1000, gpucd.Bsodcs())[10:]
    assert remainder.mean(axis=1) == pytest.approx([1 / 5] * 10, abs=0.05)
    assert len(np.unique(remainder, axis=0)) == 10


def test_dance_table_taboo_list_chances_and_restart_on_paper(make_problem):
    swarm = start(make_problem(gpucd.Graph(random_graph(0))), gpucd.Bsodcs(bees=3, limit=2))

    def dance(iteration, table):
        """Returns who is the reference afterwards, the chances left and the taboo list's best."""
        swarm.determine_search_space(iteration)
        before, bees = swarm.backend.download(swarm.reference).tolist(), swarm.backend.download(swarm.bees).tolist()
        swarm.select_reference(np.array([table]), iteration)
        (reference,) = swarm.backend.download(swarm.reference).tolist()
        who = "same" if [reference] == before else bees.index(reference) if reference in bees else "new"
        return who, swarm.chances[0], swarm.best_quality[0]

    assert dance(0, [0.7, 0.8, 0.6]) == (1, 2, 0.8)
    assert dance(1, [0.8, 0.1, 0.1]) == ("same", 1, 0.8)  # a tie is no progress
    assert dance(2, [0.1, 0.1, 0.9]) == (2, 2, 0.9)  # progress restores the chances
    champion = swarm.backend.download(swarm.reference).tolist()
    assert dance(3, [0.1, 0.1, 0.1]) == ("same", 1, 0.9)
    assert dance(4, [0.1, 0.1, 0.1]) == ("same", 0, 0.9)
    assert dance(5, [0.1, 0.1, 0.1]) == ("new", 2, 0.9)
    assert dance(6, [0.85, 0.1, 0.1]) == ("same", 1, 0.9)  # beats the new reference, but not the taboo list
    assert swarm.backend.download(swarm.best).tolist() == champion


@pytest.mark.parametrize(("weights", "neighbours"), [(None, 1), ("integer", 8)])
def test_whole_runs_equal_algorithm_1_in_plain_python(make_problem, device, weights, neighbours):
    graph = random_graph(7, n=14, weights=weights)
    settings = gpucd.Bsodcs(bees=6, flip=2, limit=1, iterations=10, neighbours=neighbours)
    problem = make_problem(gpucd.Graph(graph))
    roulette = problem.backend.download(pearson_neighbourhood(problem).roulette)
    land = plain.Landscape(graph, factor=1.5)
    labels, histories, restarts = zip(*(plain.bsodcs(land, settings, seed, roulette) for seed in (5, 6)), strict=True)

    result = gpucd.detect(graph, method=settings, runs=2, seed=5, resolution=1.5, device=device)
    assert canonical(result.run_labels) == canonical(labels)
    assert result.run_history.tolist() == list(histories)
    assert min(restarts) > 0
    assert result.run_evaluations.tolist() == [1 + 10 * 6 * (1 + neighbours) + count for count in restarts]


@pytest.mark.parametrize(
    ("name", "published"), [("karate", 0.4198), ("dolphins", 0.5285), ("football", 0.6043), ("polbooks", 0.5265)]
)
@pytest.mark.parametrize("seed", [0, 2**40])
def test_the_papers_table(graphs, name, published, seed):
    assert round(gpucd.detect(graphs / f"{name}.graph", method="bsodcs", runs=30, seed=seed).modularity, 4) >= published
