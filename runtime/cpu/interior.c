#include "cpu/interior.h"

#include "core/interior.h"

#include <limits.h>

enum { LEAST_GANGS = 16 }; /* in a launch that is worth the search */

typedef struct inquiry {
    const brt_query *query;
    brt_span span;
    brt_operand *operands;
} inquiry;

static bool is_interior(void *context, const brt_corners *box)
{
    inquiry *self = context;
    unsigned answer = 0;
    self->operands[self->query->answer - 1].data = (char *)box;
    self->operands[self->query->answer].data = (char *)&answer;
    self->query->run(&self->span);
    return answer;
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
    brt_operand operands[kernel->is_interior.answer + 1];
    inquiry asked = {&kernel->is_interior, .operands = operands};
    brt_cpu_describe(record, &asked.span, operands);
    asked.span.count = 1;
    brt_box box;
    if (!brt_find_interior(&record->range, is_interior, &asked, &box))
        return;
    self->interior = interior;
    for (int d = 0; d < BRT_RANK; d++) {
        self->first[d] = has_positions ? (unsigned)box.origin[d] : 0;
        self->end[d] = has_positions ? (unsigned)(box.origin[d] + box.extent[d]) : UINT_MAX;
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
