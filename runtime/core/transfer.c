/* streamRead and streamWrite: copies between a stream or view and dense host memory. */
#include "core/backend.h"
#include "core/stream.h"

bool brt_stream_upload(brt_site site, brt_stream stream, const void *source, brt_error *error)
{
    if (stream->storage->is_iterator)
        return BRT_FAIL(error, "an iterator stream cannot be written");
    if (brt_volume(stream->box.extent) == 0)
        return true;
    if (!source)
        return BRT_FAIL(error, "the pointer is null");

    brt_region region;
    brt_stream_locate(stream, &region);
    bool whole = brt_stream_is_whole(stream);
    if (whole)
        brt_buffer_overwrite(region.buffer);
    bool done = brt_buffer_settle(region.buffer, error) &&
                region.buffer->device->backend->upload(&region, source, error);
    brt_stream_note_write(stream, done, whole, "streamRead", site);
    return done;
}

bool brt_stream_download(brt_stream stream, void *target, brt_error *error)
{
    brt_region region;
    brt_stream_locate(stream, &region);
    brt_device *device = region.buffer->device;
    if (brt_volume(region.extent) == 0)
        return device->backend->finish(device, error);
    if (!target)
        return BRT_FAIL(error, "the pointer is null");
    return brt_stream_check_readable(stream, error) && brt_buffer_settle(region.buffer, error) &&
           device->backend->download(target, &region, error);
}

void brt_read(brt_site site, brt_stream stream, const void *source)
{
    brt_error error;
    if (brt_stream_exists(site, stream, "streamRead") &&
        !brt_stream_upload(site, stream, source, &error))
        brt_report(site, &error, "streamRead of '%s'", stream->storage->name);
}

void brt_write(brt_site site, brt_stream stream, void *target)
{
    brt_error error;
    if (brt_stream_exists(site, stream, "streamWrite") &&
        !brt_stream_download(stream, target, &error))
        brt_report(site, &error, "streamWrite of '%s'", stream->storage->name);
}
