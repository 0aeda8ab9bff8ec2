/* Readies a stream's buffer for reading or writing. A buffer that a recipe holds never changes, so
 * a stream that is written meanwhile moves to another. */
#include "core/backend.h"
#include "core/padding.h"
#include "core/recipe.h"
#include "core/stream.h"

enum { EAGER_WRITES = 16 };

bool brt_stream_check_readable(brt_window *stream, brt_error *error)
{
    return brt_check_unspoiled(stream->storage->buffer, "stream", stream->storage->name, error);
}

bool brt_stream_check_writable(brt_window *stream, brt_error *error)
{
    return !stream->storage->is_iterator || BRT_FAIL(error, "an iterator stream cannot be written");
}

/* A stream whose recipe ran twice, fused and then stored, is likely to be used that way again. */
void brt_stream_store(brt_window *stream)
{
    if (brt_store(stream->storage->buffer))
        stream->storage->eager_writes = EAGER_WRITES;
}

bool brt_storage_rename(brt_storage *storage, brt_error *error)
{
    brt_buffer *old = storage->buffer, *fresh = brt_buffer_promise(old->device, old->bytes, error);
    if (!fresh)
        return false;
    storage->buffer = fresh;
    brt_abandon(old, fresh);
    return true;
}

static bool move_to_copy(brt_storage *storage, brt_error *error)
{
    brt_buffer *old = storage->buffer;
    if (brt_is_spoiled(old)) {
        brt_spoiling cause = old->spoiled;
        bool renamed = brt_storage_rename(storage, error);
        if (renamed)
            brt_buffer_spoil(storage->buffer, cause);
        return renamed;
    }
    brt_region region = brt_dense_region(storage->type.size, storage->extent);
    region.buffer = brt_buffer_retain(old);
    if (!brt_region_snapshot(&region, error)) {
        brt_buffer_release(old);
        return false;
    }
    storage->buffer = region.buffer;
    brt_abandon(old, NULL);
    return true;
}

bool brt_stream_unshare(brt_window *stream, brt_error *error)
{
    brt_storage *storage = stream->storage;
    brt_stream_store(stream);
    if (brt_is_held(storage->buffer))
        brt_store_readers(storage->buffer);
    return !brt_is_held(storage->buffer) || move_to_copy(storage, error);
}

bool brt_stream_realize(brt_window *stream, brt_error *error)
{
    bool is_ready =
        brt_stream_unshare(stream, error) && brt_buffer_settle(stream->storage->buffer, error);
    brt_report_late_failures();
    return is_ready;
}

bool brt_stream_ready_for_reading(brt_window *stream, brt_error *error)
{
    brt_stream_store(stream);
    brt_report_late_failures();
    return brt_stream_check_readable(stream, error) &&
           brt_buffer_settle(stream->storage->buffer, error);
}

static bool ready_for_writing(brt_window *stream, brt_error *error)
{
    brt_storage *storage = stream->storage;
    brt_tidy_recipes();
    if (!brt_stream_is_whole(stream))
        return brt_stream_unshare(stream, error) && brt_buffer_settle(storage->buffer, error);
    return (!brt_is_held(storage->buffer) || brt_storage_rename(storage, error)) &&
           brt_buffer_overwrite(storage->buffer, error);
}

/* Without memory for another buffer, the recipes that hold this one have to run. */
void brt_stream_spoil(brt_window *stream, const char *writer, brt_site site)
{
    brt_storage *storage = stream->storage;
    brt_error ignored;
    if (brt_is_held(storage->buffer) && !brt_storage_rename(storage, &ignored))
        brt_store_all_recipes();
    if (!brt_is_held(storage->buffer))
        brt_buffer_spoil(storage->buffer, brt_blame(writer, site));
}

bool brt_stream_begin_write(brt_window *stream, brt_region *region, brt_error *error)
{
    if (!ready_for_writing(stream, error))
        return false;
    brt_stream_locate(stream, region);
    return true;
}

/* A failure spoils the stream, and writing all of it mends it. */
bool brt_stream_end_write(brt_window *stream, bool succeeded, const char *writer, brt_site site)
{
    if (!succeeded) {
        brt_stream_spoil(stream, writer, site);
    } else {
        if (brt_stream_is_whole(stream))
            *stream->storage->buffer->spoiled.text = '\0';
        brt_cover_padding(stream);
    }
    brt_report_late_failures();
    return succeeded;
}

bool brt_stream_fill(brt_window *stream, const void *element, const char *writer, brt_site site,
                     brt_error *error)
{
    if (brt_volume(stream->box.extent) == 0)
        return true;
    brt_region region;
    bool done = brt_stream_begin_write(stream, &region, error) &&
                region.buffer->device->backend->fill(&region, element, error);
    return brt_stream_end_write(stream, done, writer, site);
}
