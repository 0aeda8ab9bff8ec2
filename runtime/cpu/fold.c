/* Runs a fold: [outer][length][inner] becomes [outer][inner]. Call the `inner` elements an item.
 *
 * The length is cut into segments, which threads reduce independently; if there are several, their
 * results are folded in turn. The cuts depend on the shape alone, never on the number of threads.
 * A segment is reduced in one of three ways:
 *
 *     wide items                      as rows, a strip of columns at a time
 *     narrow items                    by combining neighbours, several short segments at once
 *     narrow items that commute       as rows of several items, which leaves one row of neighbours
 */
#include "cpu/combine.h"

#include <stdlib.h>

enum {
    WIDE_ITEM = 4 * BRT_MAX_GANG, /* elements */
    STRIP_BYTES = 8 << 10,
    BATCH_BYTES = 8 << 10,
    BUNDLE_BYTES = 1 << 10,
    LEAST_SEGMENT = 16, /* items */
};

typedef struct plan {
    const brt_record *record;
    const char *source;
    const brt_walk *producer; /* stands in for the source if set */
    char *target;             /* [outer][segments][inner] */
    size_t outer, length, inner, size;
    size_t segment, segments;
    size_t strip, strips; /* wide: the columns in a strip, and the strips in an item */
    size_t bundle;        /* commuting: the items that make a row; else 0 */
    size_t batch;         /* narrow: how many of `outer` go together */
    size_t longest_fetch; /* elements */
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
    size_t segment = index / self->strips % self->segments, start = segment * self->segment;
    size_t outer = index / self->strips / self->segments * self->batch;
    return (piece){
        .first = (outer * self->length + start) * self->inner + column,
        .target =
            self->target + ((outer * self->segments + segment) * self->inner + column) * self->size,
        .rows = brt_min(self->batch, self->outer - outer),
        .length = brt_min(self->segment, self->length - start),
        .width = brt_min(self->strip, self->inner - column),
    };
}

static void reduce_bundles(const plan *self, brt_combiner *combiner, brt_feed *feed,
                           const piece *part, char *spare)
{
    size_t item = self->inner * self->size, width = self->bundle * self->inner;
    size_t bundle_bytes = self->bundle * item, bundles = part->length / self->bundle;
    size_t rest = part->length % self->bundle * self->inner;
    char *sums = spare;
    spare += part->rows * bundle_bytes;
    for (size_t row = 0; row < part->rows; row++) {
        size_t first = part->first + row * part->length * self->inner;
        char *sum = sums + row * bundle_bytes;
        brt_combine_rows(combiner, sum, (brt_rows){feed, first, bundles, width, width}, spare);
        if (rest > 0)
            brt_combine(combiner, sum, sum, brt_fetch(feed, first + bundles * width, rest), rest);
    }
    brt_combine_neighbours(combiner, part->target, sums, part->rows, self->bundle, self->inner,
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

static size_t room_bytes(const plan *self)
{
    return brt_round_up((self->longest_fetch + BRT_MAX_GANG) * self->size, BRT_CACHE_LINE);
}

static size_t feed_bytes(const plan *self)
{
    return self->producer ? self->producer->scratch_bytes + 2 * room_bytes(self) : 0;
}

static brt_feed start_feed(const plan *self, char *scratch)
{
    brt_feed feed = {.memory = self->source, .size = self->size};
    if (self->producer) {
        feed.walker = brt_walker_start(self->producer, scratch);
        feed.room[0] = scratch + self->producer->scratch_bytes;
        feed.room[1] = feed.room[0] + room_bytes(self);
    }
    return feed;
}

static void reduce_piece(const plan *self, brt_combiner *combiner, brt_feed *feed, piece part,
                         char *spare)
{
    if (is_wide(self)) {
        brt_rows rows = {feed, part.first, part.length, self->inner, part.width};
        brt_combine_rows(combiner, part.target, rows, spare);
    } else if (self->bundle > 0 && part.length >= self->bundle) {
        reduce_bundles(self, combiner, feed, &part, spare);
    } else {
        const char *source = brt_fetch(feed, part.first, part.rows * part.length * self->inner);
        brt_combine_neighbours(combiner, part.target, source, part.rows, part.length, self->inner,
                               spare);
    }
}

static void reduce_pieces(const void *context, size_t first, size_t end, char *scratch)
{
    const plan *self = context;
    brt_operand operands[self->record->kernel->parameter_count];
    brt_feed feed = start_feed(self, scratch);
    scratch += feed_bytes(self);
    brt_combiner combiner;
    brt_combiner_init(&combiner, self->record, operands, scratch);
    char *spare = scratch + tail_bytes(self);
    for (size_t index = first; index < end; index++)
        reduce_piece(self, &combiner, &feed, find_piece(self, index), spare);
}

/* The fewest items that fill whole gangs, doubled while the length has plenty of such rows. */
static size_t choose_bundle(const plan *self)
{
    if (!(self->record->kernel->flags & BRT_KERNEL_COMMUTES))
        return 0;
    size_t bundle = 1, item = self->inner * self->size;
    while (bundle * self->inner % BRT_MAX_GANG != 0)
        bundle *= 2;
    while (bundle * item < BUNDLE_BYTES && bundle * 2 * LEAST_SEGMENT <= self->length)
        bundle *= 2;
    return bundle * 2 <= self->length ? bundle : 0;
}

/* Returns the bytes of spare memory that a piece needs. */
static size_t cut_into_pieces(plan *self)
{
    size_t item = self->inner * self->size;
    self->strip = self->inner;
    self->batch = 1;
    if (is_wide(self)) {
        self->strip = brt_min(self->inner, brt_round_up(STRIP_BYTES / self->size + 1, WIDE_ITEM));
        self->segment = BRT_MOST_STACKED_ROWS;
        self->longest_fetch = self->strip;
        return BRT_SPARE_ROWS * self->strip * self->size;
    }
    size_t capacity = LEAST_SEGMENT;
    while (capacity * item < BATCH_BYTES || capacity * self->inner < WIDE_ITEM)
        capacity *= 2;
    self->bundle = choose_bundle(self);
    self->segment = self->bundle > 0 ? self->bundle * BRT_MOST_STACKED_ROWS : capacity;
    size_t neighbours = self->bundle > 0 ? self->bundle : brt_min(self->length, capacity);
    if (self->length <= self->segment)
        self->batch = brt_min(self->outer, brt_divide_up(capacity, neighbours));
    self->longest_fetch = (self->bundle > 0 ? 1 : self->batch) * neighbours * self->inner;
    return (3 * self->batch * neighbours + BRT_SPARE_ROWS * self->bundle) * item;
}

static bool run_plan(plan *self, brt_error *error)
{
    size_t spare_bytes = cut_into_pieces(self);
    self->segments = brt_divide_up(self->length, self->segment);
    self->strips = brt_divide_up(self->inner, self->strip);
    size_t cost = brt_cpu_cost(self->record->kernel) + (self->producer ? self->producer->cost : 0);
    brt_job job = {
        .run = reduce_pieces,
        .context = self,
        .count = brt_divide_up(self->outer, self->batch) * self->segments * self->strips,
        .cost = cost * self->batch * self->strip * brt_min(self->segment, self->length),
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

bool brt_cpu_fold(const brt_record *record, const brt_fold *fold, brt_error *error)
{
    size_t size = fold->element_size;
    plan self = {
        .record = record,
        .target =
            fold->host ? fold->host : (char *)fold->target->memory + fold->target_offset * size,
        .outer = fold->outer,
        .length = fold->length,
        .inner = fold->inner,
        .size = size,
    };
    if (!fold->producer) {
        self.source = (const char *)fold->source->memory + fold->source_offset * size;
        return run_plan(&self, error);
    }
    brt_track tracks[brt_walk_room(fold->producer)];
    brt_walk walk;
    brt_walk_plan(&walk, fold->producer, false, tracks);
    self.producer = &walk;
    return run_plan(&self, error);
}
