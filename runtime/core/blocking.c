#include "core/blocking.h"

enum { LEAST_PASSES = 8, LEAST_WIDTH = 16 };

size_t brt_blocked_passes(const brt_record *record)
{
    const brt_kernel *kernel = record->kernel;
    if (record->range.extent[0] < LEAST_WIDTH)
        return 0;
    brt_operand operands[record->binding_count + 1];
    brt_span span = {.operands = operands, .count = 1};
    for (int i = 0; i < record->binding_count; i++) {
        const brt_binding *binding = &record->bindings[i];
        if (brt_is_streamed(kernel->parameters[i].role) && binding->resized)
            return 0;
        operands[i].data = binding->host;
        for (int d = 0; binding->region.buffer && d < BRT_RANK; d++) {
            operands[i].extent[d] = (unsigned)binding->region.extent[d];
            operands[i].pitch[d] = (unsigned)binding->region.pitch[d];
        }
    }
    for (int d = 0; d < BRT_RANK; d++) {
        if (record->extent[d] >= (size_t)1 << 30) /* whole tiles must not overflow a position */
            return 0;
        span.extent[d] = (unsigned)record->extent[d];
    }

    unsigned passes = 0;
    operands[record->binding_count].data = (char *)&passes;
    kernel->blocking->count_passes(&span);
    return passes < LEAST_PASSES ? 0 : passes;
}
