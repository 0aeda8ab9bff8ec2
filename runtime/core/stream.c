/* Declaring streams, taking views of them and asking their shapes. */
#include "core/stream.h"

#include "core/device.h"
#include "core/handle.h"
#include "core/padding.h"
#include "core/recipe.h"

#include <brook/private/call.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

bool brt_storage_plan(brt_storage *plan, const char *name, brt_type type, int rank,
                      const long long *extents, brt_error *error)
{
    if (rank < 1 || rank > BRT_RANK)
        return BRT_FAIL(error, "its rank is %d, but must be 1 to %d", rank, BRT_RANK);
    if (type.size == 0)
        return BRT_FAIL(error, "its elements have no size");
    *plan = (brt_storage){
        .name = name ? name : "unnamed", .type = type, .rank = rank, .extent = {1, 1, 1, 1}};
    ptrdiff_t bytes = type.size;
    bool too_large = false;
    for (int d = 0; d < rank; d++) {
        long long extent = extents[rank - 1 - d];
        if (extent < 0)
            return BRT_FAIL(error, "extent %lld is negative", extent);
        plan->extent[d] = (size_t)extent;
        too_large |= __builtin_mul_overflow(bytes, extent ? extent : 1, &bytes);
    }
    if (too_large)
        return BRT_FAIL(error, "%s of %s is too large for any memory",
                        brt_shape_label(rank, plan->extent).text, brt_type_label(type).text);
    brt_dense_pitches(plan->pitch, plan->extent);
    return true;
}

static brt_window *open_window(brt_storage *storage, const brt_box *box, brt_error *error)
{
    brt_window *stream = malloc(sizeof *stream);
    if (!stream) {
        brt_describe(error, "out of memory");
        return NULL;
    }
    *stream = (brt_window){.references = 1, .storage = storage, .box = *box};
    atomic_fetch_add_explicit(&storage->references, 1, memory_order_relaxed);
    return stream;
}

static void destroy_storage(brt_storage *storage)
{
    brt_abandon(storage->buffer, NULL);
    free(storage);
}

brt_window *brt_stream_adopt(const brt_storage *plan, brt_buffer *buffer, brt_error *error)
{
    /* The name is copied, as the stream may outlive the library that declared it. */
    size_t name_size = strlen(plan->name) + 1;
    brt_storage *storage = malloc(sizeof *storage + name_size);
    if (!storage) {
        brt_buffer_release(buffer);
        brt_describe(error, "out of memory");
        return NULL;
    }
    *storage = *plan;
    storage->name = memcpy(storage + 1, plan->name, name_size);
    storage->buffer = buffer;

    brt_box whole = {0};
    memcpy(whole.extent, plan->extent, sizeof whole.extent);
    brt_window *stream = open_window(storage, &whole, error);
    if (!stream)
        destroy_storage(storage);
    return stream;
}

brt_window *brt_stream_create(const brt_storage *plan, const void *contents, brt_error *error)
{
    brt_device *device = brt_default_device(error);
    if (!device)
        return NULL;
    size_t bytes = brt_storage_bytes(plan);
    brt_buffer *buffer = contents ? brt_buffer_create(device, bytes, contents, error)
                                  : brt_buffer_promise(device, bytes, error);
    return buffer ? brt_stream_adopt(plan, buffer, error) : NULL;
}

brt_stream brt_declare_with(brt_site site, const char *name, brt_type type, int rank,
                            const long long *extents, brt_stream_maker *make, void *source)
{
    brt_error error;
    brt_storage plan;
    brt_window *stream = NULL;
    if (brt_storage_plan(&plan, name, type, rank, extents, &error))
        stream = make(&plan, source, &error);
    brt_stream handle = stream ? brt_issue(stream, &error) : NULL;
    if (!handle)
        brt_report(site, &error, "stream '%s'", name);
    return handle;
}

static brt_window *create_blank(brt_storage *plan, void *unused, brt_error *error)
{
    (void)unused;
    return brt_stream_create(plan, NULL, error);
}

brt_stream brt_declare(brt_site site, const char *name, brt_type type, int rank,
                       const long long *extents)
{
    return brt_declare_with(site, name, type, rank, extents, create_blank, NULL);
}

brt_stream brt_lay_out(brt_site site, brt_stream handle, brt_layout layout)
{
    brt_window *stream BRT_BORROWED = brt_try_borrowing(handle);
    brt_error error;
    if (!stream || brt_find_leaves(&stream->leaves, stream->storage->type, layout, &error))
        return handle;
    brt_report(site, &error, "stream '%s'", stream->storage->name);
    brt_release_at(site, handle);
    return NULL;
}

static bool narrow_box(brt_box *box, brt_window *parent, int rank, const long long *low,
                       const long long *high, brt_error *error)
{
    if (rank < parent->storage->rank || rank > BRT_RANK)
        return BRT_FAIL(error, "corners of rank %d do not fit %s", rank,
                        brt_stream_label(parent).text);
    *box = parent->box;
    for (int d = 0; d < rank; d++) {
        if (low[d] < 0 || high[d] < low[d] || high[d] > (long long)box->extent[d])
            return BRT_FAIL(error, "%lld to %lld in %c is no range within %s", low[d], high[d],
                            "xyzw"[d], brt_stream_label(parent).text);
        box->origin[d] += (size_t)low[d];
        box->extent[d] = (size_t)(high[d] - low[d]);
    }
    return true;
}

brt_stream brt_domain(brt_site site, brt_stream whole, int rank, const long long *low,
                      const long long *high)
{
    brt_window *parent BRT_BORROWED = brt_borrow(site, whole, "domain", "stream");
    if (!parent)
        return NULL;
    brt_error error;
    brt_box box;
    brt_window *view = NULL;
    if (narrow_box(&box, parent, rank, low, high, &error))
        view = open_window(parent->storage, &box, &error);
    if (view) {
        view->is_view = true;
        view->leaves = parent->leaves;
    }
    brt_stream handle = view ? brt_issue(view, &error) : NULL;
    if (!handle)
        brt_report(site, &error, "domain of '%s'", parent->storage->name);
    return handle;
}

brt_window *brt_window_retain(brt_window *stream)
{
    atomic_fetch_add_explicit(&stream->references, 1, memory_order_relaxed);
    return stream;
}

void brt_window_release(brt_window *stream)
{
    if (!stream || atomic_fetch_sub_explicit(&stream->references, 1, memory_order_acq_rel) != 1)
        return;
    if (atomic_fetch_sub_explicit(&stream->storage->references, 1, memory_order_acq_rel) == 1)
        destroy_storage(stream->storage);
    free(stream);
    brt_report_late_failures();
}

bool brt_pinned_streams_overlap(brt_window *a, brt_window *b)
{
    brt_region x, y;
    brt_stream_locate(a, &x);
    brt_stream_locate(b, &y);
    bool is_one_grid = x.buffer->origin.offset == y.buffer->origin.offset &&
                       x.element_size == y.element_size &&
                       brt_same(a->storage->extent, b->storage->extent);
    return !brt_regions_are_apart(&x, &y) && (!is_one_grid || brt_boxes_overlap(&a->box, &b->box));
}

float4 brt_size(brt_site site, brt_stream handle)
{
    brt_window *stream BRT_BORROWED = brt_borrow(site, handle, "streamSize", "stream");
    float lanes[BRT_RANK] = {0};
    for (int d = 0; stream && d < stream->storage->rank; d++) {
        lanes[d] = (float)stream->box.extent[d];
        if ((size_t)lanes[d] != stream->box.extent[d]) {
            brt_error error;
            brt_describe(&error,
                         "a float cannot hold the extent %zu; use streamExtent or streamCount",
                         stream->box.extent[d]);
            brt_report(site, &error, "streamSize of '%s'", stream->storage->name);
            return (float4){0};
        }
    }
    return (float4){lanes[0], lanes[1], lanes[2], lanes[3]};
}

long long brt_extent(brt_site site, brt_stream handle, int dimension)
{
    brt_window *stream BRT_BORROWED = brt_borrow(site, handle, "streamExtent", "stream");
    if (!stream)
        return 0;
    if (dimension >= 0 && dimension < BRT_RANK)
        return (long long)stream->box.extent[dimension];
    brt_error error;
    brt_describe(&error, "dimension %d is not one of 0 to %d", dimension, BRT_RANK - 1);
    brt_report(site, &error, "streamExtent of '%s'", stream->storage->name);
    return 0;
}

long long brt_count(brt_site site, brt_stream handle)
{
    brt_window *stream BRT_BORROWED = brt_borrow(site, handle, "streamCount", "stream");
    if (!stream)
        return 0;
    return (long long)brt_volume(stream->box.extent);
}

long long brt_pushed(brt_site site, brt_stream handle)
{
    brt_window *stream BRT_BORROWED = brt_borrow(site, handle, "streamPushed", "stream");
    return stream ? (long long)(brt_volume(stream->box.extent) - brt_padding_of(stream)) : 0;
}
