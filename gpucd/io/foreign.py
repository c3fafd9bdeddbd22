"""Recognise formats that gpucd does not read, since many of them would pass for an edge list."""

import re

from gpucd.errors import InputError

_GRAPHS = "edge lists and METIS files"
_SUFFIXES = {
    "an adjacency list": ".adjlist",
    "a DOT file": ".dot .gv",
    "a GEXF file": ".gexf",
    "a GML file": ".gml",
    "a GraphML file": ".graphml",
    "a JSON file": ".json .jsonl",
    "an LGL file": ".lgl",
    "a Matrix Market file": ".mtx",
    "a NumPy file": ".npz .npy",
    "a Parquet file": ".parquet",
    "a pickle": ".pkl .pickle .gpickle",
    "a SIF file": ".sif",
    "a spreadsheet": ".xlsx .xlsm .xls .ods",
    "an archive": ".zip .tar .tgz .7z .zst",
}
_OPENINGS = {
    "a Matrix Market file": rb"\A\s*%+ ?MatrixMarket",
    "an XML file, such as GraphML, GEXF or a web page": rb"\A\s*<(\?xml|!|graphml|gexf|html)",
    "a JSON file": rb'\A\s*(\{\s*["}]|\[\s*[\[{\]]|\[.*,.*\]\s*$)',
    "a GML file": rb"^\s*graph\s*\[",
    "a Pajek file": rb"^\s*\*(vertices\s+\d|edges\s*$|arcs\s*$)",
    "a DOT file": rb"^\s*(strict\s+)?(di)?graph\b[^,;\n]*\s*\{(?!['}])",
    "a DIMACS file": rb"^p (edges?|col|sp|tw|max|min) \d+ \d+",
    "a GDF file": rb"\A\s*nodedef>",
    "a UCINET file": rb"\A\s*dl[\s,]+n\s*=",
    "a Git LFS pointer": rb"\Aversion https://git-lfs",
}


def refuse_by_suffix(suffix: str, readable: str = _GRAPHS) -> None:
    for kind, suffixes in _SUFFIXES.items():
        if suffix in suffixes.split():
            raise unsupported(kind, readable)


def refuse_by_content(text: bytes, readable: str = _GRAPHS) -> None:
    for kind, opening in _OPENINGS.items():
        if re.search(opening, text[:4096], re.IGNORECASE | re.MULTILINE):
            raise unsupported(kind, readable)


def unsupported(kind: str, readable: str = _GRAPHS) -> InputError:
    return InputError(f"this looks like {kind}, and gpucd reads only {readable}")
