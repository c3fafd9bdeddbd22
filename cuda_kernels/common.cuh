// Shared by all kernels. gpucd/cuda/source.py puts the .cuh files in front of the .cu files.
//
// NVRTC has no standard headers. Matrices are row-major [members, n], and their offsets are 64-bit.
// An empty array arrives as a null pointer.

typedef unsigned char u8;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef long long i64;

constexpr int WARP = 32;
constexpr int BLOCK = 256;  // threads, in every launch
constexpr u32 ALL_LANES = 0xFFFFFFFFu;

// Grid-stride loops: for (i = first_thread(); i < count; i += all_threads()), and the same for warps.
__device__ inline i64 first_thread() { return (i64)blockIdx.x * BLOCK + threadIdx.x; }
__device__ inline i64 all_threads() { return (i64)gridDim.x * BLOCK; }
__device__ inline i64 first_warp() { return first_thread() / WARP; }
__device__ inline i64 all_warps() { return all_threads() / WARP; }
__device__ inline u32 this_lane() { return threadIdx.x % WARP; }

// The twins of gpucd/rng.py.
__device__ inline u64 draw(u64 key, u64 counter) {
    u64 bits = key + (counter + 1) * 0x9E3779B97F4A7C15ull;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ull;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBull;
    return bits ^ (bits >> 31);
}
__device__ inline u32 high(u64 bits) { return (u32)(bits >> 32); }
__device__ inline u32 low(u64 bits) { return (u32)bits; }
__device__ inline u32 below(u32 fraction, u32 count) { return high((u64)fraction * count); }

// The twins of gpucd/objective.py.
__device__ inline i64 weight_at(const i64* weights, i64 index) { return weights ? weights[index] : 1; }
__device__ inline i64 pair_term(double pair_unit, i64 out_size, i64 in_size) {
    return (i64)((double)out_size * (double)in_size * pair_unit);
}

// CUDA adds 64-bit integers atomically only as unsigned ones, which gives the same bits.
__device__ inline void atomic_add(i64* total, i64 term) { atomicAdd((u64*)total, (u64)term); }

__device__ inline u64 larger(u64 one, u64 other) { return one > other ? one : other; }

// Returns what was there before, or at some time before. Looking first spares a crowded place most atomics.
template <class Word>
__device__ inline Word raise_to(Word* place, Word value) {
    const Word seen = *(volatile Word*)place;
    return seen >= value ? seen : atomicMax(place, value);
}

// Each label's first node, in a row that starts as zeros. All offers for a label but one return true.
__device__ inline bool offer_first(u32* firsts, u32 label, u32 node) { return raise_to(firsts + label, ~node); }
__device__ inline u32 first_of(const u32* firsts, u32 label) { return ~firsts[label]; }

// Every lane gets the sum over the warp.
__device__ inline i64 warp_sum(i64 value) {
    for (int distance = WARP / 2; distance; distance /= 2) value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}
