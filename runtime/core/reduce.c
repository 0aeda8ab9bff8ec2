/* Breaks a reduction into steps. Each element of the target combines one tile of the input, and
 * reducing a tile in x, then y, z and w combines its elements in row-major order. */
#include "core/backend.h"

/* Dimensions whose tiles lie next to each other in memory share one step. Returns their number. */
static int plan_steps(brt_reduction_step steps[BRT_RANK], const size_t input[BRT_RANK],
                      const size_t target[BRT_RANK])
{
    int count = 0;
    size_t inner = 1, remaining = brt_volume(input);
    for (int d = 0; d < BRT_RANK; d++) {
        size_t tile = input[d] / target[d];
        if (tile > 1) {
            if (count == 0 || steps[count - 1].inner != inner)
                steps[count++] = (brt_reduction_step){.length = 1, .inner = inner};
            remaining /= tile;
            steps[count - 1].length *= tile;
            steps[count - 1].outer = remaining / inner;
        }
        inner *= target[d];
    }
    return count;
}

/* Short runs in x are slow to combine, so they wait until the other steps have left fewer of them.
 */
static void postpone_rows(brt_reduction_step steps[BRT_RANK], int count)
{
    enum { LEAST_LONG_RUN = 64 };
    size_t length = steps[0].length;
    if (count < 2 || steps[0].inner > 1 || length >= LEAST_LONG_RUN)
        return;
    size_t results = steps[count - 1].outer * steps[count - 1].inner;
    for (int i = 1; i < count; i++) {
        steps[i - 1] = steps[i];
        steps[i - 1].inner *= length;
    }
    steps[count - 1] = (brt_reduction_step){results, length, .inner = 1};
}

static bool deliver(const brt_binding *target, const brt_region *values, brt_error *error)
{
    const brt_backend *backend = values->buffer->device->backend;
    if (target->host)
        return backend->download(target->host, values, error);
    brt_region shaped = brt_dense_region(values->element_size, target->region.extent);
    shaped.buffer = values->buffer;
    shaped.offset = values->offset;
    return backend->copy(&target->region, &shaped, error);
}

static bool reduce_into(const brt_record *record, brt_reduction_step *step,
                        const brt_region *values, const brt_region *target, brt_error *error)
{
    step->element_size = values->element_size;
    step->source = values->buffer;
    step->source_offset = values->offset;
    if (!step->host) {
        step->target = target->buffer;
        step->target_offset = target->offset;
    }
    return record->device->backend->reduce(record, step, error);
}

/* Replaces the values by the result of the step. */
static bool advance(const brt_record *record, brt_reduction_step *step, brt_region *values,
                    brt_error *error)
{
    size_t extent[BRT_RANK] = {step->inner, step->outer, 1, 1};
    brt_region result = brt_dense_region(values->element_size, extent);
    bool done = brt_region_allocate(&result, record->device, NULL, error) &&
                reduce_into(record, step, values, &result, error);
    brt_buffer_release(values->buffer);
    *values = result;
    return done;
}

static int plan_reduction(brt_reduction_step steps[BRT_RANK], const brt_record *record)
{
    static const size_t scalar[BRT_RANK] = {1, 1, 1, 1};
    const brt_binding *input = &record->bindings[brt_find_input(record->kernel)];
    const brt_binding *target = &record->bindings[brt_find_role(record->kernel, BRT_ROLE_REDUCE)];
    int count =
        plan_steps(steps, input->region.extent, target->host ? scalar : target->region.extent);
    if (count == 0)
        steps[0] = (brt_reduction_step){brt_volume(input->region.extent), 1, .inner = 1};
    if (record->kernel->flags & BRT_KERNEL_COMMUTES)
        postpone_rows(steps, count);
    steps[0].element_size = input->region.element_size;
    steps[0].producer = input->producer;
    return count;
}

brt_reduction_step brt_first_reduction_step(const brt_record *record)
{
    brt_reduction_step steps[BRT_RANK];
    plan_reduction(steps, record);
    return steps[0];
}

static bool run_steps(const brt_record *record, brt_region *values, const brt_binding *target,
                      brt_error *error)
{
    const brt_region *region = &target->region;
    brt_reduction_step steps[BRT_RANK];
    int count = plan_reduction(steps, record);

    /* With nothing to combine, the copy to the target must still come from another buffer. */
    if ((brt_has_gaps(values) || (count == 0 && values->buffer == region->buffer)) &&
        !brt_region_snapshot(values, error))
        return false;
    for (int i = 0; i < count; i++) {
        if (i == count - 1 && (target->host || !brt_has_gaps(region))) {
            steps[i].host = target->host;
            return reduce_into(record, &steps[i], values, region, error);
        }
        if (!advance(record, &steps[i], values, error))
            return false;
    }
    return deliver(target, values, error);
}

bool brt_reduce(const brt_record *record, brt_error *error)
{
    brt_region values = record->bindings[brt_find_input(record->kernel)].region;
    brt_buffer_retain(values.buffer);
    const brt_binding *target = &record->bindings[brt_find_role(record->kernel, BRT_ROLE_REDUCE)];
    bool done = run_steps(record, &values, target, error);
    brt_buffer_release(values.buffer);
    return done;
}
