"""The shim must run right kernels rightly, and show up planted faults."""

import numpy as np
import pytest

from tests.host import cupy

THREADS = 128
ORDER = np.arange(THREADS)

pytestmark = pytest.mark.usefixtures("machine")

KERNEL = """
typedef unsigned long long u64;
__shared__ u64 common[128];
extern "C" __global__ void test(u64* out, u64* spare) {{
    const unsigned me = threadIdx.x, lane = me % 32;
    {}
}}"""


def run(body, blocks=1, arguments=None):
    out, spare = cupy.zeros(THREADS, np.uint64), cupy.zeros(THREADS, np.uint64)
    kernel = cupy.RawModule(code=KERNEL.format(body), options=("--fmad=false",)).get_function("test")
    kernel((blocks,), (THREADS,), arguments or (out, spare))
    return out.get().tolist()


def answers(machine, body, blocks=1):
    """The distinct answers under several thread orders."""
    distinct = set()
    for machine.shuffle in range(6):
        distinct.add(tuple(run(body, blocks)))
    return [list(answer) for answer in distinct]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "out[me] = __shfl_sync(~0u, me, 3) + __shfl_xor_sync(~0u, (u64)me << 40, 5);",
            ORDER // 32 * 32 + 3 + ((ORDER ^ 5) << 40),
        ),
        (
            "out[me] = __popc(__ballot_sync(~0u, me % 3 == 0) >> lane);",
            [sum(t % 3 == 0 for t in range(me, me // 32 * 32 + 32)) for me in ORDER],
        ),
        (
            "atomicAdd(out + me / 2, 1); atomicCAS((unsigned*)(out + 64 + lane), 0, 1 + lane);",
            [2] * 64 + [*range(1, 33)] + [0] * 32,
        ),
        ("atomicMax(out + me % 2, (u64)me << 32);", [126 << 32, 127 << 32] + [0] * 126),
        (
            "out[me] = __ffs(me) + __float_as_uint(__uint_as_float(1 << 30) * 2);",
            [(m & -m).bit_length() + (129 << 23) for m in range(128)],
        ),
    ],
)
def test_intrinsics(machine, body, expected):
    assert answers(machine, body) == [list(expected)]


@pytest.mark.parametrize(("barrier", "distance"), [("__syncwarp();", 1), ("__syncthreads();", 64)])
def test_a_missing_barrier_shows(machine, barrier, distance):
    body = f"spare[me] = me + 1; {barrier} out[me] = spare[me ^ {distance}];"
    right = [((ORDER ^ distance) + 1).tolist()]
    assert answers(machine, body) == right
    assert answers(machine, body.replace(barrier, "__syncwarp();" if distance > 32 else "")) != right


def test_dependence_on_the_order_of_threads_or_blocks_shows(machine):
    assert len(answers(machine, "out[me] = atomicAdd(spare, 1);")) > 1
    assert len(answers(machine, "out[me] = blockIdx.x;", blocks=9)) > 1


def test_each_block_s_shared_memory_starts_as_junk():
    assert run("out[me] |= common[me]; common[me] = ~0ull;", blocks=2) == [0xA5A5A5A5A5A5A5A5] * THREADS


def test_a_race_around_an_atomic_shows(machine):
    assert run("const u64 seen = *out; atomicAdd(spare, 1); *out = seen + 1;")[0] < THREADS


@pytest.mark.parametrize(
    "body",
    ["if (lane) __syncwarp();", "if (me < 64) __syncthreads();", "if (lane % 2) __syncwarp();\nelse __syncwarp();"],
)
def test_a_barrier_that_not_all_threads_reach_is_an_error(body):
    with pytest.raises(RuntimeError, match="not all threads reached a barrier"):
        run(body)


def test_a_kernel_runs_afresh_after_a_fault():
    body = "if (*spare && lane) __syncwarp(); out[me] += 1;"
    with pytest.raises(RuntimeError, match="barrier"):
        run(body, arguments=(cupy.zeros(THREADS, np.uint64), cupy.empty(1, np.uint64)))
    assert run(body) == [1] * THREADS


def test_the_stand_in_is_strict():
    array = cupy.empty(THREADS, np.uint64)
    assert array.get().all()  # junk
    for arguments in ((array,), (array, np.uint32(0)), (array, 0), (array, np.zeros(THREADS, np.uint64))):
        with pytest.raises((RuntimeError, TypeError)):
            run("out[me] = atomicAdd(spare, 1);", arguments=arguments)
    with cupy.cuda.Device(1), pytest.raises(ValueError, match="another device"):
        run("out[me] = atomicAdd(spare, 1);", arguments=(array, array))
    with pytest.raises(TypeError):
        np.ones(THREADS) + array
