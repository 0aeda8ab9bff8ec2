/* streamRead and streamWrite: copies between a stream or view and dense host memory. */
#include "core/backend.h"
#include "core/handle.h"
#include "core/recipe.h"

bool brt_stream_upload(brt_site site, brt_window *stream, const void *source, brt_error *error)
{
    if (!brt_stream_check_writable(stream, error))
        return false;
    if (brt_volume(stream->box.extent) == 0)
        return true;
    if (!source)
        return BRT_FAIL(error, "the pointer is null");

    brt_region region;
    bool done = brt_stream_begin_write(stream, &region, error) &&
                region.buffer->device->backend->upload(&region, source, error);
    return brt_stream_end_write(stream, done, "streamRead", site);
}

bool brt_stream_download(brt_window *stream, void *target, brt_error *error)
{
    bool is_empty = brt_volume(stream->box.extent) == 0;
    if (!target && !is_empty)
        return BRT_FAIL(error, "the pointer is null");
    if (!is_empty)
        brt_stream_store(stream);
    brt_flush_recipes();
    brt_report_late_failures();

    brt_region region;
    brt_stream_locate(stream, &region);
    brt_device *device = region.buffer->device;
    if (is_empty)
        return device->backend->finish(device, error);
    return brt_stream_check_readable(stream, error) && brt_buffer_settle(region.buffer, error) &&
           device->backend->download(target, &region, error);
}

/* Whether a copy would run over wrapped memory that it has yet to read. */
static bool trips_over_itself(const void *pointer, brt_window *stream)
{
    if (!stream->storage->pinned)
        return false;
    brt_region own, host = brt_dense_region(stream->storage->type.size, stream->box.extent);
    brt_stream_locate(stream, &own);
    host.buffer = &(brt_buffer){.foreign = true, .origin = {NULL, (uintptr_t)pointer}};
    return !brt_regions_are_apart(&own, &host) &&
           (brt_has_gaps(&own) || brt_host_corner(&own) != pointer);
}

/* A null pointer has a message of its own. */
static bool suits(const void *pointer, brt_object object, brt_window *stream, brt_error *error)
{
    if (!pointer)
        return true;
    if (trips_over_itself(pointer, stream))
        return BRT_FAIL(
            error,
            "the array overlaps the memory that the stream wraps; wrap it too, and use streamCopy");
    return brt_check_object(object, brt_element_in(stream), brt_volume(stream->box.extent), error);
}

void brt_read_checked(brt_site site, brt_stream handle, const void *source, brt_object object)
{
    brt_window *stream BRT_BORROWED = brt_borrow(site, handle, "streamRead", "stream");
    brt_error error;
    if (stream &&
        !(suits(source, object, stream, &error) && brt_stream_upload(site, stream, source, &error)))
        brt_report(site, &error, "streamRead of '%s'", stream->storage->name);
}

void brt_write_checked(brt_site site, brt_stream handle, void *target, brt_object object)
{
    brt_window *stream BRT_BORROWED = brt_borrow(site, handle, "streamWrite", "stream");
    brt_error error;
    if (stream &&
        !(suits(target, object, stream, &error) && brt_stream_download(stream, target, &error)))
        brt_report(site, &error, "streamWrite of '%s'", stream->storage->name);
}

void brt_read(brt_site site, brt_stream handle, const void *source)
{
    brt_read_checked(site, handle, source, BRT_ANY_OBJECT);
}

void brt_write(brt_site site, brt_stream handle, void *target)
{
    brt_write_checked(site, handle, target, BRT_ANY_OBJECT);
}
