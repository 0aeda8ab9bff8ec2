/* Runs a kernel that reaches large elements through overlays; see brt_kernel. */
#include "core/backend.h"

#include <stdint.h>

/* Turns a region of elements into that of the numbers which they are made of. */
static bool spread(brt_region *region, const brt_parameter *overlay, brt_error *error)
{
    size_t numbers = region->element_size / overlay->type.size;
    region->element_size = overlay->type.size;
    region->offset *= numbers;
    region->extent[0] *= numbers;
    for (int d = 1; d < BRT_RANK; d++)
        region->pitch[d] *= numbers;
    if (region->extent[0] <= INT32_MAX &&
        (brt_volume(region->extent) == 0 || brt_reach(region->extent, region->pitch) <= UINT32_MAX))
        return true;
    return BRT_FAIL(error,
                    "'%s' is too large to index: counted in members of %zu byte%s, a row must hold "
                    "under 2^31 and the stream under 2^32",
                    overlay->name, region->element_size, region->element_size == 1 ? "" : "s");
}

bool brt_run_overlaid(const brt_record *call, brt_error *error)
{
    const brt_kernel *kernel = call->kernel->overlaid;
    brt_record *record = __builtin_alloca(brt_record_size(kernel));
    *record = *call;
    record->kernel = kernel;
    record->binding_count = kernel->parameter_count;
    for (int i = 0; i < record->binding_count; i++) {
        int argument = call->kernel->overlaid_arguments[i];
        record->bindings[i] = call->bindings[argument];
        if (kernel->parameters[i].type.size != call->kernel->parameters[argument].type.size &&
            !spread(&record->bindings[i].region, &kernel->parameters[i], error))
            return false;
    }
    return brt_run(record, error);
}
