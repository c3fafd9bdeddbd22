"""What only the stand-in can show of the multilevel operations: thread orders, traffic, memory and offsets."""

import dataclasses
import itertools
import mmap
import sys
import time

import networkx as nx
import numpy as np
import pytest

import gpucd
from gpucd.backend import Improved, Schedule
from gpucd.budget import OutOfTime
from gpucd.cuda import gpu, improve, levels, programs, source
from gpucd.devices import open_backend
from gpucd.objective import modularity_objective
from tests.host import cupy
from tests.support import BRIEF, graph_of_all_degrees, random_bits, random_graph, random_labels

GRAPH = gpucd.Graph(random_graph(0, n=60, weights="float"))
WITH_HUBS = gpucd.Graph(graph_of_all_degrees("float"))
WOLVES = BRIEF[2]
ENDING = 11  # launches: finding that nothing merges, keeping the best cycle, and scoring

pytestmark = pytest.mark.usefixtures("machine")
every_method = pytest.mark.parametrize("method", BRIEF, ids=lambda method: method.name)


def outcome(method, graph=GRAPH, **options):
    result = gpucd.detect(graph, **{"method": method, "device": "cuda", "runs": 3, **options})
    return result.run_labels.tolist(), result.run_modularity.tolist(), result.run_evaluations.tolist()


def on_hubs():
    """Through hot cycles, genes and plain ones."""
    return outcome(dataclasses.replace(WOLVES, effort=0.01), WITH_HUBS, runs=1)


@pytest.fixture
def backend(workers):
    with open_backend("cuda", modularity_objective(GRAPH), workers) as opened:
        yield opened


def cycle(backend, keys, count=1):
    labels = backend.upload(np.tile(np.arange(GRAPH.n_nodes, dtype=np.uint32), (len(keys), 1)))
    backend.improve(
        labels, keys, np.ones(len(keys)), Schedule(np.full(len(keys), count)), None, Improved.none_of(len(keys))
    )


@every_method
def test_thread_order_and_the_sharing_out_of_steps_do_not_matter(machine, monkeypatch, method):
    expected = outcome(method)
    for machine.shuffle, largest in ((1, 2**20), (2, 0), (3, 1500)):
        monkeypatch.setattr(improve, "_LARGE_LEVEL", largest)
        assert outcome(method) == expected


def test_the_three_ranges_of_degrees_make_the_same_choices(machine, monkeypatch):
    """With other bounds, every node goes through other kernels, and under another thread order."""
    expected, text = on_hubs(), source.text()
    for machine.shuffle, (short, tile) in enumerate([(1, 8), (40, 1024)], 1):
        other = text.replace("SHORT = 16;", f"SHORT = {short};").replace("TILE = 256;", f"TILE = {tile};")
        assert f"SHORT = {short};" in other and f"TILE = {tile};" in other
        monkeypatch.setattr(source, "text", lambda other=other: other)
        monkeypatch.setattr(improve, "_LARGE_LEVEL", 2**20 * (short == 1))
        gpu._open.cache_clear()
        assert on_hubs() == expected


def test_the_books_hold_the_exact_sums_of_the_labels(backend):
    context, labels = backend._context, backend.upload(random_labels(0, 4, GRAPH.n_nodes, communities=9))
    slab = levels.Slab(context, random_bits(0, 4, np.uint64), np.ones(4), np.inf)
    slab.set_chance(random_bits(1, 4, np.uint64), np.full(4, 0.3))
    level, start = slab.finest(labels), context.sums(labels, context.totals(labels)).get()
    names = [field.name for field in context.gpu.launcher.fields("Book")]
    for program in (programs.HOT_SWEEP, programs.MOVES_UP, programs.HOT_SWEEP, programs.MOVES_DOWN):
        slab.enrol(level.firsts)
        backend._improve._run(slab, level, program)
        books = dict(zip(names, slab.space.fields["books"].get().T.tolist(), strict=True))
        internal, pairs = context.sums(labels, context.totals(labels)).get().T
        assert (books["internal"], books["pairs"]) == ((2 * (internal - start[:, 0])).tolist(), pairs.tolist())
        assert books["communities"] == [len(set(row[GRAPH.adjacency.sum(axis=0) > 0])) for row in labels.get()]


@every_method
def test_chunks_and_slabs_do_not_matter(monkeypatch, method):
    expected = outcome(method)
    with pytest.raises(gpucd.MemoryLimitError) as refusal:
        outcome(method, memory_limit=1)
    for share in (1, 2.5):
        assert outcome(method, memory_limit=share * refusal.value.needed) == expected
    assert [part[2:] for part in expected] == list(outcome(method, seed=2, runs=1))


@pytest.mark.parametrize(("largest", "launches"), [(2**20, 22), (0, 307)], ids=["by blocks", "step by step"])
@pytest.mark.parametrize("members", [1, 24])
def test_a_level_takes_the_same_launches_and_waits_for_any_members(
    machine, monkeypatch, backend, members, largest, launches
):
    monkeypatch.setattr(improve, "_LARGE_LEVEL", largest)
    seen, contract = [], levels.Slab.contract
    monkeypatch.setattr(levels.Slab, "contract", lambda *given: seen.append(+machine.counts) or contract(*given))
    machine.counts.clear()
    cycle(backend, random_bits(0, members, np.uint64))
    coarse = len(seen) - 1
    down = 3 if largest else 2 + len(programs.MOVES_DOWN)
    assert coarse >= 2
    assert {(after - before)["launches"] + down for before, after in itertools.pairwise(seen)} == {launches}
    assert (machine.counts - seen[-1])["launches"] == ENDING + down * coarse
    assert machine.counts["waits"] == 3 + 2 * coarse


@every_method
def test_the_population_stays_on_the_device(machine, method):
    graph, seen = gpucd.Graph(nx.path_graph(4000)), []

    def stop_after_two(_):
        seen.append(+machine.counts)
        return len(seen) == 2

    gpucd.detect(graph, method=method, device="cuda", callback=stop_after_two)
    assert 0 < (seen[1] - seen[0])["bytes downloaded"] < graph.n_nodes  # a quarter of one row


@pytest.mark.parametrize(
    "method", [BRIEF[0], WOLVES, gpucd.Bsodcs(bees=4, iterations=2)], ids=lambda method: method.name
)
def test_running_out_of_memory_at_any_time_gives_the_same_labels(machine, method):
    expected, allocations = outcome(method), machine.counts["allocations"]
    for unlucky in np.linspace(3, allocations - 3, 8).astype(int):
        machine.counts.clear()
        refused = []
        machine.refuses = lambda _: machine.counts["allocations"] == unlucky and not refused.append(1)  # noqa: B023
        assert outcome(method) == expected
        assert refused


def test_a_retry_neither_leaves_a_run_without_an_answer_nor_undoes_ctrl_c(machine):
    def refuse_once(_):
        if not refused:
            machine.refuses = lambda _: not refused and not refused.append(1)
            react()

    def press_ctrl_c():
        raise KeyboardInterrupt

    def use_up_the_time():
        time.sleep(1)

    options = {"method": "leiden", "runs": 3, "device": "cuda", "callback": refuse_once}
    refused, react = [], use_up_the_time
    assert gpucd.detect(nx.karate_club_graph(), time_limit=1, **options).run_modularity.min() > 0.4 and refused
    refused, react, machine.refuses = [], press_ctrl_c, lambda _: False
    with pytest.raises(KeyboardInterrupt):
        gpucd.detect(nx.karate_club_graph(), **options)
    assert refused


def test_memory_that_another_process_takes_makes_the_chunks_smaller(machine):
    before, peaks = machine.live_bytes, []
    for runs in (1, 6):
        machine.peak_bytes = 0
        expected = outcome(WOLVES, runs=runs)
        peaks.append(machine.peak_bytes - before)
    machine.refuses = lambda nbytes: machine.live_bytes - before + nbytes > peaks[0] * 0.7 < peaks[1]
    assert outcome(WOLVES, runs=6) == expected
    machine.refuses = lambda nbytes: machine.live_bytes - before + nbytes > peaks[0] / 10
    with pytest.raises(MemoryError):
        outcome(WOLVES)


@pytest.mark.parametrize("graph", [nx.path_graph(3000), nx.gnm_random_graph(600, 5000, seed=0)], ids=["nodes", "arcs"])
def test_slabs_fit_the_free_memory(machine, graph):
    machine.free_bytes, machine.peak_bytes, before = 5_000_000, 0, machine.live_bytes
    gpucd.detect(graph, method=gpucd.Leiden(cycles=1), runs=8, device="cuda")
    assert machine.free_bytes / 3 < machine.peak_bytes - before < machine.free_bytes * 3 / 4


def test_a_deadline_leaves_a_slab_s_labels_as_they_were(backend, workers):
    start, figures = random_labels(0, 2, GRAPH.n_nodes, communities=9), Improved.none_of(2)
    labels = backend.upload(start)
    with pytest.raises(OutOfTime), workers.budget.until(workers.budget.seconds + 0.05):
        backend.improve(
            labels, random_bits(0, 2, np.uint64), np.ones(2), Schedule(np.full(2, 2**40), 0.1), None, figures
        )
    assert labels.get().tolist() == start.tolist() and figures.qualities.tolist() == [-np.inf] * 2


FAR = 2**32 + 2


def untouched(count, dtype):
    """Zeros, whose pages take no memory until they are used."""
    no_reserve = 0x4000
    pages = mmap.mmap(-1, count * np.dtype(dtype).itemsize, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | no_reserve)
    return np.frombuffer(pages, dtype)


@pytest.mark.skipif(sys.platform != "linux", reason="maps more memory than there is")
def test_arcs_tables_and_rows_beyond_32_bits(monkeypatch, backend):
    row = random_labels(0, 1, GRAPH.n_nodes, communities=9)
    matrix = untouched((FAR // 60 + 2) * 60, np.uint32).reshape(-1, 60)
    backend.copy_rows(cupy.ndarray(matrix), np.array([len(matrix) - 1]), backend.upload(row), np.array([0]))
    assert matrix[-1:].tolist() == row.tolist()

    # Every running count of arcs starts at FAR, as if other members had come first.
    expected, start_slab, empty = on_hubs(), levels.Slab.__init__, cupy.empty

    def far_slab(slab, context, *arguments):
        start_slab(slab, context, *arguments)
        slab._used_slots = cupy.ndarray(untouched(2 * FAR, np.uint32))
        slab._fields |= {
            name: cupy.ndarray(untouched(2 * FAR, slab._fields[name].dtype)) for name in ("table_keys", "table_weights")
        }
        slab.space = context.gpu.launcher.pack("Space", slab.space.fields | slab._fields)
        slab._ceiling = np.inf
        for name in ("neighbours", "arc_weights"):
            if len(arcs := context.graph[name]) < FAR:
                context.graph[name] = cupy.ndarray(untouched(FAR + len(arcs), arcs.dtype))
                context.graph[name]._values[FAR:] = arcs.get()

    monkeypatch.setattr(levels.Slab, "__init__", far_slab)
    monkeypatch.setattr(levels.Slab, "_arc_offsets", lambda _, counts: cupy.asarray(FAR + counts.get().cumsum()))
    monkeypatch.setattr(
        cupy,
        "empty",
        lambda shape, dtype: cupy.ndarray(untouched(shape, dtype)) if np.prod(shape) >= FAR else empty(shape, dtype),
    )
    assert on_hubs() == expected
