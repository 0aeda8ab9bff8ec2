/* A radix sort. A run that is too large for one core's cache is split by its highest varying digit,
 * and the threads share out the parts. A run in the cache is sorted from the lowest digit up, but
 * only on as many of its highest bits as leave few ties, which are then sorted in turn. */
#include "cpu/cpu.h"
#include "cpu/sort_loops.h"

#include <stdlib.h>
#include <string.h>

enum {
    CACHED_BYTES = 384 << 10, /* of a run; its spare takes as much again */
    SPLIT_BITS = 8,
    PARTS = 1 << SPLIT_BITS,
    LEAST_DIGIT_BITS = 6,
    MOST_DIGIT_BITS = 11,
    TIE_BITS = 4, /* sorted beyond the logarithm of a run's length */
    LEAST_SHARED = 1 << 16,
    LEAST_BLOCK = 1 << 13,
    BLOCKS_PER_THREAD = 4,
    ROUND_COST = 16, /* for the pool, of one element */
};

/* One thread's stretch of a run that is being split. */
typedef struct block {
    _Alignas(BRT_CACHE_LINE) size_t places[PARTS];
    brt_survey seen;
} block;

typedef struct sorter {
    const brt_sort_loops *loops;
    brt_pairs sides[2]; /* the streams, and the spares */
    brt_pool *pool;
    block *blocks; /* NULL if it works on one thread */
    size_t block_count;
} sorter;

typedef struct run {
    size_t first, count;
    int side;          /* where its elements are now; they end on side 0 */
    uint64_t possible; /* the bits in which their ordinals may differ */
} run;

static void sort_run(const sorter *, run);

static uint64_t bits_below(unsigned bit)
{
    return ((uint64_t)1 << bit) - 1;
}

static unsigned bit_length(uint64_t number)
{
    return 64 - (unsigned)__builtin_clzll(number);
}

static brt_pairs pairs_at(const sorter *self, int side, size_t first, size_t count)
{
    brt_pairs pairs = self->sides[side];
    pairs.keys += first * pairs.key_size;
    if (pairs.values)
        pairs.values += first * pairs.value_size;
    pairs.count = count;
    return pairs;
}

static brt_pairs here(const sorter *self, run part)
{
    return pairs_at(self, part.side, part.first, part.count);
}

static brt_pairs opposite(const sorter *self, run part)
{
    return pairs_at(self, !part.side, part.first, part.count);
}

static void bring_home(const sorter *self, run part)
{
    if (part.side == 0)
        return;
    brt_pairs from = here(self, part), to = opposite(self, part);
    memcpy(to.keys, from.keys, part.count * from.key_size);
    if (from.values && to.values)
        memcpy(to.values, from.values, part.count * from.value_size);
}

static void sort_few(const sorter *self, run part)
{
    brt_pairs from = here(self, part), to = opposite(self, part);
    self->loops->rank(&to, &from);
    part.side = !part.side;
    bring_home(self, part);
}

/* Its counts stay out of the frames of the recursion. */
static __attribute__((noinline)) void sort_by_digit(const sorter *self, run *part, brt_digit digit)
{
    size_t places[1 << MOST_DIGIT_BITS], digits = (size_t)1 << digit.bits;
    brt_pairs from = here(self, *part), to = opposite(self, *part);
    memset(places, 0, digits * sizeof *places);
    self->loops->count(&from, digit, places);
    for (size_t d = 0, place = 0; d < digits; d++) {
        size_t count = places[d];
        places[d] = place;
        place += count;
    }
    self->loops->scatter(&to, &from, digit, places);
    part->side = !part->side;
}

static void sort_ties(const sorter *self, run part, unsigned shift)
{
    brt_pairs pairs = pairs_at(self, 0, part.first, part.count);
    for (size_t at = 0, count; (count = self->loops->find_tie(&pairs, shift, &at)); at += count)
        sort_run(self, (run){part.first + at, count, 0, part.possible & bits_below(shift)});
}

static void sort_in_cache(const sorter *self, run part)
{
    unsigned top = bit_length(part.possible), lowest = (unsigned)__builtin_ctzll(part.possible);
    size_t magnitude = bit_length(part.count - 1);
    size_t widest = brt_min(brt_max(magnitude - 1, LEAST_DIGIT_BITS), MOST_DIGIT_BITS);
    size_t rounds = brt_divide_up(magnitude + TIE_BITS, widest), width = top - lowest;
    /* One more round costs no more than the search for ties. */
    if (width > (rounds + 1) * widest)
        width = rounds * widest;
    unsigned bottom = top - (unsigned)width;
    unsigned bits = (unsigned)brt_divide_up(width, brt_divide_up(width, widest));
    for (unsigned shift = bottom; shift < top; shift += bits)
        if (part.possible >> shift & bits_below(bits))
            sort_by_digit(self, &part, (brt_digit){shift, bits});
    bring_home(self, part);
    if (bottom > lowest)
        sort_ties(self, part, bottom);
}

/* A run that is split into the parts of one digit. */
typedef struct split {
    const sorter *sorter;
    run whole;
    block *blocks;
    size_t block_count;
    brt_digit digit;
    size_t starts[PARTS + 1];
    size_t largest_dealt; /* larger parts get all the threads, one after another */
    void (*step)(const struct split *, size_t index);
} split;

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is that of a job */
static void run_steps(const void *context, size_t first, size_t end, char *scratch)
{
    (void)scratch;
    const split *self = context;
    for (size_t i = first; i < end; i++)
        self->step(self, i);
}

static void for_each(split *self, size_t count, void (*step)(const split *, size_t))
{
    self->step = step;
    brt_job job = {
        .run = run_steps,
        .context = self,
        .count = count,
        .cost = brt_divide_up(self->whole.count, count) * ROUND_COST,
        .multiple = 1,
    };
    brt_error never; /* the job needs no scratch memory */
    if (self->block_count > 1)
        brt_pool_run(self->sorter->pool, &job, &never);
    else
        run_steps(self, 0, count, NULL);
}

static run block_of(const split *self, size_t index)
{
    run part = self->whole;
    size_t length = part.count / self->block_count;
    part.first += index * length;
    part.count = index + 1 < self->block_count ? length : part.count - index * length;
    return part;
}

/* It looks at the next block's first key too. */
static void survey_block(const split *self, size_t index)
{
    brt_pairs pairs = here(self->sorter, block_of(self, index));
    pairs.count += index + 1 < self->block_count;
    self->blocks[index].seen = self->sorter->loops->survey(&pairs, self->whole.possible);
}

static void bring_block_home(const split *self, size_t index)
{
    bring_home(self->sorter, block_of(self, index));
}

static void count_block(const split *self, size_t index)
{
    brt_pairs pairs = here(self->sorter, block_of(self, index));
    size_t *counts = self->blocks[index].places;
    memset(counts, 0, PARTS * sizeof *counts);
    self->sorter->loops->count(&pairs, self->digit, counts);
}

static void scatter_block(const split *self, size_t index)
{
    brt_pairs from = here(self->sorter, block_of(self, index));
    brt_pairs to = opposite(self->sorter, self->whole);
    self->sorter->loops->scatter(&to, &from, self->digit, self->blocks[index].places);
}

static run part_of(const split *self, size_t digit)
{
    run whole = self->whole;
    return (run){whole.first + self->starts[digit], self->starts[digit + 1] - self->starts[digit],
                 !whole.side, whole.possible & bits_below(self->digit.shift)};
}

static void sort_dealt_part(const split *self, size_t digit)
{
    sorter alone = *self->sorter;
    alone.blocks = NULL;
    run part = part_of(self, digit);
    if (part.count <= self->largest_dealt)
        sort_run(&alone, part);
}

/* Returns whether the keys are unsorted. */
static bool survey_blocks(split *self)
{
    for_each(self, self->block_count, survey_block);
    bool is_unsorted = false;
    self->whole.possible = 0;
    for (size_t i = 0; i < self->block_count; i++) {
        self->whole.possible |= self->blocks[i].seen.varying;
        is_unsorted |= self->blocks[i].seen.is_unsorted;
    }
    return is_unsorted;
}

static void turn_counts_into_places(split *self)
{
    size_t place = 0;
    for (size_t digit = 0; digit < PARTS; digit++) {
        self->starts[digit] = place;
        for (size_t i = 0; i < self->block_count; i++) {
            size_t count = self->blocks[i].places[digit];
            self->blocks[i].places[digit] = place;
            place += count;
        }
    }
    self->starts[PARTS] = place;
}

static __attribute__((noinline)) void sort_by_splitting(const sorter *owner, run whole)
{
    block only;
    split self = {owner, whole, &only, .block_count = 1, .largest_dealt = whole.count};
    if (owner->blocks && whole.count >= LEAST_SHARED) {
        self.blocks = owner->blocks;
        self.block_count = brt_min(owner->block_count, whole.count / LEAST_BLOCK);
        self.largest_dealt = brt_max(whole.count / owner->block_count, LEAST_SHARED);
    }
    if (!survey_blocks(&self)) {
        for_each(&self, self.block_count, bring_block_home);
        return;
    }
    unsigned top = bit_length(self.whole.possible);
    self.digit = (brt_digit){top > SPLIT_BITS ? top - SPLIT_BITS : 0, SPLIT_BITS};
    for_each(&self, self.block_count, count_block);
    turn_counts_into_places(&self);
    for_each(&self, self.block_count, scatter_block);
    for_each(&self, PARTS, sort_dealt_part);
    for (size_t digit = 0; digit < PARTS; digit++)
        if (part_of(&self, digit).count > self.largest_dealt)
            sort_run(owner, part_of(&self, digit));
}

static void sort_run(const sorter *self, run part)
{
    brt_pairs pairs = here(self, part);
    if (part.count < 2 || !part.possible) {
        bring_home(self, part);
    } else if (part.count <= BRT_MOST_RANKED) {
        sort_few(self, part);
    } else if (part.count * (pairs.key_size + pairs.value_size) > CACHED_BYTES ||
               (self->blocks && part.count >= LEAST_SHARED)) {
        sort_by_splitting(self, part);
    } else {
        brt_survey seen = self->loops->survey(&pairs, part.possible);
        part.possible = seen.varying;
        if (seen.is_unsorted)
            sort_in_cache(self, part);
        else
            bring_home(self, part);
    }
}

static brt_pairs pairs_of(const brt_region *keys, const brt_region *values, brt_key_order order)
{
    return (brt_pairs){
        .keys = brt_host_corner(keys),
        .values = values->buffer ? brt_host_corner(values) : NULL,
        .key_size = keys->element_size,
        .value_size = values->element_size,
        .sign = order.sign,
    };
}

bool brt_cpu_sort(const brt_sorting *sorting, brt_error *error)
{
    (void)error;
    size_t count = sorting->keys.extent[0], key_size = sorting->keys.element_size;
    sorter self = {
        .loops = brt_choose_sort_loops(key_size, sorting->order),
        .sides = {pairs_of(&sorting->keys, &sorting->values, sorting->order),
                  pairs_of(&sorting->spare_keys, &sorting->spare_values, sorting->order)},
        .pool = brt_cpu_pool(sorting->keys.buffer->device),
    };
    /* Without memory for the blocks, one thread does it all. */
    self.block_count = (size_t)self.pool->threads * BLOCKS_PER_THREAD;
    if (self.pool->threads > 1 && count >= LEAST_SHARED)
        self.blocks = aligned_alloc(BRT_CACHE_LINE, self.block_count * sizeof(block));
    sort_run(&self, (run){.count = count, .possible = UINT64_MAX >> (64 - 8 * key_size)});
    free(self.blocks);
    return true;
}
