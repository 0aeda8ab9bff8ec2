/* The skeleton of a scan. A group takes a tile at a time, which is either whole rows or a part of
 * one. The tile changes hands through local memory, so that each item holds a run of BATCH
 * neighbours; BATCH is odd, so that the runs start in different banks. Operands stay in order, and
 * no identity is needed. */

#define TILE (GROUP * BATCH)
#define EACH(k) _Pragma("unroll") for (uint k = 0; k < BATCH; k++)

/* A large value may not fit among the arguments. */
#if BATCH > 1
#define FIRST value first
#else
#define FIRST global const value *first_in_memory
#define first (*first_in_memory)
#endif

INLINE value combine(value earlier, value later)
{
    RETURN_COMBINATION;
}

/* Where the rows of a tile lie in an item's run. */
typedef struct {
    uint starts; /* bit k is set if a row starts at its k-th value */
    uint reach;  /* the earlier items that hold a part of its last row */
} layout;

INLINE layout lay_out(uint length)
{
    uint item = get_local_id(0), own = item * BATCH;
    uint start = own - own % length;
    layout rows = {start == own, 0};
    for (; start + length < own + BATCH; start += length)
        rows.starts |= 1u << (start + length - own);
    rows.reach = item - start / BATCH;
    return rows;
}

/* Spare places repeat the last value, so that they meet no slow or endless case of their own. */
INLINE void load_tile(SHARED value *tile, global const value *source, uint count)
{
    uint item = get_local_id(0);
    value values[BATCH];
    EACH(k) values[k] = source[min(k * GROUP + item, count - 1)];
    EACH(k) tile[k * GROUP + item] = values[k];
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE void store_tile(global value *target, SHARED value *tile, uint count)
{
    uint item = get_local_id(0);
    EACH(k) if (k * GROUP + item < count) target[k * GROUP + item] = tile[k * GROUP + item];
}

INLINE void scan_run(value *run, SHARED value *values, layout rows)
{
    EACH(k) run[k] = k == 0 || rows.starts >> k & 1 ? values[k] : combine(run[k - 1], values[k]);
}

/* Returns for each item the prefix of its row that ends with its run. `room` has two sides, which
 * take turns so that a step needs one barrier. */
INLINE SHARED value *scan_totals(SHARED value *room, value total, layout rows, uint length)
{
    uint item = get_local_id(0), side = 0;
    room[item] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint step = 1; step < GROUP && (step - 1) * BATCH + 1 < length; step *= 2) {
        if (step <= rows.reach)
            total = combine(room[side + item - step], total);
        side ^= GROUP;
        room[side + item] = total;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return room + side;
}

/* Puts ahead of each prefix of the run what its row has before the run. Each row of the tile goes
 * on from the seed, if there is one. */
INLINE void finish_run(SHARED value *values, const value *run, SHARED value *totals, layout rows,
                       value seed, bool has_seed, bool is_exclusive)
{
    value before = seed;
    bool has_before = has_seed;
    if (!(rows.starts & 1)) {
        value earlier = totals[get_local_id(0) - 1];
        before = has_seed ? combine(seed, earlier) : earlier;
        has_before = true;
    }
    EACH(k)
    {
        bool starts = rows.starts >> k & 1;
        if (starts) {
            before = seed;
            has_before = has_seed;
        }
        value own = is_exclusive && k > 0 ? run[k - 1] : run[k];
        bool has_own = !is_exclusive || (k > 0 && !starts);
        values[k] = !has_own ? before : has_before ? combine(before, own) : own;
    }
}

/* The values are cut into stretches of whole rows, and each of those into `parts` shares, one for a
 * group. Unless it `stores`, a group only leaves its share's total in `carries`. Otherwise those
 * have been scanned, and the last share comes first, as it may still be in the cache. */
SKELETON scan(global const value *source, INDEX source_offset, global value *target,
              INDEX target_offset, global value *carries, INDEX count, INDEX stretch, INDEX parts,
              INDEX share, uint length, uint stores, uint is_exclusive, FIRST)
{
    SHARED value tile[TILE], room[2 * GROUP];
    INDEX group =
        get_global_offset(0) + (stores ? get_num_groups(0) - 1 - get_group_id(0) : get_group_id(0));
    INDEX part = group % parts, start = group / parts * stretch, begin = start + part * share;
    INDEX end = min(begin + share, min(start + stretch, count));
    uint own = get_local_id(0) * BATCH;
    layout rows = lay_out(length);

    value seed = first;
    bool has_seed = stores && (is_exclusive || part > 0);
    if (stores && part > 0)
        seed = is_exclusive ? combine(seed, carries[group - 1]) : carries[group - 1];
    INDEX at = begin;
    do {
        uint present = min(end - at, (INDEX)TILE);
        value run[BATCH];
        load_tile(tile, source + source_offset + at, present);
        scan_run(run, tile + own, rows);
        SHARED value *totals = scan_totals(room, run[BATCH - 1], rows, length);
        if (stores)
            finish_run(tile + own, run, totals, rows, seed, has_seed, is_exclusive);
        /* In place, the spare places have loaded a value that another item stores. */
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (stores)
            store_tile(target + target_offset + at, tile, present);
        seed = has_seed ? combine(seed, totals[GROUP - 1]) : totals[GROUP - 1];
        has_seed = true;
        at += TILE;
    } while (at < end);
    if (!stores && own == 0)
        carries[group] = seed;
}
