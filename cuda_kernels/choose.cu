// Each awake node finds the best other label among its neighbours' `moves`, in one of three ways by its degree.
// It leaves its weight towards its own label in `own_weights`, and the label in `bids`, or 0 if there is none.

constexpr int NOISE_BITS = 10;
constexpr u32 TILE_SLOTS = TILE + TILE / 2;

// What a node would get from a label, in units of weight.
struct Chooser {
    const Job& job;
    const Node& node;
    bool refines;
    u32 own;  // NONE in refinement, where only lone nodes choose
    u64 key;
    double pull, temperature;
    Size size;

    __device__ Chooser(const Job& job, const Pass& pass, const Node& node)
        : job(job),
          node(node),
          refines(pass.refines),
          own(job.space.moves[node.cell]),
          key(job.key_of(node, pass.number)),
          pull(job.space.pulls[node.member]),
          temperature(pass.turns ? job.space.heats[node.member] * job.space.strengths[node.cell] : 0.0),
          size(job.size_in(job.level.sizes, node.cell)) {}

    // NONE for an arc that does not count.
    __device__ u32 label_at(i64 arc) const {
        const i64 other = node.base + job.level.neighbours[arc];
        return refines && job.level.labels[other] != job.level.labels[node.cell] ? NONE : job.space.moves[other];
    }

    __device__ double worth(i64 weight, Size total) const {
        return weight - pull * ((double)size.out * total.in + (double)size.in * total.out);
    }

    // The best of these, with Gumbel's noise, is a draw from the Boltzmann distribution.
    __device__ double score(u32 label, i64 weight) const {
        if (label == NONE) return 0.0;
        Size total = job.size_in(job.space.totals, node.base + label);
        if (label == own) total = {total.out - size.out, total.in - size.in};
        const double noise = temperature ? job.space.gumbel[draw(key, label) >> (64 - NOISE_BITS)] : 0.0;
        return worth(weight, total) + temperature * noise;
    }

    // The key scrambles the label, so that ties fall at random.
    __device__ u64 bid(u32 label, i64 weight, double own_score) const {
        return ranked(score(label, weight) - own_score, label ^ low(key));
    }

    __device__ u32 label_of(u64 bid) const { return low(bid) ^ low(key); }

    // A warp's best bid among some slots of a table, which it frees.
    __device__ u64 best_bid(const Table& table, u32 first, u32 stop, double own_score) const {
        u64 best = 0;
        for (u32 slot = first + this_lane(); slot < stop; slot += WARP) {
            if (!table.keys[slot]) continue;
            best = larger(best, bid(table.keys[slot] - 1, table.weights[slot], own_score));
            table.keys[slot] = table.weights[slot] = 0;
        }
        for (int gap = WARP / 2; gap; gap /= 2) best = larger(best, __shfl_xor_sync(ALL_LANES, best, gap));
        return best;
    }
};

// A thread holds a short row in registers, and compares all pairs of its labels.
STEP choose_short(const Job& job, const Pass& pass) {
    job.each_node([&](const Node& node) {
        if (!job.space.awake[node.cell]) return;
        const u32 degree = job.degree(node) <= SHORT ? job.degree(node) : 0;  // a hub's tiles start from zeros
        const Chooser chooser(job, pass, node);
        const i64 first = job.first_arc(node);
        u32 labels[SHORT];
        i64 weights[SHORT], own_weight = 0;
#pragma unroll
        for (u32 place = 0; place < SHORT; ++place) {
            labels[place] = place < degree ? chooser.label_at(first + place) : NONE;
            weights[place] = place < degree ? weight_at(job.level.weights, first + place) : 0;
            if (labels[place] != chooser.own) continue;
            own_weight += weights[place];
            labels[place] = NONE;
        }
        const double own_score = chooser.score(chooser.own, own_weight);
        u64 best = 0;
#pragma unroll
        for (u32 place = 0; place < SHORT; ++place) {
            if (labels[place] == NONE) continue;
#pragma unroll
            for (u32 later = place + 1; later < SHORT; ++later) {
                if (labels[later] != labels[place]) continue;
                weights[place] += weights[later];
                labels[later] = NONE;
            }
            best = larger(best, chooser.bid(labels[place], weights[place], own_score));
        }
        job.space.own_weights[node.cell] = own_weight;
        job.space.bids[node.cell] = best;
    });
}

__shared__ u32 tile_keys[BLOCK / WARP][TILE_SLOTS];
__shared__ i64 tile_weights[BLOCK / WARP][TILE_SLOTS];

// A warp tallies a tile in shared memory. A hub's tiles add their tallies to its table in global memory.
STEP choose_tiles(const Job& job, const Pass& pass) {
    const auto is_awake = [&](const Node& node) { return job.space.awake[node.cell] != 0; };
    job.each_tile(is_awake, [&](const Node& node, u32, const Arcs& arcs) {
        const Chooser chooser(job, pass, node);
        const u32 degree = job.degree(node), warp = threadIdx.x / WARP;
        const Table table = {tile_keys[warp], tile_weights[warp], degree < TILE ? (u32)slots_for(degree) : TILE_SLOTS};
        for (u32 slot = this_lane(); slot < table.slots; slot += WARP) table.keys[slot] = table.weights[slot] = 0;
        __syncwarp();

        i64 own_weight = 0;  // most arcs, which would all wait for one slot
        for (i64 arc = arcs.start; arc < arcs.stop; arc += arcs.stride) {
            const u32 label = chooser.label_at(arc);
            if (label == chooser.own) own_weight += weight_at(job.level.weights, arc);
            else if (label != NONE) table.add(label, weight_at(job.level.weights, arc));
        }
        own_weight = warp_sum(own_weight);
        if (this_lane() == 0) atomic_add(job.space.own_weights + node.cell, own_weight);
        __syncwarp();

        if (degree <= TILE) {
            const u64 best = chooser.best_bid(table, 0, table.slots, chooser.score(chooser.own, own_weight));
            if (this_lane() == 0) job.space.bids[node.cell] = best;
            return;
        }
        const Table whole = job.table_at(job.level.arcs_before, node.cell);
        for (u32 slot = this_lane(); slot < table.slots; slot += WARP) {
            if (table.keys[slot]) whole.add(table.keys[slot] - 1, table.weights[slot]);
        }
    });
}

// The warps of a hub's tiles each search a part of its table.
STEP choose_hubs(const Job& job, const Pass& pass) {
    const auto is_awake_hub = [&](const Node& node) { return job.space.awake[node.cell] && job.degree(node) > TILE; };
    job.each_tile(is_awake_hub, [&](const Node& node, u32 part, const Arcs&) {
        const Chooser chooser(job, pass, node);
        const Table table = job.table_at(job.level.arcs_before, node.cell);
        const u32 first = part * TILE_SLOTS, stop = (part + 1) * TILE < job.degree(node) ? first + TILE_SLOTS : table.slots;
        const u64 best = chooser.best_bid(table, first, stop, chooser.score(chooser.own, job.space.own_weights[node.cell]));
        if (this_lane() == 0) atomicMax(job.space.bids + node.cell, best);
    });
}
