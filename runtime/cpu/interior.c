#include "cpu/interior.h"

#include <limits.h>

enum { LEAST_GANGS = 16 }; /* in a launch that is worth the search */

/* What `is_interior` takes: the first position and the last. */
typedef unsigned corners[2][BRT_RANK];

typedef struct search {
    const brt_query *query;
    brt_span span;
    corners box;
    unsigned answer;
} search;

static bool is_interior(search *self)
{
    self->query->run(&self->span);
    return self->answer;
}

/* Moves one side of the box as near to `limit` as it can go. Most margins are thin. */
static void grow(search *self, unsigned *side, unsigned limit)
{
    int outwards = limit < *side ? -1 : 1;
    size_t least = 0, most = outwards > 0 ? limit - *side : *side - limit;
    while (least < most) {
        size_t margin = brt_min(least < 2 ? least : 2 * least, (least + most) / 2);
        *side = limit - outwards * (unsigned)margin;
        if (is_interior(self))
            most = margin;
        else
            least = margin + 1;
    }
    *side = limit - outwards * (unsigned)most;
}

/* Grows a box from the middle of the range. */
static bool find_interior(search *self, const brt_box *range)
{
    corners whole;
    for (int d = 0; d < BRT_RANK; d++) {
        self->box[0][d] = whole[0][d] = (unsigned)range->origin[d];
        self->box[1][d] = whole[1][d] = (unsigned)(range->origin[d] + range->extent[d] - 1);
    }
    if (is_interior(self))
        return true;
    for (int d = 0; d < BRT_RANK; d++)
        self->box[0][d] = self->box[1][d] = (unsigned)(range->origin[d] + range->extent[d] / 2);
    if (!is_interior(self))
        return false;
    for (int d = 0; d < BRT_RANK; d++)
        for (int side = 0; side < 2; side++)
            grow(self, &self->box[side][d], whole[side][d]);
    return true;
}

/* A deferred call's result has a buffer of its own, but may take over the input's memory. */
static bool is_in_place(const brt_region *input, const brt_region *output)
{
    return input->buffer->memory && output->buffer->memory &&
           brt_host_corner(input) == brt_host_corner(output);
}

static bool may_repeat(const brt_record *record)
{
    const brt_parameter *parameters = record->kernel->parameters;
    for (int i = 0; i < record->binding_count; i++) {
        if (brt_keeps_old(&parameters[i]))
            return false;
        for (int k = 0; parameters[i].role == BRT_ROLE_OUTPUT && k < record->binding_count; k++)
            if (brt_is_input(parameters[k].role) &&
                is_in_place(&record->bindings[k].region, &record->bindings[i].region))
                return false;
    }
    return true;
}

void brt_plan_split(brt_split *self, const brt_record *record)
{
    const brt_kernel *kernel = record->kernel;
    brt_cpu_form interior = kernel->interior[((const brt_cpu *)record->device)->isa];
    bool has_positions = kernel->flags & BRT_KERNEL_POSITION;
    *self = (brt_split){kernel, brt_cpu_choose_form(record),
                        .may_repeat = has_positions && may_repeat(record)};
    if (!interior.run || self->general.gang == 1 || interior.gang < self->general.gang ||
        brt_volume(record->range.extent) < LEAST_GANGS * (size_t)interior.gang)
        return;
    int answer = kernel->is_interior.answer;
    brt_operand operands[answer + 1];
    search found = {.query = &kernel->is_interior};
    brt_cpu_describe(record, &found.span, operands);
    found.span.count = 1;
    operands[answer - 1].data = (char *)found.box;
    operands[answer].data = (char *)&found.answer;
    if (!find_interior(&found, &record->range))
        return;
    self->interior = interior;
    for (int d = 0; d < BRT_RANK; d++) {
        self->first[d] = has_positions ? found.box[0][d] : 0;
        self->end[d] = has_positions ? found.box[1][d] + 1 : UINT_MAX;
    }
}

/* Of a span, from its first position. */
typedef struct part {
    size_t x, y, width, rows;
} part;

static void move_streams(const brt_kernel *kernel, brt_operand *operands, part by, ptrdiff_t sign)
{
    for (int i = 0; (by.x || by.y) && i < kernel->parameter_count; i++)
        if (brt_is_streamed(kernel->parameters[i].role))
            operands[i].data += sign * (ptrdiff_t)(by.x * kernel->parameters[i].type.size +
                                                   (by.y ? by.y * operands[i].row_bytes : 0));
}

static void run_part(const brt_split *self, brt_cpu_form form, const brt_span *whole,
                     brt_operand *operands, part own)
{
    if (own.width == 0 || own.rows == 0)
        return;
    brt_span span = *whole;
    span.position[0] += (unsigned)own.x;
    span.position[1] += (unsigned)own.y;
    span.count = own.width;
    span.rows = own.rows;
    move_streams(self->kernel, operands, own, 1);
    form.run(&span);
    move_streams(self->kernel, operands, own, -1);
}

/* The part of `count` positions in a dimension that lies inside, as its start and end. */
static void clip(const brt_split *self, const brt_span *span, int d, size_t count, size_t cut[2])
{
    unsigned start = span->position[d];
    cut[0] = brt_min(self->first[d] > start ? self->first[d] - start : 0, count);
    cut[1] = brt_min(self->end[d] > start ? self->end[d] - start : 0, count);
}

/* The interior goes first, and leaves in the cache what the edges beside it need. */
void brt_run_split(const brt_split *self, brt_span *span, brt_operand *operands)
{
    size_t count = span->count, rows = brt_max(span->rows, 1), x[2], y[2];
    size_t gang = (size_t)self->interior.gang, vector = (size_t)self->general.gang;
    clip(self, span, 0, count, x);
    clip(self, span, 1, rows, y);
    /* A line of the cache that two calls write cannot bypass it. */
    x[0] = brt_round_up(x[0], span->streaming ? brt_max(vector, BRT_CACHE_LINE / 4) : vector);
    x[1] &= ~(vector - 1);
    bool has_inside = gang > 0 && x[0] + gang <= x[1] && y[0] < y[1];
    for (int d = 2; d < BRT_RANK; d++)
        has_inside &= span->position[d] >= self->first[d] && span->position[d] < self->end[d];
    if (!has_inside) {
        self->general.run(span);
        return;
    }
    size_t high = y[1] - y[0], end = x[0] + ((x[1] - x[0]) & ~(gang - 1));
    run_part(self, self->general, span, operands, (part){0, 0, count, y[0]});
    run_part(self, self->interior, span, operands, (part){x[0], y[0], end - x[0], high});
    if (self->may_repeat && !span->streaming && end < x[1]) {
        end = x[1];
        run_part(self, self->interior, span, operands, (part){end - gang, y[0], gang, high});
    }
    run_part(self, self->general, span, operands, (part){0, y[0], x[0], high});
    run_part(self, self->general, span, operands, (part){end, y[0], count - end, high});
    run_part(self, self->general, span, operands, (part){0, y[1], count, rows - y[1]});
}
