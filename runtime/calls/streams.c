/* The ways to make a stream that only C and C++ callers have. */
#include "calls/calls.h"
#include "core/device.h"

#include <string.h>

brt_stream brt_view(brt_site site, brt_stream parent, int count, const long long *corners)
{
    if (count > 0 && count % 2 == 0)
        return brt_domain(site, parent, count / 2, corners, corners + count / 2);
    brt_error error;
    brt_describe(&error, "%d numbers cannot be two corners", count);
    brt_report(site, &error, "streamDomain");
    return NULL;
}

typedef struct wrapped {
    void *memory;
    brt_object object;
    brt_layout layout;
} wrapped;

static brt_window *wrap(brt_storage *plan, void *source, brt_error *error)
{
    const wrapped *given = source;
    void *memory = given->memory;
    brt_element element = {plan->type, NULL};
    if (!brt_find_leaves(&element.leaves, plan->type, given->layout, error) ||
        (memory && !brt_check_object(given->object, element, brt_volume(plan->extent), error)))
        return NULL;
    brt_device *device = brt_default_device(error);
    if (!device)
        return NULL;
    if (strcmp(device->backend->name, "cpu") != 0) {
        brt_describe(error, "only the cpu runtime can wrap host memory; use streamRead");
        return NULL;
    }
    size_t bytes = brt_storage_bytes(plan);
    if (!memory && bytes > 0) {
        brt_describe(error, "the pointer is null");
        return NULL;
    }
    brt_buffer *buffer =
        brt_buffer_adopt(device, bytes, memory, (brt_origin){NULL, (uintptr_t)memory}, error);
    if (!buffer)
        return NULL;
    buffer->borrowed = plan->pinned = true;
    brt_window *stream = brt_stream_adopt(plan, buffer, error);
    if (stream)
        stream->leaves = element.leaves;
    return stream;
}

brt_stream brt_wrap_checked(brt_site site, const char *name, brt_type type, brt_layout layout,
                            int rank, const long long *extents, void *memory, brt_object object)
{
    return brt_declare_with(site, name, type, rank, extents, wrap,
                            &(wrapped){memory, object, layout});
}

brt_stream brt_wrap(brt_site site, const char *name, brt_type type, int rank,
                    const long long *extents, void *memory)
{
    return brt_wrap_checked(site, name, type, (brt_layout){0}, rank, extents, memory,
                            BRT_ANY_OBJECT);
}
