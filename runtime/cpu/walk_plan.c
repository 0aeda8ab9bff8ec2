/* Plans a walk: how far a span may run, and what passes through scratch memory. A span function
 * wants dense runs of whole gangs, so it works on a stream's own memory where that is such a run,
 * and otherwise on a copy: for a tail, an input resized in x, or short rows joined in one span. */
#include "cpu/walk.h"

#include <string.h>

enum {
    STAGING_BYTES = 16 << 10, /* half of a first-level cache */
    FUSED_BYTES = 2 << 10,    /* short, so that memory stays busy while the later steps run */
    SHORT_ROW = 4 * BRT_MAX_GANG,
    LONGEST_SPAN = 1 << 30,
};

int brt_walk_room(const brt_record *record)
{
    int room = record->binding_count;
    for (int i = 0; i < record->binding_count; i++)
        if (record->bindings[i].producer)
            room += brt_walk_room(record->bindings[i].producer);
    return room;
}

static void place_track(brt_track *track, const brt_box *range)
{
    const brt_binding *binding = track->binding;
    track->start = brt_host_corner(&binding->region);
    brt_binding rows = *binding;
    rows.ratio[0] = (brt_ratio){1, 1};
    track->repeats =
        binding->resized && binding->ratio[0].numerator == 0 && brt_resizes_by_pitch(&rows);
    track->resampled = binding->resized && !track->repeats && !brt_resizes_by_pitch(binding);
    for (int d = 0; d < BRT_RANK; d++) {
        track->step[d] = binding->region.pitch[d] * binding->region.element_size;
        if (track->resampled || (track->repeats && d == 0))
            continue;
        track->step[d] *= binding->resized ? binding->ratio[d].numerator : 1;
        track->start += range->origin[d] * track->step[d];
    }
}

static void add_step(brt_walk *self, int index, bool stores)
{
    const brt_record *record = self->records[index];
    brt_walk_step *step = &self->steps[index];
    *step = (brt_walk_step){.first_operand = self->operand_count, .result = -1};
    brt_plan_split(&step->forms, record);
    self->operand_count += record->binding_count;
    self->gang = brt_max(self->gang, (size_t)step->forms.general.gang);
    self->cost += brt_cpu_cost(record->kernel);
    for (int i = 0; i < record->binding_count; i++) {
        const brt_parameter *parameter = &record->kernel->parameters[i];
        bool is_output = parameter->role == BRT_ROLE_OUTPUT;
        if (is_output && !stores) {
            step->result = step->first_operand + i;
            step->result_size = parameter->type.size;
        } else if (brt_is_streamed(parameter->role) && !record->bindings[i].producer) {
            brt_track *track = &self->tracks[self->track_count++];
            track->binding = &record->bindings[i];
            track->operand = step->first_operand + i;
            track->is_read = brt_is_loaded(parameter);
            track->is_written = is_output;
            place_track(track, &record->range);
        }
    }
}

/* Makes one row of all those that follow each other in every track. */
static void merge_rows(brt_walk *self)
{
    size_t *extent = self->range.extent;
    for (int merged = 1; merged < BRT_RANK; merged++) {
        for (const brt_track *track = self->tracks; track < self->tracks + self->track_count;
             track++)
            if (track->resampled ||
                (extent[1] > 1 &&
                 track->step[1] != (track->repeats ? 0 : extent[0] * track->step[0])))
                return;
        extent[0] *= extent[1];
        memmove(extent + 1, extent + 2, (BRT_RANK - 2) * sizeof *extent);
        extent[BRT_RANK - 1] = 1;
        for (brt_track *track = self->tracks; track < self->tracks + self->track_count; track++)
            memmove(track->step + 1, track->step + 2, (BRT_RANK - 2) * sizeof *track->step);
    }
}

static void choose_rows(brt_walk *self)
{
    bool has_positions = false, is_flat = true;
    for (int i = 0; i < self->step_count; i++)
        has_positions |= self->records[i]->kernel->flags & BRT_KERNEL_POSITION;
    for (int i = 0; i < self->track_count; i++)
        is_flat &= self->tracks[i].binding->contiguous;
    self->has_positions = has_positions;
    self->range = self->records[self->step_count - 1]->range;
    if (!has_positions)
        merge_rows(self);
    self->joins_rows = !has_positions && (is_flat || self->range.extent[0] < SHORT_ROW);
}

static void choose_longest_span(brt_walk *self)
{
    size_t staged_size = 0, fused_size = 0;
    for (int i = 0; i < self->track_count; i++) {
        brt_track *track = &self->tracks[i];
        const brt_binding *binding = track->binding;
        track->staged = self->joins_rows ? !binding->contiguous
                                         : binding->region.extent[0] != self->records[0]->extent[0];
        staged_size += track->staged ? track->step[0] : 0;
    }
    for (int i = 0; i < self->step_count - 1; i++) {
        staged_size += self->steps[i].result_size;
        fused_size = brt_max(fused_size, self->steps[i].result_size);
    }
    self->takes_rows = self->has_positions && staged_size == 0;
    for (int i = 0; i < self->track_count; i++)
        self->takes_rows &= !self->tracks[i].resampled;
    size_t tail_bytes = 1;
    for (int i = 0; i < self->track_count; i++)
        tail_bytes += self->gang * self->tracks[i].step[0];
    self->staged_rows =
        self->takes_rows ? brt_min(brt_divide_up(STAGING_BYTES, tail_bytes), self->range.extent[1])
                         : 1;
    size_t longest = staged_size > 0 ? STAGING_BYTES / staged_size : LONGEST_SPAN;
    if (fused_size > 0)
        longest = brt_min(longest, FUSED_BYTES / fused_size);
    self->longest_span = brt_round_up(brt_max(longest, 1), BRT_MAX_GANG);
}

/* Returns where the bytes start. */
static size_t reserve(brt_walk *self, size_t bytes)
{
    size_t offset = self->scratch_bytes;
    self->scratch_bytes += brt_round_up(bytes, BRT_CACHE_LINE);
    return offset;
}

static void lay_out_scratch(brt_walk *self)
{
    reserve(self, sizeof(brt_walker) + (size_t)self->operand_count * sizeof(brt_operand));
    for (int i = 0; i < self->track_count; i++) {
        brt_track *track = &self->tracks[i];
        track->staging_offset =
            reserve(self, (track->staged ? self->longest_span : self->gang * self->staged_rows) *
                              track->step[0]);
    }
    for (int i = 0; i < self->step_count - 1; i++)
        self->steps[i].result_offset =
            reserve(self, self->longest_span * self->steps[i].result_size);
}

void brt_walk_plan(brt_walk *self, const brt_record *record, bool stores, brt_track *room)
{
    self->step_count = brt_list_steps(record, self->records);
    self->operand_count = self->track_count = 0;
    self->gang = self->cost = self->scratch_bytes = 0;
    self->tracks = room;
    self->streaming = false;
    for (int i = 0; i < self->step_count; i++)
        add_step(self, i, stores && i == self->step_count - 1);
    choose_rows(self);
    choose_longest_span(self);
    lay_out_scratch(self);
}
