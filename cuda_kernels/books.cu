// Each member's exact quality, pass by pass and cycle by cycle. Moves that are made at once can lower it.

enum Column { INTERNAL, PAIRS, COMMUNITIES, COLUMNS };
enum Verdict { GO_ON, SAVE, RESTORE };

__device__ inline void enter(const Job& job, const Node& node, Column column, i64 term) {
    if (term) atomic_add(job.space.ledgers + ((i64)node.member * COLUMNS + column) * STRIPES + this_lane(), term);
}

__device__ inline i64 take_sum(const Job& job, u32 member, Column column) {
    i64 *stripes = job.space.ledgers + ((i64)member * COLUMNS + column) * STRIPES, sum = 0;
    for (int stripe = 0; stripe < STRIPES; ++stripe) sum += stripes[stripe];
    for (int stripe = 0; stripe < STRIPES; ++stripe) stripes[stripe] = 0;
    return sum;
}

__device__ inline void post_ledger(const Job& job, u32 member, Book& book) {
    book.internal += take_sum(job, member, INTERNAL);
    book.pairs = take_sum(job, member, PAIRS);
    book.communities = take_sum(job, member, COMMUNITIES);
}

// By how much a member is better than it was with these sums.
__device__ inline double lead(const Job& job, u32 member, i64 internal, i64 pairs) {
    const Book& book = job.book(member);
    return (book.internal - internal) / 2 - job.space.pulls[member] * ((book.pairs - pairs) / job.space.pair_unit);
}

__device__ inline void mark_best(Book& book) {
    book.best_internal = book.internal;
    book.best_pairs = book.pairs;
    book.best_communities = book.communities;
    book.has_strayed = 0;
}

// The members that have a place in roster, which is [members + 1] like a level's firsts, take the next steps.
extern "C" __global__ void enrol(Space space, const i64* __restrict__ roster, i64 members) {
    for (i64 member = first_thread(); member < members; member += all_threads()) {
        Book& book = ((Book*)space.books)[member];
        book.busy = roster[member + 1] > roster[member];
        book.has_bids = book.has_merged = book.shrinks = 0;
    }
}

// Whatever the labels are worth, they stand.
STEP accept(const Job& job, const Pass&) {
    job.each_member([&](u32 member, Book& book) {
        post_ledger(job, member, book);
        mark_best(book);
    });
}

// A member with no candidate rests, once it has its best labels.
STEP judge(const Job& job, const Pass& pass) {
    job.each_member([&](u32 member, Book& book) {
        post_ledger(job, member, book);
        book.verdict = GO_ON;
        if (lead(job, member, book.best_internal, book.best_pairs) > 0) {
            book.verdict = SAVE;
            mark_best(book);
        } else if (book.has_strayed && (pass.restores || !book.has_bids)) {
            book.verdict = RESTORE;
            book.internal = book.best_internal;
            book.pairs = book.best_pairs;
            book.communities = book.best_communities;
            book.has_strayed = 0;
        }
        book.busy = book.has_bids || book.verdict == RESTORE;
        book.has_bids = 0;
    });
}

// Only the members whose cycle was their best so far stay busy, for copy_labels.
extern "C" __global__ void judge_cycle(Level level, Space space) {
    const Job job = whole_grid(level, space);
    job.each_member([&](u32 member, Book& book) {
        book.communities = 0;  // only the cycle's own local moves may make `keeps_whole` true
        book.busy = !book.has_record || lead(job, member, book.record_internal, book.record_pairs) >= 0;
        if (!book.busy) return;
        book.has_record = 1;
        book.record_internal = book.internal;
        book.record_pairs = book.pairs;
    });
}

extern "C" __global__ void copy_labels(Level level, Space space, u32* __restrict__ target) {
    whole_grid(level, space).each_node([&](const Node& node) { target[node.cell] = level.labels[node.cell]; });
}
