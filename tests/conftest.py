import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def graphs():
    """The folder of public graphs."""
    if not os.environ.get("GPUCD_GRAPHS"):
        pytest.skip("GPUCD_GRAPHS does not name the folder of public graphs")
    return Path(os.environ["GPUCD_GRAPHS"])
