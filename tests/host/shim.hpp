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
// Shared arrays stand at file scope. In a section of their own they can be filled with junk, but not guarded.
#ifdef __SANITIZE_ADDRESS__
#define __shared__ static
#else
#define __shared__ static __attribute__((section("shared_memory")))
#endif
extern char __start_shared_memory[] __attribute__((weak)), __stop_shared_memory[] __attribute__((weak));

struct Index {
    unsigned x;
};
static Index threadIdx, blockIdx, gridDim;

namespace shim {

enum State { READY, AT_WARP_BARRIER, AT_BLOCK_BARRIER, DONE };
constexpr unsigned LANES = 32, MOST_THREADS = 1024, STACK_BYTES = 1 << 16;

using Place = void* [5];  // for __builtin_setjmp, which is a hundred times faster than swapcontext

struct Fiber {
    Place place;
    State state;
    int line;  // of the barrier that it waits at
    unsigned long long posted;
    std::unique_ptr<char[]> stack;
};

static Fiber fibers[MOST_THREADS];
static unsigned long long received[MOST_THREADS];  // what the threads brought to the last barrier that they passed
static Place scheduler;
static std::function<void()> body;
static std::minstd_rand chance;
static const char* fault;
static unsigned started;  // fibers, each of which waits for its next thread

__attribute__((noinline, no_sanitize("address"))) static void jump(Place to) { __builtin_longjmp(to, 1); }

__attribute__((noipa, no_sanitize("address"))) static void switch_to(Place to, Place from) {
    if (!__builtin_setjmp(from)) jump(to);
}

static void pause(State state, int line = 0) {
    Fiber& fiber = fibers[threadIdx.x];
    fiber.state = state;
    fiber.line = line;
    switch_to(scheduler, fiber.place);
}

static void serve() {
    while (true) {
        pause(DONE);
        body();
    }
}

__attribute__((noipa, no_sanitize("address"))) static void start_fiber(unsigned thread) {
    Fiber& fiber = fibers[threadIdx.x = thread];
    if (!fiber.stack) fiber.stack.reset(new char[STACK_BYTES]);
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack = {fiber.stack.get(), 0, STACK_BYTES};
    makecontext(&context, serve, 0);
    if (!__builtin_setjmp(scheduler)) setcontext(&context);
}

// Wait for the whole warp, and see the value that each lane brought.
static const unsigned long long* exchange(unsigned mask, unsigned long long value, int line) {
    if (mask != ~0u) fault = "only whole warps are supported";
    fibers[threadIdx.x].posted = value;
    pause(AT_WARP_BARRIER, line);
    return received + threadIdx.x / LANES * LANES;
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
        received[fiber - fibers] = fiber->posted;
    }
    return true;
}

// Run each ready lane until it pauses, from a random one on with a random stride. Returns whether there was any.
static bool advance(unsigned warp) {
    bool ran = false;
    const unsigned bits = chance() >> 8, stride = bits / LANES | 1;
    for (unsigned turn = 0; turn < LANES; ++turn) {
        threadIdx.x = warp * LANES + (bits + turn * stride) % LANES;
        if (fibers[threadIdx.x].state != READY) continue;
        switch_to(fibers[threadIdx.x].place, scheduler);
        ran = true;
    }
    release(fibers + warp * LANES, LANES, AT_WARP_BARRIER);
    return ran;
}

static void run_block(unsigned threads) {
    std::fill(__start_shared_memory, __stop_shared_memory, 0xA5);
    while (started < threads) start_fiber(started++);
    for (Fiber* fiber = fibers; fiber < fibers + threads; ++fiber) fiber->state = READY;
    for (bool ran = true; ran && !fault;) {
        ran = false;
        for (unsigned warp : shuffled(threads / LANES)) {
            // A warp may get far ahead of the others.
            for (unsigned turns = 1u << (chance() >> 8) % 8; turns && advance(warp); --turns) ran = true;
        }
        ran |= release(fibers, threads, AT_BLOCK_BARRIER);
    }
    const auto done = [](const Fiber& fiber) { return fiber.state == DONE; };
    if (!fault && !std::all_of(fibers, fibers + threads, done)) fault = "not all threads reached a barrier";
    if (fault) started = 0;  // some fibers are stuck in the kernel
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
    chance.seed(seed * 2654435761u + 12345);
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
static int __ffs(unsigned bits) { return __builtin_ffs(bits); }
static unsigned __float_as_uint(float value) { return shim::read<unsigned>((const char*)&value); }
static float __uint_as_float(unsigned bits) { return shim::read<float>((const char*)&bits); }

static unsigned long long atomicAdd(unsigned long long* address, unsigned long long term) {
    shim::pause(shim::READY);
    return std::exchange(*address, *address + term);
}

template <class Word>
Word atomicMax(Word* address, Word value) {
    static_assert(std::is_same_v<Word, unsigned> || std::is_same_v<Word, unsigned long long>);
    shim::pause(shim::READY);
    return std::exchange(*address, std::max(*address, value));
}

static unsigned atomicCAS(unsigned* address, unsigned expected, unsigned value) {
    shim::pause(shim::READY);
    return std::exchange(*address, *address == expected ? value : *address);
}
