// One level of the multilevel search of many members at once, and the ways of sharing it out among threads.
//
// The members' graphs lie side by side. A cell is one node of one member; neighbours and labels count from that
// member's first cell. No choice may depend on a cell's number, the order of a row or a table's slots.

constexpr u32 SHORT = 16;  // arcs, which one thread takes; a longer row is cut into tiles
constexpr u32 TILE = 256;  // arcs, which one warp takes; a node with several tiles is a hub
constexpr u32 NONE = 0xFFFFFFFFu;
constexpr int STRIPES = WARP;

struct Level {
    i64 members;
    i64 cells;
    i64 depth;
    i64 shared_arcs;    // the finest level's members all read one copy of this many arcs; otherwise 0
    i64* firsts;        // [members + 1]: each member's first cell
    u32* owners;        // [cells]: each cell's member
    i64* sizes;         // [cells, sides]
    u32* labels;        // [cells]
    i64* arcs_before;   // [cells + 1]
    u32* neighbours;    // [arcs]
    i64* weights;       // [arcs], or null when every weight is 1
    i64* tiles_before;  // [cells + 1]
    u32* tile_cells;    // [tiles]
};

// What all levels share. Arrays have a place for each cell of the finest level, unless they say otherwise.
struct Space {
    i64 sides;
    double pair_unit;
    const u64* keys;       // [members], for this cycle
    const double* heats;   // [members], for this cycle
    const double* pulls;   // [members]: see gpucd/objective.py
    const double* gumbel;  // [2^NOISE_BITS]
    i64* books;            // [members]: a Book each
    i64* ledgers;          // [members, 3, STRIPES]: sums for a Book, spread out so that threads seldom collide
    u32* table_keys;       // [1.5 * arcs]: hash tables for hubs and for contraction, all zeros between uses
    i64* table_weights;
    i64* totals;       // [cells, sides]: each label's size
    i64* strengths;    // the weight of a node's arcs, under heat
    u8* awake;         // whether a node chooses in this pass
    u32* moves;        // the label that its neighbours count it under; between passes of local moves, its own
    i64* own_weights;  // towards its own label
    u64* bids;         // its best other label, see `ranked`: first by gain, and once it is a candidate, by priority
    float* gains;      // of that move
    i64* shifts;       // [cells, 3]: what its neighbours' moves would change
    u64* locks;        // for each label: the candidate that may enter or leave it
    u32* best_labels;
    u32* groups;
    u8* joined;  // whether its group holds another node
};

// One member's state.
struct Book {
    i64 busy;          // whether the steps apply to it
    i64 has_bids;      // in this pass
    i64 has_strayed;   // from its best labels
    i64 verdict;       // on the last pass
    i64 internal;      // twice the internal weight that it has gained since it was loaded
    i64 pairs;         // the sum of its communities' pair terms
    i64 communities;   // their number
    i64 best_internal;
    i64 best_pairs;
    i64 best_communities;
    i64 record_internal;  // of the best cycle so far
    i64 record_pairs;
    i64 has_record;
    i64 has_merged;  // in refinement
    i64 shrinks;     // whether some group holds two nodes
};

// One instruction of gpucd/cuda/programs.py.
struct Pass {
    i64 step;
    i64 begins;
    i64 number;    // gives each pass of a level its own random numbers
    double slack;  // phi
    i64 turn;      // under heat, this pass's place among the turns
    i64 turns;     // 0 without heat
    i64 locks;
    i64 restores;
    i64 refines;
    i64 keeps_large;
};

struct Node {
    i64 cell, base;  // base is the member's first cell
    u32 member, index, count;
};

// The arcs start, start + stride, ... below stop.
struct Arcs {
    i64 start, stop, stride;
};

struct Size {
    i64 out, in;
};

// Open addressing. A slot holds its key plus one, or 0 if it is free.
struct Table {
    u32* keys;
    i64* weights;
    u32 slots;

    // Returns the key's slot if the key is new, and otherwise NONE.
    __device__ u32 add(u32 key, i64 weight) const {
        for (u32 slot = below(key * 0x9E3779B1u, slots);; slot = slot + 1 < slots ? slot + 1 : 0) {
            const u32 found = atomicCAS(keys + slot, 0, key + 1);
            if (found && found != key + 1) continue;
            atomic_add(weights + slot, weight);
            return found ? NONE : slot;
        }
    }
};

__device__ inline i64 slots_for(i64 keys) { return keys + keys / 2; }

// A value and a label in one word that sorts by the value, and is never 0.
__device__ inline u64 ranked(double value, u32 label) {
    const u32 bits = __float_as_uint((float)fmin(fmax(value, -1e38), 1e38));
    return (u64)(bits >> 31 ? ~bits : bits | 1u << 31) << 32 | label;
}

__device__ inline float value_of(u64 rank) {
    return __uint_as_float(high(rank) >> 31 ? high(rank) & ~(1u << 31) : ~high(rank));
}

// A crew of threads, which is the whole grid or one block, and the members that it works on.
struct Job {
    const Level& level;
    const Space& space;
    i64 thread, threads, first_member, last_member;

    __device__ Book& book(u32 member) const { return ((Book*)space.books)[member]; }

    __device__ Node node_at(i64 cell) const {
        const u32 member = level.owners[cell];
        const i64 base = level.firsts[member];
        return {cell, base, member, (u32)(cell - base), (u32)(level.firsts[member + 1] - base)};
    }

    __device__ u32 degree(const Node& node) const {
        return level.arcs_before[node.cell + 1] - level.arcs_before[node.cell];
    }

    __device__ i64 first_arc(const Node& node) const {
        return level.arcs_before[node.cell] - node.member * level.shared_arcs;
    }

    __device__ Size size_in(const i64* sizes, i64 place) const {
        return {sizes[place * space.sides], sizes[(place + 1) * space.sides - 1]};
    }

    __device__ void add_size(i64* totals, i64 place, i64 cell, i64 sign) const {
        for (i64 side = 0; side < space.sides; ++side) {
            atomic_add(totals + place * space.sides + side, sign * level.sizes[cell * space.sides + side]);
        }
    }

    // The part of the shared tables for a cell that may meet as many keys as `keys_before` counts for it.
    __device__ Table table_at(const i64* keys_before, i64 cell) const {
        const i64 first = slots_for(keys_before[cell]);
        return {space.table_keys + first, space.table_weights + first, (u32)(slots_for(keys_before[cell + 1]) - first)};
    }

    __device__ u64 key_of(const Node& node, i64 pass_number) const {
        return draw(draw(space.keys[node.member], level.depth << 16 | pass_number), node.index);
    }

    // A thread owns a member.
    template <class Action>
    __device__ void each_member(Action action) const {
        for (i64 member = first_member + thread; member < last_member; member += threads) {
            if (book(member).busy) action((u32)member, book(member));
        }
    }

    // A thread owns a cell.
    template <class Action>
    __device__ void each_node(Action action) const {
        const i64 stop = level.firsts[last_member];
        for (i64 cell = level.firsts[first_member] + thread; cell < stop; cell += threads) {
            const Node node = node_at(cell);
            if (book(node.member).busy) action(node);
        }
    }

    // A warp owns a tile, and all its lanes call action(node, the tile's place in its row, the lane's arcs).
    // Most tiles are not wanted in a late pass, so the lanes first look at one each.
    template <class Wanted, class Action>
    __device__ void each_tile(Wanted wanted, Action action) const {
        const i64 warps = threads / WARP, stop = level.tiles_before[level.firsts[last_member]];
        for (i64 first = level.tiles_before[level.firsts[first_member]] + thread / WARP; first < stop; first += threads) {
            bool is_wanted = false;
            if (const i64 tile = first + this_lane() * warps; tile < stop) {
                const Node node = node_at(level.tile_cells[tile]);
                is_wanted = book(node.member).busy && wanted(node);
            }
            for (u32 lanes = __ballot_sync(ALL_LANES, is_wanted); lanes; lanes &= lanes - 1) {
                const i64 tile = first + (__ffs(lanes) - 1) * warps;
                const Node node = node_at(level.tile_cells[tile]);
                const u32 part = tile - level.tiles_before[node.cell];
                const i64 start = first_arc(node) + (i64)part * TILE, left = degree(node) - part * TILE;
                action(node, part, Arcs{start + this_lane(), start + (left < TILE ? left : TILE), WARP});
            }
        }
    }

    // Each arc of the wanted nodes goes to one call of action(node, arcs), whatever their degrees.
    template <class Wanted, class Action>
    __device__ void each_arcs(Wanted wanted, Action action) const {
        each_node([&](const Node& node) {
            if (!wanted(node) || degree(node) > SHORT) return;
            action(node, Arcs{first_arc(node), first_arc(node) + degree(node), 1});
        });
        each_tile(wanted, [&](const Node& node, u32, const Arcs& arcs) { action(node, arcs); });
    }
};

struct AnyNode {
    __device__ bool operator()(const Node&) const { return true; }
};

__device__ inline Job whole_grid(const Level& level, const Space& space) {
    return {level, space, first_thread(), all_threads(), 0, level.members};
}

// All threads of a crew must end one step before any begins the next. gpucd/cuda/source.py makes a kernel of each
// step for the whole grid, and a case of take_step, for a block.
#define STEP __device__ inline void
__device__ inline void take_step(const Job& job, const Pass& pass);
