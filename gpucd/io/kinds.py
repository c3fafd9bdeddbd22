"""Telling a file's format from its name and its opening, also one that gpucd does not read."""

import codecs
import re

from gpucd.errors import InputError
from gpucd.io.text import OPENERS

_BINARY = {"excel": ".xlsx .xlsm .xlsb .xls .ods", "parquet": ".parquet .pq", "npz": ".npz"}
_TEXT = {
    "metis": ".graph .metis",
    "mtx": ".mtx",
    "gml": ".gml",
    "graphml": ".graphml",
    "gexf": ".gexf",
    "pajek": ".paj",
    "JSON": ".json .jsonl",
    # Many of these would pass for an edge list.
    "an adjacency list": ".adjlist",
    "a DOT file": ".dot .gv",
    "an LGL file": ".lgl",
    "a dense NumPy file": ".npy",
    "a pickle": ".pkl .pickle .gpickle",
    "a SIF file": ".sif",
    "an archive": ".zip .tar .tgz .7z .zst",
}
_OPENINGS = {
    "mtx": rb"\A\s*%+ ?MatrixMarket",
    "gexf": rb"\A\s*<(?s:.*)(?<=<)gexf",
    "graphml": rb"\A\s*<(\?xml|!|graphml|html)",
    "JSON": rb'\A\s*(\{\s*["}]|\[\s*[\[{\]]|\[.*,.*\]\s*$)',
    "gml": rb"^\s*graph\s*\[",
    "pajek": rb"^\s*\*(vertices\s+\d|edges\s*$|arcs\s*$)",
    "a DOT file": rb"^\s*(strict\s+)?(di)?graph\b[^,;\n]*\s*\{(?!['}])",
    "a DIMACS file": rb"^p (edges?|col|sp|tw|max|min) \d+ \d+",
    "a GDF file": rb"\A\s*nodedef>",
    "a UCINET file": rb"\A\s*dl[\s,]+n\s*=",
    "a Git LFS pointer": rb"\Aversion https://git-lfs",
}


def kind_of(suffix: str, data: bytes) -> str | None:
    """A format's name, or words for another kind of file. None for what may be a table."""
    opening = data[:4096].removeprefix(codecs.BOM_UTF8).replace(b"\r", b"\n")
    by_content = (kind for kind, pattern in _OPENINGS.items() if re.search(pattern, opening, re.I | re.M))
    return _by_suffix(_BINARY, suffix) or next(by_content, None) or _by_suffix(_TEXT, suffix)


def promises_a_format(suffix: str) -> bool:
    """Other than CSV."""
    return suffix in (".tsv", ".net", *OPENERS) or _by_suffix(_BINARY | _TEXT, suffix) is not None


def unsupported(kind: str, content: str = "a graph") -> InputError:
    words = kind if " " in kind else f"the format {kind}"
    return InputError(f"this looks like {words}, from which gpucd cannot read {content}")


def _by_suffix(kinds: dict[str, str], suffix: str) -> str | None:
    return next((kind for kind, suffixes in kinds.items() if suffix in suffixes.split()), None)
