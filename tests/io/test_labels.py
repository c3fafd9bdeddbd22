import gzip
import io
import tracemalloc

import numpy as np
import pytest

import gpucd
from gpucd.io.labels import read_labels
from gpucd.io.write import write_labels
from tests.support import canonical


@pytest.fixture
def labels(tmp_path):
    def save_and_read(content, nodes=range(1, 5), name="labels.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return canonical([read_labels(tmp_path / name, nodes)])[0]

    return save_and_read


@pytest.mark.parametrize(
    "content",
    [
        "node,community\n1,5\n2,5\n3,7\n4,5\n",
        "1\t5 \n2\t5 \n3\t7 \n4\t5 \n",
        "4 5\n3 7\n2 5\n1 5",
        "\ufeffNode;Community\r\n1;5\r\n2;5\r\n\r\n3;7\r\n4;5\r\n;\r\n",
        "# planted\n1 -1\n2 -1\n3 0  # alone\n4 -1\n",
        "My classes,\nStudent,House\n1,red one\n2, red one\n3,blue\n4,red one \n",
        "cluster,id\n5,1\n5,2\n7,3\n5,4\n",
        "community,student\n5,1\n5,2\n7,3\n5,4\n",
        ",node,department\n0,1,5\n1,2,5\n2,3,7\n3,4,5\n",
        '"node" "group"\n"1" 4 5\n"2" 3 7\n"3" 2 5\n"4" 1 5\n',
        ",community\n1,5\n2,5\n3,7\n4,5\n",
        "Id,Label,leiden\n1,,5\n2,,5\n3,,7\n4,,5\n",
        "id,name,label\n1,a,5\n2,b,5\n3,c,7\n4,d,5\n",
        "Id,Label,Degree,modularity_class\n1,a,3,5\n2,b,3,5\n3,c,1,7\n4,d,2,5\n",
        "id,target\n1,x\n2,x\n3,y\n4,x\n",
        "1.000000e+00 5.000000e+00\n2.000000e+00 5.000000e+00\n3.000000e+00 7.000000e+00\n4 5\n",
        "1,5\n2,5.0\n3,7\n4,5\n1,5\n",
        "1,caf\u00e9\n2,cafe\u0301\n3,NA\n4,caf\u00e9\n",
        "1,a\n2,a\n3,A\n4,a\n",
        "1,group\n2,group\n3,class\n4,group\n",
    ],
)
def test_a_file_as_people_save_it(labels, content):
    assert labels(content) == [0, 0, 1, 0]


def test_the_header_that_pandas_gives_to_unnamed_columns(labels):
    assert labels("0,1\n0,5\n1,5\n2,7\n", range(3)) == labels("0,1\n1,1\n2,7\n", range(3)) == [0, 0, 1]


def test_a_compressed_file(labels):
    assert labels(gzip.compress(b"1 0\n2 0\n3 1\n4 0\n"), name="labels.txt.gz") == [0, 0, 1, 0]


@pytest.mark.parametrize(
    "nodes",
    [
        ["=1+1", "#tag", "% x", "a,b", 'say "x"', " padded", "node", "NA", "a;b", "a\tb", "-", "@x(1)"],
        ["007", "7", "+7", "7.0"],
        [(0, 1), (1, 0), 2.5, 3, 10**30],
        ["1", "2", "3"],
    ],
)
def test_what_gpucd_writes_is_read_back(labels, nodes):
    stream = io.StringIO()
    write_labels(stream, nodes[::-1], {"community": np.arange(len(nodes))[::-1] // 2})
    assert labels(stream.getvalue(), nodes) == [node // 2 for node in range(len(nodes))]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1 0\n2 0\n4 0\n", "there is no label for the node 3$"),
        ("0 0\n1 0\n2 0\n3 0\n", "there is no label for the node 4; there is one for '0', which is no node"),
        ("1,red\n2,blue\n3,Red\n4,blue\n", "line 3: 'Red' and 'red' look like one community"),
        ("node,community\n1,0\n2,\n3,1\n4,1\n", "line 3: the node 2 has no community"),
        ("1,NA\n2,0\n3,1\n4,1\n", "line 1: the node 1 has no community"),
        ("1,a\n2,#N/A\n3,b\n4,b\n", "line 2: the node 2 has no community"),
        ("1 0\n2\n3 1\n4 1\n", "line 2: the node 2 has no community"),
        ("1 0\n2 0\n3 1\n4 1\n\n2 1\n", "line 6: the node 2 is given two communities"),
        ("1 0\n2 0 1\n3 1\n4 1\n", "line 2: this row has 3 fields"),
        ("0\n0\n1\n1\n", "line 1: this row has one field"),
        ("1 2 3\n4\n", "line 1: cannot tell which fields"),
        (",community,rank\n1,0,4\n2,0,3\n3,1,2\n4,0,1\n", "line 1: cannot tell which fields"),
        ("Id,Label,club\n1,a,0\n2,b,0\n3,c,1\n4,d,0\n", "line 1: cannot tell which fields"),
        ("id,name,group\na,1,0\n", "no label for the node 1.* read from the column 'id'"),
        ("1,0\n2,#REF!\n3,#REF!\n4,1\n", "line 2: the node 2 has no community"),
        ('1,0\n2,"[0, 1]"\n3,1\n4,1\n', "line 2: .* looks like several communities"),
        ("node,cluster,community\n1,0,0\n", "'cluster' and 'community' could each hold the communities"),
        ("node,community\n", "a header and no labels"),
        ("# nothing\n", "holds no labels"),
        ('{"1": 0, "2": 0}', "JSON labels must be as gpucd writes them"),
    ],
)
def test_a_fault_is_named(labels, content, message):
    with pytest.raises(gpucd.InputError, match=f"labels.txt: .*{message}"):
        labels(content)


def test_rows_for_other_nodes_get_a_warning(labels):
    with pytest.warns(gpucd.LabelsWarning, match="labels.txt: left out 2 of 6 labels"):
        assert labels("0 3\n1 0\n2 0\n3 1\n4 0\n5 1\n") == [0, 0, 1, 0]


def test_rare_attributes_take_no_room_in_the_nodes_that_lack_them(tmp_path):
    path, nodes = tmp_path / "labels.gml", range(1000)
    path.write_text("graph [" + "".join(f"node [ id {i} community {i % 7} tag{i} 1 ]\n" for i in nodes) + "]")
    read_labels(path, nodes)  # so that imports are not counted
    tracemalloc.start()
    try:
        found, peak = read_labels(path, nodes), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert found.tolist() == [i % 7 for i in nodes]
    assert peak < 100 * path.stat().st_size


def test_a_public_truth(graphs):
    graph = gpucd.read_graph(next(graphs.glob("email-Eu-core.*")))
    assert len(set(read_labels(graphs / "email-Eu-core-department-labels.txt", graph.nodes))) == 42


@pytest.mark.parametrize("nodes", [range(1, 5), (1, 2, 3, 4), (2, 3, 1, 4), ("1", "2", "3", "4")])
@pytest.mark.parametrize(
    "rows", ["node,community\n1,9\n2,9\n3,2000\n4,9\n", "cluster x id\n9 4 1\n9 3 2\n0 2 3\n9 1 4"]
)
def test_whole_numbers_go_by_name_whether_or_not_they_are_in_order(labels, rows, nodes):
    assert list(labels(rows, nodes)) == [int(int(node) == 3) for node in nodes]
