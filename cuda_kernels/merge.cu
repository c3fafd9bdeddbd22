// The block-wise merge of two partitions. A thread owns one cell, or one edge of one member.
//
// changes is [members, n, 2]: the internal weight and the pair terms that a block gains by taking the other side.

extern "C" __global__ void find_firsts(const u32* __restrict__ labels, u32* firsts, i64 members, i64 n) {
    for (i64 cell = first_thread(); cell < members * n; cell += all_threads()) {
        const u32 node = cell % n;
        offer_first(firsts + (cell - node), labels[cell], node);
    }
}

// Labelled by its first node, a community keeps clear of all labels outside its block.
extern "C" __global__ void join_firsts(const u32* __restrict__ labels, const u32* __restrict__ firsts,
                                       u32* __restrict__ relabelled, u32* parents, i64 members, i64 n) {
    for (i64 cell = first_thread(); cell < members * n; cell += all_threads()) {
        const u32 node = cell % n, first = relabelled[cell] = first_of(firsts + (cell - node), labels[cell]);
        join(parents + (cell - node), node, first);
    }
}

extern "C" __global__ void sum_weight_changes(const u32* __restrict__ own, const u32* __restrict__ other,
                                              const u32* __restrict__ blocks, i64* changes,
                                              const u32* __restrict__ tails, const u32* __restrict__ heads,
                                              const i64* __restrict__ edge_weights, i64 n_edges, i64 members, i64 n) {
    for (i64 item = first_thread(); item < members * n_edges; item += all_threads()) {
        const i64 row = item / n_edges * n, edge = item % n_edges, tail = row + tails[edge], head = row + heads[edge];
        const int sign = (other[tail] == other[head]) - (own[tail] == own[head]);
        if (sign) atomic_add(changes + 2 * (row + blocks[tail]), sign * weight_at(edge_weights, edge));
    }
}

// totals is [members, sides, n], as in score.cu.
extern "C" __global__ void sum_pair_changes(const i64* __restrict__ totals, const u32* __restrict__ blocks,
                                            i64* changes, i64 sign, double pair_unit, i64 sides, i64 members, i64 n) {
    for (i64 cell = first_thread(); cell < members * n; cell += all_threads()) {
        const i64 member = cell / n;
        const i64* total = totals + member * sides * n + cell % n;
        const i64 pairs = pair_term(pair_unit, total[0], total[(sides - 1) * n]);
        if (pairs) atomic_add(changes + 2 * (member * n + blocks[cell]) + 1, sign * pairs);
    }
}

extern "C" __global__ void take_blocks(u32* __restrict__ own, const u32* __restrict__ other,
                                       const u32* __restrict__ blocks, const i64* __restrict__ changes,
                                       const double* __restrict__ factors, double total_weight, double total_pairs,
                                       i64 members, i64 n) {
    for (i64 cell = first_thread(); cell < members * n; cell += all_threads()) {
        const i64 member = cell / n;
        const i64* change = changes + 2 * (member * n + blocks[cell]);
        if (change[0] / total_weight >= factors[member] * (change[1] / total_pairs)) own[cell] = other[cell];
    }
}
