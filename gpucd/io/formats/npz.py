"""What `scipy.sparse.save_npz` writes."""

import io

from scipy import sparse

from gpucd.adjacency import Parts, from_matrix
from gpucd.io.faults import delegated
from gpucd.io.options import Options
from gpucd.io.text import check_archive


def read(data: bytes, options: Options) -> Parts:
    with delegated("SciPy's .npz"):
        check_archive(data)
        matrix = sparse.load_npz(io.BytesIO(data))  # it takes no pickles
    return from_matrix(matrix, None, weighted=options.weighted, directed=options.directed)
