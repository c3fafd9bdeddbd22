// Making levels: the finest from the graph, and each coarser one from the groups of the last.
//
// An array of counts is [cells + 1] and starts with 0, so that its running sum says where each cell begins.

// Every member gets its own cells, and shares the arcs. sizes is [sides, n].
extern "C" __global__ void lay_out(Level level, i64* __restrict__ degrees, const u32* __restrict__ offsets,
                                   const i64* __restrict__ sizes, i64 sides, i64 n) {
    for (i64 cell = first_thread(); cell < level.cells; cell += all_threads()) {
        const u32 member = (u32)cell / (u32)n, node = cell - member * n;
        level.owners[cell] = member;
        degrees[cell + 1] = offsets[node + 1] - offsets[node];
        for (i64 side = 0; side < sides; ++side) level.sizes[cell * sides + side] = sizes[side * n + node];
    }
}

extern "C" __global__ void count_tiles(const i64* __restrict__ degrees, i64* __restrict__ tiles, i64 cells) {
    for (i64 place = first_thread(); place <= cells; place += all_threads()) {
        tiles[place] = degrees[place] > SHORT ? (degrees[place] + TILE - 1) / TILE : 0;
    }
}

extern "C" __global__ void list_tiles(Level level) {
    for (i64 cell = first_thread(); cell < level.cells; cell += all_threads()) {
        const i64 stop = level.tiles_before[cell + 1];
        for (i64 tile = level.tiles_before[cell]; tile < stop; ++tile) level.tile_cells[tile] = cell;
    }
}

extern "C" __global__ void read_at_firsts(const i64* __restrict__ values, const i64* __restrict__ firsts,
                                          i64* __restrict__ found, i64 members) {
    for (i64 member = first_thread(); member <= members; member += all_threads()) found[member] = values[firsts[member]];
}

extern "C" __global__ void find_group_firsts(Level level, Space space, const u32* __restrict__ groups,
                                             u32* group_firsts) {
    const Job job = whole_grid(level, space);
    job.each_node([&](const Node& node) {
        if (offer_first(group_firsts + node.base, groups[node.cell], node.index)) job.book(node.member).shrinks = 1;
    });
}

// A member whose groups are single nodes has reached its top, and gets no cells on the next level.
extern "C" __global__ void count_groups(Level level, Space space, const u32* __restrict__ groups,
                                        const u32* __restrict__ group_firsts, i64* __restrict__ counts, i64 is_base) {
    const Job job = whole_grid(level, space);
    job.each_node([&](const Node& node) {
        const bool goes_on = is_base || job.book(node.member).shrinks;
        counts[node.cell + 1] = goes_on && first_of(group_firsts + node.base, groups[node.cell]) == node.index;
    });
}

// Groups are numbered by their first nodes, and start in those nodes' communities.
extern "C" __global__ void adopt(Level level, Space space, Level coarse, const u32* __restrict__ groups,
                                 const u32* __restrict__ group_firsts, const i64* __restrict__ numbers,
                                 u32* __restrict__ parents, u32* label_firsts, i64* volumes) {
    const Job job = whole_grid(level, space);
    job.each_node([&](const Node& node) {
        const u32 first = first_of(group_firsts + node.base, groups[node.cell]);
        const i64 parent = numbers[node.base + first];
        const u32 index = parents[node.cell] = parent - coarse.firsts[node.member];
        job.add_size(coarse.sizes, parent, node.cell, 1);
        atomic_add(volumes + parent + 1, job.degree(node));
        if (first != node.index) return;
        coarse.owners[parent] = node.member;
        coarse.labels[parent] = level.labels[node.cell];
        offer_first(label_firsts + node.base, level.labels[node.cell], index);
    });
}

// Label each community with its first node. A group meets no more neighbours than its member has groups.
extern "C" __global__ void label_groups(Level level, Space space, Level coarse, const u32* __restrict__ label_firsts,
                                        i64* __restrict__ volumes) {
    whole_grid(coarse, space).each_node([&](const Node& node) {
        coarse.labels[node.cell] = first_of(label_firsts + level.firsts[node.member], coarse.labels[node.cell]);
        if (volumes[node.cell + 1] > node.count) volumes[node.cell + 1] = node.count;
    });
}

// Each group has a table, and the work is split by fine arcs. used_slots lists each table's slots as they fill.
extern "C" __global__ void tally_groups(Level level, Space space, Level coarse, const u32* __restrict__ parents,
                                        const i64* __restrict__ keys_before, i64* degrees,
                                        u32* __restrict__ used_slots) {
    const Job job = whole_grid(level, space);
    job.each_arcs(AnyNode(), [&](const Node& node, const Arcs& arcs) {
        const u32 own = parents[node.cell];
        const i64 parent = coarse.firsts[node.member] + own;
        const Table table = job.table_at(keys_before, parent);
        for (i64 arc = arcs.start; arc < arcs.stop; arc += arcs.stride) {
            const u32 other = parents[node.base + level.neighbours[arc]];
            const u32 slot = other == own ? NONE : table.add(other, weight_at(level.weights, arc));
            if (slot != NONE) used_slots[keys_before[parent] + atomicAdd((u64*)degrees + parent + 1, 1)] = slot;
        }
    });
}

// Empty the tables into the rows.
extern "C" __global__ void fill_rows(Level level, Space space, const i64* __restrict__ keys_before,
                                     const u32* __restrict__ used_slots) {
    const Job job = whole_grid(level, space);
    job.each_arcs(AnyNode(), [&](const Node& node, const Arcs& arcs) {
        const Table table = job.table_at(keys_before, node.cell);
        for (i64 arc = arcs.start; arc < arcs.stop; arc += arcs.stride) {
            const u32 slot = used_slots[keys_before[node.cell] + arc - job.first_arc(node)];
            level.neighbours[arc] = table.keys[slot] - 1;
            level.weights[arc] = table.weights[slot];
            table.keys[slot] = table.weights[slot] = 0;
        }
    });
}

// Dissolve communities, each of which is labelled with its first node. See Genes in gpucd/backend.py.
extern "C" __global__ void flip(Level level, Space space, const i64* __restrict__ thresholds) {
    whole_grid(level, space).each_node([&](const Node& node) {
        const u64 bits = draw(space.keys[node.member], 1 + level.labels[node.cell]);
        if (high(bits) < thresholds[node.member]) level.labels[node.cell] = node.index;
    });
}

extern "C" __global__ void hand_down(Level level, Space space, Level coarse, const u32* __restrict__ parents) {
    whole_grid(level, space).each_node([&](const Node& node) {
        level.labels[node.cell] = coarse.labels[coarse.firsts[node.member] + parents[node.cell]];
    });
}
