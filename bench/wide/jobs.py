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
    equal: tuple[Reading, Reading] | None = None  # gpucd's answer and the other's, which must be the same
    modularity: tuple[Reading, Reading] | None = None  # of gpucd's labels and the other's
    sizes: int = 3  # how many of them it is timed on, from the smallest


def _peers(job: str, names: str = "igraph NetworKit") -> dict[str, str]:
    return {name: f"bench.wide.peers {name} {job}" for name in names.split()}


def _exact(job: str, title: str = "", *names: str) -> Job:
    return Job(title or f"`{job}`", f"bench.wide.own {job}", _peers(job, *names), equal=2 * (folder.returned,))


def _search(job: str, title: str = "", *names: str) -> Job:
    return _exact(job, title, *names)._replace(equal=None, modularity=2 * (folder.returned_modularity,))


_DETECT = "gpucd detect edges.txt --no-header --format edgelist -o found.csv"
_LEIDEN = f"{_DETECT} --method leiden"
_WRITTEN = folder.written_modularity

ON_A_MATRIX = (_search("detect"),)
ON_A_FILE = (
    Job("`gpucd detect`", _LEIDEN, _peers("detect_command"), modularity=(_WRITTEN, folder.peers_written_modularity)),
)
ON_LFR = (
    _exact("read_graph"),
    _exact("graph", "`Graph`"),
    _exact("modularity"),
    _exact("decode", "", "SciPy"),
    _exact("compare", "", "sklearn"),
    _exact("lfr", "", "NetworKit"),
    _search("sweep"),
    _search("consensus", "`consensus`, `stability`"),
    _search("many_runs", "`detect`, 10,000 runs")._replace(sizes=1),
    _search("scanpy", "`scanpy.cluster`", "scanpy"),
    _search("networkx", "NetworkX backend", "NetworkX")._replace(sizes=2),
    Job(
        "`gpucd score`", "gpucd score edges.txt labels.csv", _peers("score_command"), (folder.printed, folder.returned)
    ),
    Job(
        "`gpucd sweep`", "gpucd sweep edges.txt --method leiden --resolutions 0.5,1,2 --runs 2", _peers("sweep_command")
    ),
    Job("`gpucd lfr`", "gpucd lfr NODES -o made.csv --truth truth.csv", _peers("lfr_command", "NetworKit")),
    # No peer does the rest, so their cost is stated against a baseline.
    Job("`gpucd info`", "gpucd info", {"importing Numba": "timeit -n 1 -r 1 __import__('numba')"}, sizes=1),
    Job("`--method wolves`", _DETECT, {"`leiden`": _LEIDEN}, modularity=(_WRITTEN, _WRITTEN)),
    Job("`--method bees`", f"{_DETECT} --method bees", {"`leiden`": _LEIDEN}, modularity=(_WRITTEN, _WRITTEN)),
    Job("`--resolution auto`", f"{_LEIDEN} --resolution auto", {"`leiden`": _LEIDEN}),
    Job("`--plot`", f"{_LEIDEN} --plot found.png", {"`leiden`": _LEIDEN}),
    Job("`-o found.gexf`", f"{_LEIDEN} -o found.gexf", {"`leiden`": _LEIDEN}),
    Job("`gpucd study`", "gpucd study study.toml -o study", {"`leiden`": f"{_LEIDEN} --runs 2"}),
)


def jobs_on(shape: str) -> tuple[Job, ...]:
    from_a_file = () if shape == "isolated" else ON_A_FILE  # an edge list cannot hold such nodes
    from_a_matrix = () if shape == "named" else ON_A_MATRIX  # nor a matrix names
    return from_a_file + from_a_matrix + (ON_LFR if shape == "lfr" else ())
