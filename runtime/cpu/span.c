/* What maps and reductions alike need in order to call a span function. */
#include "cpu/cpu.h"

static bool may_spread(const brt_record *record)
{
    brt_query query = record->kernel->may_spread;
    brt_operand operands[query.answer + 1];
    brt_span span;
    unsigned answer = 0;
    brt_cpu_describe(record, &span, operands);
    span.count = 1;
    operands[query.answer].data = (char *)&answer;
    query.run(&span);
    return answer;
}

brt_cpu_form brt_cpu_choose_form(const brt_record *record)
{
    const brt_kernel *kernel = record->kernel;
    brt_isa isa = ((const brt_cpu *)record->device)->isa;
    return kernel->spread[isa].run && may_spread(record) ? kernel->spread[isa]
                                                         : brt_best_form(kernel, isa);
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
