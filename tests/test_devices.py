import sys

import pytest

import gpucd
from gpucd import devices
from gpucd.cuda import gpu
from tests.host import cupy
from tests.support import SMALL, triangles


def device_used(device):
    return gpucd.detect(triangles(), method=SMALL[0], device=device).device


@pytest.fixture
def present(monkeypatch, machine):
    monkeypatch.setattr(gpu, "is_present", lambda: True)
    return machine


def break_gpus(monkeypatch, indices):
    properties = cupy.cuda.runtime.getDeviceProperties

    def failing(index):
        if index in indices:
            raise RuntimeError("cudaErrorDevicesUnavailable:\n busy")
        return properties(index)

    monkeypatch.setattr(cupy.cuda.runtime, "getDeviceProperties", failing)


def test_auto_takes_a_working_gpu_even_for_a_tiny_job(present):
    assert (device_used("auto"), device_used("cpu")) == ("cuda:0", "cpu")
    assert devices.describe()[1:] == ["cuda:0: works, Host stand-in with 8 GiB"]


def test_a_gpu_by_number(present):
    present.gpus = 2
    assert device_used("cuda:1") == "cuda:1"
    with pytest.raises(gpucd.DeviceError, match="the last GPU is cuda:1"):
        device_used("cuda:2")


def test_auto_passes_over_a_broken_gpu(present, monkeypatch):
    present.gpus = 2
    break_gpus(monkeypatch, {0})
    assert device_used("auto") == "cuda:1"
    assert devices.describe()[1] == "cuda:0 does not work: cudaErrorDevicesUnavailable: busy"


def test_an_unusable_gpu_gives_a_warning_or_an_error(present, monkeypatch):
    break_gpus(monkeypatch, {0})
    with pytest.warns(gpucd.DeviceWarning, match="cudaErrorDevicesUnavailable") as caught:
        assert device_used("auto") == "cpu"
    assert caught[0].filename == __file__
    with pytest.raises(gpucd.DeviceError, match="cudaErrorDevicesUnavailable"):
        device_used("cuda")


def test_a_forked_child_tries_the_gpu_afresh(present, monkeypatch):
    assert device_used("auto") == "cuda:0"
    monkeypatch.setattr("os.getpid", lambda: 0)
    break_gpus(monkeypatch, {0})
    with pytest.raises(gpucd.DeviceError):
        gpu.open_gpu(0)


def test_a_gpu_without_cupy_gives_a_warning(present, monkeypatch):
    monkeypatch.delitem(sys.modules, "cupy")
    monkeypatch.setattr(gpu, "find_spec", lambda _: None)
    with pytest.warns(gpucd.DeviceWarning, match="cuda12 or cuda13 extra"):
        assert device_used("auto") == "cpu"


@pytest.mark.filterwarnings("error")
def test_no_gpu_gives_no_warning_and_cuda_never_falls_back(machine, monkeypatch):
    machine.gpus = 0
    monkeypatch.setattr(gpu, "is_present", lambda: False)
    assert device_used("auto") == "cpu"
    with pytest.raises(gpucd.DeviceError, match="no NVIDIA driver with a GPU"):
        device_used("cuda")
