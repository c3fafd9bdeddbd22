"""Text in rows and columns: tell an edge list from an adjacency matrix, and from METIS."""

from gpucd.adjacency import Parts
from gpucd.errors import InputError
from gpucd.io.faults import ask
from gpucd.io.formats.attributes import flatten
from gpucd.io.formats.edgelist import read_edge_list
from gpucd.io.formats.matrix import find_grid, read_matrix
from gpucd.io.formats.metis import is_metis
from gpucd.io.options import Options
from gpucd.io.table import make_table
from gpucd.io.text import as_text


def read(data: bytes, options: Options) -> Parts:
    text, options = flatten(as_text(data), options)
    if options.format is None and is_metis(text):
        raise InputError(f"this looks like a METIS file: give {ask('format', 'metis')}, or else 'edgelist'")
    if options.format == "matrix":
        options.refuse_all_but("a matrix", "header", "separator", "sheet")
    table = make_table(text, "edges", options.separator)
    rows = table.sample()
    may_be_matrix = options.format != "edgelist" and options.source is None and not options.names_weight
    if may_be_matrix and (grid := find_grid(table, rows, declared=options.format == "matrix", header=options.header)):
        return read_matrix(table, grid, options)
    return read_edge_list(text, table, rows, options)
