#include "cpu/reduce.h"

#include <stdlib.h>

static bool reduce(const brt_host_step *step, brt_error *error)
{
    return (brt_can_reduce_rows(step) ? brt_reduce_rows : brt_reduce_items)(step, error);
}

bool brt_run_segments(brt_host_step *step, size_t segments, const brt_job *job, brt_error *error)
{
    brt_pool *pool = brt_cpu_pool(step->record->device);
    if (segments == 1)
        return brt_pool_run(pool, job, error);

    size_t bytes = step->outer * segments * step->inner * step->size;
    char *partials = malloc(bytes);
    if (!partials)
        return BRT_FAIL(error, "cannot allocate %zu bytes for partial results", bytes);
    brt_host_step rest = *step;
    rest.source = step->target = partials;
    rest.producer = NULL;
    rest.length = segments;
    bool done = brt_pool_run(pool, job, error) && reduce(&rest, error);
    free(partials);
    return done;
}

bool brt_cpu_reduce(const brt_record *record, const brt_reduction_step *step, brt_error *error)
{
    size_t size = step->element_size;
    brt_host_step host = {
        .record = record,
        .source =
            step->producer ? NULL : (const char *)step->source->memory + step->source_offset * size,
        .producer = step->producer,
        .target =
            step->host ? step->host : (char *)step->target->memory + step->target_offset * size,
        .outer = step->outer,
        .length = step->length,
        .inner = step->inner,
        .size = size,
    };
    return reduce(&host, error);
}
