"""The real CUDA kernels on the host, through the tests' stand-in for CuPy. It shows their answers, not their speed."""

import os
import sys

from bench import parallel
from tests.host import cupy


def main() -> None:
    os.environ.setdefault("HOST_KERNEL_FLAGS", "-O2")
    sys.modules["cupy"] = cupy
    parallel.main()
