/* Looking at a stream's elements on the host. */
#include "calls/calls.h"

#include <stdlib.h>

void *brt_host_copy(brt_window *stream, brt_error *error)
{
    size_t bytes = brt_volume(stream->box.extent) * stream->storage->type.size;
    void *elements = malloc(brt_max(bytes, 1));
    if (!elements) {
        brt_describe(error, "cannot allocate %zu bytes", bytes);
        return NULL;
    }
    if (brt_stream_download(stream, elements, error))
        return elements;
    free(elements);
    return NULL;
}
