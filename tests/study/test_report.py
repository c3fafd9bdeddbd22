import csv
import itertools
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

import gpucd
from gpucd.study import run_study
from gpucd.study.chunk import read_chunk
from gpucd.study.markup import latex_text, markdown_text
from gpucd.study.ranks import Sample, holm, rank_tests
from tests.study.support import STUDY, chunks, study_command, write_study

NAMES = ["=SUM(A1)", r"[a] $x^2$ & 5% #1 \input{b}_~", "_a|b* <i>`c`</i> --", "../NaN"]


def test_the_summary_is_that_of_the_same_detect_calls():
    study = run_study("study.toml", "out")
    graph, truth = gpucd.lfr(120, mu=0.5, average_degree=8)
    methods = {"leiden": "leiden", "bee": gpucd.Bsodcs(iterations=3, neighbours=5)}
    results = {name: gpucd.detect(graph, method=method, runs=5, seed=3) for name, method in methods.items()}
    summary = pd.read_csv("out/summary.csv", float_precision="round_trip").set_index(["graph", "method"])
    for name, result in results.items():
        names, values = ("LFR n=120 mu=0.5 seed=0", name), result.run_modularity
        np.testing.assert_array_equal(study.labels(*names), result.run_labels)
        np.testing.assert_array_equal(study.history(*names), result.run_history)
        expected = {
            "best": values.max(),
            "mean": values.mean(),
            "standard_deviation": values.std(ddof=1),
            "hit_rate": result.hits / 5,
            "top_rate": np.mean(values == max(other.modularity for other in results.values())),
            "evaluations": result.evaluations / 5,
            "nmi": np.mean([metrics.normalized_mutual_info_score(truth, row) for row in result.run_labels]),
        }
        assert summary.loc[names, list(expected)].to_dict() == pytest.approx(expected)
        assert study.recovery.query("mu == 0.5 and method == @name").nmi.item() == pytest.approx(expected["nmi"])
        assert f"| {values.max():.6f} | {values.mean():.6f} |" in Path("out/report.md").read_text()
    test = study.tests.query("measure == 'quality' and graph == @names[0]")
    assert test.p.item() == pytest.approx(
        stats.mannwhitneyu(*(result.run_modularity for result in results.values())).pvalue
    )
    assert test.better.item() == "leiden"


def test_compiling_is_reported_apart(monkeypatch):
    from gpucd import budget, jit

    clock, loaded = [0.0], []
    monkeypatch.setattr(budget, "perf_counter", lambda: clock[0])
    monkeypatch.setattr(jit, "is_loaded", lambda kernel: kernel in loaded)
    monkeypatch.setattr(jit, "load", lambda kernel, *_: (loaded.append(kernel), clock.append(clock.pop() + 7)))
    study = run_study("study.toml", "out")
    assert (study.compile_seconds % 7, study.compile_seconds > 0, study.runs.seconds.sum()) == (0, True, 0)
    assert f"took {study.compile_seconds:.1f} s more" in Path("out/report.md").read_text()


@pytest.mark.parametrize("seed", range(5))
def test_holm_is_the_closed_test_of_bonferroni(seed):
    p = np.random.default_rng(seed).choice([0.001, 0.01, 0.02, 0.04, 0.3, 1], 6)
    subsets = [list(subset) for size in range(1, 7) for subset in itertools.combinations(range(6), size)]
    closed = [max(min(len(subset) * p[subset].min(), 1) for subset in subsets if one in subset) for one in range(6)]
    np.testing.assert_allclose(holm(p), closed)


def test_rank_tests_worked_out_on_paper():
    low, high = np.arange(5.0), np.arange(5.0) + 10
    samples = {
        f"g{graph}": {
            "a": Sample(low, 1),
            "b": Sample(high + graph, 1),
            "c": Sample(low + 1e-14, 1),
            "d": Sample(low, 2),
        }
        for graph in range(7)
    }
    tests = {(test.graph, test.first + test.second): test[5:] for test in rank_tests(samples)}
    assert len(tests) == 8 * 3
    assert tests["g0", "ab"] == pytest.approx((0, 2 / 252, 6 / 252, "b"))  # 2 of the ways to choose 5 of 10
    assert tests[None, "bc"] == pytest.approx((1, 2 / 128, 6 / 128, "b"))  # 2 of the ways to sign 7 ranks
    assert tests["g0", "ac"] == tests[None, "ac"] == (0.5, 1, 1, None)


@pytest.mark.parametrize("runs", [1, 4])
def test_tied_runs_and_graphs_with_no_edges_print_no_nan(runs):
    nx.write_edgelist(nx.ring_of_cliques(3, 4), "ring.txt", data=False)
    Path("apart.graph").write_text("3 0\n\n\n\n")
    methods = [{"method": "leiden", "cycles": cycles} for cycles in (1, 2, 3)]
    graphs = [{"file": "ring.txt"}, {"file": "apart.graph"}]
    study = run_study({"runs": runs, "plots": False, "graphs": graphs, "methods": methods}, "out")
    assert study.tests.p_holm.tolist() == [1] * (3 if runs == 1 else 9)
    for path in Path("out").glob("[!.]*.*"):
        assert not re.search(r"\b(nan|inf)\b|<na>", path.read_text(), re.IGNORECASE), path


def test_names_stay_text_everywhere():
    pytest.importorskip("matplotlib")
    graphs = [{"file": "club.txt", "name": NAMES[1], "published": {NAMES[0]: -0.5, NAMES[1]: 0.4}}]
    methods = [{"method": "leiden", "name": name} for name in NAMES]
    lfr = [{"n": 100, "average_degree": 8, "mu": [0.1, 0.2], "name": NAMES[1]}]
    run_study({"runs": 2, "graphs": graphs, "lfr": lfr, "methods": methods}, "out")
    with Path("out/summary.csv").open(newline="") as stream:
        assert [row["method"] for row in csv.DictReader(stream)][:4] == ["'" + NAMES[0], *NAMES[1:]]
    for kind in ("convergence", "boxes", "nmi-mu"):
        texts = {
            "".join(text.itertext()).strip() for text in ElementTree.parse(f"out/{kind}.svg").findall(".//{*}text")
        }
        assert {NAMES[0], NAMES[1], NAMES[3]} <= texts
    for table in re.findall(r"(?:^\|.*\n)+", Path("out/report.md").read_text(), re.MULTILINE):
        assert len({re.sub(r"\\.", "", row).count("|") for row in table.splitlines()}) == 1
    if shutil.which("pdflatex"):
        tables = "".join(rf"\input{{{path}}}\par" for path in Path("out").glob("*.tex"))
        document = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{tables}\end{{document}}"
        Path("paper.tex").write_text(document)
        subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], check=True, stdin=subprocess.DEVNULL)


def test_the_plots_read_no_chunk_again_and_each_method_keeps_its_colour(monkeypatch):
    pytest.importorskip("matplotlib")
    read, figures = [], {}
    monkeypatch.setattr("gpucd.study.folder.read_chunk", lambda path: read.append(path) or read_chunk(path))
    monkeypatch.setattr("gpucd.study.plots.save", lambda figure, path: figures.update({path.stem: figure}))
    methods = [{"method": "leiden", "cycles": cycles} for cycles in (1, 2, 3)]
    run_study({"runs": 3, "graphs": [{"file": "club.txt"}], "methods": methods}, "out")
    assert sorted(read) == sorted(chunks())
    colours = [line.get_color() for line in figures["convergence"].axes[0].lines]
    boxes = {(round(x), line.get_color()) for line in figures["boxes"].axes[0].lines for x in line.get_xdata()}
    assert (boxes, len(set(colours))) == (set(enumerate(colours)), 3)


def test_the_escapes():
    assert markdown_text(NAMES[2]) == r"\_a\|b\* \<i\>\`c\`\</i\> --"
    assert (
        latex_text(NAMES[1])
        == r"{[}a{]} \$x\textasciicircum{}2\$ \& 5\% \#1 \textbackslash{}input\{b\}\_\textasciitilde{}"
    )
    assert latex_text("a---b") == "a-{}-{}-b"


def test_no_file_of_an_earlier_report_is_left(monkeypatch):
    run_study("study.toml", "out")
    for name in ("nmi-mu.svg", "notes.txt"):
        Path("out", name).touch()
    Path("out/report.md").write_text("![nmi-mu.svg](nmi-mu.svg)\n")
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    write_study(STUDY[: STUDY.index("[[lfr]]")].replace("plots = false", "") + '[[methods]]\nmethod = "leiden"')
    ending = study_command()
    assert "will have no plots" in ending.stderr
    assert "0 runs made, and 5 found stored" in ending.stderr
    names = {path.name for path in Path("out").glob("[!.]*.*")}
    assert names == {"gpucd-study.json", "notes.txt", "report.md", "runs.csv", "summary.csv", "summary.tex"}


def test_the_manual_s_study_runs():
    page = (Path(__file__).parents[2] / "docs" / "studies.md").read_text(encoding="utf-8")
    text, code = (re.search(rf"```{kind}\n(.*?)```", page, re.DOTALL)[1] for kind in ("toml", "python"))
    write_study(text.replace("runs = 30", "runs = 1\nplots = false").replace("instances = 5", "instances = 1"))
    exec(code.replace("gpucd.run_study", "run_study"), {"run_study": run_study})


def test_other_resolutions_are_marked_and_a_user_s_files_stay():
    graphs, methods = [{"file": "club.txt", "published": {"x": 0.42}}], [{"method": "leiden", "resolution": 2}]
    study = {"runs": 2, "plots": False, "graphs": graphs, "methods": methods}
    gpucd.run_study(study, "out")
    assert "modularity at resolution 2" in Path("out/published.tex").read_text()
    Path("out/boxes-2.svg").touch()
    gpucd.run_study(study, "out")
    assert Path("out/boxes-2.svg").exists()
