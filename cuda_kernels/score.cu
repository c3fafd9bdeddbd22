// The objective as two sparse products, each fused with its reduction.
//
// A warp owns one span of the edges or nodes of one member. Neighbouring warps work on the same member, whose
// labels therefore stay in the cache. sums is [members, 2], the internal weight and the pair terms, and totals
// is [members, sides, n], the communities' sizes. Both start at zero, and only integers are added.

struct Span {
    i64 row, first, last;
};

__device__ inline i64 spans_in(i64 count, i64 span) { return (count + span - 1) / span; }

__device__ inline Span span_number(i64 item, i64 count, i64 span) {
    const i64 spans = spans_in(count, span), first = item % spans * span;
    return {item / spans, first, first + span < count ? first + span : count};
}

// The incidence product B L is zero exactly on internal edges.
extern "C" __global__ void sum_internal_weights(const u32* __restrict__ labels, i64* __restrict__ sums,
                                                const u32* __restrict__ tails, const u32* __restrict__ heads,
                                                const i64* __restrict__ edge_weights, i64 n_edges, i64 span,
                                                i64 members, i64 n) {
    for (i64 item = first_warp(); item < members * spans_in(n_edges, span); item += all_warps()) {
        const Span mine = span_number(item, n_edges, span);
        const u32* row = labels + mine.row * n;
        i64 internal = 0;
        for (i64 edge = mine.first + this_lane(); edge < mine.last; edge += WARP) {
            if (row[tails[edge]] == row[heads[edge]]) internal += weight_at(edge_weights, edge);
        }
        internal = warp_sum(internal);
        if (this_lane() == 0) atomic_add(sums + 2 * mine.row, internal);
    }
}

// The one-hot product S^T k. A lane adds up each stretch of equal labels first, which spares a giant community
// most of its atomic additions.
extern "C" __global__ void sum_sizes(const u32* __restrict__ labels, i64* __restrict__ totals,
                                     const i64* __restrict__ sizes, i64 sides, i64 span, i64 members, i64 n) {
    for (i64 item = first_warp(); item < members * sides * spans_in(n, span); item += all_warps()) {
        const Span mine = span_number(item, n, span);  // its row is one of totals
        const u32* row = labels + mine.row / sides * n;
        const i64* side = sizes + mine.row % sides * n;
        i64 stretch = 0;
        for (i64 node = mine.first + this_lane(); node < mine.last; node += WARP) {
            stretch += side[node];
            if (node + WARP < mine.last && row[node + WARP] == row[node]) continue;
            atomic_add(totals + mine.row * n + row[node], stretch);
            stretch = 0;
        }
    }
}

extern "C" __global__ void sum_pairs(const i64* __restrict__ totals, i64* __restrict__ sums, double pair_unit,
                                     i64 sides, i64 span, i64 members, i64 n) {
    for (i64 item = first_warp(); item < members * spans_in(n, span); item += all_warps()) {
        const Span mine = span_number(item, n, span);
        const i64 *out_totals = totals + mine.row * sides * n, *in_totals = out_totals + (sides - 1) * n;
        i64 pairs = 0;
        for (i64 label = mine.first + this_lane(); label < mine.last; label += WARP) {
            pairs += pair_term(pair_unit, out_totals[label], in_totals[label]);
        }
        pairs = warp_sum(pairs);
        if (this_lane() == 0) atomic_add(sums + 2 * mine.row + 1, pairs);
    }
}
