/* The operations on streams that only the C++ headers use. */
#include "calls/calls.h"
#include "core/backend.h"
#include "core/recipe.h"

#include <brook/private/cxx.h>

void brt_raise(brt_site site, const char *subject, const char *text)
{
    brt_error error;
    brt_describe(&error, "%s", text);
    brt_report(site, &error, "%s", subject);
}

int brt_rank(brt_stream stream)
{
    return stream ? stream->storage->rank : 0;
}

/* Unlike brt_stream_realize, this is safe while other threads read the stream. */
static bool ready_for_reading(brt_stream stream, brt_error *error)
{
    brt_stream_store(stream);
    brt_report_late_failures();
    return brt_stream_check_readable(stream, error) &&
           brt_buffer_settle(stream->storage->buffer, error);
}

void brt_await(brt_site site, brt_stream stream)
{
    if (!brt_stream_exists(site, stream, "finish"))
        return;
    brt_error error;
    brt_device *device = stream->storage->buffer->device;
    if (!ready_for_reading(stream, &error) || !device->backend->finish(device, &error))
        brt_report(site, &error, "finish of '%s'", stream->storage->name);
}

static bool check_copy(brt_stream target, brt_stream source, brt_error *error)
{
    if (!brt_same(target->box.extent, source->box.extent) ||
        !brt_same_type(target->storage->type, source->storage->type))
        return BRT_FAIL(error, "%s of %s differs from its source, %s of %s",
                        brt_stream_label(target).text, brt_type_label(target->storage->type).text,
                        brt_stream_label(source).text, brt_type_label(source->storage->type).text);
    return !target->storage->is_iterator || BRT_FAIL(error, "an iterator stream cannot be written");
}

static bool copy(brt_site site, brt_stream target, brt_stream source, brt_error *error)
{
    if (!check_copy(target, source, error) || !ready_for_reading(source, error) ||
        !brt_stream_realize(target, error))
        return false;
    if (brt_volume(target->box.extent) == 0)
        return true;
    brt_region to, from;
    brt_stream_locate(target, &to);
    brt_stream_locate(source, &from);
    brt_buffer_retain(from.buffer);
    bool done = (from.buffer != to.buffer || brt_region_snapshot(&from, error)) &&
                to.buffer->device->backend->copy(&to, &from, error);
    brt_buffer_release(from.buffer);
    brt_stream_note_write(target, done, brt_stream_is_whole(target), "assign", site);
    return done;
}

void brt_copy(brt_site site, brt_stream target, brt_stream source)
{
    brt_error error;
    if (brt_stream_exists(site, target, "assign") && brt_stream_exists(site, source, "assign") &&
        !copy(site, target, source, &error))
        brt_report(site, &error, "assign to '%s'", target->storage->name);
}
