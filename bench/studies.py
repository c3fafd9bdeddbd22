"""What a study costs beyond its searches, what a second Dask worker gains, and what twenty kills lose."""

import gc
import logging
import multiprocessing
import os
import pickle
import random
import statistics
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import gpucd
from bench.common import checked, print_table, timed
from bench.inputs import public_graph

PAPERS = Path(__file__).parents[1] / "examples" / "papers.toml"
SEARCH_SECONDS = 60  # of the job for one Dask worker
KILLS = 20
CHUNKS = "cells/*/*.npz"
SPAWN = multiprocessing.get_context("spawn")


def study_of(names: str, methods: str, runs: int) -> str:
    """As TOML."""
    parts = [f'[[graphs]]\nfile = "{name}.graph"' for name in names.split()]
    parts += [f'[[methods]]\nmethod = "{method}"' for method in methods.split()]
    return "\n".join([f"runs = {runs}", *parts])


three_graphs = partial(study_of, "email power PGPgiantcompo", "wolves bees leiden bsodcs")
KILLED = study_of("karate dolphins polbooks adjnoun football jazz email", "wolves bees leiden bsodcs gwo-lp", 20)


def graphs() -> str:
    return os.environ.get("GPUCD_GRAPHS", ".")


def as_study(study: str, folder: Path) -> Any:
    from gpucd.study import run_study

    return run_study(tomllib.loads(study), folder, graphs=graphs(), device="cpu")


def as_command(study: str, folder: Path) -> None:
    from gpucd import cli

    (file := folder.with_suffix(".toml")).write_text(study, encoding="utf-8")
    sys.argv[1:] = "study", str(file), "-o", str(folder), "--graphs", graphs(), "--device", "cpu"
    cli.run()


def as_calls(calls: list[tuple[Path, list[tuple[bytes, int]]]], answers: Path) -> None:
    """With the command's settings of the garbage collector, which would otherwise be an advantage of the study."""
    gc.set_threshold(500_000)
    found = []
    for path, methods in calls:
        graph = gpucd.read_graph(path)
        for method, runs in methods:
            found.append(gpucd.detect(graph, method=pickle.loads(method), runs=runs, device="cpu").run_modularity)
    np.save(answers, np.concatenate(found))
    gc.freeze()


def process_seconds(call: Callable[[], object]) -> float:
    """Of a whole process, with its imports."""
    process, start = SPAWN.Process(target=call), time.perf_counter()
    process.start()
    process.join()
    assert process.exitcode == 0
    return time.perf_counter() - start


def overhead_row(title: str, study: str, repeats: int) -> tuple[object, ...]:
    """The two take turns, and each counts with its quickest."""
    import pandas as pd

    from gpucd.study.design import read_design

    design = read_design(tomllib.loads(study), graphs())
    # Unpickling a method imports the library, which must wait until the collector is set.
    methods = [(pickle.dumps(entry.job.method), len(entry.job.seeds)) for entry in design.entries]
    calls, trials = [(subject.path, methods) for subject in design.subjects], []
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as scratch:
            folder, answers = Path(scratch, "study"), Path(scratch, "answers.npy")
            plain, whole = (
                process_seconds(partial(as_calls, calls, answers)),
                process_seconds(partial(as_command, study, folder)),
            )
            runs = pd.read_csv(folder / "runs.csv", float_precision="round_trip")
            np.testing.assert_array_equal(runs.modularity, np.load(answers))
            trials.append((plain, whole))
    plain, whole = np.min(trials, axis=0)
    return title, f"{len(runs):,}", f"{plain:.1f} s", f"{whole:.1f} s", f"{whole / plain - 1:+.1%}"


def dask_rows() -> Iterator[tuple[object, ...]]:
    from distributed import LocalCluster

    graph, results = public_graph("PGPgiantcompo"), []
    search = partial(gpucd.detect, graph, device="cpu")
    runs = round(SEARCH_SECONDS / timed(partial(search, runs=2, threads=1), 2)[0] * 2)
    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None, "silence_logs": logging.ERROR}
    for workers in (1, 2):
        with (
            LocalCluster(n_workers=workers, threads_per_worker=1, **options) as cluster,
            cluster.get_client() as client,
        ):
            search(runs=workers, client=client)  # imports and loads the compiled code
            results.append(timed(partial(search, runs=runs, client=client), 1))
        (first, one), (seconds, result) = results[0], results[-1]
        np.testing.assert_array_equal(checked(graph, result).run_labels, one.run_labels)
        yield workers, runs, f"{seconds:.1f} s", f"{first / seconds:.2f}"
    np.testing.assert_array_equal(search(runs=4, seed=runs - 4).run_labels, one.run_labels[-4:])


def stored(folder: Path) -> dict[Path, tuple[int, int]]:
    """Each chunk's time of writing, and its runs."""
    chunks = {}
    for path in folder.glob(CHUNKS):
        with np.load(path) as chunk:
            chunks[path] = path.stat().st_mtime_ns, len(chunk["labels"])
    return chunks


def kill_row() -> tuple[object, ...]:
    """Each kill comes at a random moment within half a second after a random number of runs is stored."""
    chance, counts, lost = random.Random(0), [], 0
    with tempfile.TemporaryDirectory() as scratch:
        folder, before = Path(scratch, "killed"), {}
        whole = as_study(KILLED, Path(scratch, "whole"))
        for due in sorted(chance.randrange(len(whole.runs) * 9 // 10) for _ in range(KILLS)):
            process = SPAWN.Process(target=as_command, args=(KILLED, folder))
            process.start()
            while process.is_alive() and sum(int(path.stem.partition("+")[2]) for path in folder.glob(CHUNKS)) < due:
                time.sleep(0.1)
            process.join(chance.uniform(0, 0.5))
            assert process.is_alive(), "the study ended before its kills did"
            process.kill()
            process.join()
            after = stored(folder)
            lost += sum(runs for path, (written, runs) in before.items() if after.get(path) != (written, runs))
            counts.append(sum(runs for _, runs in after.values()))
            before = after
        resumed = as_study(KILLED, folder)
        repeated = counts[-1] + resumed.runs_made - len(whole.runs)
        timeless = [study.summary.drop(columns="seconds") for study in (whole, resumed)]
        names = whole.summary[["graph", "method"]].to_numpy()
        same = timeless[0].equals(timeless[1]) and whole.tests.equals(resumed.tests)
        same &= all(np.array_equal(whole.labels(*pair), resumed.labels(*pair)) for pair in names)
    progress = f"{counts[0]}, {statistics.median_low(counts)} and {counts[-1]}"
    return KILLS, len(whole.runs), progress, lost, repeated, "the same" if same else "DIFFERENT"


def main() -> None:
    cases = [("`papers.toml`", PAPERS.read_text(encoding="utf-8"), 2)]
    cases += [(f"three graphs, {runs} seeds", three_graphs(runs), 1) for runs in (50, 100)]
    columns = ["study", "runs", "`detect` calls", "`gpucd study`", "difference"]
    print_table(columns, (overhead_row(*case) for case in cases))
    print_table(["workers", "runs", "time", "times faster"], dask_rows())
    columns = ["kills", "runs", "stored at the first, middle and last", "lost", "repeated", "labels and figures"]
    print_table(columns, [kill_row()])
