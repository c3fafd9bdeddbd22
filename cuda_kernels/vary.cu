// Copying and varying genes. A thread owns one cell: one node of one member.

extern "C" __global__ void copy_all(u32* __restrict__ target, const u32* __restrict__ source, i64 members, i64 n) {
    for (i64 cell = first_thread(); cell < members * n; cell += all_threads()) target[cell] = source[cell];
}

// rows is [members, 2]: the row of target and the row of source.
extern "C" __global__ void copy_rows(u32* __restrict__ target, const u32* __restrict__ source,
                                     const i64* __restrict__ rows, i64 members, i64 n) {
    for (i64 cell = first_thread(); cell < members * n; cell += all_threads()) {
        const i64 member = cell / n, node = cell % n;
        target[rows[2 * member] * n + node] = source[rows[2 * member + 1] * n + node];
    }
}

// spans is [members, 4]: start, stride, stop and threshold.
extern "C" __global__ void redraw(u32* __restrict__ genes, const u64* __restrict__ keys,
                                  const i64* __restrict__ spans, i64 members, i64 n) {
    for (i64 cell = first_thread(); cell < members * n; cell += all_threads()) {
        const i64 member = cell / n, node = cell % n;
        const i64* span = spans + 4 * member;
        const i64 start = span[0], stride = span[1], stop = span[2], threshold = span[3];
        if (node < start || node >= stop || (u32)(node - start) % (u32)stride) continue;
        const u64 bits = draw(keys[member], node);
        if (low(bits) < threshold) genes[cell] = high(bits);
    }
}

// One draw holds a random coefficient in [0, 1) for each of the three leaders.
__device__ inline double coefficient(u64 bits, int leader) {
    constexpr int BITS = 21;
    return (double)(u32)((bits >> (BITS * leader)) & ((1 << BITS) - 1)) / (1 << BITS);
}

// The three stages of Hunt in gpucd/backend.py. leaders is [packs, 3].
extern "C" __global__ void hunt(u32* __restrict__ moved, const u32* __restrict__ genes,
                                const i64* __restrict__ leaders, const u64* __restrict__ keys, double a,
                                i64 crossover, i64 mutation, i64 wolves, i64 members, i64 n) {
    for (i64 cell = first_thread(); cell < members * n; cell += all_threads()) {
        const i64 member = cell / n, node = cell % n, pack = member / wolves;
        const u64 key = keys[member];
        const u64 first = draw(key, 3 * node), second = draw(key, 3 * node + 1), third = draw(key, 3 * node + 2);
        const double position = genes[cell];
        double total = 0.0;
        for (int rank = 0; rank < 3; ++rank) {
            const double leader = genes[leaders[3 * pack + rank] * n + node];
            const double r1 = coefficient(first, rank), r2 = coefficient(second, rank);
            total += leader - (2.0 * a * r1 - a) * fabs(2.0 * r2 * leader - position);
        }
        const u32 encircled = (u32)fmin(fmax(total / 3.0, 0.0), 4294967295.0);
        const u32 crossed = high(third) < crossover ? genes[cell] : encircled;
        moved[cell] = low(third) < mutation ? high(first) : crossed;
    }
}
