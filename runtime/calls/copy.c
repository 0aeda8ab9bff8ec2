/* streamCopy and streamFill, which stay on the device. */
#include "calls/calls.h"
#include "core/backend.h"
#include "core/handle.h"
#include "core/padding.h"

static bool check_alike(brt_window *target, brt_window *source, brt_error *error)
{
    brt_element to = brt_element_in(target), from = brt_element_in(source);
    if (!brt_same(target->box.extent, source->box.extent) || !brt_same_element(to, from))
        return BRT_FAIL(error, "%s of %s differs from its source '%s', %s of %s",
                        brt_stream_label(target).text, brt_element_contrast(to, from).text,
                        source->storage->name, brt_stream_label(source).text,
                        brt_element_contrast(from, to).text);
    return brt_stream_check_writable(target, error);
}

static bool copy_elements(brt_window *target, brt_window *source, brt_error *error)
{
    brt_region to, from;
    if (!brt_stream_begin_write(target, &to, error))
        return false;
    brt_stream_locate(source, &from);
    brt_buffer_retain(from.buffer);
    bool done = (brt_regions_are_apart(&to, &from) || brt_region_snapshot(&from, error)) &&
                to.buffer->device->backend->copy(&to, &from, error);
    brt_buffer_release(from.buffer);
    return done;
}

static bool copy(brt_site site, brt_window *target, brt_window *source, brt_error *error)
{
    if (!check_alike(target, source, error) || !brt_stream_check_readable(source, error))
        return false;
    if (brt_volume(target->box.extent) == 0 || brt_streams_coincide(target, source))
        return true;
    bool done = brt_stream_ready_for_reading(source, error) && copy_elements(target, source, error);
    size_t padding = brt_padding_of(source);
    if (!brt_stream_end_write(target, done, "streamCopy", site))
        return false;
    if (padding > 0 && brt_stream_is_whole(target))
        target->storage->padding = padding;
    return true;
}

void brt_copy(brt_site site, brt_stream to, brt_stream from)
{
    brt_window *target BRT_BORROWED = brt_borrow(site, to, "streamCopy", "stream");
    brt_window *source BRT_BORROWED =
        target ? brt_borrow(site, from, "streamCopy", "stream") : NULL;
    brt_error error;
    if (source && !copy(site, target, source, &error))
        brt_report(site, &error, "streamCopy to '%s'", target->storage->name);
}

void brt_fill_checked(brt_site site, brt_stream handle, brt_type type, brt_layout layout,
                      const void *value)
{
    brt_window *stream BRT_BORROWED = brt_borrow(site, handle, "streamFill", "stream");
    if (!stream)
        return;
    brt_error error;
    double4 room;
    const void *element = brt_convert(brt_element_in(stream), type, layout, value, &room, &error);
    bool done = element && brt_stream_check_writable(stream, &error) &&
                brt_stream_fill(stream, element, "streamFill", site, &error);
    if (!done)
        brt_report(site, &error, "streamFill of '%s'", stream->storage->name);
}

void brt_fill(brt_site site, brt_stream handle, brt_type type, const void *value)
{
    brt_fill_checked(site, handle, type, (brt_layout){0}, value);
}
