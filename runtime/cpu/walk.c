/* Cuts a run of elements into spans, and points each step's operands at them. */
#include "cpu/walk.h"

#include "core/elements.h"

#include <stdint.h>
#include <string.h>

static char *scratch_at(brt_walker *self, size_t offset)
{
    return (char *)self + offset;
}

static void start_step(brt_walker *self, int index)
{
    const brt_walk *walk = self->walk;
    const brt_record *record = walk->records[index];
    const brt_walk_step *step = &walk->steps[index];
    brt_operand *operands = &self->operands[step->first_operand];
    brt_cpu_describe(record, &self->spans[index], operands);
    for (int i = 0; index > 0 && i < record->binding_count; i++) {
        int producer = brt_find_step(walk->records, index, record->bindings[i].producer);
        if (producer >= 0)
            operands[i].data = scratch_at(self, walk->steps[producer].result_offset);
    }
    if (step->result >= 0)
        self->operands[step->result].data = scratch_at(self, step->result_offset);
}

brt_walker *brt_walker_start(const brt_walk *walk, char *scratch)
{
    brt_walker *self = (brt_walker *)scratch;
    self->walk = walk;
    self->index = 0;
    memset(self->position, 0, sizeof self->position);
    for (int i = 0; i < walk->step_count; i++)
        start_step(self, i);
    for (const brt_track *track = walk->tracks; track < walk->tracks + walk->track_count; track++)
        self->operands[track->operand].row_bytes = track->step[1];
    return self;
}

static char *row_of(const brt_walk *walk, const brt_track *track, const size_t position[BRT_RANK])
{
    char *row = track->start;
    for (int d = 1; d < BRT_RANK; d++) {
        size_t at = position[d];
        if (track->resampled) {
            brt_ratio ratio = track->binding->ratio[d];
            at += walk->range.origin[d];
            at = at > 0 ? at * ratio.numerator / ratio.denominator : 0;
        }
        row += at * track->step[d];
    }
    return row;
}

/* Of a track that is not resized in x. */
static inline char *address_of(const brt_walk *walk, const brt_track *track,
                               const size_t position[BRT_RANK])
{
    if (!track->resampled)
        return track->start + (track->repeats ? 0 : position[0] * track->step[0]) +
               position[1] * track->step[1] + position[2] * track->step[2] +
               position[3] * track->step[3];
    return row_of(walk, track, position) + (walk->range.origin[0] + position[0]) * track->step[0];
}

typedef enum direction { TO_STAGING, FROM_STAGING } direction;

static void exchange(brt_walker *self, const brt_track *track, direction way, size_t count)
{
    const brt_walk *walk = self->walk;
    char *staging = scratch_at(self, track->staging_offset);
    size_t size = track->step[0], position[BRT_RANK];
    memcpy(position, self->position, sizeof position);
    while (count > 0) {
        size_t run = brt_min(count, walk->range.extent[0] - position[0]);
        if (way == FROM_STAGING)
            memcpy(address_of(walk, track, position), staging, run * size);
        else if (track->repeats)
            brt_resample(staging, address_of(walk, track, position), 0, track->binding->ratio[0],
                         run, size);
        else if (!track->resampled)
            memcpy(staging, address_of(walk, track, position), run * size);
        else
            brt_resample(staging, row_of(walk, track, position),
                         walk->range.origin[0] + position[0], track->binding->ratio[0], run, size);
        brt_step(position, run, walk->range.extent);
        staging += run * size;
        count -= run;
    }
}

/* Returns whether the outputs are fit for streaming stores. */
static bool point_at_tracks(brt_walker *self, size_t count)
{
    const brt_walk *walk = self->walk;
    bool is_aligned = true;
    for (const brt_track *track = walk->tracks; track < walk->tracks + walk->track_count; track++) {
        bool staged = count < walk->gang || track->staged;
        char *data = staged ? scratch_at(self, track->staging_offset)
                            : address_of(walk, track, self->position);
        size_t pitch = self->spans[0].rows > 1 ? track->step[1] : 0;
        self->operands[track->operand].data = data;
        if (staged && track->is_read) {
            exchange(self, track, TO_STAGING, count);
            brt_pad(data, count, walk->gang, track->step[0]);
        }
        if (track->is_written && (staged || ((uintptr_t)data | pitch) % BRT_CACHE_LINE != 0))
            is_aligned = false;
    }
    return is_aligned;
}

static void run_steps(brt_walker *self, size_t count)
{
    const brt_walk *walk = self->walk;
    for (int i = 0; i < walk->step_count; i++) {
        const brt_walk_step *step = &walk->steps[i];
        brt_span *span = &self->spans[i];
        span->count = count;
        for (int d = 0; walk->has_positions && d < BRT_RANK; d++)
            span->position[d] = (unsigned)(walk->range.origin[d] + self->position[d]);
        if (step->forms.interior.run)
            brt_run_split(&step->forms, span, &self->operands[step->first_operand]);
        else
            step->forms.general.run(span);
        if (count < walk->gang && i < walk->step_count - 1)
            brt_pad(self->operands[step->result].data, count, walk->gang, step->result_size);
    }
}

static void run_span(brt_walker *self, size_t count)
{
    const brt_walk *walk = self->walk;
    self->spans[walk->step_count - 1].streaming = point_at_tracks(self, count) && walk->streaming;
    run_steps(self, count);
    for (const brt_track *track = walk->tracks; track < walk->tracks + walk->track_count; track++)
        if (track->is_written && (count < walk->gang || track->staged))
            exchange(self, track, FROM_STAGING, count);
}

/* Moving along a row, or down to the next, needs no division. */
static void seek(brt_walker *self, size_t index)
{
    const size_t *extent = self->walk->range.extent;
    if (index >= self->index && index - self->index < extent[0] - self->position[0])
        self->position[0] += index - self->index;
    else if (index == self->index + extent[0] && self->position[1] + 1 < extent[1])
        self->position[1]++;
    else
        brt_position_of(self->position, index, extent);
    self->index = index;
}

/* Streaming stores need whole cache lines, and wrapped memory or a view may start within one. A
 * long run then begins with a short span, up to the first output's next line. */
static size_t cut_at_cache_line(const brt_walker *self, size_t length)
{
    enum { LEAST_CUT = 2048 };
    const brt_walk *walk = self->walk;
    const brt_track *output = walk->tracks, *end = output + walk->track_count;
    while (output < end && !output->is_written)
        output++;
    if (length < LEAST_CUT || output == end || output->staged)
        return length;
    size_t gap = -(uintptr_t)address_of(walk, output, self->position) % BRT_CACHE_LINE;
    return gap > 0 && gap % output->step[0] == 0 ? gap / output->step[0] : length;
}

static void run_spans(brt_walker *self, size_t first, size_t count, char *values)
{
    const brt_walk *walk = self->walk;
    const brt_walk_step *last = &walk->steps[walk->step_count - 1];
    for (size_t done = 0, length; done < count; done += length) {
        seek(self, first + done);
        length = brt_min(count - done, walk->longest_span);
        if (!walk->joins_rows)
            length = brt_min(length, walk->range.extent[0] - self->position[0]);
        if (walk->streaming)
            length = cut_at_cache_line(self, length);
        if (length > walk->gang)
            length &= ~(walk->gang - 1);
        if (values)
            self->operands[last->result].data = values + done * last->result_size;
        run_span(self, length);
    }
}

/* A ragged end is better computed twice than staged. */
static size_t run_rows(brt_walker *self, size_t first, size_t width, size_t rows)
{
    const brt_walk *walk = self->walk;
    size_t done = width & ~(walk->gang - 1);
    self->spans[0].rows = rows;
    seek(self, first);
    run_span(self, done);
    if (done < width && walk->steps[0].forms.may_repeat) {
        seek(self, first + width - walk->gang);
        run_span(self, walk->gang);
        done = width;
    }
    self->spans[0].rows = 1;
    return done;
}

/* Less than a gang of each row, in one span over copies. */
static void run_tails(brt_walker *self, size_t first, size_t width, size_t rows)
{
    const brt_walk *walk = self->walk;
    const brt_track *end = walk->tracks + walk->track_count;
    seek(self, first);
    for (const brt_track *track = walk->tracks; track < end; track++) {
        brt_operand *copy = &self->operands[track->operand];
        const char *own = address_of(walk, track, self->position);
        copy->data = scratch_at(self, track->staging_offset);
        copy->row_bytes = walk->gang * track->step[0];
        for (size_t row = 0; track->is_read && row < rows; row++)
            brt_stage(copy->data + row * copy->row_bytes, own + row * track->step[1], width,
                      walk->gang, track->step[0]);
    }
    self->spans[0].rows = rows;
    self->spans[0].streaming = false;
    run_steps(self, width);
    self->spans[0].rows = 1;
    for (const brt_track *track = walk->tracks; track < end; track++) {
        brt_operand *copy = &self->operands[track->operand];
        char *own = address_of(walk, track, self->position);
        for (size_t row = 0; track->is_written && row < rows; row++)
            memcpy(own + row * track->step[1], copy->data + row * copy->row_bytes,
                   width * track->step[0]);
        copy->row_bytes = track->step[1];
    }
}

void brt_walker_run_box(brt_walker *self, size_t first, size_t width, size_t rows)
{
    const brt_walk *walk = self->walk;
    const size_t *extent = walk->range.extent;
    for (size_t high; rows > 0; rows -= high, first += high * extent[0]) {
        seek(self, first);
        high = brt_min(rows, extent[1] - self->position[1]);
        size_t done =
            walk->takes_rows && width >= walk->gang ? run_rows(self, first, width, high) : 0;
        for (size_t row = 0; done < width && row < high; row += walk->staged_rows) {
            if (walk->takes_rows)
                run_tails(self, first + row * extent[0] + done, width - done,
                          brt_min(high - row, walk->staged_rows));
            else
                run_spans(self, first + row * extent[0], width, NULL);
        }
    }
}

/* Short rows go several at a time, but no more than stay in the cache until their edges are done.
 */
void brt_walker_run(brt_walker *self, size_t first, size_t count, char *values)
{
    enum { BOX_ELEMENTS = 4096 };
    size_t width = self->walk->range.extent[0];
    if (self->walk->takes_rows && !values && width <= BOX_ELEMENTS / 2 && count >= 2 * width) {
        size_t head = (width - first % width) % width;
        run_spans(self, first, head, NULL);
        first += head;
        count -= head;
        for (size_t rows; (rows = brt_min(count, BOX_ELEMENTS) / width); count -= rows * width) {
            brt_walker_run_box(self, first, width, rows);
            first += rows * width;
        }
    }
    run_spans(self, first, count, values);
}
