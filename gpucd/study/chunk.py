"""A chunk of finished runs, and its file."""

import json
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucd.backend import Floats
from gpucd.io.files import whole_file


class About(NamedTuple):
    """What a chunk's runs share."""

    gpucd: str  # its version
    device: str
    threads: int
    resolution: float
    settled: bool | None  # whether a fitted resolution did
    stop_reason: str
    seconds: float  # of all its runs together
    fit_seconds: float  # the same in every chunk of a cell
    compile_seconds: float


class Chunk(NamedTuple):
    seeds: NDArray[np.uint64]  # [runs]
    labels: NDArray[np.integer[Any]]  # [runs, n]
    modularity: Floats  # [runs]
    history: Floats  # [runs, 1 + iterations]: ends with the quality
    evaluations: NDArray[np.int64]  # [runs]
    about: About


def write_chunk(folder: Path, chunk: Chunk) -> None:
    path = folder / f"{chunk.seeds[0]}+{len(chunk.seeds)}.npz"
    if path.exists():  # a study may list one graph twice
        return
    narrow = chunk.labels.astype(np.min_scalar_type(chunk.labels.max(initial=0)))
    arrays: dict[str, Any] = chunk._asdict() | {"labels": narrow, "about": json.dumps(chunk.about._asdict())}
    archive = BytesIO()
    np.savez(archive, **arrays)
    with whole_file(path) as stream:
        stream.buffer.write(archive.getbuffer())


def read_chunk(path: Path) -> Chunk | None:
    """None if the file is damaged."""
    data = BytesIO(path.read_bytes())
    try:
        with np.load(data, allow_pickle=False) as archive:
            if archive.zip.testzip():
                return None
            about = json.loads(str(archive["about"]))
            arrays = {name: archive[name] for name in Chunk._fields[:-1]}
            return Chunk(**arrays, about=About._make(about[name] for name in About._fields))
    except MemoryError:
        raise
    except Exception:  # NumPy, zipfile and json each have their own
        return None
