import bz2
import csv
import gzip
import lzma
import subprocess
import sys
from types import SimpleNamespace

import networkx as nx
import psutil
import pytest
from scipy import sparse

from gpucd import InputError, SettingsError, read_graph

COMPRESSORS = [(".gz", gzip), (".BZ2", bz2), (".xz", lzma)]


@pytest.mark.parametrize(("suffix", "module"), COMPRESSORS)
def test_compressed_files(read, refusal, edges_of, suffix, module):
    packed = module.compress(b"3 1\n2\n1\n\n")
    assert read(packed, "a.Graph" + suffix).n_nodes == 3
    assert edges_of(read(module.compress(b"5 6\n"), "a" + suffix)) == {(5, 6): 1}
    assert "cut off" in refusal(packed[:-9], "a.graph" + suffix)
    assert f"cannot be read as a {suffix} file" in refusal("1 2\n" * 20, "a" + suffix)
    assert "compressed" in refusal(packed)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (b"# nothing\n,,\n", "no edges"),
        ("a,b\nb,Zoë\n".encode("cp1252"), "line 2: this is not UTF-8"),
        ("a,b\n".encode("utf-16"), "not UTF-8"),
        (b"1 2\n2 3\0\n", "line 2: a NUL byte"),
    ],
)
def test_files_without_usable_text(refusal, content, cause):
    assert cause in refusal(content)


def test_paths_that_are_not_files(tmp_path):
    with pytest.raises(InputError, match=r"absent\.gml: No such file"):
        read_graph(tmp_path / "absent.gml")
    with pytest.raises(InputError, match="directory"):
        read_graph(tmp_path)
    with pytest.raises(InputError, match="takes the path"):
        read_graph(3)


@pytest.mark.parametrize(
    "options",
    [{"format": "dot"}, {"directed": 1}, {"source": "a"}, {"separator": "|"}, {"header": "yes"}, {"weight": 2}],
)
def test_bad_options(read, options):
    with pytest.raises(SettingsError, match=next(iter(options))):
        read("1 2\n", **options)


@pytest.mark.parametrize("weight", ["weight", None])
@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("\n".join(nx.generate_adjlist(nx.complete_graph(3))), "line "),
        ('{"nodes": [1, 2],\n"links": []}', "JSON"),
        ("[[1, 2],\n[2, 3]]", "JSON"),
        ("graph G {\n a -- b\n}", "DOT"),
        ("0,1,1\n0,0,1\n1,0,0\n", "--format matrix"),
        ("<html><body>Not found</body></html>", "neither GraphML nor GEXF"),
        ("node,community\n1,0\n2,0\n", "table of nodes"),
        ("4 4\n2 4\n1 3\n2 4\n1 3\n", "METIS"),
        ("% comment\n4 2\n2\n1 3\n2\n\n", "METIS"),
    ],
)
def test_other_formats_are_not_misread(refusal, text, kind, weight):
    assert kind in refusal(text, weight=weight)


@pytest.mark.parametrize("name", ["a.pkl", "a.npy", "a.adjlist", "a.sif"])
def test_other_formats_are_known_by_name(refusal, name):
    assert "from which gpucd cannot read a graph" in refusal("1 2\n", name)


def test_a_small_numbered_table_with_a_gap_is_refused(refusal):
    assert "needs two nodes" in refusal(",0,1\n0,,2\n1,2,3\n")


def test_format_overrides_the_name(read):
    assert read("1 2\n2 3\n", "a.graph", format="edgelist").n_edges == 2
    assert read("3 3\n2 3\n1 3\n1 2\n", format="edgelist", header=False).n_edges == 4


@pytest.mark.parametrize(("name", "text"), [("a.graph", "2 1\n2\n1\n"), ("a.csv", "from,to,w\nann,bob,0.5\n")])
def test_tidy_files_and_output_need_no_pandas(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    code = "import sys, gpucd, gpucd.io.write; gpucd.read_graph(sys.argv[1]); assert 'pandas' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, tmp_path / name], check=True)


def test_an_option_that_would_do_nothing_is_refused(refusal):
    assert "sheet='a' does not apply to a table" in refusal("1 2\n", sheet="a")
    assert "weight='cost' does not apply to a METIS file" in refusal("2 1\n2\n1\n", "a.graph", weight="cost")


def test_a_file_that_unpacks_beyond_the_limit(refusal, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=4000))
    for name, content in (("a.txt", b"1 2\n" * 251), ("a.txt.gz", gzip.compress(b"1 2\n" * 251))):
        assert "the limit of 1,000 bytes" in refusal(content, name)


@pytest.mark.parametrize("folder", ["graphs", "files"])
def test_public_graphs_match_their_index(graphs, folder):
    folder = graphs if folder == "graphs" else graphs.with_name(folder)
    if not folder.is_dir():
        pytest.skip("no public files lie beside the graphs")
    with (folder / "index.csv").open(encoding="utf-8") as stream:
        rows = [row for row in csv.DictReader(stream) if row["nodes"]]
    assert rows
    for row in rows:
        if row["file"] == "LFAT5.mtx":
            with pytest.raises(InputError, match="not negative"):
                read_graph(folder / row["file"])
            continue
        graph = read_graph(folder / row["file"])
        pairs = sparse.triu(graph.adjacency + graph.adjacency.T, 1).nnz
        weighted = "yes" if (graph.adjacency.data != 1).any() else "no"
        expected = (int(row["nodes"]), int(row["distinct_pairs"]), row["weighted"])
        assert (graph.n_nodes, pairs, weighted) == expected, row["file"]
        assert not graph.directed or row["directed"] == "yes"
