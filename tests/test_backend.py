"""The contract: every operation of every backend, against gpucd.reference and plain Python."""

import networkx as nx
import numpy as np
import pytest

import gpucd
from bench.inputs import worst_shapes
from gpucd import reference, rng
from gpucd.backend import Hunt, Neighbourhood
from gpucd.budget import OutOfTime
from gpucd.methods.importance import importance_ballot
from gpucd.methods.locus import one_random_gene, spans
from tests import plain
from tests.support import canonical, random_bits, random_graph, random_labels

N = 24


@pytest.fixture
def backend(make_problem):
    return make_problem(gpucd.Graph(random_graph(0))).backend


def test_copy_rows(backend):
    source, expected = random_bits(0, (3, N)), random_bits(1, (5, N))
    target = backend.upload(expected.copy())
    backend.copy_rows(target, np.array([4, 0, 2]), backend.upload(source), np.array([1, 1, 2]))
    backend.copy_rows(target, np.empty(0, np.int64), backend.upload(source), np.empty(0, np.int64))
    expected[[4, 0, 2]] = source[[1, 1, 2]]
    np.testing.assert_array_equal(backend.download(target), expected)


def test_redraw(backend):
    cases = [(0, 1, N, 1), (2, 5, N, 1), (7, 1, 12, 1), (0, 1, N, 0.3), (0, 1, N, 0), (N + 3, 40, N, 1)]
    before, keys = random_bits(0, (len(cases), N)), random_bits(1, len(cases), np.uint64)
    genes = backend.upload(before.copy())
    backend.redraw(genes, keys, spans(*zip(*cases, strict=True)))
    assert backend.download(genes).tolist() == [
        plain.redraw(row, key, range(start, stop, stride), probability)
        for row, key, (start, stride, stop, probability) in zip(before.tolist(), keys, cases, strict=True)
    ]


@pytest.mark.parametrize(("a", "crossover", "mutation"), [(2.0, 0, 0), (0.7, 0.5, 0.1), (0.0, 1, 0), (1.0, 0, 1)])
def test_hunt(backend, a, crossover, mutation):
    genes, keys, leaders = random_bits(0, (8, N)), random_bits(1, 8, np.uint64), np.array([[2, 0, 3], [5, 7, 4]])
    moved = backend.empty(8)
    rule = Hunt(a, int(rng.threshold(crossover)), int(rng.threshold(mutation)))
    backend.hunt(moved, backend.upload(genes), leaders, keys, rule)
    assert backend.download(moved).tolist() == [
        plain.hunt(genes[wolf].tolist(), genes[leaders[wolf // 4]].tolist(), keys[wolf], a, crossover, mutation)
        for wolf in range(8)
    ]


def test_express(backend):
    land, genes = plain.Landscape(random_graph(0)), random_bits(0, (5, N))
    genes[0], genes[1] = 0, 2**32 - 1
    links = backend.download(backend.express(backend.upload(genes)))
    assert links.tolist() == [[land.link(node, gene) for node, gene in enumerate(row)] for row in genes.tolist()]


@pytest.mark.parametrize("n", [1, 2, 3, 7, 96, 1500])
def test_components(make_problem, n):
    backend, chance = make_problem(gpucd.Graph(nx.empty_graph(n))).backend, np.random.default_rng(n)
    shapes = [*(genome % n for genome in worst_shapes(n).values()), np.arange(n)]
    links = np.vstack([shapes, chance.integers(n, size=(8, n)), [chance.permutation(n) for _ in range(8)]])
    labels = backend.download(backend.components(backend.upload(links.astype(np.uint32))))
    assert labels.max() < n
    assert canonical(labels) == reference.decode(links).tolist()


def test_split(make_problem):
    graph, labels = random_graph(2, n=80), random_labels(0, 6, 80, communities=4)
    backend = make_problem(gpucd.Graph(graph)).backend
    pieces = backend.download(backend.split(backend.upload(labels)))
    assert pieces.max() < 80
    assert canonical(pieces) == canonical([plain.Landscape(graph).split(row) for row in labels]) != canonical(labels)


@pytest.mark.parametrize("weights", [None, "integer", "float"])
@pytest.mark.parametrize(("n", "members"), [(N, 1), (N, 37), (1100, 3)])
def test_score_is_modularity(make_problem, weights, n, members):
    graph = gpucd.Graph(random_graph(1, n, weights))
    backend, labels = make_problem(graph).backend, random_labels(0, members, n, communities=5)
    labels[-1, : n // 2] = 0
    factors = np.linspace(0.5, 3, members)
    expected = reference.modularity(graph, labels, factors)
    np.testing.assert_allclose(backend.score(backend.upload(labels), factors), expected, rtol=0, atol=1e-13)


@pytest.mark.parametrize("sides", [1, 2])
def test_score_takes_any_sizes(make_problem, sides):
    graph, sizes = gpucd.Graph(random_graph(1, weights="float")), np.random.default_rng(0).integers(50, size=(sides, N))
    backend, labels = make_problem(graph, sizes).backend, random_labels(0, 5, N, communities=4)
    factors = np.arange(5.0)
    expected = reference.quality(graph, labels, sizes, factors)
    np.testing.assert_allclose(backend.score(backend.upload(labels), factors), expected, rtol=0, atol=1e-13)


def test_two_sizes_give_directed_modularity(make_problem):
    arcs = nx.DiGraph([(0, 1), (1, 2), (2, 0), (2, 3), (3, 4), (4, 5), (5, 3)])
    sizes = np.array([[degree for _, degree in view] for view in (arcs.out_degree, arcs.in_degree)])
    backend = make_problem(gpucd.Graph(arcs.to_undirected()), sizes).backend
    labels = backend.upload(np.array([[0, 0, 0, 1, 1, 1]], np.uint32))
    assert backend.score(labels, np.ones(1)) == pytest.approx([18 / 49], abs=1e-15)


@pytest.mark.parametrize(
    ("n", "weights", "sides", "changes", "loaded", "members", "steps"),
    [
        (N, None, None, 1, False, 18, 8),
        (N, "integer", None, 2, True, 3, 40),
        (N, "integer", 2, 2, False, 3, 40),
        (6, None, 1, 2, True, 2, 140),  # more steps than one launch takes
        (70, None, None, 2, True, 2, 40),  # a hub with more arcs than a warp has lanes
        (N, None, None, 1, False, 2, 0),
    ],
)
def test_climb_equals_scoring_every_neighbour_afresh(make_problem, n, weights, sides, changes, loaded, members, steps):
    graph = random_graph(3, n, weights)
    sizes = sides and np.random.default_rng(0).integers(1, 9, size=(sides, n))
    problem = make_problem(gpucd.Graph(graph), sizes)
    backend, roulette = problem.backend, random_bits(2, len(problem.objective.arcs.neighbours) * loaded) | 2**29
    before, keys, factors = (
        random_bits(0, (members, n)),
        random_bits(1, members, np.uint64),
        np.linspace(0.5, 2, members),
    )
    genes = backend.upload(before.copy())
    qualities = backend.climb(genes, keys, factors, Neighbourhood(changes, backend.upload(roulette)), steps)
    for member, after in enumerate(backend.download(genes).tolist()):
        land = plain.Landscape(graph, sizes, factors[member])
        assert after == land.climb(before[member].tolist(), keys[member], steps, changes, roulette)
        assert qualities[member] == land.fitness(after)


def test_climb_does_not_drift_with_float_weights(make_problem):
    problem = make_problem(gpucd.Graph(random_graph(4, weights="float")))
    backend, factors = problem.backend, np.ones(3)
    genes = backend.upload(random_bits(0, (3, N)))
    qualities = backend.climb(genes, random_bits(1, 3, np.uint64), factors, one_random_gene(problem), 100)
    assert qualities.tolist() == backend.score(backend.components(backend.express(genes)), factors).tolist()


@pytest.mark.parametrize(("n", "weights"), [(N, None), (70, None), (70, "integer")])
def test_propagate(make_problem, n, weights):
    graph = random_graph(5, n, weights)
    problem, before = make_problem(gpucd.Graph(graph)), random_labels(0, 3, n, communities=n)
    labels = problem.backend.upload(before.copy())
    problem.backend.propagate(labels, importance_ballot(problem))
    assert problem.backend.download(labels).tolist() == [plain.Landscape(graph).propagate(row) for row in before]


def test_an_operation_obeys_the_deadline(backend, workers):
    with workers.budget.until(-1), pytest.raises(OutOfTime):
        backend.express(backend.upload(random_bits(0, (2, N))))
