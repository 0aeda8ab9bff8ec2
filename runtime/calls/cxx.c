/* The operations on streams that only the C++ headers use. */
#include "calls/calls.h"
#include "core/backend.h"
#include "core/handle.h"

#include <brook/private/cxx.h>

int brt_rank(brt_stream handle)
{
    brt_window *stream BRT_BORROWED = brt_try_borrowing(handle);
    return stream ? stream->storage->rank : 0;
}

void brt_await(brt_site site, brt_stream handle)
{
    brt_window *stream BRT_BORROWED = brt_borrow(site, handle, "finish", "stream");
    if (!stream)
        return;
    brt_error error;
    brt_device *device = stream->storage->buffer->device;
    if (!brt_stream_ready_for_reading(stream, &error) || !device->backend->finish(device, &error))
        brt_report(site, &error, "finish of '%s'", stream->storage->name);
}
