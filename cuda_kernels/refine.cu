// Leiden's refinement, in rounds: lone nodes toss a coin, and on heads join a group that stays where it is.
// Groups are thus connected. Here `totals` are those of the groups.

constexpr i64 LARGE_COMMUNITY = 24;  // nodes, on average

// If local moves alone found large communities, a first cycle contracts them whole: refining would take many levels.
__device__ inline bool keeps_whole(const Job& job, const Pass& pass, const Node& node) {
    const i64 communities = job.book(node.member).communities;
    return pass.keeps_large && 0 < communities && communities < node.count / LARGE_COMMUNITY;
}

STEP part(const Job& job, const Pass& pass) {
    job.each_node([&](const Node& node) {
        const Space& space = job.space;
        space.groups[node.cell] = node.index;
        space.joined[node.cell] = keeps_whole(job, pass, node);
        for (i64 place = node.cell * space.sides; place < (node.cell + 1) * space.sides; ++place) {
            space.totals[place] = job.level.sizes[place];
        }
    });
}

STEP toss(const Job& job, const Pass& pass) {
    job.each_node([&](const Node& node) {
        const bool heads = !job.space.joined[node.cell] && job.key_of(node, pass.number) >> 63;
        job.space.awake[node.cell] = heads;
        job.space.moves[node.cell] = heads ? NONE : job.space.groups[node.cell];
    });
}

STEP join_group(const Job& job, const Pass& pass) {
    job.each_node([&](const Node& node) {
        const Space& space = job.space;
        if (!space.awake[node.cell] || !space.bids[node.cell] || value_of(space.bids[node.cell]) < 0) return;
        const u32 group = space.groups[node.cell] = Chooser(job, pass, node).label_of(space.bids[node.cell]);
        space.joined[node.cell] = space.joined[node.base + group] = 1;
        job.add_size(space.totals, node.base + group, node.cell, 1);
        job.book(node.member).has_merged = 1;
    });
}

// If no node joined another, the communities themselves are the groups.
STEP close_groups(const Job& job, const Pass&) {
    job.each_node([&](const Node& node) {
        if (!job.book(node.member).has_merged) job.space.groups[node.cell] = job.level.labels[node.cell];
    });
}
