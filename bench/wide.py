"""Whole processes of the functions and commands, on small and large inputs of many shapes, beside a peer's.

GPUCD_ONLY, a list of shapes between semicolons, picks some.
"""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

import gpucd
from bench.common import alone, print_table, random_genomes
from bench.shapes import SHAPES

SIZES = {"tiny": 1000, "1M": 1_000_000, "10M": 10_000_000}  # edges
PATIENCE = 60  # seconds, after which a process is stopped
STUDY = 'runs = 2\n[[graphs]]\nfile = "edges.txt"\n[[methods]]\nmethod = "leiden"\n'


class Job(NamedTuple):
    title: str
    own: str  # what follows `python -m`
    peer: str  # a function of bench/calls.py, or else as `own`
    peer_title: str = "NetworKit"


def call(name: str, peer_title: str = "NetworKit") -> Job:
    return Job(f"`{name}`", f"bench.calls {name}", f"peer_{name}", peer_title)


LEIDEN = "gpucd detect edges.txt --no-header --format edgelist --method leiden -o found.csv"
ON_EVERY_SHAPE = (Job("`gpucd detect --method leiden`", LEIDEN, "peer_detect_command"), call("detect"))
ON_LFR = (
    call("read_graph"),
    call("graph"),
    call("modularity"),
    call("decode", "SciPy"),
    call("compare", "scikit-learn"),
    call("sweep"),
    call("consensus"),
    Job("`gpucd score`", "gpucd score edges.txt labels.csv", "peer_score_command"),
    Job("`gpucd sweep`", "gpucd sweep edges.txt --method leiden --resolutions 0.5,1,2 --runs 2", "peer_sweep_command"),
)
AGAINST_LEIDEN = (  # no peer does these jobs, so their cost is stated against the quick command
    Job("`gpucd detect`", "gpucd detect edges.txt -o found.csv", LEIDEN, "`leiden`"),
    Job("`--plot`", f"{LEIDEN} --plot found.png", LEIDEN, "`leiden`"),
    Job("`-o found.gexf`", f"{LEIDEN} -o found.gexf", LEIDEN, "`leiden`"),
    Job("`gpucd study`", "gpucd study study.toml -o study", f"{LEIDEN} --runs 2", "`leiden`"),
)


class Cost(NamedTuple):
    seconds: float
    memory: int


def prepare(shape: str, edges: int, folder: Path) -> None:
    graph = SHAPES[shape](edges)
    upper, names = sparse.triu(graph.adjacency, format="coo"), pd.Series(graph.nodes)
    names = names if isinstance(graph.nodes, range) else names.str.replace(" ", "_")
    table = pd.DataFrame({end: names.to_numpy()[nodes] for end, nodes in zip("ab", upper.coords, strict=True)})
    table = table.assign(weight=upper.data) if (upper.data != 1).any() else table
    table.to_csv(folder / "edges.txt", sep=" ", header=False, index=False)
    sparse.save_npz(folder / "graph.npz", graph.adjacency, compressed=False)
    np.save(folder / "labels.npy", labels := np.arange(graph.n_nodes) % 100)
    if shape == "lfr":
        np.save(folder / "genomes.npy", random_genomes(graph, 8))
        pd.DataFrame({"node": names, "community": labels}).to_csv(folder / "labels.csv", index=False)
        (folder / "study.toml").write_text(STUDY, encoding="utf-8")


def cost(words: str, folder: Path) -> Cost:
    module = words.split() if " " in words else ["bench.calls", words]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen([sys.executable, "-m", *module], cwd=folder, env=environment, stdout=log, stderr=log)
        (limit := threading.Timer(PATIENCE, process.kill)).start()
        _, status, usage = os.wait4(process.pid, 0)
        limit.cancel()
        seconds = time.perf_counter() - start
        if status and seconds < PATIENCE:
            log.seek(0)
            raise SystemExit(f"{words} failed:\n{log.read().decode()}")
    return Cost(seconds, usage.ru_maxrss)


def beside(own: float, peer: float) -> str:
    return " / ".join("stopped" if seconds >= PATIENCE else f"{seconds:.1f}" for seconds in (own, peer))


def rows(shape: str) -> Iterator[tuple[object, ...]]:
    jobs = ON_EVERY_SHAPE + (ON_LFR + AGAINST_LEIDEN if shape == "lfr" else ())
    jobs = jobs[1:] if shape == "isolated" else jobs  # an edge list cannot hold such nodes
    costs: dict[Job, list[tuple[Cost, Cost]]] = {job: [] for job in jobs}
    for edges in SIZES.values():
        with tempfile.TemporaryDirectory() as name:
            alone(prepare, shape, edges, folder := Path(name))
            peers = {peer: cost(peer, folder) for peer in {job.peer for job in jobs}}
            for job in jobs:
                costs[job].append((cost(job.own, folder), peers[job.peer]))
    for job, pairs in costs.items():
        (medium, _), (large, _) = pairs[-2:]
        times = (beside(own.seconds, peer.seconds) for own, peer in pairs)
        growth = f"{large.seconds / medium.seconds:.1f}", f"{large.memory / medium.memory:.1f}"
        yield job.title, shape, job.peer_title, *times, *growth


def many_runs_row() -> tuple[str, ...]:
    with tempfile.TemporaryDirectory() as name:
        prepare("lfr", SIZES["tiny"], folder := Path(name))
        return "10,000 runs on 1,000 edges", *(
            f"{cost(job, folder).seconds:.1f} s" for job in ("many_runs", "peer_many_runs")
        )


def main() -> None:
    graph, truth = gpucd.lfr(100)  # to fill the compile cache
    gpucd.sweep(gpucd.Graph(graph.adjacency), [1], runs=2).at(1).consensus().compare(gpucd.decode(truth))
    chosen = os.environ.get("GPUCD_ONLY", ";".join(SHAPES)).split(";")
    columns = ["job", "shape", "beside", *SIZES, "time, 10M over 1M", "memory"]
    print_table(columns, (row for shape in chosen for row in rows(shape)))
    print_table(["job", "gpucd", "NetworKit"], [many_runs_row()])
