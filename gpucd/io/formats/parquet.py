"""Parquet tables, read by pandas."""

import io

import pandas as pd

from gpucd.adjacency import Parts, check_size
from gpucd.io.dataframe import from_frame
from gpucd.io.faults import delegated
from gpucd.io.options import Options
from gpucd.io.table import is_numbering


def read(data: bytes, options: Options) -> Parts:
    with delegated("Parquet", extra="parquet"):
        from pyarrow import parquet

        check_size(0, parquet.read_metadata(io.BytesIO(data)).num_rows // 2)
        frame = pd.read_parquet(io.BytesIO(data))
    if is_numbering(list(frame.columns)):  # Parquet's names are text
        frame = frame.set_axis(range(frame.shape[1]), axis="columns")
    return from_frame(frame, options)
