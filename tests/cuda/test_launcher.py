import numpy as np
import pytest

from gpucd.cuda.launcher import Launcher
from tests.host import cupy

CODE = """
typedef unsigned int u32;
typedef long long i64;
// A comment, with (brackets), is no part of a signature.
extern "C" __global__ void probe(double* __restrict__ answer,  // nor, is this
                                 const u32* maybe, i64 count, double scale) {
    if (threadIdx.x == 0) *answer = (maybe ? *maybe : 0.5) + count * scale;
}
struct Box {
    u32 small;  // padding follows
    const u32* maybe;
    double scale;
};
extern "C" __global__ void unpack(double* answer, Box box) {
    if (threadIdx.x == 0) *answer = (box.maybe ? *box.maybe : 0.5) + box.small * box.scale;
}
"""


@pytest.fixture
def probe(machine):
    def launch(threads=1, **changes):
        answer = cupy.zeros(1, np.float64)
        arguments = {"answer": answer, "maybe": cupy.asarray(np.array([7], np.uint32)), "count": 2**40} | changes
        given = {name: value for name, value in arguments.items() if value is not None}
        Launcher(cupy, CODE, 1).launch("probe", threads, {"scale": 2, "unused": 0}, **given)
        return answer.get()[0]

    return launch


def test_arguments_go_by_name_and_scalars_take_the_declared_type(probe):
    assert probe() == 7 + 2**41
    assert probe(count=np.int8(3), scale=0.5) == 8.5


def test_an_empty_array_is_a_null_pointer_and_no_work_is_no_launch(probe):
    assert probe(maybe=cupy.empty(0, np.uint32), count=0) == 0.5
    assert probe(threads=0) == 0


@pytest.mark.parametrize(
    "mistake",
    [
        {"count": None},
        {"extra": 1},
        {"count": 1.5},
        {"count": 2**63},
        {"maybe": np.zeros(1, np.uint32)},
        {"maybe": cupy.zeros(1, np.int32)},
        {"maybe": cupy.zeros(4, np.uint32)[::2]},
        {"maybe": 0},
        {"count": cupy.zeros(1, np.int64)},
    ],
)
def test_mistakes_are_refused(probe, machine, mistake):
    with pytest.raises((TypeError, OverflowError)):
        probe(**mistake)
    assert machine.counts["launches"] == 0


def test_a_struct_goes_by_value_and_is_checked_like_arguments(machine):
    launcher, answer = Launcher(cupy, CODE, 1), cupy.zeros(1, np.float64)
    fields = {"small": 3, "maybe": None, "scale": 2}
    for maybe, expected in ((None, 6.5), (cupy.empty(0, np.uint32), 6.5), (cupy.asarray(np.uint32([7])), 13)):
        launcher.launch("unpack", 1, {}, answer=answer, box=launcher.pack("Box", fields | {"maybe": maybe}))
        assert answer.get()[0] == expected
    for mistake in ({"extra": 1}, {"small": None}, {"small": -1}, {"maybe": answer}):
        with pytest.raises((TypeError, OverflowError)):
            launcher.pack("Box", fields | mistake)
    with pytest.raises(TypeError, match="a packed Box"):
        launcher.launch("unpack", 1, {}, answer=answer, box=fields)
