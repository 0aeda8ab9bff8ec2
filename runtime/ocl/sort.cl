/* The kernels of a sort, which follow sort_tile.cl. No group waits for another. A few tiles take
 * sort_tiles and merge_tiles. More are sorted from the lowest digit up, and each digit takes
 * count_digits, sum_counts and scatter. */

/* An item looks after a run of digits, which is empty if there are more items than digits. */
#define OWN_DIGITS ((DIGITS + GROUP - 1) / GROUP)
#define FIRST_DIGIT ((uint)get_local_id(0) * OWN_DIGITS)
#define END_DIGIT min(FIRST_DIGIT + OWN_DIGITS, (uint)DIGITS)

#if WORDS
#define VALUES                                                                                     \
    , global WORD *restrict values, INDEX values_at, global const WORD *restrict old_values,       \
        INDEX old_values_at
#define VALUE(place) (values + (values_at + (place)) * WORDS)
#define OLD_VALUE(place) (old_values + (old_values_at + (place)) * WORDS)
#define MOVE_VALUE(to, from)                                                                       \
    for (uint word = 0; word < WORDS; word++)                                                      \
    VALUE(to)[word] = OLD_VALUE(from)[word]
#else
#define VALUES
#define MOVE_VALUE(to, from)
#endif

/* Each group sorts one tile by all of its keys' bits. The old keys may be the new ones. */
ENTRY sort_tiles(global const KEY *old_keys, INDEX old_keys_at, INDEX count, global KEY *keys,
                 INDEX keys_at VALUES)
{
    local tile self;
    INDEX first = GROUP_ID * TILE;
    uint item = get_local_id(0), length = min(count - first, (INDEX)TILE), tags[BATCH];
    load_keys(&self, old_keys + old_keys_at + first, length);
    FOR_EACH (k, BATCH)
        self.tags[SLOT(k)] = SLOT(k);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (uint shift = 0; shift < 8 * sizeof(KEY); shift += STEP_BITS) {
        FOR_EACH (k, BATCH)
            tags[k] = tag_of(&self, PLACE_OF(self.tags[SLOT(k)]), shift);
        order_tags(&self, tags, PLACE_BITS);
    }
    for (uint slot = item; slot < length; slot += GROUP) {
        uint origin = PLACE_OF(self.tags[slot]);
        keys[keys_at + first + slot] = self.keys[origin];
        MOVE_VALUE(first + slot, first + origin);
    }
}

/* Each item takes one key of the sorted tiles. Its place is the number of keys that go before it,
 * which a binary search finds in each tile. It searches several at once, to wait for them once. */
ENTRY merge_tiles(global const KEY *old_keys, INDEX old_keys_at, INDEX count, global KEY *keys,
                  INDEX keys_at VALUES)
{
    enum { SEARCHES = 4 };
    uint own = GROUP_ID * GROUP + get_local_id(0), place = 0;
    if (own >= count)
        return;
    old_keys += old_keys_at;
    KEY key = old_keys[own];
    for (uint first = 0; first < count; first += SEARCHES * TILE) {
        uint before[SEARCHES] = {0};
        for (uint step = 1 << (31 - clz(TILE)); step > 0; step /= 2)
            FOR_EACH (s, SEARCHES) {
                uint other = first + s * TILE + before[s] + step - 1;
                KEY ordinal = ordinal_of(old_keys[min(other, (uint)count - 1)]);
                bool is_less = other < own ? ordinal <= ordinal_of(key) : ordinal < ordinal_of(key);
                before[s] += is_less && before[s] + step <= TILE && other < count ? step : 0;
            }
        FOR_EACH (s, SEARCHES)
            place += before[s];
    }
    keys[keys_at + place] = key;
    MOVE_VALUE(place, own);
}

/* Each group takes a share of `share` tiles. A tile's row of `counts` gets the number of each digit
 * from the start of its share to its own end, and the share's row of `starts` its last tile's. */
ENTRY count_digits(global const KEY *keys, INDEX keys_at, INDEX count, uint shift, uint share,
                   global INDEX *counts, global INDEX *starts)
{
    local uint seen[DIGITS];
    uint item = get_local_id(0);
    INDEX first = GROUP_ID * share, end = min(first + share, (count + TILE - 1) / TILE);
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
        starts[GROUP_ID * DIGITS + d] = seen[d];
}

/* Each group takes one digit. Its count in each row becomes the sum over the rows before, and one
 * more row gets the sum over all. */
ENTRY sum_counts(global INDEX *starts, uint shares)
{
    local INDEX sums[SUMS];
    global INDEX *column = starts + GROUP_ID;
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
    INDEX t = GROUP_ID, lower = 0, total;
    for (uint d = FIRST_DIGIT; d < END_DIGIT; d++) {
        INDEX in_share = t % share ? counts[(t - 1) * DIGITS + d] : 0;
        offsets[d] = lower + starts[t / share * DIGITS + d] + in_share;
        lower += starts[shares * DIGITS + d] - (counts[t * DIGITS + d] - in_share);
    }
    lower = sum_before(lower, &total, sums);
    for (uint d = FIRST_DIGIT; d < END_DIGIT; d++)
        offsets[d] += lower;
}

INLINE void store_key(global KEY *keys, local const tile *self, local const INDEX *offsets,
                      uint slot)
{
    uint tag = self->tags[slot];
    keys[offsets[DIGIT_OF(tag)] + slot] = self->keys[PLACE_OF(tag)];
}

#if WORDS
/* Neighbouring items move neighbouring words, whatever the size of a value. */
INLINE void scatter_values(global WORD *values, global const WORD *old_values,
                           local const tile *self, local const INDEX *offsets, uint length)
{
    for (INDEX first = get_local_id(0); first < (INDEX)length * WORDS; first += TILE) {
        WORD loaded[BATCH];
        FOR_EACH (k, BATCH) {
            INDEX i = first + k * GROUP, origin = min(PLACE_OF(self->tags[i / WORDS]), length - 1);
            loaded[k] = old_values[origin * WORDS + i % WORDS];
        }
        FOR_EACH (k, BATCH) {
            INDEX i = first + k * GROUP, slot = i / WORDS;
            INDEX place = offsets[DIGIT_OF(self->tags[slot])] + slot;
            if (slot < length)
                values[place * WORDS + i % WORDS] = loaded[k];
        }
    }
}
#endif

/* Each group sorts one tile by the digit, so that neighbouring items store neighbouring keys. */
ENTRY scatter(global const KEY *old_keys, INDEX old_keys_at, INDEX count, uint shift, uint share,
              global const INDEX *counts, global const INDEX *starts, uint shares, global KEY *keys,
              INDEX keys_at VALUES)
{
    local tile self;
    local INDEX offsets[DIGITS];
    INDEX first = GROUP_ID * TILE;
    uint item = get_local_id(0), length = min(count - first, (INDEX)TILE), tags[BATCH];
    load_keys(&self, old_keys + old_keys_at + first, length);
    find_offsets(offsets, self.sums, share, shares, counts, starts);

    FOR_EACH (k, BATCH)
        tags[k] = tag_of(&self, SLOT(k), shift);
    order_tags(&self, tags, PLACE_BITS);
#if DIGIT_BITS > STEP_BITS
    FOR_EACH (k, BATCH)
        tags[k] = self.tags[SLOT(k)];
    order_tags(&self, tags, PLACE_BITS + STEP_BITS);
#endif

    /* Without tests, an item's loads overlap. */
    if (length == TILE) {
        FOR_EACH (k, BATCH)
            store_key(keys + keys_at, &self, offsets, k * GROUP + item);
    } else {
        for (uint slot = item; slot < length; slot += GROUP)
            store_key(keys + keys_at, &self, offsets, slot);
    }
#if WORDS
    scatter_values(VALUE(0), OLD_VALUE(first), &self, offsets, length);
#endif
}
