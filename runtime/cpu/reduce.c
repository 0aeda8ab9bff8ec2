/* Runs a reduction step: [outer][length][inner] becomes [outer][inner]. Call the `inner` elements
 * an item.
 *
 * The length is cut into segments, which threads reduce independently; if there are several, their
 * results are reduced in turn. The cuts depend on the shape alone, never on the number of threads.
 * A segment is reduced in one of three ways:
 *
 *     wide items                      as rows, a strip of columns at a time
 *     narrow items                    by combining neighbours, several short segments at once
 *     narrow items that commute       as rows of several items, which leaves one row of neighbours;
 *                                     a few segments are read by turns
 */
#include "cpu/combine.h"

#include <stdlib.h>
#include <string.h>

enum {
    WIDE_ITEM = 4 * BRT_MAX_GANG, /* elements */
    STRIP_BYTES = 8 << 10,
    BATCH_BYTES = 8 << 10,
    BUNDLE_BYTES = 512, /* twice that with AVX-512, or its spans would be mostly calls */
    LEAST_SEGMENT = 16, /* items */
    /* Odd, so that the ways fall in different sets of the cache. */
    BUNDLES_PER_SEGMENT = BRT_MOST_STACKED_ROWS - 3,
};

typedef struct plan {
    const brt_record *record;
    const char *source;
    const brt_walk *producer; /* stands in for the source if set */
    char *target;             /* [outer][segments][inner] */
    size_t outer, length, inner, size;
    size_t segment, segments;
    size_t stretch, stretches; /* the segments that go together, and such sets in the length */
    size_t strip, strips;      /* wide: the columns in a strip, and the strips in an item */
    size_t bundle;             /* commuting: the items that make a row; else 0 */
    size_t narrowest;          /* commuting: the fewest items that fill whole gangs */
    size_t ways;               /* the rows that are read by turns */
    size_t batch;              /* narrow: how many of `outer` go together */
    size_t longest_fetch;      /* elements */
} plan;

/* The part of the source that one index of the job reduces. */
typedef struct piece {
    size_t first; /* element of the source */
    char *target;
    size_t rows, length, width;
} piece;

static piece find_piece(const plan *self, size_t index)
{
    size_t column = index % self->strips * self->strip;
    size_t segment = index / self->strips % self->stretches * self->stretch;
    size_t outer = index / self->strips / self->stretches * self->batch;
    size_t start = segment * self->segment;
    return (piece){
        .first = (outer * self->length + start) * self->inner + column,
        .target =
            self->target + ((outer * self->segments + segment) * self->inner + column) * self->size,
        .rows = brt_min(self->batch, self->outer - outer),
        .length = brt_min(self->stretch * self->segment, self->length - start),
        .width = brt_min(self->strip, self->inner - column),
    };
}

/* Takes `ways` rows of the piece, `apart` from each other, each down to its narrowest bundle. */
static void reduce_ways(const plan *self, brt_combiner *combiner, brt_feed *feed, const piece *part,
                        size_t row, size_t ways, size_t apart, char *sums, char *spare)
{
    size_t width = self->bundle * self->inner, narrow = self->narrowest * self->inner;
    size_t count = part->length * self->inner, rest = count % width;
    brt_block_set top = {part->first + row * count, width, ways, apart * count};
    brt_rows rows = {feed, top, count / width, width};
    brt_combine_rows(combiner, spare, &rows, spare + ways * width * self->size);
    for (size_t way = 0; way < ways; way++) {
        char *sum = spare + way * width * self->size;
        size_t end = top.first + way * top.gap + count;
        if (rest > 0)
            brt_combine(combiner, sum, sum, brt_fetch(feed, end - rest, rest), rest);
        for (size_t half = width / 2; half >= narrow; half /= 2)
            brt_combine(combiner, sum, sum, sum + half * self->size, half);
        memcpy(sums + (row + way * apart) * narrow * self->size, sum, narrow * self->size);
    }
}

static void reduce_bundles(const plan *self, brt_combiner *combiner, brt_feed *feed,
                           const piece *part, char *spare)
{
    char *sums = spare;
    spare += part->rows * self->narrowest * self->inner * self->size;
    size_t apart = part->rows / self->ways;
    for (size_t row = 0; row < apart; row++)
        reduce_ways(self, combiner, feed, part, row, self->ways, apart, sums, spare);
    size_t left = part->rows - apart * self->ways;
    if (left > 0)
        reduce_ways(self, combiner, feed, part, part->rows - left, left, 1, sums, spare);
    brt_combine_neighbours(combiner, part->target, sums, part->rows, self->narrowest, self->inner,
                           spare);
}

static bool is_wide(const plan *self)
{
    return self->inner >= WIDE_ITEM;
}

static size_t tail_bytes(const plan *self)
{
    return 2 * self->size * BRT_MAX_GANG;
}

static size_t feed_bytes(const plan *self)
{
    return brt_feed_bytes(self->producer, self->ways, self->longest_fetch);
}

static void reduce_piece(const plan *self, brt_combiner *combiner, brt_feed *feed, piece part,
                         char *spare)
{
    if (part.length > self->segment) { /* its whole segments count as rows */
        size_t whole = part.length / self->segment;
        reduce_piece(self, combiner, feed,
                     (piece){part.first, part.target, whole, self->segment, part.width}, spare);
        part.first += whole * self->segment * self->inner;
        part.target += whole * self->inner * self->size;
        part.length %= self->segment;
    }
    if (is_wide(self)) {
        brt_rows rows = {feed, {part.first, part.width, .ways = 1}, part.length, self->inner};
        brt_combine_rows(combiner, part.target, &rows, spare);
    } else if (self->bundle > 0 && part.length >= self->bundle) {
        reduce_bundles(self, combiner, feed, &part, spare);
    } else if (part.length > 0) {
        const char *source = brt_fetch(feed, part.first, part.rows * part.length * self->inner);
        brt_combine_neighbours(combiner, part.target, source, part.rows, part.length, self->inner,
                               spare);
    }
}

static void reduce_pieces(const void *context, size_t first, size_t end, char *scratch)
{
    const plan *self = context;
    brt_operand operands[self->record->kernel->parameter_count];
    brt_feed feed;
    brt_feed_start(&feed, self->source, self->size, self->producer, self->ways, scratch);
    if (self->producer && self->record->kernel->flags & BRT_KERNEL_ADDS)
        brt_feed_allow_adding(&feed);
    scratch += feed_bytes(self);
    brt_combiner combiner;
    brt_combiner_init(&combiner, self->record, operands, scratch);
    char *spare = scratch + tail_bytes(self);
    for (size_t index = first; index < end; index++)
        reduce_piece(self, &combiner, &feed, find_piece(self, index), spare);
}

/* The narrowest bundle, doubled while the length holds two or more. */
static void choose_bundle(plan *self)
{
    size_t item = self->inner * self->size;
    self->narrowest = 1;
    while (self->narrowest * self->inner % BRT_MAX_GANG != 0)
        self->narrowest *= 2;
    bool has_avx512 = ((const brt_cpu *)self->record->device)->isa == BRT_ISA_AVX512;
    size_t most = has_avx512 ? 2 * BUNDLE_BYTES : BUNDLE_BYTES;
    bool commutes = self->record->kernel->flags & BRT_KERNEL_COMMUTES;
    self->bundle = commutes && 2 * self->narrowest <= self->length ? self->narrowest : 0;
    while (self->bundle > 0 && 2 * self->bundle * item <= most && 4 * self->bundle <= self->length)
        self->bundle *= 2;
}

/* Returns the bytes of spare memory that a piece needs. */
static size_t cut_into_pieces(plan *self)
{
    size_t item = self->inner * self->size;
    self->strip = self->inner;
    self->batch = self->stretch = self->ways = 1;
    if (is_wide(self)) {
        self->strip = brt_min(self->inner, brt_round_up(STRIP_BYTES / self->size + 1, WIDE_ITEM));
        self->segment = BRT_MOST_STACKED_ROWS;
        self->longest_fetch = self->strip;
        return BRT_SPARE_ROWS * self->strip * self->size;
    }
    size_t capacity = LEAST_SEGMENT;
    while (capacity * item < BATCH_BYTES || capacity * self->inner < WIDE_ITEM)
        capacity *= 2;
    choose_bundle(self);
    if (self->bundle == 0) {
        self->segment = capacity;
        size_t neighbours = brt_min(self->length, capacity);
        self->batch = brt_min(self->outer, brt_divide_up(capacity, neighbours));
        self->longest_fetch = self->batch * neighbours * self->inner;
        return 3 * self->longest_fetch * self->size;
    }
    self->ways = brt_feed_ways(self->producer);
    self->segment = self->bundle * BUNDLES_PER_SEGMENT;
    size_t most = brt_min(capacity / self->narrowest, BRT_WAYS * self->segment / self->length);
    if (self->length > self->segment)
        self->stretch = BRT_WAYS;
    else
        self->batch = brt_min(self->outer, brt_max(most, BRT_WAYS));
    self->longest_fetch = self->ways * self->bundle * self->inner;
    size_t rows = self->batch * self->stretch;
    return (3 * rows * self->narrowest + (1 + BRT_SPARE_ROWS) * self->ways * self->bundle) * item;
}

static bool run_plan(plan *self, brt_error *error)
{
    size_t spare_bytes = cut_into_pieces(self);
    self->segments = brt_divide_up(self->length, self->segment);
    self->stretches = brt_divide_up(self->segments, self->stretch);
    self->strips = brt_divide_up(self->inner, self->strip);
    size_t cost = brt_cpu_cost(self->record->kernel) + (self->producer ? self->producer->cost : 0);
    brt_job job = {
        .run = reduce_pieces,
        .context = self,
        .count = brt_divide_up(self->outer, self->batch) * self->stretches * self->strips,
        .cost =
            cost * self->batch * self->strip * brt_min(self->stretch * self->segment, self->length),
        .multiple = 1,
        .scratch_bytes = feed_bytes(self) + tail_bytes(self) + spare_bytes,
    };
    brt_pool *pool = brt_cpu_pool(self->record->device);
    if (self->segments == 1)
        return brt_pool_run(pool, &job, error);

    size_t bytes = self->outer * self->segments * self->inner * self->size;
    char *partials = malloc(bytes);
    if (!partials)
        return BRT_FAIL(error, "cannot allocate %zu bytes for partial results", bytes);
    plan rest = *self;
    rest.source = self->target = partials;
    rest.producer = NULL;
    rest.length = self->segments;
    bool done = brt_pool_run(pool, &job, error) && run_plan(&rest, error);
    free(partials);
    return done;
}

bool brt_cpu_reduce(const brt_record *record, const brt_reduction_step *step, brt_error *error)
{
    size_t size = step->element_size;
    plan self = {
        .record = record,
        .target =
            step->host ? step->host : (char *)step->target->memory + step->target_offset * size,
        .outer = step->outer,
        .length = step->length,
        .inner = step->inner,
        .size = size,
    };
    if (!step->producer) {
        self.source = (const char *)step->source->memory + step->source_offset * size;
        return run_plan(&self, error);
    }
    brt_track tracks[brt_walk_room(step->producer)];
    brt_walk walk;
    brt_walk_plan(&walk, step->producer, false, tracks);
    self.producer = &walk;
    return run_plan(&self, error);
}
