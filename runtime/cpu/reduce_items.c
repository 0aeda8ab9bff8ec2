/* Reduces with the span function, which combines two arrays element by element. Call the `inner`
 * elements an item. A segment is reduced in one of three ways:
 *
 *     wide items                   as rows, a strip of columns at a time
 *     narrow items                 by combining neighbours, several short segments at once
 *     narrow items that commute    as rows of several items, which leaves one row of neighbours
 */
#include "cpu/combine.h"
#include "cpu/reduce.h"

#include <string.h>

enum {
    WIDE_ITEM = 4 * BRT_MAX_GANG, /* elements */
    STRIP_BYTES = 8 << 10,
    BATCH_BYTES = 8 << 10,
    BUNDLE_BYTES = 2 << 10,
    BUNDLES_PER_SEGMENT = 128,
    LEAST_SEGMENT = 16, /* items */
};

typedef struct plan {
    brt_host_step step;
    const brt_walk *producer;
    size_t segment, segments;
    size_t strip, strips; /* wide: the columns in a strip, and the strips in an item */
    size_t bundle;        /* commuting: the items that make a row; else 0 */
    size_t narrowest;     /* commuting: the fewest items that fill whole gangs */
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
    const brt_host_step *step = &self->step;
    size_t column = index % self->strips * self->strip;
    size_t segment = index / self->strips % self->segments;
    size_t outer = index / self->strips / self->segments * self->batch;
    size_t start = segment * self->segment;
    return (piece){
        .first = (outer * step->length + start) * step->inner + column,
        .target =
            step->target + ((outer * self->segments + segment) * step->inner + column) * step->size,
        .rows = brt_min(self->batch, step->outer - outer),
        .length = brt_min(self->segment, step->length - start),
        .width = brt_min(self->strip, step->inner - column),
    };
}

/* Takes each row of the piece down to its narrowest bundle, and then all of them to one item. */
static void reduce_bundles(const plan *self, brt_combiner *combiner, const brt_feed *feed,
                           const piece *part, char *spare)
{
    size_t size = self->step.size, inner = self->step.inner;
    size_t width = self->bundle * inner, narrow = self->narrowest * inner;
    size_t count = part->length * inner, rest = count % width;
    char *totals = spare, *total = totals + part->rows * narrow * size;
    for (size_t row = 0, first = part->first; row < part->rows; row++, first += count) {
        brt_rows rows = {feed, first, width, count / width, width};
        brt_combine_rows(combiner, total, &rows, total + width * size);
        if (rest > 0)
            brt_combine(combiner, total, total, brt_fetch(feed, first + count - rest, rest), rest);
        for (size_t half = width / 2; half >= narrow; half /= 2)
            brt_combine(combiner, total, total, total + half * size, half);
        memcpy(totals + row * narrow * size, total, narrow * size);
    }
    brt_combine_neighbours(combiner, part->target, totals, part->rows, self->narrowest, inner,
                           total);
}

static bool is_wide(const plan *self)
{
    return self->step.inner >= WIDE_ITEM;
}

static size_t tail_bytes(const plan *self)
{
    return 2 * self->step.size * BRT_MAX_GANG;
}

static size_t feed_bytes(const plan *self)
{
    size_t room = (self->longest_fetch + BRT_MAX_GANG) * self->step.size;
    return self->producer ? self->producer->scratch_bytes + brt_round_up(room, BRT_CACHE_LINE) : 0;
}

static void reduce_piece(const plan *self, brt_combiner *combiner, const brt_feed *feed, piece part,
                         char *spare)
{
    size_t inner = self->step.inner;
    if (is_wide(self)) {
        brt_rows rows = {feed, part.first, part.width, part.length, inner};
        brt_combine_rows(combiner, part.target, &rows, spare);
    } else if (self->bundle > 0 && part.length >= self->bundle) {
        reduce_bundles(self, combiner, feed, &part, spare);
    } else {
        const char *source = brt_fetch(feed, part.first, part.rows * part.length * inner);
        brt_combine_neighbours(combiner, part.target, source, part.rows, part.length, inner, spare);
    }
}

static void reduce_pieces(const void *context, size_t first, size_t end, char *scratch)
{
    const plan *self = context;
    brt_feed feed = {self->step.source, .size = self->step.size};
    if (self->producer) {
        feed.walker = brt_walker_start(self->producer, scratch);
        feed.room = scratch + self->producer->scratch_bytes;
    }
    scratch += feed_bytes(self);
    brt_operand operands[self->step.record->kernel->parameter_count];
    brt_combiner combiner;
    brt_combiner_init(&combiner, self->step.record, operands, scratch);
    char *spare = scratch + tail_bytes(self);
    for (size_t index = first; index < end; index++)
        reduce_piece(self, &combiner, &feed, find_piece(self, index), spare);
}

/* The narrowest bundle, doubled while the length holds two or more. */
static void choose_bundle(plan *self)
{
    const brt_host_step *step = &self->step;
    size_t item = step->inner * step->size;
    self->narrowest = 1;
    while (self->narrowest * step->inner % BRT_MAX_GANG != 0)
        self->narrowest *= 2;
    bool commutes = step->record->kernel->flags & BRT_KERNEL_COMMUTES;
    self->bundle = commutes && 2 * self->narrowest <= step->length ? self->narrowest : 0;
    while (self->bundle > 0 && 2 * self->bundle * item <= BUNDLE_BYTES &&
           4 * self->bundle <= step->length)
        self->bundle *= 2;
}

/* Returns the bytes of spare memory that a piece needs. */
static size_t cut_into_pieces(plan *self)
{
    const brt_host_step *step = &self->step;
    size_t item = step->inner * step->size;
    self->strip = step->inner;
    self->batch = 1;
    if (is_wide(self)) {
        self->strip = brt_min(step->inner, brt_round_up(STRIP_BYTES / step->size + 1, WIDE_ITEM));
        self->segment = BRT_MOST_STACKED_ROWS;
        self->longest_fetch = self->strip;
        return BRT_SPARE_ROWS * self->strip * step->size;
    }
    size_t capacity = LEAST_SEGMENT;
    while (capacity * item < BATCH_BYTES || capacity * step->inner < WIDE_ITEM)
        capacity *= 2;
    choose_bundle(self);
    if (self->bundle == 0) {
        self->segment = capacity;
        size_t neighbours = brt_min(step->length, capacity);
        self->batch = brt_min(step->outer, brt_divide_up(capacity, neighbours));
        self->longest_fetch = self->batch * neighbours * step->inner;
        return 3 * self->longest_fetch * step->size;
    }
    self->segment = self->bundle * BUNDLES_PER_SEGMENT;
    size_t most = brt_min(capacity / self->narrowest, self->segment / step->length);
    self->batch = brt_min(step->outer, brt_max(most, 1));
    self->longest_fetch = self->bundle * step->inner;
    return (3 * self->batch * self->narrowest + (1 + BRT_SPARE_ROWS) * self->bundle) * item;
}

bool brt_reduce_items(const brt_host_step *step, brt_error *error)
{
    plan self = {.step = *step};
    size_t cost = brt_cpu_cost(step->record->kernel);
    brt_track tracks[step->producer ? brt_walk_room(step->producer) : 1];
    brt_walk walk;
    if (step->producer) {
        brt_walk_plan(&walk, step->producer, false, tracks);
        self.producer = &walk;
        cost += walk.cost;
    }
    size_t spare_bytes = cut_into_pieces(&self);
    self.segments = brt_divide_up(step->length, self.segment);
    self.strips = brt_divide_up(step->inner, self.strip);
    brt_job job = {
        .run = reduce_pieces,
        .context = &self,
        .count = brt_divide_up(step->outer, self.batch) * self.segments * self.strips,
        .cost = cost * self.batch * self.strip * brt_min(self.segment, step->length),
        .multiple = 1,
        .scratch_bytes = feed_bytes(&self) + tail_bytes(&self) + spare_bytes,
    };
    return brt_run_segments(&self.step, self.segments, &job, error);
}
