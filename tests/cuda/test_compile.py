"""NVRTC needs no GPU."""

import io
import re

import pytest

from gpucd import backend
from gpucd.cuda import launcher, source

core = pytest.importorskip("cuda.core", reason="install the nvrtc extra")


@pytest.mark.parametrize("architecture", ["sm_75", "sm_90"])
def test_the_kernels_compile_with_no_warning_and_no_spill(architecture):
    assert source.OPTIONS == ("--std=c++17", "--fmad=false")
    options = core.ProgramOptions(arch=architecture, std="c++17", fma=False, ptxas_options="-v", no_cache=True)
    log = io.StringIO()
    core.Program(source.text(), "c++", options).compile("cubin", logs=log)
    assert set(re.findall(r"entry function '(\w+)'", log.getvalue())) == set(source.signatures(source.text()))
    assert "warning" not in log.getvalue()
    assert set(re.findall(r"(\d+) bytes spill", log.getvalue())) == {"0"}
    assert f"constexpr int NOISE_BITS = {backend.NOISE_BITS};" in source.text()
    assert f"constexpr int BLOCK = {launcher.BLOCK};" in source.text()
