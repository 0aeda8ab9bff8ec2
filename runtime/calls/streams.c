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

static brt_window *wrap(brt_storage *plan, void *memory, brt_error *error)
{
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
    brt_buffer *buffer = brt_buffer_adopt(device, bytes, memory, error);
    if (!buffer)
        return NULL;
    buffer->borrowed = plan->pinned = true;
    return brt_stream_adopt(plan, buffer, error);
}

brt_stream brt_wrap(brt_site site, const char *name, brt_type type, int rank,
                    const long long *extents, void *memory)
{
    return brt_declare_with(site, name, type, rank, extents, wrap, memory);
}
