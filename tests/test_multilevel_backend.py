"""The contract of the multilevel operations, against plain Python."""

import itertools
from collections import Counter

import networkx as nx
import numpy as np
import pytest

import gpucd
from gpucd import reference, rng
from gpucd.backend import Genes, Improved, Schedule
from gpucd.budget import OutOfTime
from gpucd.cpu import contract, improve
from tests import plain
from tests.support import DEGREES, canonical, graph_of_all_degrees, random_bits, random_graph, random_labels

N = 40

every_objective = pytest.mark.parametrize(
    ("weights", "sides"), [(None, 0), ("integer", 1), ("integer", 2), ("float", 0)]
)


on_the_cpu = pytest.mark.parametrize("device", ["cpu"])


@pytest.fixture(params=["cpu", "cuda", "cuda-step-by-step"])
def device(request, monkeypatch):
    """On these small graphs a block takes a member through all steps, unless that is turned off."""
    if request.param == "cuda-step-by-step":
        if request.node.get_closest_marker("lengthy") and not request.config.getoption("--gpu"):
            pytest.skip("slow on the host, and other tests hold that both ways give the same labels")
        monkeypatch.setattr("gpucd.cuda.improve._LARGE_LEVEL", 0)
    return "cpu" if request.param == "cpu" else request.getfixturevalue("cuda")


def cycles(members, count=1, heat=0.0):
    return Schedule(np.full(members, count), heat)


def improved(backend, labels, keys, factors, schedule, genes=None):
    """The labels change in place, on the host."""
    figures, on_device = Improved.none_of(len(labels)), backend.upload(labels)
    genes = genes and genes._replace(groups=backend.upload(genes.groups))
    backend.improve(on_device, keys, factors, schedule, genes, figures)
    labels[:] = backend.download(on_device)
    return figures


def scores(backend, labels, factors):
    return backend.score(backend.upload(labels), factors)


def alone(members, n=N):
    return np.tile(np.arange(n, dtype=np.uint32), (members, 1))


def keys_for(members):
    return random_bits(7, members, np.uint64)


def random_sizes(sides, n=N):
    """Some are 0, as a source's in-size is."""
    return np.random.default_rng(sides).integers(5, size=(sides, n)) if sides else None


@every_objective
@pytest.mark.parametrize(("count", "heat"), [(1, 0.0), (3, 0.3), (2, 1.0)])
@pytest.mark.parametrize("with_genes", [False, True])
def test_improve_reports_the_quality_of_its_labels(make_problem, weights, sides, count, heat, with_genes):
    graph, sizes = random_graph(3, N, weights), random_sizes(sides)
    backend, factors = make_problem(gpucd.Graph(graph), sizes).backend, np.array([0, 0.5, 1, 2, 8, 1e3])
    labels = random_labels(1, 6, N, communities=7)
    genes = Genes(random_labels(2, 6, N, communities=25), rng.threshold(np.linspace(0, 1, 6))) if with_genes else None
    qualities, work = improved(backend, labels, keys_for(6), factors, cycles(6, count, heat), genes)
    expected = [plain.Landscape(graph, sizes, f).quality(row.tolist()) for row, f in zip(labels, factors, strict=True)]
    assert qualities == pytest.approx(expected, rel=1e-12)
    assert qualities.tolist() == scores(backend, labels, factors).tolist()
    assert labels.max() < N
    assert work.min() > 0


@every_objective
def test_plain_cycles_climb_to_a_partition_that_no_move_or_union_improves(make_problem, weights, sides):
    graph, sizes = random_graph(4, N, weights), random_sizes(sides)
    backend, factors = make_problem(gpucd.Graph(graph), sizes).backend, np.array([0.3, 1, 3])
    labels = random_labels(1, 3, N, communities=4)
    history = [scores(backend, labels, factors)]
    for seed in range(12):
        history.append(improved(backend, labels, random_bits(seed, 3, np.uint64), factors, cycles(3)).qualities)
    assert np.diff(history, axis=0).min() >= 0
    for row, factor, reached in zip(labels, factors, history[-1], strict=True):
        land = plain.Landscape(graph, sizes, factor)
        moves = (np.where(np.arange(N) == node, label, row) for node in range(N) for label in {*row.tolist(), N})
        unions = (np.where(row == one, other, row) for one, other in itertools.combinations(set(row), 2))
        assert max(land.quality(trial.tolist()) for trial in (*moves, *unions)) <= reached + 1e-12


@pytest.mark.parametrize("heat", [0.0, 0.1])
@pytest.mark.parametrize("with_genes", [False, True])
def test_a_member_does_not_depend_on_the_others(make_problem, heat, with_genes):
    backend, counts = make_problem(gpucd.Graph(random_graph(5, N))).backend, np.array([2, 1, 3, 2])
    factors, groups = np.array([1, 1, 1, 3.0]), random_labels(2, 4, N, communities=35)

    def improve_rows(rows):
        labels = alone(4)[rows]
        genes = Genes(groups[rows], rng.threshold([0.5] * len(labels))) if with_genes else None
        figures = improved(backend, labels, keys_for(4)[rows], factors[rows], Schedule(counts[rows], heat), genes)
        return list(zip(labels.tolist(), *figures, strict=True))

    together = improve_rows(slice(4))
    assert together == [improve_rows(slice(row, row + 1))[0] for row in range(4)]
    assert len(np.unique(canonical([labels for labels, *_ in together]), axis=0)) > 1


@pytest.mark.parametrize("weights", [None, "float"])
def test_nodes_of_every_degree_end_in_their_best_communities(make_problem, weights):
    graph = gpucd.Graph(graph_of_all_degrees(weights))
    backend, labels = make_problem(graph).backend, alone(1, graph.n_nodes)
    reached = improved(backend, labels, keys_for(1), np.ones(1), cycles(1, 6)).qualities[0]
    for hub in range(len(DEGREES)):
        trials = np.where(np.arange(graph.n_nodes) == hub, np.unique(labels)[:, None], labels)
        assert reference.modularity(graph, trials).max() == pytest.approx(reached, abs=1e-12)


def test_a_graph_on_which_all_moves_at_once_would_lose(make_problem):
    backend = make_problem(gpucd.Graph(nx.complete_bipartite_graph(50, 50))).backend
    assert improved(backend, alone(3, 100), keys_for(3), np.ones(3), cycles(3, 2)).qualities.min() >= -1e-15


@pytest.mark.parametrize(("cliques_per_group", "communities"), [(1, 6), (2, 3), (6, 1)])
@pytest.mark.parametrize("flip", [0, 1])
def test_genes_move_as_wholes(make_problem, cliques_per_group, communities, flip):
    backend, labels = make_problem(gpucd.Graph(nx.ring_of_cliques(6, 5))).backend, np.zeros((1, 30), np.uint32)
    groups = alone(1, 30) // np.uint32(5 * cliques_per_group)
    improved(backend, labels, keys_for(1), np.ones(1), cycles(1), Genes(groups, rng.threshold([flip])))
    assert canonical(labels) == canonical(groups)
    assert len(set(labels[0])) == communities


@pytest.mark.lengthy
def test_a_flip_dissolves_communities_by_chance(make_problem):
    """On a ring, communities of the best size stay as they are, unless they are flipped."""
    n, members = 18, 300
    backend, start = make_problem(gpucd.Graph(nx.cycle_graph(n))).backend, np.repeat(np.arange(4), [5, 4, 5, 4])
    kept = []
    for chance in (0, 0.3, 1):
        labels, genes = (
            np.tile(start.astype(np.uint32), (members, 1)),
            Genes(alone(members, n), rng.threshold([chance] * members)),
        )
        improved(backend, labels, keys_for(members), np.ones(members), cycles(members), genes)
        kept.append(canonical(labels).count(start.tolist()))
    assert members == kept[0] > kept[1] > 2 * kept[2]


@pytest.mark.lengthy
def test_heat_escapes_local_optima(make_problem):
    backend = make_problem(gpucd.Graph(nx.gnm_random_graph(300, 1500, seed=0))).backend
    cold, annealed = (
        improved(backend, alone(4, 300), keys_for(4), np.ones(4), cycles(4, 15, heat)).qualities for heat in (0.0, 0.06)
    )
    assert annealed.mean() > cold.mean() + 0.003


@pytest.mark.parametrize(
    "graph",
    [
        nx.disjoint_union_all([nx.gnm_random_graph(2000, 16000, seed=0), nx.empty_graph(3), nx.path_graph(9)]),
        nx.Graph([(node, node + 1, {"weight": 1.05**node}) for node in range(600)]),
        nx.star_graph(40_000),
    ],
    ids=["arcs that hardly shrink", "rising weights", "hub"],
)
@pytest.mark.lengthy
def test_awkward_hierarchies_in_the_room_of_a_large_graph(make_problem, monkeypatch, graph):
    monkeypatch.setattr(contract, "_ROOMY_ARCS", 0)
    graph = gpucd.Graph(graph)
    backend, labels = make_problem(graph).backend, alone(2, graph.n_nodes)
    first = improved(backend, labels, keys_for(2), np.ones(2), cycles(2)).qualities
    genes = Genes(alone(2, graph.n_nodes), rng.threshold([0, 0]))  # the first two levels take all the room
    second = improved(backend, labels, keys_for(2), np.ones(2), cycles(2, 2), genes).qualities
    assert second == pytest.approx(reference.modularity(graph, labels), abs=1e-10)
    assert (second >= first).all()
    assert first.min() >= 0


@on_the_cpu
@pytest.mark.parametrize("sides", [0, 2])
def test_the_scratch_space_is_as_large_as_declared(make_problem, sides):
    objective = make_problem(gpucd.Graph(random_graph(0, 500)), random_sizes(sides, 500)).objective
    (arena, *starts), space, best = improve.make_scratch(objective)
    owners = {
        id(owner): owner.nbytes for a in (*arena, *starts, *space, best) for owner in [a if a.base is None else a.base]
    }
    assert 0.95 < sum(owners.values()) / improve.scratch_bytes(objective) <= 1


@on_the_cpu
def test_a_deadline_stops_the_cycles_and_leaves_finished_members_and_usable_scratch(make_problem, workers):
    backend, labels, figures = make_problem(gpucd.Graph(random_graph(5, N))).backend, alone(2), Improved.none_of(2)
    before = improved(backend, alone(2), keys_for(2), np.ones(2), cycles(2, 3, 0.1)).qualities
    with pytest.raises(OutOfTime), workers.budget.until(workers.budget.seconds + 0.2):
        backend.improve(labels, keys_for(2), np.ones(2), Schedule(np.array([3, 2**40]), 0.1), None, figures)
    assert figures.qualities.tolist() == [before[0], -np.inf]
    again = improved(backend, alone(2), keys_for(2), np.ones(2), cycles(2, 3, 0.1)).qualities
    assert again.tolist() == before.tolist()


def test_overlay(make_problem):
    graph = random_graph(0, N)
    first, second = random_labels(0, 8, N, communities=2), random_labels(1, 8, N, communities=3)
    backend = make_problem(gpucd.Graph(graph)).backend
    pieces = backend.download(backend.overlay(backend.upload(first), backend.upload(second)))
    expected = [plain.Landscape(graph).split(list(zip(*pair, strict=True))) for pair in zip(first, second, strict=True)]
    assert canonical(pieces) == canonical(expected)


@every_objective
def test_merge_finds_the_best_of_all_mixtures(make_problem, weights, sides):
    graph, sizes, members = random_graph(1, N, weights), random_sizes(sides), 10
    backend, factors = make_problem(gpucd.Graph(graph), sizes).backend, np.linspace(0.5, 2, members)
    regions = np.random.default_rng(0).integers(5, size=(members, N))
    first, second = ((3 * regions + random_bits(seed, (members, N)) % 3).astype(np.uint32) for seed in (0, 1))
    merged, others = backend.upload(first.copy()), backend.upload(second.copy())
    qualities, winners = backend.merge(merged, others, factors), Counter()
    merged = backend.download(merged)
    assert backend.download(others).tolist() == second.tolist()
    for one, other, row, factor, reached in zip(first, second, merged, factors, qualities, strict=True):
        land = plain.Landscape(graph, sizes, factor)
        pairs = itertools.combinations(range(N), 2)
        blocks = np.array(land.pieces((u, v) for u, v in pairs if one[u] == one[v] or other[u] == other[v]))
        choices = itertools.chain(*(itertools.combinations(set(blocks), size) for size in range(len(set(blocks)) + 1)))
        best = max(land.quality(np.where(np.isin(blocks, chosen), one, N + other).tolist()) for chosen in choices)
        assert [reached, land.quality(row.tolist())] == pytest.approx([best, best], rel=1e-12)
        winners[best > max(land.quality(one.tolist()), land.quality(other.tolist())) + 1e-9] += 1
    assert winners[True] > members / 2
