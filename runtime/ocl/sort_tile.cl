/* How a group sorts a tile in local memory. Its keys stay where they were loaded, and only their
 * tags move. A tag holds a key's place in the tile, and above that its digit.
 *
 * Ahead of this text stand ordinal.cl and these definitions:
 *
 *     GROUP, BATCH              the items in a group, and the keys of an item
 *     INDEX                     uint, or ulong where 32 bits are too few
 *     KEY                       the unsigned type of a key's size
 *     KEY_SIGN, KEY_INFINITY    the keys' order
 *     WORD, WORDS               a value is so many of this type; 0 if there are no values
 *     DIGIT_BITS                4 or 8 */

#define ENTRY kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define GROUP_ID ((INDEX)get_global_offset(0) + (INDEX)get_group_id(0)) /* see launch.c */

#define TILE (GROUP * BATCH)
#define DIGITS (1 << DIGIT_BITS)
#define PLACE_BITS 16
#define PLACE_OF(tag) ((tag) & ((1 << PLACE_BITS) - 1))
#define DIGIT_OF(tag) ((tag) >> PLACE_BITS)

#define INLINE static inline __attribute__((always_inline))
#define FOR_EACH(i, count) _Pragma("unroll") for (uint i = 0; i < (count); i++)

INLINE KEY ordinal_of(KEY key)
{
    return BRT_ORDINAL(key, (KEY)KEY_SIGN, (KEY)KEY_INFINITY);
}

INLINE uint digit_of(KEY key, uint shift)
{
    return (uint)(ordinal_of(key) >> shift) & (DIGITS - 1);
}

#define SEGMENT (GROUP < 16 ? GROUP : 16)
#define SEGMENTS (GROUP / SEGMENT)
#define SUMS (GROUP + SEGMENTS)

/* The sum of what the items before this one give. Every item calls it, and it has barriers. */
INLINE INDEX sum_before(INDEX own, INDEX *total, local INDEX *sums)
{
    uint item = get_local_id(0), segment = item / SEGMENT;
    sums[item + segment] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < SEGMENTS) {
        local INDEX *run = sums + item * (SEGMENT + 1);
        INDEX sum = 0;
        FOR_EACH (i, SEGMENT) {
            INDEX next = sum + run[i];
            run[i] = sum;
            sum = next;
        }
        run[SEGMENT] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    INDEX before = 0, sum = 0;
    FOR_EACH (i, SEGMENTS) {
        before = i == segment ? sum : before;
        sum += sums[i * (SEGMENT + 1) + SEGMENT];
    }
    *total = sum;
    return before + sums[item + segment];
}

#define ROWS 8
#define PADDED(i) ((i) + (i) / 32)

typedef struct tile {
    KEY keys[TILE];
    uint tags[TILE];
    uint counters[ROWS * PADDED(GROUP)];
    INDEX sums[SUMS];
} tile;

INLINE uint tag_of(local const tile *self, uint place, uint shift)
{
    return place + (digit_of(self->keys[place], shift) << PLACE_BITS);
}

/* A short tile is filled up with keys that sort last: all bits set make a NaN too. */
INLINE void load_keys(local tile *self, global const KEY *keys, uint length)
{
    uint item = get_local_id(0);
    KEY loaded[BATCH], last = (KEY)(KEY_INFINITY ? ~0UL : ~KEY_SIGN);
    FOR_EACH (k, BATCH)
        loaded[k] = k * GROUP + item < length ? keys[k * GROUP + item] : last;
    FOR_EACH (k, BATCH)
        self->keys[k * GROUP + item] = loaded[k];
}

/* Turns the counts into slots. Each item takes ROWS of them, `stride` apart, which follow those of
 * the item before. Where a word holds two counts, `high_one` is 1 in its high half, which follows
 * all the low ones; otherwise it is 0. */
INLINE void sum_counters(local tile *self, local uint *counters, uint stride, uint high_one)
{
    uint counts[ROWS], own = 0;
    FOR_EACH (i, ROWS)
        own += counts[i] = counters[i * stride];
    INDEX total;
    uint slot = (uint)sum_before(own, &total, self->sums);
    slot += (uint)total * high_one;
    FOR_EACH (i, ROWS) {
        counters[i * stride] = slot;
        slot += counts[i];
    }
}

/* Each way below defines order_tags, which every item calls with its tags from the slots SLOT(k).
 * It stores them all in stable order of their STEP_BITS at `shift`, and ends with a barrier. */

#if defined __NV_CL_C_VERSION && GROUP == 256 && DIGITS == GROUP

/* On NVIDIA's devices the 32 items of a warp can vote, and so share a row of counters. */
#define STEP_BITS 8
#define SLOT(k) ((uint)get_local_id(0) / 32 * (32 * BATCH) + (k)*32 + (uint)get_local_id(0) % 32)
#define WARP_BARRIER() asm volatile("bar.warp.sync 0xffffffff;" ::: "memory")

/* A mask of the warp's items whose tags have this one's digit. */
INLINE uint lanes_alike(uint tag, uint shift)
{
    uint alike = ~0u, lanes;
    FOR_EACH (bit, STEP_BITS) {
        asm volatile("{ .reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0;"
                     "vote.sync.ballot.b32 %0, p, 0xffffffff; @!p not.b32 %0, %0; }"
                     : "=r"(lanes)
                     : "r"(tag), "r"(1 << (shift + bit)));
        alike &= lanes;
    }
    return alike;
}

INLINE void order_tags(local tile *self, const uint tags[BATCH], uint shift)
{
    uint item = get_local_id(0), lane = item % 32, earlier[BATCH];
    local uint *row = self->counters + item / 32 * DIGITS;
    FOR_EACH (i, DIGITS / 32)
        row[i * 32 + lane] = 0;
    WARP_BARRIER();
    FOR_EACH (k, BATCH) {
        uint alike = lanes_alike(tags[k], shift);
        earlier[k] = row[tags[k] >> shift] + popcount(alike & ((1u << lane) - 1));
        WARP_BARRIER();
        if (alike >> lane == 1)
            row[tags[k] >> shift] = earlier[k] + 1;
        WARP_BARRIER();
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    sum_counters(self, self->counters + item, DIGITS, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH (k, BATCH)
        earlier[k] += row[tags[k] >> shift];
    FOR_EACH (k, BATCH)
        self->tags[earlier[k]] = tags[k];
    barrier(CLK_LOCAL_MEM_FENCE);
}

#else

/* Each item has a counter of 16 bits for each nibble. Row r has those for r in its low halves, and
 * those for r + 8 in its high ones. The padding and an odd BATCH keep items in different banks. */
#define STEP_BITS 4
#define SLOT(k) ((uint)get_local_id(0) * BATCH + (k))
#define COUNTER(row, item) (GROUP < 32 ? (row)*GROUP + (item) : (row)*PADDED(GROUP) + PADDED(item))

INLINE void order_tags(local tile *self, const uint tags[BATCH], uint shift)
{
    uint item = get_local_id(0), first = item * ROWS, earlier[BATCH];
    FOR_EACH (row, ROWS)
        self->counters[COUNTER(row, item)] = 0;
    FOR_EACH (k, BATCH) {
        local uint *counter = &self->counters[COUNTER(tags[k] >> shift & 7, item)];
        earlier[k] = *counter;
        *counter = earlier[k] + (tags[k] >> shift & 8 ? 1 << 16 : 1);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    sum_counters(self, self->counters + COUNTER(first / GROUP, first % GROUP), 1, 1 << 16);
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH (k, BATCH) {
        uint places = self->counters[COUNTER(tags[k] >> shift & 7, item)] + earlier[k];
        self->tags[tags[k] >> shift & 8 ? places >> 16 : places & 0xffff] = tags[k];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

#endif
