"""What `scipy.sparse.save_npz` writes."""

import io
import zipfile

from scipy import sparse

from gpucd.adjacency import Parts, from_matrix
from gpucd.io.options import Options
from gpucd.io.text import check_bytes, delegated


def read(data: bytes, options: Options) -> Parts:
    with delegated("SciPy's .npz"):
        check_bytes(sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()))
        matrix = sparse.load_npz(io.BytesIO(data))  # it takes no pickles
    return from_matrix(matrix, None, weighted=options.weighted, directed=options.directed)
