/* Streams that the runtime makes for its own calls, on a device that it names. */
#include "calls/calls.h"
#include "core/padding.h"

#include <stdlib.h>

brt_window *brt_scratch_stream(brt_device *device, const char *name, brt_type type,
                               const size_t extent[BRT_RANK], const void *contents,
                               brt_error *error)
{
    long long declared[BRT_RANK];
    for (int d = 0; d < BRT_RANK; d++)
        declared[BRT_RANK - 1 - d] = (long long)extent[d];
    brt_storage plan;
    if (!brt_storage_plan(&plan, name, type, BRT_RANK, declared, error))
        return NULL;
    size_t bytes = brt_storage_bytes(&plan);
    brt_buffer *buffer = contents && bytes ? brt_buffer_create(device, bytes, contents, error)
                                           : brt_buffer_promise(device, bytes, error);
    return buffer ? brt_stream_adopt(&plan, buffer, error) : NULL;
}

brt_window *brt_stream_clone(brt_window *source, brt_device *device, brt_error *error)
{
    const brt_storage *storage = source->storage;
    bool has_contents = !brt_is_spoiled(storage->buffer);
    void *contents = has_contents ? brt_host_copy(source, error) : NULL;
    if (has_contents && !contents)
        return NULL;
    brt_window *clone = brt_scratch_stream(device, storage->name, storage->type, source->box.extent,
                                           contents, error);
    free(contents);
    if (clone) {
        clone->storage->rank = storage->rank;
        clone->storage->padding = brt_padding_of(source);
        clone->storage->is_iterator = storage->is_iterator;
    }
    return clone;
}
