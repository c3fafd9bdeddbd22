// From genes to links, and connected components by a lock-free union-find forest for each member.
//
// A root joins the root of higher hashed rank. That keeps the trees O(log n) deep on any shape, where joining
// by node number would turn a long chain or cycle into one path. A thread owns one cell, or one edge of one
// member. The forest is volatile because other threads rewrite it meanwhile.

extern "C" __global__ void express(const u32* __restrict__ genes, u32* __restrict__ links,
                                   const u32* __restrict__ offsets, const u32* __restrict__ neighbours,
                                   i64 members, i64 n) {
    for (i64 cell = first_thread(); cell < members * n; cell += all_threads()) {
        const u32 node = cell % n, start = offsets[node], degree = offsets[node + 1] - start;
        links[cell] = degree ? neighbours[start + below(genes[cell], degree)] : node;
    }
}

// Halves the path on the way. Racing writes are harmless: each puts an ancestor into a node that is no root.
__device__ inline u32 find_root(volatile u32* parents, u32 node) {
    for (u32 parent = parents[node]; parent != node; parent = parents[node]) {
        const u32 grandparent = parents[parent];
        if (grandparent == parent) return parent;
        parents[node] = grandparent;
        node = grandparent;
    }
    return node;
}

// Returns false if the two nodes were connected already.
__device__ inline bool join(u32* parents, u32 one, u32 other) {
    while (true) {
        one = find_root(parents, one);
        other = find_root(parents, other);
        if (one == other) return false;
        const bool one_is_lower = draw(0, one) < draw(0, other);
        const u32 lower = one_is_lower ? one : other, higher = one_is_lower ? other : one;
        if (atomicCAS(parents + lower, lower, higher) == lower) return true;
    }
}

extern "C" __global__ void plant_forest(u32* __restrict__ parents, i64 members, i64 n) {
    for (i64 cell = first_thread(); cell < members * n; cell += all_threads()) parents[cell] = cell % n;
}

// A component has as many links as nodes, so exactly one joins nothing new, and that one lies on its cycle.
extern "C" __global__ void join_links(const u32* __restrict__ links, u32* parents,
                                      u32* __restrict__ closes_cycle, i64 members, i64 n) {
    for (i64 cell = first_thread(); cell < members * n; cell += all_threads()) {
        const u32 node = cell % n;
        closes_cycle[cell] = !join(parents + (cell - node), node, links[cell]);
    }
}

// One thread is at work in each tree, and makes its own node the root.
extern "C" __global__ void root_at_cycles(u32* parents, const u32* __restrict__ closes_cycle, i64 members, i64 n) {
    for (i64 cell = first_thread(); cell < members * n; cell += all_threads()) {
        if (!closes_cycle[cell]) continue;
        const u32 node = cell % n;
        volatile u32* forest = parents + (cell - node);
        const u32 root = find_root(forest, node);
        forest[root] = node;
        forest[node] = node;
    }
}

// The root of a piece is its node of the highest rank, in whatever order the edges come.
extern "C" __global__ void join_shared_edges(const u32* first, const u32* second, u32* parents,
                                             const u32* __restrict__ tails, const u32* __restrict__ heads,
                                             i64 n_edges, i64 members, i64 n) {
    for (i64 item = first_thread(); item < members * n_edges; item += all_threads()) {
        const i64 row = item / n_edges * n, edge = item % n_edges;
        const u32 tail = tails[edge], head = heads[edge];
        if (first[row + tail] != first[row + head] || second[row + tail] != second[row + head]) continue;
        join(parents + row, tail, head);
    }
}

extern "C" __global__ void read_roots(u32* parents, u32* __restrict__ labels, i64 members, i64 n) {
    for (i64 cell = first_thread(); cell < members * n; cell += all_threads()) {
        const u32 node = cell % n;
        labels[cell] = find_root(parents + (cell - node), node);
    }
}
