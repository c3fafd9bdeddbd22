"""Runs the manual. Every fenced block is found here, and one that is not run must be named in `NOT_RUN`."""

import bz2
import importlib
import logging
import os
import re
import shlex
import shutil
import subprocess
import tomllib
from functools import partial
from pathlib import Path

import networkx as nx
import pytest
from click.testing import CliRunner

import gpucd
from gpucd.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
STUDIES = sorted(ROOT.glob("examples/*.toml"))

# The start of a command, or of a line of a Python block.
NOT_RUN = (
    "pytest",
    "python -m bench",  # takes hours
    "from dask_cuda",  # needs a GPU
)
# What a block needs beyond a bare install, by a pattern in it.
NEEDS = {r"--plot|\.plot\(": "matplotlib", "scanpy": "scanpy", "dask": "distributed"}
SHRUNK = {
    "sh": {r"--time-limit \d+": "--time-limit 0.1", r"lfr \d+": "lfr 1000", r"--runs \d+": "--runs 3"},
    "python": {r"lfr\(10_000\)": "lfr(100)", "runs=20, client": "runs=2, client"},
    "toml": {
        r"^runs = \d+": "runs = 1\nplots = false",
        r"^n = .*": "n = 200",
        r"^mu = .*": "mu = [0.3]",
        r"^instances = .*": "instances = 1",
    },
}
TRIANGLE = b"3 3\n2 3\n1 3\n1 2\n"  # in METIS format; it stands for each public graph


def read(path):
    return path.read_text(encoding="utf-8")


def blocks(text):
    """The language and the code of each fenced block."""
    found = re.findall(r"^( *)(`{3,}|~{3,})([^\n]*)\n(.*?)^ *\2$", text, re.DOTALL | re.MULTILINE)
    assert 2 * len(found) == len(re.findall("`{3,}|~{3,}", text)), "a fence is not closed, or does not start its line"
    return [(language, re.sub(f"(?m)^{indent}", "", code)) for indent, _, language, code in found]


def shrunk(code, language):
    for pattern, smaller in SHRUNK[language].items():
        code = re.sub(pattern, smaller, code, flags=re.MULTILINE)
    return code


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Holds the files that the manual expects its reader to have."""
    monkeypatch.chdir(tmp_path)
    club = nx.karate_club_graph()
    edges = nx.to_pandas_edgelist(club)
    for name in ("edges.csv", "graph.csv"):
        edges.to_csv(name, index=False)
    edges.rename(columns={"weight": "count"}).to_csv("edges.csv.gz", index=False)
    nx.write_gml(club, "network.gml")
    nx.write_edgelist(club, "club.txt", data=False)
    Path("club.csv").write_text("node,community\n" + "".join(f"{n},{side}\n" for n, side in club.nodes(data="club")))
    Path("download").write_bytes(bz2.compress(TRIANGLE))
    Path("study.toml").write_text(shrunk(dict(blocks(read(ROOT / "docs/studies.md")))["toml"], "toml"))
    Path("examples").mkdir()
    for study in STUDIES:
        Path("examples", study.name).write_text(shrunk(read(study), "toml"), encoding="utf-8")


def local_cluster(**options):
    """On free ports, and with workers in this process, which has the compiled code loaded."""
    from distributed.deploy.local import LocalCluster

    options |= {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "silence_logs": logging.CRITICAL}
    return LocalCluster(scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}, **options)


def run_gpucd(arguments):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output


def run_command(line):
    if line.startswith(NOT_RUN):
        return
    match shlex.split(line):
        case ["gpucd", *arguments] if "--scheduler" in arguments:
            with local_cluster(n_workers=1, threads_per_worker=1, dashboard_address=None) as cluster:
                arguments[arguments.index("--scheduler") + 1] = cluster.scheduler_address
                run_gpucd(arguments)
        case ["gpucd", *arguments]:
            run_gpucd(arguments)
        case ["pip", *arguments]:  # nothing is installed, but the extras must exist
            asked = re.fullmatch(r"install \.(?:\[(.*)\])?", " ".join(arguments))
            extras = tomllib.loads(read(ROOT / "pyproject.toml"))["project"]["optional-dependencies"]
            assert asked, line
            assert set(re.findall("[^,]+", asked[1] or "")) <= extras.keys()
        case ["dask", program, *arguments, "&"]:  # these take fixed ports, so Dask only checks their options
            importlib.import_module(f"distributed.cli.dask_{program}").main.make_context(program, arguments)
        case _:
            if os.name != "posix" or not (shutil.which("bash") and shutil.which("bunzip2")):
                pytest.skip("this example needs bash and bunzip2")
            subprocess.run(["bash", "-euo", "pipefail", "-c", "curl() { cat download; }\n" + line], check=True)


def run_sh(code):
    code = re.sub(r"(?m)(^|\s)#.*|\\\n", "", code)
    for line in re.findall(r"(?ms)^for .*?^done$|[^\n]+", code):
        for part in line.split(" && "):
            run_command(re.sub(r"^GPUCD_GRAPHS=\S+ ", "", part.strip()))


def run_python(code, page):
    program = compile(code, page.name, "exec")
    if any(line.startswith(NOT_RUN) for line in code.splitlines()):
        return
    if 'backend="gpucd"' in code and "gpucd" not in nx.utils.backends.backends:
        pytest.skip("gpucd's entry points are not installed")
    exec(program, {"__name__": "__main__"})


@pytest.mark.parametrize(
    ("page", "language", "code"),
    [
        pytest.param(page, language, code, id=f"{page.name}-{number}-{language}")
        for page in PAGES
        for number, (language, code) in enumerate(blocks(read(page)), 1)
        if language != "text"
    ],
)
def test_the_block_runs(page, language, code, folder, monkeypatch):
    for pattern, module in NEEDS.items():
        if re.search(pattern, code):
            pytest.importorskip(module)
    if "LocalCluster" in code:
        monkeypatch.setattr("dask.distributed.LocalCluster", local_cluster)
    runners = {
        "sh": run_sh,
        "python": partial(run_python, page=page),
        "toml": lambda study: gpucd.run_study(tomllib.loads(study), "results"),
    }
    assert language in runners, "mark a block sh, python or toml, or text if it is not code"
    runners[language](shrunk(code, language))


@pytest.mark.parametrize("study", STUDIES, ids=lambda study: study.name)
def test_an_example_study_runs_by_the_command_at_its_top(study, folder):
    graphs = Path("path/to/graphs")
    graphs.mkdir(parents=True)
    for graph in tomllib.loads(read(study)).get("graphs", ()):
        (graphs / graph["file"]).write_bytes(TRIANGLE)
    (line,) = re.findall(rf"(?m)^# +(gpucd study examples/{study.name} .*)", read(study))
    run_command(line)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", read(page)):
        headings = re.findall(r"^#+ (.*)", read(page.parent / file if file else page).lower(), re.MULTILINE)
        assert anchor in {"", *(re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings)}
