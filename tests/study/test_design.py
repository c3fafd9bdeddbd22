import subprocess
import sys
from pathlib import Path

import pytest

import gpucd
from gpucd.study import run_study
from gpucd.study.design import read_design
from tests.study.support import STUDY, study_command, write_study

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("runs =", "rnus =", "study.toml: unknown key 'rnus'; did you mean 'runs'?"),
        ("truth =", "truht =", "[[graphs]] number 1: unknown key 'truht'; did you mean 'truth'?"),
        ("neighbours", "neighbors", "[[methods]] number 2: unknown key 'neighbors'; did you mean 'neighbours'?"),
        ("average_degree", "k", "unknown key 'k'; the keys here are"),
        ('method = "leiden"', 'metod = "leiden"', "did you mean 'method'?"),
        ('method = "leiden"', "", "method is missing"),
        ('"leiden"', '"louvain"', "method must be one of"),
        ("club.txt", "clubs.txt", "there is no file"),
        ("club.csv", "clubs.csv", "there is no file"),
        ('file = "club.txt"', 'file = "study.toml"', "study.toml: line"),
        ('truth = "club.csv"', 'truth = "club.txt"', "club.txt"),
        ('truth = "club.csv"', "directed = 1", "directed must be True, False"),
        ('truth = "club.csv"', 'published = { bee = "high" }', "bee must be a finite number"),
        ("[[graphs]]", "[graphs]", "each under its own [[graphs]]"),
        ("runs = 5", "runs = 0", "runs must be at least 1"),
        ("runs = 5", "runs = 5\nruns = 6", "not valid TOML"),
        ("runs = 5", 'time_limit = "1h"', "time_limit must be a finite number"),
        ("plots = false", 'plots = "gif"', "plots must be"),
        ("iterations = 3", "iterations = 3.5", "iterations must be a whole number"),
        ("[0.2, 0.5]", "[0.2, 1.5]", "[[lfr]] number 1: mu must be at most 1"),
        ("[0.2, 0.5]", "[]", "from 1 to 100,000 graphs"),
        ("[0.2, 0.5]", "[0.2, 0.2]", "two graphs are called"),
        ("n = 120", "", "n, the number of nodes, is missing"),
        ('"bee"', '"leiden"', "two methods are called 'leiden'"),
        ('"bee"', r'"a\nb"', "name must be one line of text"),
        (STUDY, "runs = 1", "at least one [[methods]]"),
    ],
    ids=lambda text: text[:20],
)
def test_a_fault_gets_one_line_before_any_work(old, new, message):
    write_study(STUDY.replace(old, new))
    ending = study_command()
    assert (ending.exit_code, ending.stderr.count("\n")) == (2, 1)
    assert message in ending.stderr
    assert not Path("out").exists()


@pytest.mark.parametrize("line", ["none.toml", "study.toml --device tpu", "study.toml --threads 0"])
def test_so_does_a_fault_in_the_command(line):
    assert study_command(f"{line} -o out").exit_code == 2
    assert not Path("out").exists()


def test_a_file_from_windows_reads_as_a_clean_one():
    text = STUDY.replace('"bee"', '"abeille d\u2019été"')
    Path("saved.toml").write_bytes(b"\xef\xbb\xbf" + text.strip().replace("\n", "\r\n").encode())
    saved, clean = read_design("saved.toml", None), read_design(write_study(text), None)
    assert saved.subjects == clean.subjects
    assert [(name, job.method) for name, job in saved.entries] == [(name, job.method) for name, job in clean.entries]


def test_files_are_found_from_the_study_and_read_as_it_says(folder, monkeypatch):
    (folder / "studies").mkdir()
    text = 'folder = ".."\n' + STUDY.replace("[[lfr]]", "weight = false\ndirected = true\n[[lfr]]")
    (folder / "studies" / "s.toml").write_text(text)
    monkeypatch.chdir(folder.parent)
    graph, _ = read_design(folder / "studies" / "s.toml", None).subjects[0].load(1)
    assert (graph.directed, graph.adjacency.max()) == (True, 1)
    with pytest.raises(gpucd.InputError, match="elsewhere"):
        read_design(folder / "studies" / "s.toml", "elsewhere")


def test_a_grid_is_the_product_of_its_lists():
    grid = {"n": [200, 300], "mu": [0.1, 0.3], "tau1": [2, 3], "average_degree": 9, "instances": 2, "seed": 7}
    subjects = read_design({"lfr": [grid], "methods": [{"method": "bees"}]}, None).subjects
    assert (len(subjects), len({subject.series for subject in subjects})) == (16, 4)
    assert subjects[-1].name == "LFR n=300 tau1=3 mu=0.3 seed=8"
    graph, _ = gpucd.lfr(300, mu=0.3, tau1=3, average_degree=9, seed=8)
    assert (subjects[-1].load(1).graph.adjacency != graph.adjacency).nnz == 0


def test_the_lfr_example_has_its_four_series():
    design = read_design(EXAMPLES / "lfr.toml", None)
    assert {subject.series for subject in design.subjects} == {"S n=1000", "S n=5000", "B n=1000", "B n=5000"}


def test_the_papers_example_stands_beside_their_figures(graphs):
    text = (EXAMPLES / "papers.toml").read_text().replace("runs = 30", "runs = 2\nplots = false")
    summary = run_study(write_study(text), "out", graphs=graphs).summary.set_index(["graph", "method"])
    assert summary.published.count() == 5
    assert round(summary.best["karate", "BSODCS"], 4) == summary.published["karate", "BSODCS"]


def test_the_command_is_imported_without_numpy():
    subprocess.run([sys.executable, "-c", "import gpucd.cli.study, sys; assert 'numpy' not in sys.modules"], check=True)


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ({"lfr": [{"n": 300, "average_degree": 5}, {"n": 300, "seed": 9}]}, "number 2: an earlier table has other"),
        ({"lfr": [{"n": 300}], "runs": "2"}, "^runs must be"),
        (
            {
                "lfr": [
                    {
                        "n": 1000,
                        "mu": [0.5, 0.1],
                        "average_degree": 35,
                        "max_degree": 50,
                        "min_community": 10,
                        "max_community": 50,
                        "tau2": 3,
                    }
                ]
            },
            "^LFR n=1000 mu=.*too few places",
        ),
    ],
)
def test_faults_of_the_whole_study_come_before_any_run(tmp_path, study, message):
    with pytest.raises(gpucd.SettingsError, match=message):
        gpucd.run_study({"methods": [{"method": "leiden"}], **study}, tmp_path / "out")
    assert not (tmp_path / "out").exists()
