#include "core/blocking.h"

#include "core/span.h"

enum { LEAST_PASSES = 8, LEAST_WIDTH = 16 };

size_t brt_blocked_passes(const brt_record *record)
{
    const brt_kernel *kernel = record->kernel;
    if (record->range.extent[0] < LEAST_WIDTH)
        return 0;
    for (int i = 0; i < record->binding_count; i++)
        if (brt_is_streamed(kernel->parameters[i].role) && record->bindings[i].resized)
            return 0;
    for (int d = 0; d < BRT_RANK; d++)
        if (record->extent[d] >= (size_t)1 << 30) /* whole tiles must not overflow a position */
            return 0;

    unsigned passes = 0;
    brt_span span;
    brt_operand operands[record->binding_count + 1];
    brt_describe_span(&span, record, operands, false);
    span.count = 1;
    operands[record->binding_count].data = (char *)&passes;
    kernel->blocking->count_passes(&span);
    return passes < LEAST_PASSES ? 0 : passes;
}
