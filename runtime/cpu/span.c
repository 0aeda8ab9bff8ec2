/* What maps and folds alike need in order to call a span function. */
#include "cpu/cpu.h"

brt_cpu_form brt_cpu_choose_form(const brt_record *record)
{
    brt_isa isa = ((const brt_cpu *)record->device)->isa;
    while (!record->kernel->cpu[isa].run)
        isa--;
    return record->kernel->cpu[isa];
}

size_t brt_cpu_cost(const brt_kernel *kernel)
{
    size_t cost = brt_max((size_t)kernel->cost, 1);
    return kernel->flags & BRT_KERNEL_LOOPS ? cost * BRT_ASSUMED_TRIPS : cost;
}

void brt_cpu_describe(const brt_record *record, brt_span *span, brt_operand *operands)
{
    *span = (brt_span){.operands = operands};
    for (int d = 0; d < BRT_RANK; d++)
        span->extent[d] = (unsigned)record->extent[d];
    for (int i = 0; i < record->binding_count; i++) {
        const brt_region *region = &record->bindings[i].region;
        if (!region->buffer) {
            operands[i].data = record->bindings[i].host;
            continue;
        }
        operands[i].data = region->buffer->memory ? brt_cpu_corner(region) : NULL;
        operands[i].is_shared = false;
        for (int d = 0; d < BRT_RANK; d++) {
            operands[i].extent[d] = (unsigned)region->extent[d];
            operands[i].pitch[d] = (unsigned)region->pitch[d];
        }
    }
}
