// The steps of synchronous local moves, after Gilbert and Madduri's pLeiden+ (arXiv:2608.01503).
// gpucd/cuda/programs.py puts them in order.

constexpr int PROBES = 8;              // for a label that is not in use
constexpr double CANCELLATION = 1e-6;  // of a gain, which is kept in single precision

// Sorts candidates by priority, with no ties. A node with no bid comes after all of them.
__device__ inline u64 precedence(u64 bid, u32 index) { return (u64)high(bid) << 32 | index; }

STEP wake(const Job& job, const Pass&) {
    job.each_node([&](const Node& node) {
        const Space& space = job.space;
        space.moves[node.cell] = space.best_labels[node.cell] = job.level.labels[node.cell];
        space.awake[node.cell] = 1;
        space.strengths[node.cell] = 0;
        for (i64 side = 0; side < space.sides; ++side) space.totals[node.cell * space.sides + side] = 0;
    });
}

STEP sum_totals(const Job& job, const Pass&) {
    job.each_node([&](const Node& node) {
        job.add_size(job.space.totals, node.base + job.level.labels[node.cell], node.cell, 1);
    });
}

STEP sum_strengths(const Job& job, const Pass&) {
    job.each_arcs(AnyNode(), [&](const Node& node, const Arcs& arcs) {
        i64 strength = 0;
        for (i64 arc = arcs.start; arc < arcs.stop; arc += arcs.stride) strength += weight_at(job.level.weights, arc);
        if (strength) atomic_add(job.space.strengths + node.cell, strength);
    });
}

// Under heat, each node draws its community once, in one of the turns.
STEP call_turn(const Job& job, const Pass& pass) {
    job.each_node([&](const Node& node) {
        job.space.awake[node.cell] = below(high(job.key_of(node, 0)), pass.turns) == pass.turn;
    });
}

// A node's own number comes first, as no other node tries that.
__device__ inline u32 free_label(const Job& job, const Node& node, u64 key) {
    for (int probe = 0; probe < PROBES; ++probe) {
        const u32 label = probe ? below(high(draw(~key, probe)), node.count) : node.index;
        const Size total = job.size_in(job.space.totals, node.base + label);
        if (!total.out && !total.in && label != job.level.labels[node.cell]) return label;
    }
    return NONE;
}

// A node whose best move loses less than the slack is a candidate. The others sleep until a neighbour moves.
STEP nominate(const Job& job, const Pass& pass) {
    job.each_node([&](const Node& node) {
        const Space& space = job.space;
        const u64 choice = space.bids[node.cell];
        space.bids[node.cell] = 0;
        if (!space.awake[node.cell]) return;
        const Chooser chooser(job, pass, node);
        const double own_score = chooser.score(chooser.own, space.own_weights[node.cell]);
        u32 target = choice ? chooser.label_of(choice) : NONE;
        double gain = choice ? value_of(choice) : 0.0;
        if (own_score < 0 && (!choice || gain < -own_score)) {
            if (const u32 label = free_label(job, node, chooser.key); label != NONE) {
                target = label;
                gain = fmin(-own_score, 1e38);
            }
        }
        if (target == NONE || gain <= -pass.slack * fmax(own_score, 0.0)) {
            space.awake[node.cell] = 0;
            return;
        }
        // By the plain gain, a path with rising weights would move one node in a pass.
        const u64 bid = space.bids[node.cell] = ranked(gain * (0.5 + high(chooser.key) / 4294967296.0), target);
        space.gains[node.cell] = gain;
        for (int column = 0; column < 3; ++column) space.shifts[3 * node.cell + column] = 0;
        job.book(node.member).has_bids = 1;
        if (!pass.locks) return;
        raise_to(space.locks + node.base + chooser.own, precedence(bid, node.index));
        raise_to(space.locks + node.base + target, precedence(bid, node.index));
    });
}

// What a candidate's move would gain or lose if its neighbours of higher priority had moved first.
STEP weigh_again(const Job& job, const Pass&) {
    const Space& space = job.space;
    const auto is_candidate = [&](const Node& node) { return space.bids[node.cell] != 0; };
    job.each_arcs(is_candidate, [&](const Node& node, const Arcs& arcs) {
        const u64 bid = space.bids[node.cell];
        const u32 own = job.level.labels[node.cell], target = low(bid);
        i64 shifts[3] = {0, 0, 0};
        for (i64 arc = arcs.start; arc < arcs.stop; arc += arcs.stride) {
            const u32 index = job.level.neighbours[arc];
            const u64 other_bid = space.bids[node.base + index];
            if (precedence(other_bid, index) < precedence(bid, node.index)) continue;
            const u32 from = job.level.labels[node.base + index], to = low(other_bid);
            const int sign = (to == target) - (from == target) - (to == own) + (from == own);
            if (!sign) continue;
            const Size size = job.size_in(job.level.sizes, node.base + index);
            shifts[0] += sign * weight_at(job.level.weights, arc);
            shifts[1] += sign * size.out;
            shifts[2] += sign * size.in;
        }
#pragma unroll
        for (int column = 0; column < 3; ++column) {
            if (shifts[column]) atomic_add(space.shifts + 3 * node.cell + column, shifts[column]);
        }
    });
}

__device__ inline void carry_size(const Job& job, const Node& node, u32 from, u32 to) {
    job.add_size(job.space.totals, node.base + from, node.cell, -1);
    job.add_size(job.space.totals, node.base + to, node.cell, 1);
}

// A candidate moves if it still gains, or, in a pass with locks, if it holds both its communities.
STEP decide(const Job& job, const Pass& pass) {
    job.each_node([&](const Node& node) {
        const Space& space = job.space;
        const u64 bid = space.bids[node.cell];
        if (!bid) return;
        const u32 own = job.level.labels[node.cell], target = low(bid);
        if (pass.locks) {
            const u64 mine = precedence(bid, node.index);
            if (space.locks[node.base + own] != mine || space.locks[node.base + target] != mine) return;
        } else {
            const i64* shifts = space.shifts + 3 * node.cell;
            const double gain = space.gains[node.cell];
            const double shift = Chooser(job, pass, node).worth(shifts[0], {shifts[1], shifts[2]});
            if (gain + shift <= CANCELLATION * fabs(gain)) return;
        }
        space.moves[node.cell] = target;
        carry_size(job, node, own, target);
        job.book(node.member).has_strayed = 1;
    });
}

// Count the change in internal weight, and wake the neighbours that a move leaves behind.
STEP account(const Job& job, const Pass&) {
    const u32 *labels = job.level.labels, *moves = job.space.moves;
    const auto has_moved = [&](const Node& node) { return moves[node.cell] != labels[node.cell]; };
    job.each_arcs(has_moved, [&](const Node& node, const Arcs& arcs) {
        const u32 from = labels[node.cell], to = moves[node.cell];
        i64 change = 0;
        for (i64 arc = arcs.start; arc < arcs.stop; arc += arcs.stride) {
            const i64 other = node.base + job.level.neighbours[arc];
            const u32 other_from = labels[other], other_to = moves[other];
            const int ends = other_from == other_to ? 2 : 1;  // a neighbour that moved counts its own end
            change += ends * ((to == other_to) - (from == other_from)) * weight_at(job.level.weights, arc);
            if (to != other_to) job.space.awake[other] = 1;
        }
        enter(job, node, INTERNAL, change);
    });
}

// A thread owns a node, and the label with its number.
STEP commit(const Job& job, const Pass&) {
    job.each_node([&](const Node& node) {
        job.level.labels[node.cell] = job.space.moves[node.cell];
        job.space.locks[node.cell] = 0;
        const Size total = job.size_in(job.space.totals, node.cell);
        enter(job, node, PAIRS, pair_term(job.space.pair_unit, total.out, total.in));
        enter(job, node, COMMUNITIES, total.out || total.in);
    });
}

STEP keep_best(const Job& job, const Pass&) {
    job.each_node([&](const Node& node) {
        const i64 verdict = job.book(node.member).verdict;
        if (verdict == GO_ON) return;
        const u32 label = job.level.labels[node.cell], best = job.space.best_labels[node.cell];
        if (verdict == RESTORE) job.space.awake[node.cell] = 1;
        if (label == best) return;
        if (verdict == SAVE) {
            job.space.best_labels[node.cell] = label;
        } else {
            job.level.labels[node.cell] = job.space.moves[node.cell] = best;
            carry_size(job, node, label, best);
        }
    });
}
