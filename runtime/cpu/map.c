/* Runs a map as a series of spans. A span function wants dense runs of whole gangs, so it works on
 * a stream's own memory where that is such a run, and otherwise on a copy in scratch memory: for a
 * tail, an input resized in x, or short rows gathered into one span. */
#include "cpu/cpu.h"
#include "cpu/elements.h"

#include <stdint.h>
#include <string.h>

enum {
    STAGING_BYTES = 16 << 10, /* half of a first-level cache */
    SHORT_ROW = 4 * BRT_MAX_GANG,
    LONGEST_SPAN = 1 << 30,
    LEAST_STREAMING_BYTES = 8 << 20,
    LEAST_RAGGED_STREAMING_ROW = 4096, /* tails go through the cache, and the mixture is slow */
};

/* An input or output. */
typedef struct track {
    const brt_binding *binding;
    char *corner;
    size_t size;
    size_t staging_offset;
    int parameter;
    bool is_read, is_written;
    bool staged; /* in every span, and not only in tails */
} track;

typedef struct launch {
    const brt_record *record;
    brt_cpu_form form;
    track *tracks;
    int track_count;
    bool joins_rows; /* spans may run across rows */
    bool streaming;
    size_t longest_span;
} launch;

/* An element of the launch's range. */
typedef struct cursor {
    size_t index;
    size_t position[BRT_RANK]; /* from the range's corner */
} cursor;

static char *row_of(const launch *self, const track *stream, const size_t position[BRT_RANK])
{
    const brt_binding *binding = stream->binding;
    size_t offset = 0;
    for (int d = 1; d < BRT_RANK; d++) {
        size_t at = self->record->range.origin[d] + position[d];
        if (binding->resized && at > 0)
            at = at * binding->ratio[d].numerator / binding->ratio[d].denominator;
        offset += at * binding->region.pitch[d];
    }
    return stream->corner + offset * stream->size;
}

static char *address_of(const launch *self, const track *stream, const cursor *at)
{
    if (stream->binding->contiguous)
        return stream->corner + (self->record->first + at->index) * stream->size;
    size_t x = self->record->range.origin[0] + at->position[0];
    return row_of(self, stream, at->position) + x * stream->size;
}

typedef enum direction { TO_STAGING, FROM_STAGING } direction;

static void exchange(const launch *self, const track *stream, direction way, char *staging,
                     cursor at, size_t count)
{
    const brt_binding *binding = stream->binding;
    const brt_box *range = &self->record->range;
    while (count > 0) {
        size_t run =
            binding->contiguous ? count : brt_min(count, range->extent[0] - at.position[0]);
        if (way == FROM_STAGING)
            memcpy(address_of(self, stream, &at), staging, run * stream->size);
        else if (!binding->resized)
            memcpy(staging, address_of(self, stream, &at), run * stream->size);
        else
            brt_resample(staging, row_of(self, stream, at.position),
                         range->origin[0] + at.position[0], binding->ratio[0], run, stream->size);
        brt_step(at.position, run, range->extent);
        staging += run * stream->size;
        count -= run;
    }
}

static void run_span(const launch *self, brt_span *span, brt_operand *operands, const cursor *at,
                     char *scratch)
{
    const track *end = self->tracks + self->track_count;
    size_t gang = (size_t)self->form.gang;
    bool is_tail = span->count < gang;
    span->streaming = self->streaming && !is_tail;
    for (int d = 0; d < BRT_RANK; d++)
        span->position[d] = (unsigned)(self->record->range.origin[d] + at->position[d]);

    for (const track *stream = self->tracks; stream < end; stream++) {
        bool staged = is_tail || stream->staged;
        char *data = staged ? scratch + stream->staging_offset : address_of(self, stream, at);
        operands[stream->parameter].data = data;
        if (staged && stream->is_read) {
            exchange(self, stream, TO_STAGING, data, *at, span->count);
            brt_pad(data, span->count, gang, stream->size);
        }
        if (stream->is_written && (staged || (uintptr_t)data % BRT_CACHE_LINE != 0))
            span->streaming = false;
    }
    self->form.run(span);
    for (const track *stream = self->tracks; stream < end; stream++)
        if (stream->is_written && (is_tail || stream->staged))
            exchange(self, stream, FROM_STAGING, operands[stream->parameter].data, *at,
                     span->count);
}

static void fence_streaming_stores(void)
{
#ifdef __x86_64__
    __builtin_ia32_sfence();
#else
    atomic_thread_fence(memory_order_seq_cst);
#endif
}

static void run_chunk(const void *context, size_t first, size_t end, char *scratch)
{
    const launch *self = context;
    const size_t *extent = self->record->range.extent;
    size_t gang = (size_t)self->form.gang;
    brt_operand operands[self->record->binding_count];
    brt_span span;
    brt_cpu_describe(self->record, &span, operands);

    for (cursor at = {.index = first}; at.index < end; at.index += span.count) {
        brt_position_of(at.position, at.index, extent);
        size_t count = brt_min(end - at.index, self->longest_span);
        if (!self->joins_rows)
            count = brt_min(count, extent[0] - at.position[0]);
        span.count = count < gang ? count : count & ~(gang - 1);
        run_span(self, &span, operands, &at, scratch);
    }
    if (self->streaming)
        fence_streaming_stores();
}

static void list_tracks(launch *self)
{
    const brt_record *record = self->record;
    for (int i = 0; i < record->binding_count; i++) {
        const brt_parameter *parameter = &record->kernel->parameters[i];
        if (brt_is_streamed(parameter->role))
            self->tracks[self->track_count++] = (track){
                .binding = &record->bindings[i],
                .corner = brt_cpu_corner(&record->bindings[i].region),
                .size = parameter->type.size,
                .parameter = i,
                .is_read = brt_is_input(parameter->role) || brt_keeps_old(parameter),
                .is_written = parameter->role == BRT_ROLE_OUTPUT,
            };
    }
}

static bool can_join_rows(const launch *self)
{
    if (self->record->kernel->flags & BRT_KERNEL_POSITION)
        return false;
    for (int i = 0; i < self->track_count; i++)
        if (!self->tracks[i].binding->contiguous)
            return self->record->range.extent[0] < SHORT_ROW;
    return true;
}

/* Decides what is staged and where. Returns the bytes of scratch memory that takes. */
static size_t plan_staging(launch *self)
{
    size_t staged_size = 0;
    for (int i = 0; i < self->track_count; i++) {
        track *stream = &self->tracks[i];
        const brt_binding *binding = stream->binding;
        stream->staged = self->joins_rows ? !binding->contiguous
                                          : binding->region.extent[0] != self->record->extent[0];
        staged_size += stream->staged ? stream->size : 0;
    }
    self->longest_span = LONGEST_SPAN;
    if (staged_size > 0)
        self->longest_span = brt_round_up(STAGING_BYTES / staged_size + 1, BRT_MAX_GANG);

    size_t bytes = 0;
    for (int i = 0; i < self->track_count; i++) {
        track *stream = &self->tracks[i];
        size_t room = stream->staged ? self->longest_span : (size_t)self->form.gang;
        stream->staging_offset = bytes;
        bytes += brt_round_up(room * stream->size, BRT_CACHE_LINE);
    }
    return bytes;
}

/* Bypassing the cache pays when the outputs would not stay in it, and were not just read. */
static bool should_stream(const launch *self, size_t count)
{
    size_t row = self->record->range.extent[0];
    if (!self->joins_rows && row % BRT_MAX_GANG != 0 && row < LEAST_RAGGED_STREAMING_ROW)
        return false;
    const track *end = self->tracks + self->track_count;
    size_t bytes = 0;
    for (const track *output = self->tracks; output < end; output++) {
        if (!output->is_written)
            continue;
        bytes += count * output->size;
        for (const track *input = self->tracks; input < end; input++)
            if (input->is_read && input->corner == output->corner)
                return false;
    }
    return bytes >= LEAST_STREAMING_BYTES;
}

bool brt_cpu_map(const brt_record *record, brt_error *error)
{
    size_t passes = brt_cpu_blocked_passes(record);
    if (passes)
        return brt_cpu_map_blocked(record, passes, error);
    size_t count = brt_volume(record->range.extent);
    track tracks[record->binding_count];
    launch self = {.record = record, .form = brt_cpu_choose_form(record), .tracks = tracks};
    list_tracks(&self);
    self.joins_rows = can_join_rows(&self);
    self.streaming = should_stream(&self, count);
    brt_job job = {
        .run = run_chunk,
        .context = &self,
        .count = count,
        .cost = brt_cpu_cost(record->kernel),
        .multiple = BRT_MAX_GANG,
        .scratch_bytes = plan_staging(&self),
    };
    return brt_pool_run(brt_cpu_pool(record->device), &job, error);
}
