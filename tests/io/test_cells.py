"""The compiled readers against pandas, which reads every table that they decline."""

import random
import warnings
from decimal import Decimal, localcontext

import numpy as np
import pytest

from gpucd import InputError, read_graph
from gpucd.io import cells
from gpucd.io.formats import edgelist
from gpucd.io.labels import read_labels

NUMBERS = [str(number) for number in (0, 1, 2, 3, 5, 8, 13, 2**31 - 1)]
WORDS = ["ann", "anna", "an", "Zo\u00eb", "NA", "n7", "5'11\"", "a_rather_long_name"]
WEIGHTS = ["1", "0", "007", "2.", ".5", "0.30000000000000004", "1e-05", "2.5E+3", "9007199254740993", "1" + "0" * 25]
ODD = [
    *("", " ", '""', "007", "+7", "-1", "-0", "1.0", "1,5", "2147483648", "1e999", "1e", "e1", ".", "1.2.3", "1_0"),
    *("inf", "True", "Zoe\u0308", " ann", "ann ", "ann\xa0", "\x0b", "#tag", ",", ";", "a b", "a\tb", "Directed"),
    *('"', '"a', '"a"b', '"a" ', '" a"', '"a,b;c d\te"', '"a""b"', '"a\nb"', "\n", "1\n"),
]


def table(rng, header, pools):
    """Rows that are tidy, but for a few cells that may lie beyond the sample."""
    separator = rng.choice([" ", " \t ", ",", ", ", ";", "\t"])
    mark = '"' * (rng.random() < 0.2)
    rows = [[mark + rng.choice(pool) + mark for pool in pools] for _ in range(rng.choice([6, 110]))]
    for _ in range(rng.choice([0, 1, 1, 2])):
        row, column = rng.choice([rows[-1], rng.choice(rows)]), rng.randrange(len(pools) + 1)
        row[column : column + 1] = [rng.choice(ODD)] * rng.choice([0, 1, 1, 1, 2])
    return "".join(separator.join(row) + "\n" for row in [header, *rows])


def edge_list(rng):
    names = rng.choice([NUMBERS, WORDS, WORDS[:-2]])
    pools = {"source": names, "target": names, "weight": WEIGHTS, "type": ["Directed", "undirected"], "note": WORDS[:3]}
    header = ["source", "target", *rng.sample(["weight", "weight", "type", "note"], rng.randint(0, 2))]
    header = list(dict.fromkeys(header))
    if rng.random() < 0.5:
        return table(rng, [], [names, names, WEIGHTS][: rng.choice([2, 3])])
    rng.shuffle(header)
    return table(rng, header, [pools[name] for name in header])


def labels_file(rng):
    names = rng.choice([NUMBERS, WORDS])[:2]
    nodes = rng.choice([names[:1], names, range(2), (1, 0), (0, "0", 1)])
    pools = {"node": names, "community": rng.choice([["red"], ["7"], ["7", "7.0"], ["red"] * 9 + ["blue"]]), "x": WORDS}
    header = rng.choice([[], ["node", "community"], ["community", "x", "node"]])
    return table(rng, header, [pools[name] for name in header or ("node", "community")]), nodes


def outcome(read, *arguments, **options):
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            found = read(*arguments, **options)
        except InputError as error:
            return str(error)
    if isinstance(found, np.ndarray):
        return found.tolist(), [str(warning.message) for warning in caught]
    return repr(found.nodes), found.summary, found.adjacency.toarray().tobytes()


@pytest.fixture
def is_cut_as_pandas_reads(tmp_path, monkeypatch):
    """Assert that a file gives one outcome with and without the compiled readers, and say whether they cut it."""

    def check(text, read, *arguments, **options):
        path, cuts, cut = tmp_path / "table.txt", [], cells.cut
        path.write_bytes(text.encode())
        with monkeypatch.context() as patch:
            patch.setattr(cells, "cut", lambda *given: cuts.append(cut(*given)) or cuts[-1])
            quick = outcome(read, path, *arguments, **options)
            patch.setattr(cells, "cut", lambda *_: None)
            patch.setattr(edgelist, "scan_table", lambda *_: None)
            assert quick == outcome(read, path, *arguments, **options), text
        return any(cuts)

    return check


def test_edge_lists_give_the_same_graph_or_message(is_cut_as_pandas_reads):
    rng = random.Random(0)
    assert sum(is_cut_as_pandas_reads(edge_list(rng), read_graph, directed=True) for _ in range(80)) > 15


def test_labels_files_give_the_same_labels_or_message(is_cut_as_pandas_reads):
    files = (labels_file(random.Random(seed)) for seed in range(60))
    assert sum(is_cut_as_pandas_reads(text, read_labels, nodes) for text, nodes in files) > 10


@pytest.mark.parametrize("row", ["{} b 1", "a;b;{}"])
def test_each_odd_cell(is_cut_as_pandas_reads, row):
    assert sum(is_cut_as_pandas_reads(f"{row}\n{row}\n".format(1, cell), read_graph) for cell in ODD) > 10


def as_cells(words):
    return cells.Cells(np.frombuffer("".join(f"{word}\n" for word in words).encode(), np.uint8), len(words))


def test_reals_are_correctly_rounded():
    values = np.random.default_rng(0).integers(2047 << 52, size=1000).view(np.float64)
    with localcontext(prec=800):
        ties = [(Decimal(value) + Decimal(np.nextafter(value, np.inf))) / 2 for value in values]
        words = [*map(str, values), *map(str, ties), *(str(tie.next_plus()) for tie in ties), "1e-999", "3e-324"]
    assert cells.reals(as_cells(words)).tolist() == list(map(float, words))


@pytest.mark.parametrize("seed", range(5))
def test_factorize_numbers_cells_as_a_dictionary_does(seed):
    rng, codes = random.Random(seed), {}
    words = ["".join(rng.choices("ab\u00e9", k=rng.randint(1, 12))) for _ in range(5**seed * 2)]
    found = cells.factorize(as_cells(words))
    assert found.codes.tolist() == [codes.setdefault(word, len(codes)) for word in words]
    assert found.distinct == list(codes)
