"""Rows of text are what Python's own formatting gives."""

import io
import json
import random

import numpy as np
import pytest
from scipy import sparse

from gpucd.io import rows
from gpucd.io.write import Labelled, cell, write, write_labels


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(rows, "_ROWS_PER_BLOCK", 7)
    monkeypatch.setattr(rows, "_ARCS_PER_BLOCK", 5)


def test_numbers():
    whole = [
        0,
        -(2**63),
        2**63 - 1,
        *(sign * (10**power - less) for power in range(19) for sign in (1, -1) for less in (0, 1)),
    ]
    real = random.Random(0).choices([0.0, -0.0, 0.1, 1e-5, 2.5e20, 1 / 3, 5e-324], k=len(whole))
    stream = io.StringIO()
    rows.write_rows(stream, "é{}{} ;\n", np.array(whole), np.array(real))
    assert stream.getvalue() == "".join(map("é{}{} ;\n".format, whole, real))


def some_names(seed):
    rng = random.Random(seed)
    return ["".join(rng.choices('ab1é日😀\0 \t\xa0\u2003=+-@(",\r\n#%', k=rng.randrange(4))) for _ in range(60)]


NODES = [
    *map(some_names, range(10)),
    ["", ""],
    range(9, -9, -2),
    range(0, 10**17 + 1, 10**17),
    range(2**63 - 2, 2**63 + 2),
    (3, -5, 2**70),
    (1, True, 2.0, "07", np.int64(4), (1, 2)),
]


@pytest.mark.parametrize("nodes", NODES)
def test_every_name_is_spelled_as_it_would_be_alone(nodes):
    stream = io.StringIO(newline="")
    write_labels(stream, nodes, {"community": np.arange(len(nodes))})
    assert stream.getvalue() == "node,community\n" + "".join(f"{cell(node)},{at}\n" for at, node in enumerate(nodes))


@pytest.mark.parametrize("nodes", [["a\n", '"', "é"], range(5, 8), (7, -1, 2**70), range(1)])
def test_json_is_as_the_library_writes_it(tmp_path, nodes):
    columns = {"community": np.arange(len(nodes), dtype=np.int32), "stability": np.arange(len(nodes)) / 3}
    write(tmp_path / "a.json", Labelled(nodes, None, False, columns, lambda: {"seed": 0}, None))
    labels = {"node": list(nodes), **{name: column.tolist() for name, column in columns.items()}}
    assert (tmp_path / "a.json").read_text("utf-8") == json.dumps(
        {"seed": 0, "labels": labels}, ensure_ascii=False
    ) + "\n"


@pytest.mark.parametrize("directed", [False, True])
def test_each_edge_comes_once(directed):
    dense = np.random.default_rng(0).integers(0, 3, (20, 20))
    dense[[0, 7, 8, 19]] = 0
    blocks = rows.edge_blocks(sparse.csr_array(dense), directed)
    expected = dense if directed else np.triu(dense)
    found = np.concatenate([np.column_stack(block) for block in blocks])
    assert found.tolist() == [[tail, head, expected[tail, head]] for tail, head in np.argwhere(expected).tolist()]
    assert not list(rows.edge_blocks(sparse.csr_array((3, 3)), directed))
