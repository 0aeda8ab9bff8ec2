/* The skeleton of a scan. Each group takes one share of the values, a tile at a time. Operands stay
 * in order and no identity is needed, so only the next lines know what is being combined. */

typedef uint value;
#define COMBINE(earlier, later) add_sat(earlier, later)

#define TILE (GROUP * BATCH)

/* Leaves in runs[i] the combination of the first i + 1 of them. Every item calls it. */
static inline __attribute__((always_inline)) void scan_runs(local value *runs, uint count)
{
    uint item = get_local_id(0);
    for (uint step = 1; step < GROUP; step *= 2) {
        bool combines = item >= step && item < count;
        value total;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (combines)
            total = COMBINE(runs[item - step], runs[item]);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (combines)
            runs[item] = total;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* If it `stores`, each value becomes the combination of its group's carry and the values before it,
 * and the carry that of them all. Otherwise the carry only becomes the combination of the share.
 * BATCH is odd, so that the items' runs start in different banks of local memory. */
SKELETON scan(global value *values, INDEX count, INDEX share, global value *carries, uint stores)
{
    local value tile[TILE], runs[GROUP];
    uint item = get_local_id(0), run = item * BATCH;
    INDEX first = get_group_id(0) * share, end = min(first + share, count);
    value carry = carries[get_group_id(0)];

    for (INDEX at = first; at < end; at += TILE) {
        uint length = min(end - at, (INDEX)TILE), run_count = (length + BATCH - 1) / BATCH;
        for (uint k = 0; k < BATCH; k++)
            if (k * GROUP + item < length)
                tile[k * GROUP + item] = values[at + k * GROUP + item];
        barrier(CLK_LOCAL_MEM_FENCE);

        if (item < run_count) {
            value total = tile[run];
            for (uint k = 1; k < BATCH; k++)
                if (run + k < length)
                    total = COMBINE(total, tile[run + k]);
            runs[item] = total;
        }
        scan_runs(runs, run_count);

        if (stores && item < run_count) {
            value before = item > 0 ? COMBINE(carry, runs[item - 1]) : carry;
            for (uint k = 0; k < BATCH; k++)
                if (run + k < length) {
                    value own = tile[run + k];
                    tile[run + k] = before;
                    before = COMBINE(before, own);
                }
        }
        carry = stores || at > first ? COMBINE(carry, runs[run_count - 1]) : runs[run_count - 1];
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

        for (uint k = 0; k < BATCH; k++)
            if (stores && k * GROUP + item < length)
                values[at + k * GROUP + item] = tile[k * GROUP + item];
    }
    if (item == 0)
        carries[get_group_id(0)] = carry;
}
