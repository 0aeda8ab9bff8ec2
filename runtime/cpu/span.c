/* What maps and reductions alike need in order to call a span function. */
#include "cpu/cpu.h"

brt_cpu_form brt_cpu_choose_form(const brt_record *record)
{
    return brt_best_form(record->kernel, ((const brt_cpu *)record->device)->isa);
}

size_t brt_cpu_cost(const brt_kernel *kernel)
{
    size_t cost = brt_max((size_t)kernel->cost, 1);
    return kernel->flags & BRT_KERNEL_LOOPS ? cost * BRT_ASSUMED_TRIPS : cost;
}

void brt_cpu_describe(const brt_record *record, brt_span *span, brt_operand *operands)
{
    brt_describe_span(span, record, operands, true);
}
