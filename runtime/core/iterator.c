/* Iterator streams. They are computed once, on the host, so every backend sees the same bits. */
#include "core/stream.h"

#include <brook/private/call.h>
#include <stdlib.h>

static void store(brt_scalar scalar, void *values, size_t index, double value)
{
    if (scalar == BRT_DOUBLE)
        ((double *)values)[index] = value;
    else
        ((float *)values)[index] = (float)value;
}

/* At rank 1 every lane follows x; otherwise each follows its own dimension. */
static void fill(const brt_storage *plan, void *values, const void *low, const void *high)
{
    brt_scalar scalar = plan->type.scalar;
    size_t lanes = brt_lane_count(plan->type), count = brt_volume(plan->extent);
    for (size_t lane = 0; lane < lanes; lane++) {
        size_t d = plan->rank == 1 ? 0 : lane;
        double start = (double)brt_lane_value(scalar, low, lane);
        double length = (double)brt_lane_value(scalar, high, lane) - start;
        for (size_t i = 0; i < count; i++) {
            size_t step = i / plan->pitch[d] % plan->extent[d];
            store(scalar, values, i * lanes + lane,
                  start + (double)step * length / (double)plan->extent[d]);
        }
    }
}

static bool check_type(const brt_storage *plan, brt_error *error)
{
    if (plan->type.scalar != BRT_FLOAT && plan->type.scalar != BRT_DOUBLE)
        return BRT_FAIL(error, "an iterator holds floats or doubles, not %s",
                        brt_type_label(plan->type).text);
    if (plan->rank > 1 && brt_lane_count(plan->type) != (size_t)plan->rank)
        return BRT_FAIL(error, "an iterator of shape %s needs %d lanes, but holds %s",
                        brt_shape_label(plan->rank, plan->extent).text, plan->rank,
                        brt_type_label(plan->type).text);
    return true;
}

static brt_window *create(brt_storage *plan, const void *low, const void *high, brt_error *error)
{
    size_t bytes = brt_storage_bytes(plan);
    void *values = malloc(brt_max(bytes, 1));
    if (!values) {
        brt_describe(error, "cannot allocate %zu bytes", bytes);
        return NULL;
    }
    fill(plan, values, low, high);
    plan->is_iterator = true;
    brt_window *stream = brt_stream_create(plan, values, error);
    free(values);
    return stream;
}

static brt_window *create_checked(brt_storage *plan, void *source, brt_error *error)
{
    const void *const *bounds = source;
    return check_type(plan, error) ? create(plan, bounds[0], bounds[1], error) : NULL;
}

brt_stream brt_declare_iterator(brt_site site, const char *name, brt_type type, int rank,
                                const long long *extents, const void *low, const void *high)
{
    return brt_declare_with(site, name, type, rank, extents, create_checked,
                            (const void *[]){low, high});
}
