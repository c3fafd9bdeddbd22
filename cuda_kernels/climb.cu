// Gene-level local search; gpucd/cpu/climb.py explains how a neighbour is scored by what it changes.
//
// A warp owns one member. Its lanes share out the picks of a neighbour and the arcs of a node, and agree on
// everything else. Only lane 0 writes links, labels and totals, between two warp barriers.

struct Climber {
    const u32 *offsets, *neighbours;
    const i64 *arc_weights, *sizes;
    i64 to_in_side;  // from an out-size to its in-size, in sizes and totals: 0 if they are one
    double pair_unit;
    u32 *links, *labels, *queue;  // this member's rows
    i64* totals;
    i64 internal, pairs;
};

struct Pick {
    u32 node, gene, target;
};

// A stride that reaches every node before it repeats one.
__device__ inline u32 tour_stride(u64 key, u32 n) {
    for (u32 stride = below(low(key), n);; ++stride) {
        u32 divisor = n;
        for (u32 rest = stride; rest;) {
            const u32 next = divisor % rest;
            divisor = rest;
            rest = next;
        }
        if (divisor <= 1) return stride;
    }
}

// Draw a gene for node, and the neighbour that it picks: a roulette by stochastic acceptance.
__device__ inline Pick spin(const Climber& climber, const u32* roulette, u32 node, u64 key) {
    const u32 start = climber.offsets[node], degree = climber.offsets[node + 1] - start;
    if (degree == 0) return {node, 0, node};
    for (u64 attempt = 0;; ++attempt) {
        const u64 bits = draw(key, attempt);
        const u32 arc = start + below(high(bits), degree);
        if (!roulette || low(bits) <= roulette[arc]) return {node, high(bits), climber.neighbours[arc]};
    }
}

// The label that node will have once it links to target.
__device__ inline u32 label_after(const Climber& climber, u32 node, u32 target) {
    const u32 label = climber.labels[target];
    if (label != climber.labels[node]) return label;
    while (target != node && target != label) target = climber.links[target];
    return target;
}

// Add to a community's sizes, and bring the pair terms up to date.
__device__ inline void grow(Climber& climber, u32 label, i64 out_size, i64 in_size) {
    i64* total = climber.totals + label;
    const i64 out_before = total[0], in_before = total[climber.to_in_side];
    climber.pairs += pair_term(climber.pair_unit, out_before + out_size, in_before + in_size) -
                     pair_term(climber.pair_unit, out_before, in_before);
    __syncwarp();
    if (this_lane() == 0) {
        total[0] = out_before + out_size;
        total[climber.to_in_side] = in_before + in_size;
    }
}

// Relabel first and all nodes whose links lead to it.
__device__ inline void move_followers(Climber& climber, u32 first, u32 old_label, u32 new_label) {
    const u32 lane = this_lane();
    if (lane == 0) climber.queue[0] = climber.links[first] = first;  // it follows no one, so is not queued again
    __syncwarp();
    i64 gain = 0, out_size = 0, in_size = 0;
    for (u32 front = 0, back = 1; front < back; ++front) {
        const u32 node = climber.queue[front], stop = climber.offsets[node + 1];
        for (u32 base = climber.offsets[node]; base < stop; base += WARP) {
            const u32 arc = base + lane, other = arc < stop ? climber.neighbours[arc] : node;
            bool follows = false;
            if (arc < stop) {
                const u32 label = climber.labels[other];
                gain += weight_at(climber.arc_weights, arc) * ((label == new_label) - (label == old_label));
                follows = climber.links[other] == node;
            }
            const u32 followers = __ballot_sync(ALL_LANES, follows);
            if (follows) climber.queue[back + __popc(followers & ((1u << lane) - 1))] = other;
            back += __popc(followers);
        }
        if (lane == 0) climber.labels[node] = new_label;
        out_size += climber.sizes[node];
        in_size += climber.sizes[node + climber.to_in_side];
        __syncwarp();
    }
    climber.internal += warp_sum(gain);
    grow(climber, old_label, -out_size, -in_size);
    grow(climber, new_label, out_size, in_size);
}

// Link node to target, and return its link before.
__device__ inline u32 relink(Climber& climber, u32 node, u32 target) {
    const u32 old_link = climber.links[node];
    if (old_link == target) return old_link;
    const u32 old_label = climber.labels[node], new_label = label_after(climber, node, target);
    __syncwarp();
    if (new_label != old_label) move_followers(climber, node, old_label, new_label);
    if (this_lane() == 0) climber.links[node] = target;
    __syncwarp();
    return old_link;
}

// labels, totals and sums come from decoding and scoring, and are kept up to date for the next launch.
extern "C" __global__ void climb(u32* genes, u32* links, u32* labels, u32* queues, i64* totals, i64* sums,
                                 const u64* __restrict__ keys, const double* __restrict__ factors,
                                 i64 changes, const u32* __restrict__ roulette, i64 first_step, i64 last_step,
                                 const u32* __restrict__ offsets, const u32* __restrict__ neighbours,
                                 const i64* __restrict__ arc_weights, const i64* __restrict__ sizes,
                                 i64 loop_weight, double total_weight, double pair_unit, double total_pairs,
                                 i64 sides, i64 members, i64 n) {
    const u32 lane = this_lane();
    for (i64 member = first_warp(); member < members; member += all_warps()) {
        const i64 row = member * n;
        Climber climber = {offsets, neighbours, arc_weights, sizes, (sides - 1) * n, pair_unit,
                           links + row, labels + row, queues + row, totals + sides * row,
                           sums[2 * member], sums[2 * member + 1]};
        const auto quality = [&] {
            return (double)(climber.internal + loop_weight) / total_weight -
                   factors[member] * ((double)climber.pairs / total_pairs);
        };
        const u64 key = keys[member], start = below(high(key), n), stride = tour_stride(key, n);
        double best = quality();
        for (i64 step = first_step; step < last_step; ++step) {
            // Lane i draws pick i, and remembers the link that it replaced.
            Pick mine = {0, 0, 0};
            if (lane < changes) {
                const u64 turn = step * changes + lane;
                mine = spin(climber, roulette, (start + stride * (turn % n + 1)) % n, draw(key, turn));
            }
            u32 replaced = 0;
            for (int pick = 0; pick < changes; ++pick) {
                const u32 node = __shfl_sync(ALL_LANES, mine.node, pick);
                const u32 old_link = relink(climber, node, __shfl_sync(ALL_LANES, mine.target, pick));
                if (lane == (u32)pick) replaced = old_link;
            }
            const double trial = quality();
            if (trial >= best) {
                best = trial;
                if (replaced != mine.target) genes[row + mine.node] = mine.gene;
                __syncwarp();
            } else {
                for (int pick = changes - 1; pick >= 0; --pick) {
                    const u32 node = __shfl_sync(ALL_LANES, mine.node, pick);
                    relink(climber, node, __shfl_sync(ALL_LANES, replaced, pick));
                }
            }
        }
        __syncwarp();
        if (lane == 0) {
            sums[2 * member] = climber.internal;
            sums[2 * member + 1] = climber.pairs;
        }
    }
}
