/* A radix sort, from the lowest digit up. No group waits for another, so each digit takes three
 * launches: count_digits, sum_counts and scatter. What fits one tile takes only sort_tile.
 *
 * Ahead of this text stand ordinal.cl and the glue, which adds to that of operands.cl:
 *
 *     KEY                       the unsigned type of a key's size
 *     KEY_SIGN, KEY_INFINITY    the keys' order
 *     WORD                      a value is `words` of these; undefined if there are no values
 *     DIGIT_BITS                4 or 8
 *
 * A group sorts a tile in local memory, a nibble at a time. Its keys stay where they were loaded,
 * and only their tags move. A tag holds a key's place in the tile, and above that its digit. */

#define TILE (GROUP * BATCH)
#define DIGITS (1 << DIGIT_BITS)
/* An item looks after a run of digits, which is empty if there are more items than digits. */
#define OWN_DIGITS ((DIGITS + GROUP - 1) / GROUP)
#define FIRST_DIGIT ((uint)get_local_id(0) * OWN_DIGITS)
#define END_DIGIT min(FIRST_DIGIT + OWN_DIGITS, (uint)DIGITS)
#define PLACE_BITS 16
#define PLACE_OF(tag) ((tag) & ((1 << PLACE_BITS) - 1))

#define INLINE static inline __attribute__((always_inline))
#define FOR_EACH(i, count) _Pragma("unroll") for (uint i = 0; i < (count); i++)

INLINE uint digit_of(KEY key, uint shift)
{
    KEY ordinal = BRT_ORDINAL(key, (KEY)KEY_SIGN, (KEY)KEY_INFINITY);
    return (uint)(ordinal >> shift) & (DIGITS - 1);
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

/* Each item has a counter of 16 bits for each nibble. Row r has those for r in its low halves, and
 * those for r + 8 in its high ones. The padding keeps items in different banks. */
#define ROWS 8
#define PADDED(i) ((i) + (i) / 32)
#define COUNTER(row, item) (GROUP < 32 ? (row)*GROUP + (item) : (row)*PADDED(GROUP) + PADDED(item))
#define COUNTERS (ROWS * PADDED(GROUP))

typedef struct tile {
    KEY keys[TILE];
    uint tags[TILE];
    uint counters[COUNTERS];
    INDEX sums[SUMS];
} tile;

/* Turns the counts into places in the tile, in order of nibble and then of item. */
INLINE void sum_counters(local tile *self)
{
    uint first = get_local_id(0) * ROWS, counts[ROWS], own = 0;
    local uint *counters = self->counters + COUNTER(first / GROUP, first % GROUP);
    FOR_EACH (i, ROWS)
        own += counts[i] = counters[i];
    INDEX total;
    uint place = (uint)sum_before(own, &total, self->sums);
    place += (uint)total << 16;
    FOR_EACH (i, ROWS) {
        counters[i] = place;
        place += counts[i];
    }
}

/* Stores the tags in stable order of their nibble at `shift`. Each item gives BATCH neighbours. */
INLINE void order_by_nibble(local tile *self, const uint tags[BATCH], uint shift)
{
    uint item = get_local_id(0), earlier[BATCH];
    FOR_EACH (row, ROWS)
        self->counters[COUNTER(row, item)] = 0;
    FOR_EACH (k, BATCH) {
        local uint *counter = &self->counters[COUNTER(tags[k] >> shift & 7, item)];
        earlier[k] = *counter;
        *counter = earlier[k] + (tags[k] >> shift & 8 ? 1 << 16 : 1);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    sum_counters(self);
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH (k, BATCH) {
        uint places = self->counters[COUNTER(tags[k] >> shift & 7, item)] + earlier[k];
        self->tags[tags[k] >> shift & 8 ? places >> 16 : places & 0xffff] = tags[k];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* BATCH is odd, so that the items' runs start in different banks. */
INLINE void take_tags(uint tags[BATCH], local const tile *self)
{
    FOR_EACH (k, BATCH)
        tags[k] = self->tags[get_local_id(0) * BATCH + k];
}

/* A short tile is filled up with keys that sort last: all bits set make a NaN too. */
INLINE void load_keys(local tile *self, global const KEY *keys, uint length)
{
    uint item = get_local_id(0);
    KEY loaded[BATCH], last = KEY_INFINITY ? ~(KEY)0 : ~(KEY)KEY_SIGN;
    FOR_EACH (k, BATCH)
        loaded[k] = k * GROUP + item < length ? keys[k * GROUP + item] : last;
    FOR_EACH (k, BATCH)
        self->keys[k * GROUP + item] = loaded[k];
}

#ifdef WORD
#define VALUES                                                                                     \
    , global WORD *values, INDEX values_at, global const WORD *old_values, INDEX old_values_at,    \
        uint words
#define MOVE_VALUE(to, from)                                                                       \
    for (uint w = 0; w < words; w++)                                                               \
    values[(values_at + (to)) * words + w] = old_values[(old_values_at + (from)) * words + w]
#else
#define VALUES
#define MOVE_VALUE(to, from)
#endif

/* Sorts the keys in place. */
SKELETON sort_tile(global KEY *keys, INDEX keys_at, uint length VALUES)
{
    local tile self;
    uint item = get_local_id(0), tags[BATCH];
    load_keys(&self, keys + keys_at, length);
    FOR_EACH (k, BATCH)
        self.tags[item * BATCH + k] = item * BATCH + k;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (uint shift = 0; shift < 8 * sizeof(KEY); shift += 4) {
        take_tags(tags, &self);
        FOR_EACH (k, BATCH)
            tags[k] = PLACE_OF(tags[k]) | digit_of(self.keys[PLACE_OF(tags[k])], shift)
                                              << PLACE_BITS;
        order_by_nibble(&self, tags, PLACE_BITS);
    }
    for (uint slot = item; slot < length; slot += GROUP) {
        uint origin = PLACE_OF(self.tags[slot]);
        keys[keys_at + slot] = self.keys[origin];
        MOVE_VALUE(slot, origin);
    }
}

/* Each group takes a share of `share` tiles. A tile's row of `counts` gets the number of each digit
 * from the start of its share to its own end, and the share's row of `starts` its last tile's. */
SKELETON count_digits(global const KEY *keys, INDEX keys_at, INDEX count, uint shift, uint share,
                      global INDEX *counts, global INDEX *starts)
{
    local uint seen[DIGITS];
    uint item = get_local_id(0);
    INDEX first = get_group_id(0) * share, end = min(first + share, (count + TILE - 1) / TILE);
    for (uint d = FIRST_DIGIT; d < END_DIGIT; d++)
        seen[d] = 0;
    for (INDEX t = first; t < end; t++) {
        uint length = min(count - t * TILE, (INDEX)TILE);
        global const KEY *own = keys + keys_at + t * TILE + item;
        KEY loaded[BATCH];
        FOR_EACH (k, BATCH)
            loaded[k] = k * GROUP + item < length ? own[k * GROUP] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_EACH (k, BATCH)
            if (k * GROUP + item < length)
                atomic_inc(&seen[digit_of(loaded[k], shift)]);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint d = FIRST_DIGIT; d < END_DIGIT; d++)
            counts[t * DIGITS + d] = seen[d];
    }
    for (uint d = FIRST_DIGIT; d < END_DIGIT; d++)
        starts[get_group_id(0) * DIGITS + d] = seen[d];
}

/* Each group takes one digit. Its count in each row becomes the sum over the rows before, and one
 * more row gets the sum over all. */
SKELETON sum_counts(global INDEX *starts, uint shares)
{
    local INDEX sums[SUMS];
    global INDEX *column = starts + get_group_id(0);
    uint rows = (shares + GROUP - 1) / GROUP, first = get_local_id(0) * rows;
    uint end = min(first + rows, shares);
    INDEX own = 0, total;
    for (uint row = first; row < end; row++)
        own += column[row * DIGITS];
    INDEX start = sum_before(own, &total, sums);
    for (uint row = first; row < end; row++) {
        INDEX next = start + column[row * DIGITS];
        column[row * DIGITS] = start;
        start = next;
    }
    if (get_local_id(0) == 0)
        column[shares * DIGITS] = total;
}

/* Finds for each digit what takes a key from its slot in the sorted tile to its place in the whole:
 * all the keys with lower digits but the tile's own, and those with that digit in earlier tiles. */
INLINE void find_offsets(local INDEX *offsets, local INDEX *sums, uint share, uint shares,
                         global const INDEX *counts, global const INDEX *starts)
{
    INDEX t = get_group_id(0), lower = 0, total;
    for (uint d = FIRST_DIGIT; d < END_DIGIT; d++) {
        INDEX in_share = t % share ? counts[(t - 1) * DIGITS + d] : 0;
        offsets[d] = lower + starts[t / share * DIGITS + d] + in_share;
        lower += starts[shares * DIGITS + d] - (counts[t * DIGITS + d] - in_share);
    }
    lower = sum_before(lower, &total, sums);
    for (uint d = FIRST_DIGIT; d < END_DIGIT; d++)
        offsets[d] += lower;
}

/* Each group sorts one tile by the digit, so that neighbouring items store neighbouring keys. */
SKELETON scatter(global const KEY *old_keys, INDEX old_keys_at, INDEX count, uint shift, uint share,
                 global const INDEX *counts, global const INDEX *starts, uint shares,
                 global KEY *keys, INDEX keys_at VALUES)
{
    local tile self;
    local INDEX offsets[DIGITS];
    INDEX first = get_group_id(0) * (INDEX)TILE;
    uint item = get_local_id(0), length = min(count - first, (INDEX)TILE), tags[BATCH];
    load_keys(&self, old_keys + old_keys_at + first, length);
    find_offsets(offsets, self.sums, share, shares, counts, starts);

    FOR_EACH (k, BATCH)
        tags[k] = item * BATCH + k + (digit_of(self.keys[item * BATCH + k], shift) << PLACE_BITS);
    order_by_nibble(&self, tags, PLACE_BITS);
#if DIGIT_BITS == 8
    take_tags(tags, &self);
    order_by_nibble(&self, tags, PLACE_BITS + 4);
#endif

    FOR_EACH (k, BATCH) {
        uint slot = k * GROUP + item, tag = self.tags[slot];
        INDEX place = offsets[tag >> PLACE_BITS] + slot;
        KEY key = self.keys[PLACE_OF(tag)];
        if (slot < length) {
            keys[keys_at + place] = key;
            MOVE_VALUE(place, first + PLACE_OF(tag));
        }
    }
}
