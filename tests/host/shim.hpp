// Just enough of CUDA to run real kernels on the host.
//
// Every thread of a block is a fiber. A seed shuffles the blocks, the warps and the lanes, and a fiber gives
// way before each atomic operation, so a missing barrier or a dependence on order changes the answer. Barriers
// that not all threads reach are errors. Blocks run one after the other: races between them go unseen.
#include <ucontext.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <memory>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#define __global__
#define __device__

struct Index {
    unsigned x;
};
static Index threadIdx, blockIdx, gridDim;

namespace shim {

enum State { READY, AT_WARP_BARRIER, AT_BLOCK_BARRIER, DONE };
constexpr unsigned LANES = 32, MOST_THREADS = 1024, STACK_BYTES = 1 << 16;

struct Fiber {
    ucontext_t context;
    State state;
    int line;  // of the barrier that it waits at
    unsigned long long posted, received[LANES];
    std::unique_ptr<char[]> stack;
};

static Fiber fibers[MOST_THREADS];
static ucontext_t scheduler;
static std::function<void()> body;
static std::mt19937 chance;
static const char* fault;

static void pause(State state, int line = 0) {
    Fiber& fiber = fibers[threadIdx.x];
    fiber.state = state;
    fiber.line = line;
    swapcontext(&fiber.context, &scheduler);
}

static void enter() {
    body();
    pause(DONE);
}

// Wait for the whole warp, and see the value that each lane brought.
static const unsigned long long* exchange(unsigned mask, unsigned long long value, int line) {
    if (mask != ~0u) fault = "only whole warps are supported";
    fibers[threadIdx.x].posted = value;
    pause(AT_WARP_BARRIER, line);
    return fibers[threadIdx.x].received;
}

static std::vector<unsigned> shuffled(unsigned count) {
    std::vector<unsigned> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), chance);
    return order;
}

// Let the fibers through if all wait at the same barrier of this kind.
static bool release(Fiber* first, unsigned count, State barrier) {
    const auto waits = [&](const Fiber& fiber) { return fiber.state == barrier && fiber.line == first->line; };
    if (!std::all_of(first, first + count, waits)) return false;
    for (Fiber* fiber = first; fiber < first + count; ++fiber) {
        fiber->state = READY;
        for (unsigned lane = 0; lane < LANES; ++lane) fiber->received[lane] = first[lane].posted;
    }
    return true;
}

// Run each ready lane until it pauses. Returns whether there was any.
static bool advance(unsigned warp) {
    bool ran = false;
    for (unsigned lane : shuffled(LANES)) {
        threadIdx.x = warp * LANES + lane;
        if (fibers[threadIdx.x].state != READY) continue;
        swapcontext(&scheduler, &fibers[threadIdx.x].context);
        ran = true;
    }
    release(fibers + warp * LANES, LANES, AT_WARP_BARRIER);
    return ran;
}

static void run_block(unsigned threads) {
    for (Fiber* fiber = fibers; fiber < fibers + threads; ++fiber) {
        if (!fiber->stack) fiber->stack.reset(new char[STACK_BYTES]);
        getcontext(&fiber->context);
        fiber->context.uc_stack = {fiber->stack.get(), 0, STACK_BYTES};
        makecontext(&fiber->context, enter, 0);
        fiber->state = READY;
    }
    for (bool ran = true; ran && !fault;) {
        ran = false;
        for (unsigned warp : shuffled(threads / LANES)) {
            // A warp may get far ahead of the others.
            for (unsigned turns = 1u << chance() % 8; turns && advance(warp); --turns) ran = true;
        }
        ran |= release(fibers, threads, AT_BLOCK_BARRIER);
    }
    const auto done = [](const Fiber& fiber) { return fiber.state == DONE; };
    if (!fault && !std::all_of(fibers, fibers + threads, done)) fault = "not all threads reached a barrier";
}

template <class T>
T read(const char* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

template <class... Parameters, std::size_t... Place>
void call(void (*kernel)(Parameters...), const char** values, std::index_sequence<Place...>) {
    kernel(read<Parameters>(values[Place])...);
}

// Returns what went wrong, or null.
template <class... Parameters>
const char* launch(void (*kernel)(Parameters...), unsigned blocks, unsigned threads, unsigned seed,
                   const char** values, const unsigned* sizes, unsigned count) {
    const std::vector<unsigned> declared = {sizeof(Parameters)...};
    if (declared != std::vector<unsigned>(sizes, sizes + count)) return "the arguments do not fit the kernel";
    if (!blocks || !threads || threads % LANES || threads > MOST_THREADS) return "invalid grid";
    body = [=] { call(kernel, values, std::index_sequence_for<Parameters...>()); };
    chance.seed(seed);
    fault = nullptr;
    gridDim.x = blocks;
    for (unsigned block : shuffled(blocks)) {
        blockIdx.x = block;
        if (!fault) run_block(threads);
    }
    return fault;
}

}  // namespace shim

#define EXPORT(kernel)                                                                                   \
    extern "C" const char* launch_##kernel(unsigned blocks, unsigned threads, unsigned seed,             \
                                           const char** values, const unsigned* sizes, unsigned count) { \
        return shim::launch(kernel, blocks, threads, seed, values, sizes, count);                        \
    }

static void __syncthreads(int line = __builtin_LINE()) { shim::pause(shim::AT_BLOCK_BARRIER, line); }

static void __syncwarp(unsigned mask = ~0u, int line = __builtin_LINE()) { shim::exchange(mask, 0, line); }

static unsigned __ballot_sync(unsigned mask, int predicate, int line = __builtin_LINE()) {
    const unsigned long long* votes = shim::exchange(mask, predicate != 0, line);
    unsigned ballot = 0;
    for (unsigned lane = 0; lane < shim::LANES; ++lane) ballot |= votes[lane] << lane;
    return ballot;
}

template <class T>
T __shfl_sync(unsigned mask, T value, int lane, int line = __builtin_LINE()) {
    static_assert(std::is_integral_v<T>);
    return shim::exchange(mask, value, line)[lane % shim::LANES];
}

template <class T>
T __shfl_xor_sync(unsigned mask, T value, int distance, int line = __builtin_LINE()) {
    return __shfl_sync(mask, value, threadIdx.x % shim::LANES ^ distance, line);
}

static int __popc(unsigned bits) { return __builtin_popcount(bits); }

static unsigned long long atomicAdd(unsigned long long* address, unsigned long long term) {
    shim::pause(shim::READY);
    return std::exchange(*address, *address + term);
}

static unsigned atomicCAS(unsigned* address, unsigned expected, unsigned value) {
    shim::pause(shim::READY);
    return std::exchange(*address, *address == expected ? value : *address);
}
