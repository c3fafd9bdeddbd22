// Part of a sweep of label propagation: the nodes from first_place up to last_place.
//
// A block owns one member and takes the independent sets in turn. Within a set, a warp owns one node, and its
// lanes share out the arcs. tallies is [members, warps in a block, n], all zeros before and after.

// The label with the most votes at node. A tie keeps its own label, or else goes to the first arc.
__device__ inline u32 elect(const u32* labels, const u32* offsets, const u32* neighbours, const i64* votes,
                            u32 node, i64* tally) {
    const u32 first = offsets[node] + this_lane(), stop = offsets[node + 1], own = labels[node];
    for (u32 arc = first; arc < stop; arc += WARP) atomic_add(tally + labels[neighbours[arc]], votes[arc]);
    __syncwarp();

    volatile i64* counted = tally;  // atomic additions pass the first-level cache by
    const i64 own_votes = counted[own];
    i64 most = own_votes;
    u32 best_arc = stop;
    for (u32 arc = first; arc < stop; arc += WARP) {
        const i64 total = counted[labels[neighbours[arc]]];
        if (total > most) {
            most = total;
            best_arc = arc;
        }
    }
    for (int distance = WARP / 2; distance; distance /= 2) {
        const i64 total = __shfl_xor_sync(ALL_LANES, most, distance);
        const u32 arc = __shfl_xor_sync(ALL_LANES, best_arc, distance);
        if (total > most || (total == most && arc < best_arc)) {
            most = total;
            best_arc = arc;
        }
    }
    __syncwarp();

    for (u32 arc = first; arc < stop; arc += WARP) counted[labels[neighbours[arc]]] = 0;
    __syncwarp();
    return most > own_votes ? labels[neighbours[best_arc]] : own;
}

// settled is [members, n]: whether a node has counted its votes since a neighbour last moved.
extern "C" __global__ void propagate(u32* labels, u32* settled, i64* tallies, u32* changed,
                                     const i64* __restrict__ votes, const u32* __restrict__ nodes,
                                     const u32* __restrict__ set_offsets, i64 sets, u32 first_place,
                                     u32 last_place, const u32* __restrict__ offsets,
                                     const u32* __restrict__ neighbours, i64 members, i64 n) {
    constexpr int WARPS = BLOCK / WARP;
    const u32 warp = threadIdx.x / WARP, lane = this_lane();
    for (i64 member = blockIdx.x; member < members; member += gridDim.x) {
        u32 *row = labels + member * n, *is_settled = settled + member * n;
        i64* tally = tallies + (member * WARPS + warp) * n;
        for (i64 set = 0; set < sets; ++set) {
            const u32 start = set_offsets[set] > first_place ? set_offsets[set] : first_place;
            const u32 stop = set_offsets[set + 1] < last_place ? set_offsets[set + 1] : last_place;
            for (u32 place = start + warp; place < stop; place += WARPS) {
                const u32 node = nodes[place];
                if (is_settled[node]) continue;
                const u32 own = row[node], winner = elect(row, offsets, neighbours, votes, node, tally);
                if (lane == 0) is_settled[node] = 1;
                if (winner == own) continue;
                if (lane == 0) {
                    row[node] = winner;
                    *changed = 1;
                }
                for (u32 arc = offsets[node] + lane; arc < offsets[node + 1]; arc += WARP) {
                    is_settled[neighbours[arc]] = 0;
                }
            }
            __syncthreads();
        }
    }
}
