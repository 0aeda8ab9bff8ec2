/* Runs a map that is one short run of dense streams, on the caller's thread and without a plan. */
#include "core/elements.h"
#include "core/tally.h"
#include "cpu/cpu.h"

#include <string.h>

enum { MOST_COST = 1 << 16, MOST_TAIL_BYTES = 8 << 10 };

static bool is_short(const brt_record *record, size_t count, size_t gang)
{
    const brt_kernel *kernel = record->kernel;
    if (count > MOST_COST || count * brt_cpu_cost(kernel) > MOST_COST || record->first != 0 ||
        (kernel->flags & BRT_KERNEL_POSITION && count != record->range.extent[0]))
        return false;
    size_t tail_bytes = 0;
    for (int i = 0; i < record->binding_count; i++) {
        const brt_binding *binding = &record->bindings[i];
        if (brt_takes_sums(kernel, i))
            return false;
        if (!brt_is_streamed(kernel->parameters[i].role))
            continue;
        if (!binding->contiguous || binding->producer)
            return false;
        tail_bytes += gang * binding->region.element_size;
    }
    return tail_bytes <= MOST_TAIL_BYTES;
}

/* The span covers the last elements, which fill no gang and so pass through copies. */
static void run_tail(const brt_record *record, brt_cpu_form form, const brt_span *span,
                     brt_operand *operands, char *staging)
{
    const brt_parameter *parameters = record->kernel->parameters;
    size_t first = span->position[0], count = span->count, gang = (size_t)form.gang, used = 0;
    for (int i = 0; i < record->binding_count; i++) {
        if (!brt_is_streamed(parameters[i].role))
            continue;
        size_t size = parameters[i].type.size;
        if (brt_is_loaded(&parameters[i]))
            brt_stage(staging + used, operands[i].data + first * size, count, gang, size);
        operands[i].data = staging + used;
        used += gang * size;
    }
    form.run(span);
    for (int i = 0; i < record->binding_count; i++) {
        const brt_region *region = &record->bindings[i].region;
        if (parameters[i].role == BRT_ROLE_OUTPUT)
            memcpy(brt_host_corner(region) + first * region->element_size, operands[i].data,
                   count * region->element_size);
    }
}

bool brt_cpu_map_if_short(const brt_record *record)
{
    _Alignas(BRT_CACHE_LINE) char staging[MOST_TAIL_BYTES];
    brt_operand operands[record->binding_count];
    size_t count = brt_volume(record->range.extent);
    brt_cpu_form form = brt_cpu_choose_form(record);
    if (!is_short(record, count, (size_t)form.gang))
        return false;
    brt_span span;
    brt_cpu_describe(record, &span, operands);
    size_t rest = count & ((size_t)form.gang - 1);
    span.count = count - rest;
    if (span.count > 0)
        form.run(&span);
    span.position[0] = (unsigned)span.count;
    span.count = rest;
    if (rest > 0)
        run_tail(record, form, &span, operands, staging);
    return true;
}
