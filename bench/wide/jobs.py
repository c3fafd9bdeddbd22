"""What is timed, beside whom, and how the two answers are compared."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from bench.wide import folder

Reading = Callable[[Path], Any]


class Job(NamedTuple):
    title: str
    own: str  # what follows `python -m`; NODES stands for the graph's
    others: dict[str, str]  # the same for each peer, from the one that starts soonest
    readings: tuple[Reading, Reading] | None  # of gpucd's answer and of the other's
    searches: bool = True  # if so they are modularities, and otherwise they must be equal
    slack: float = 0.02  # by which gpucd's modularity may fall short, or the share by which other answers may differ
    sizes: int = 3  # how many of them it is timed on, from the smallest


def _peers(job: str, names: str = "igraph NetworKit") -> dict[str, str]:
    return {name: f"bench.wide.peers {name} {job}" for name in names.split()}


def _search(title: str, job: str, *names: str) -> Job:
    return Job(title, f"bench.wide.own {job}", _peers(job, *names), 2 * (folder.returned_modularity,))


def _exact(title: str, job: str, *names: str) -> Job:
    return _search(title, job, *names)._replace(readings=2 * (folder.returned,), searches=False, slack=1e-6)


def _command(title: str, words: str, job: str, readings: tuple[Reading, Reading], *names: str) -> Job:
    return Job(title, words, _peers(f"{job}_command", *names), readings)


def _call_beside_leiden(title: str, job: str) -> Job:
    """No peer does the job, so its cost is stated against the quick method's."""
    return _search(title, job)._replace(others={"`leiden`": "bench.wide.own detect"})


def _beside_leiden(options: str, reading: Reading = folder.claimed_modularity, **rest: Any) -> Job:
    """As above, for the command. Later options replace earlier ones."""
    return Job(f"`{options}`", f"{_LEIDEN} {options}", {"`leiden`": _LEIDEN}, (reading, _CLAIMED), **rest)


_LEIDEN = "gpucd detect edges.txt --no-header --format edgelist --method leiden -o found.csv"
_SWEEP = "gpucd sweep edges.txt --method leiden --resolutions 0.5,1,2 --runs 2 -o found.csv"
_LFR = "gpucd lfr NODES -o found.csv --truth truth.csv"
_CLAIMED = folder.claimed_modularity

ON_A_FILE = (_command("`gpucd detect`", _LEIDEN, "detect", (_CLAIMED, folder.peers_written_modularity)),)
ON_A_MATRIX = _search("`detect`", "detect"), _call_beside_leiden("`detect`, `wolves`", "wolves")
ON_LFR = (
    _exact("`read_graph`", "read_graph"),
    _exact("`Graph`", "graph"),
    _exact("`modularity`", "modularity"),
    _exact("`decode`", "decode", "SciPy"),
    _exact("`compare`", "compare", "sklearn"),
    _exact("`lfr`", "lfr", "NetworKit")._replace(slack=0.15),
    _search("`sweep`", "sweep"),
    _search("`consensus`, `stability`", "consensus"),
    _search("`detect`, 10,000 runs", "many_runs")._replace(sizes=1),
    _search("`scanpy.cluster`", "scanpy", "scanpy"),
    _search("NetworkX backend", "networkx", "NetworkX")._replace(sizes=2),
    _call_beside_leiden("`communities`, `to_frame`", "sets_and_frame"),
    _command("`gpucd score`", "gpucd score edges.txt labels.csv", "score", (folder.printed, folder.returned))._replace(
        searches=False, slack=1e-6
    ),
    _command("`gpucd sweep`", _SWEEP, "sweep", (folder.swept_modularity, folder.returned_modularity)),
    _command("`gpucd lfr`", _LFR, "lfr", (folder.made_edges, folder.returned), "NetworKit")._replace(
        searches=False, slack=0.15
    ),
    Job("`gpucd info`", "gpucd info", {"importing Numba": "timeit -n 1 -r 1 __import__('numba')"}, None, sizes=1),
    Job(
        "`gpucd study`",
        "gpucd study study.toml -o study",
        {"`leiden`": f"{_LEIDEN} --runs 2"},
        (folder.study_modularity, _CLAIMED),
    ),
    _beside_leiden("--method bees"),
    _beside_leiden("--method bsodcs", slack=1, sizes=2),  # the published methods suit small graphs only
    _beside_leiden("--method gwo-lp", slack=1, sizes=2),
    _beside_leiden("--resolution auto", folder.written_modularity),
    _beside_leiden("--directed", folder.written_modularity),
    _beside_leiden("--objective cpm --resolution 0.01", slack=1),
    _beside_leiden("--plot found.png", folder.plotted_modularity),
    _beside_leiden("-o found.gexf", folder.gexf_modularity),
)


def jobs_on(shape: str) -> tuple[Job, ...]:
    from_a_file = () if shape == "isolated" else ON_A_FILE  # an edge list cannot hold such nodes
    from_a_matrix = () if shape == "named" else ON_A_MATRIX  # nor a matrix names
    return from_a_file + from_a_matrix + (ON_LFR if shape == "lfr" else ())
