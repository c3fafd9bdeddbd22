import os
import signal
import time
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import gpucd
from gpucd.cluster import connect, remote, roster, run_on
from gpucd.devices import Device
from gpucd.job import make_job
from gpucd.runs import run_job
from gpucd.study import run_study
from tests.study.support import assert_same_figures
from tests.support import MULTILEVEL, SMALL, assert_sound, command, random_graph

ENDLESS = gpucd.Bsodcs(iterations=10**8)


def assert_same(spread, local):
    for name in ("run_labels", "run_modularity", "run_quality", "run_evaluations", "run_seeds", "resolution"):
        np.testing.assert_array_equal(getattr(spread, name), getattr(local, name), name)
    assert (spread.stop_reason, spread.resolution_settled) == (local.stop_reason, local.resolution_settled)


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_idle(client):
    return not any(client.run(lambda dask_worker: dask_worker.state.executing_count + len(dask_worker.data)).values())


def kill_a_busy_worker(client):
    busy = client.run(lambda dask_worker: dask_worker.state.executing_count and os.getpid())
    if pid := max(busy.values()):
        os.kill(pid, signal.SIGKILL)
    return bool(pid)


@pytest.mark.parametrize("method", SMALL + MULTILEVEL, ids=lambda method: method.name)
def test_labels_equal_those_of_a_local_call(client, method):
    graph, options = random_graph(1, weights="float"), {"method": method, "runs": 9, "seed": 2**64 - 4, "device": "cpu"}
    spread = gpucd.detect(graph, client=client, **options)
    assert_same(spread, gpucd.detect(graph, **options))
    assert_sound(graph, spread)


@pytest.mark.parametrize(
    "options",
    [
        {"resolution": "auto"},
        {"objective": "cpm", "resolution": 0.1},
        {"initial": np.random.default_rng(0).integers(4, size=(7, 60))},
        {"initial": np.arange(60) // 20},
    ],
    ids=["auto", "cpm", "a start for each", "one start"],
)
def test_options_reach_the_workers(client, options):
    directed = nx.planted_partition_graph(6, 10, 0.5, 0.08, seed=0, directed=True)
    graph = nx.relabel_nodes(directed, lambda node: (node, lambda: "no pickle of the standard library takes this"))
    options = {"method": gpucd.Leiden(cycles=1), "runs": 7, "device": "cpu", **options}
    assert_same(gpucd.detect(graph, client=client, **options), gpucd.detect(graph, **options))


def test_each_run_keeps_its_own_resolution(client):
    job = replace(
        make_job(random_graph(2), method="leiden", runs=12, device="cpu"), resolutions=np.linspace(0.2, 3, 12)
    )
    spread, local = run_on(client, job, lambda _: False), run_job(job, lambda _: False)
    for name in ("labels", "modularity", "resolutions", "history"):
        np.testing.assert_array_equal(getattr(spread, name), getattr(local, name))


def test_the_graph_goes_to_each_worker_once_and_is_freed(client, monkeypatch):
    sent, tasks, scatter, submit = [], [], client.scatter, client.submit
    monkeypatch.setattr(client, "scatter", lambda data, **how: sent.extend(how["workers"]) or scatter(data, **how))
    monkeypatch.setattr(client, "submit", lambda task, *rest, **how: tasks.append(task) or submit(task, *rest, **how))
    gpucd.detect(nx.grid_2d_graph(50, 50), method="leiden", runs=20, client=client)
    assert sorted(sent) == sorted(client.nthreads())
    assert len(tasks) > 2
    assert max(len(pytest.importorskip("cloudpickle").dumps(task)) for task in tasks) < 2000
    assert not any(client.run(lambda dask_worker: len(dask_worker.transfer_incoming_log)).values())
    wait_until(lambda: is_idle(client))


def test_all_workers_use_the_whole_time_limit(client):
    graph, seen = random_graph(3), []
    result = gpucd.detect(graph, runs=3, time_limit=0.5, client=client, callback=seen.append)
    assert (result.stop_reason, result.run_seeds.tolist()) == ("time_limit", [0, 1, 2])
    assert result.seconds > 0.4
    assert_sound(graph, result)
    for figure in ("fraction", "quality"):
        assert [getattr(told, figure) for told in seen] == sorted(getattr(told, figure) for told in seen)
    assert (seen[-1].fraction, seen[-1].evaluations) == (1, result.evaluations)


def test_a_callback_stops_the_workers_with_their_best_so_far(client):
    graph = random_graph(4)
    result = gpucd.detect(graph, method=ENDLESS, runs=50, client=client, callback=lambda _: True)
    assert result.stop_reason == "callback"
    assert 1 <= len(result.run_seeds) <= 2
    assert_sound(graph, result)


@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
def test_no_worker_goes_on_after_ctrl_c_or_an_error(client, error):
    def fail(_):
        raise error

    with pytest.raises(error) as ending:
        gpucd.detect(random_graph(5), method=ENDLESS, runs=50, client=client, callback=fail)
    if error is KeyboardInterrupt:
        assert_sound(random_graph(5), ending.value.result)
    wait_until(lambda: is_idle(client))


def test_a_refusal_on_a_worker_arrives_as_itself(client):
    with pytest.raises(gpucd.MemoryLimitError):
        gpucd.detect(random_graph(0), memory_limit=10, client=client)
    with pytest.raises(gpucd.SettingsError, match="device must be"):
        gpucd.detect(random_graph(0), device="tpu", client=client)
    with pytest.raises(gpucd.DeviceError, match=r"no worker .* cuda"):
        gpucd.detect(random_graph(0), device="cuda:99", client=client)
    with pytest.raises(gpucd.SettingsError, match="client must be"):
        gpucd.detect(random_graph(0), client="a name")


def test_a_worker_with_another_version_is_left_out(client, monkeypatch):
    odd = min(client.nthreads())
    client.run(exec, "import gpucd; gpucd.__version__ += '.odd'", {}, workers=[odd])
    try:
        with pytest.warns(gpucd.DeviceWarning, match=rf"leaving out 1 worker .* {odd}, gpucd is version .*\.odd"):
            assert len(gpucd.detect(random_graph(0), method="leiden", runs=4, client=client).run_labels) == 4
    finally:
        client.run(exec, "import gpucd; gpucd.__version__ = gpucd.__version__[:-4]", {}, workers=[odd])
    monkeypatch.setattr(roster, "__version__", "99")
    with pytest.raises(gpucd.DeviceError, match="here it is version 99"):
        gpucd.detect(random_graph(0), client=client)


def test_workers_without_a_gpu_are_left_out_where_others_have_one(client, monkeypatch):
    (first, second), run = sorted(client.nthreads()), client.run

    def with_one_gpu(function, *arguments, **how):
        answers = run(function, *arguments, **how)
        if function is remote.open_device:
            assert [rank for _, rank in map(arguments[1].get, (first, second))] == [0, 1]
            answers[second] = Device("cuda:1", 66, 0.0), []
        return answers

    monkeypatch.setattr(client, "run", with_one_gpu)
    with pytest.warns(gpucd.DeviceWarning, match=f"{first}, no GPU works"):
        assert list(roster.Roster(client, "auto", None).workers) == [second]


def test_workers_that_see_the_same_gpus_take_one_each(machine, monkeypatch):
    machine.gpus = 2
    monkeypatch.setattr(remote.gpu, "is_present", lambda: True)
    assert [remote._open_device("auto", 1, rank)[0].name for rank in range(3)] == ["cuda:0", "cuda:1", "cuda:0"]
    machine.gpus = 0
    device, (complaint,) = remote._open_device("auto", 1, 0)
    assert (device.name, "CuPy sees no GPU" in complaint) == ("cpu", True)


def test_the_command_takes_a_scheduler(cluster):
    line = "detect --example karate --method leiden --runs 5"
    assert command(f"{line} --scheduler {cluster.scheduler_address}").stdout == command(line).stdout
    assert command(f"{line} --scheduler nonsense://").exit_code == 2
    with pytest.raises(gpucd.SettingsError, match="empty"), connect(" "):
        pass


def test_a_sweep_equals_a_local_one(client):
    options = {"resolutions": [0.5, 1, 2], "method": "leiden", "runs": 2, "device": "cpu"}
    spread, local = gpucd.sweep(random_graph(7), client=client, **options), gpucd.sweep(random_graph(7), **options)
    for results in zip(spread.results, local.results, strict=True):
        assert_same(*results)


def test_a_study_equals_a_local_one_and_goes_on_anywhere(client, monkeypatch, tmp_path):
    methods = [{"method": "leiden", "resolution": "auto"}, {"method": "bsodcs", "iterations": 3}]
    study = {"runs": 6, "plots": False, "lfr": [{"n": 150, "mu": [0.2, 0.4], "average_degree": 8}], "methods": methods}
    sent, scatter = [], client.scatter
    monkeypatch.setattr(client, "scatter", lambda data, **how: sent.append(data) or scatter(data, **how))
    run_study(study | {"runs": 2}, tmp_path / "spread", device="cpu")
    spread = run_study(study, tmp_path / "spread", device="cpu", client=client)
    assert (spread.runs_made, 2 <= len(sent) <= 4) == (16, True)
    assert_same_figures(spread, run_study(study, tmp_path / "local", device="cpu"))
    wait_until(lambda: is_idle(client))


def test_a_lost_chunk_gets_its_time_afresh(client, monkeypatch):
    submit, lost = client.submit, []

    def losing_the_first(task, *rest, **how):
        lost.append(task)
        return submit(time.sleep, 0.3, pure=False) if len(lost) == 1 else submit(task, *rest, **how)

    monkeypatch.setattr(client, "submit", losing_the_first)
    result = gpucd.detect(random_graph(3), runs=6, time_limit=0.2, client=client)
    assert len(lost) >= 3 and len(result.run_seeds) == 6  # both workers may share the lost runs
    assert result.run_evaluations.min() > 2


def test_a_cluster_with_no_worker_is_given_up(client, monkeypatch):
    monkeypatch.setattr(client, "nthreads", dict)
    monkeypatch.setattr(roster, "PATIENCE_SECONDS", 0)
    with pytest.raises(gpucd.DeviceError, match="no worker"):
        gpucd.detect(random_graph(0), client=client)


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_worker_that_is_killed_mid_run_changes_nothing(client, caplog):
    graph, options, killed = random_graph(6), {"method": gpucd.Bsodcs(iterations=250), "runs": 12, "device": "cpu"}, []

    def kill(progress):
        if not killed and progress.fraction > 0.2 and kill_a_busy_worker(client):
            killed.append(True)

    assert_same(gpucd.detect(graph, client=client, callback=kill, **options), gpucd.detect(graph, **options))
    assert "its runs start again" in caplog.text


def test_a_paused_worker_s_runs_go_to_another(client):
    def set_status(name, dask_worker):
        from distributed.core import Status

        dask_worker.memory_manager.memory_pause_fraction = False  # or Dask would wake it again
        dask_worker.status = Status[name]

    def pause(_):
        client.run(set_status, "paused", workers=[address])

    address, graph = min(client.nthreads()), gpucd.lfr(2000)[0]
    expected = gpucd.detect(graph, method="leiden", runs=60).run_labels.tolist()
    try:
        for callback in (pause, None):  # in the middle of a call, and from its start
            found = gpucd.detect(graph, method="leiden", runs=60, client=client, callback=callback)
            assert found.run_labels.tolist() == expected
    finally:
        client.run(set_status, "running", workers=[address])
