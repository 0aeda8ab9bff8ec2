/* Hands a scan to the backend, which takes dense memory. A view with gaps goes through a copy. */
#include "core/backend.h"

static bool scan_dense(const brt_record *record, const brt_region *target, const brt_region *source,
                       const void *first, brt_error *error)
{
    brt_scan scan = {
        .rows = brt_volume(source->extent) / source->extent[0],
        .length = source->extent[0],
        .element_size = source->element_size,
        .source = source->buffer,
        .target = target->buffer,
        .source_offset = source->offset,
        .target_offset = target->offset,
        .first = first,
    };
    return record->device->backend->scan(record, &scan, error);
}

bool brt_run_scan(const brt_record *record, const void *first, brt_error *error)
{
    const brt_kernel *kernel = record->kernel;
    const brt_region *target = &record->bindings[brt_find_role(kernel, BRT_ROLE_REDUCE)].region;
    brt_region values = record->bindings[brt_find_input(kernel)].region;
    if (!brt_buffer_overwrite(target->buffer, error))
        return false;
    brt_buffer_retain(values.buffer);
    bool done =
        !(brt_has_gaps(&values) || brt_has_gaps(target)) || brt_region_snapshot(&values, error);
    if (brt_has_gaps(target))
        done = done && scan_dense(record, &values, &values, first, error) &&
               record->device->backend->copy(target, &values, error);
    else
        done = done && scan_dense(record, target, &values, first, error);
    brt_buffer_release(values.buffer);
    return done;
}
