/* streamSort and streamSortBy: checks the streams, says how their keys are ordered, and readies
 * them for the backend. */
#include "calls/debug.h"
#include "calls/operator.h"
#include "core/backend.h"
#include "core/checking.h"
#include "core/handle.h"
#include "core/padding.h"

#include <brook/private/cxx.h>
#include <stdlib.h>

enum { KEYS, VALUES, MOST_STREAMS };

static const char *const roles[MOST_STREAMS] = {"key stream", "value stream"};

typedef struct sort_call {
    brt_site site;
    brt_window *streams[MOST_STREAMS];
    int count;
} sort_call;

static brt_key_order order_of(brt_type type)
{
    uint64_t sign = (uint64_t)1 << (8 * type.size - 1);
    switch (type.scalar) {
    case BRT_FLOAT:
        return (brt_key_order){sign, BRT_FLOAT_INFINITY};
    case BRT_DOUBLE:
        return (brt_key_order){sign, BRT_DOUBLE_INFINITY};
    case BRT_CHAR:
    case BRT_SHORT:
    case BRT_INT:
    case BRT_LONG:
        return (brt_key_order){sign, 0};
    default:
        return (brt_key_order){0, 0};
    }
}

static bool check_stream(brt_window *stream, const char *role, brt_error *error)
{
    const size_t *extent = stream->box.extent;
    if (!brt_same(extent, (size_t[]){extent[0], 1, 1, 1}))
        return BRT_FAIL(error, "%s '%s' %s is not of rank 1", role, stream->storage->name,
                        brt_stream_label(stream).text);
    return brt_check_written(role, stream, error);
}

static bool check(const sort_call *self, brt_error *error)
{
    for (int i = 0; i < self->count; i++)
        if (!check_stream(self->streams[i], roles[i], error))
            return false;
    brt_window *keys = self->streams[KEYS], *values = self->streams[VALUES];
    brt_type type = keys->storage->type;
    if (type.size != brt_scalar_size(type.scalar))
        return BRT_FAIL(error, "key stream '%s' holds %s, but a key must be one number",
                        keys->storage->name, brt_type_label(type).text);
    if (!values)
        return true;
    if (keys->box.extent[0] != values->box.extent[0])
        return BRT_FAIL(error, "value stream '%s' %s differs in length from key stream '%s' %s",
                        values->storage->name, brt_stream_label(values).text, keys->storage->name,
                        brt_stream_label(keys).text);
    if (brt_streams_overlap(keys, values))
        return BRT_FAIL(error, "key stream '%s' and value stream '%s' overlap", keys->storage->name,
                        values->storage->name);
    return true;
}

/* A deferred call that fills a stream may fail only now. */
static bool check_contents(const sort_call *self, brt_error *error)
{
    for (int i = 0; i < self->count; i++)
        brt_stream_store(self->streams[i]);
    brt_report_late_failures();
    for (int i = 0; i < self->count; i++)
        if (!brt_stream_check_readable(self->streams[i], error))
            return false;
    return true;
}

static bool provide(brt_window *stream, brt_region *region, brt_region *spare, brt_error *error)
{
    if (!brt_stream_realize(stream, error))
        return false;
    brt_stream_locate(stream, region);
    *spare = brt_dense_region(region->element_size, region->extent);
    return brt_region_allocate(spare, region->buffer->device, NULL, error);
}

static bool run(const sort_call *self, brt_error *error)
{
    brt_window *keys = self->streams[KEYS], *values = self->streams[VALUES];
    brt_sorting sorting = {.site = self->site, .order = order_of(keys->storage->type)};
    bool done = provide(keys, &sorting.keys, &sorting.spare_keys, error) &&
                (!values || provide(values, &sorting.values, &sorting.spare_values, error)) &&
                sorting.keys.buffer->device->backend->sort(&sorting, error);
    brt_buffer_release(sorting.spare_keys.buffer);
    brt_buffer_release(sorting.spare_values.buffer);
    for (int i = 0; !done && i < self->count; i++)
        brt_stream_spoil(self->streams[i], brt_sort_name(values), self->site);
    return done;
}

/* A sort has one right answer, to the last bit. */
static bool compare(brt_window *own, brt_window *twin, const char *role, brt_error *error)
{
    size_t size = own->storage->type.size, count = own->box.extent[0], same = 0;
    char *ours = brt_host_copy(own, error), *theirs = ours ? brt_host_copy(twin, error) : NULL;
    while (theirs && same < count && memcmp(ours + same * size, theirs + same * size, size) == 0)
        same++;
    if (theirs && same < count)
        brt_describe(error, "%s '%s' %s differs at element %zu between %s and %s", role,
                     own->storage->name, brt_stream_label(own).text, same, brt_runtime_name(),
                     twin->storage->buffer->device->backend->name);
    free(ours);
    free(theirs);
    return same == count;
}

static bool run_on_both_backends(const sort_call *self, brt_error *error)
{
    brt_device *other = brt_other_device(error);
    sort_call twin = {.site = self->site, .count = self->count};
    bool passed = other;
    for (int i = 0; passed && i < self->count; i++) {
        twin.streams[i] = brt_stream_clone(self->streams[i], other, error);
        passed = twin.streams[i];
    }
    passed = passed && run(self, error) && run(&twin, error);
    for (int i = 0; i < self->count; i++) {
        passed = passed && compare(self->streams[i], twin.streams[i], roles[i], error);
        brt_window_release(twin.streams[i]);
    }
    return passed;
}

static bool sort(const sort_call *self, brt_error *error)
{
    if (!check(self, error) || !check_contents(self, error))
        return false;
    size_t padding = 0;
    for (int i = 0; i < self->count; i++)
        padding = brt_max(padding, brt_padding_of(self->streams[i]));
    sort_call data = *self;
    brt_window rows[MOST_STREAMS];
    for (int i = 0; i < self->count; i++) {
        rows[i] = (brt_window){.storage = self->streams[i]->storage, .box = self->streams[i]->box};
        rows[i].box.extent[0] -= padding;
        data.streams[i] = &rows[i];
    }
    if (data.streams[KEYS]->box.extent[0] < 2)
        return true;
    brt_tidy_recipes();
    return brt_checking == BRT_CHECK_COMPARE ? run_on_both_backends(&data, error)
                                             : run(&data, error);
}

static void perform(const sort_call *self)
{
    brt_error error;
    if (!sort(self, &error))
        brt_report(self->site, &error, "%s", brt_sort_name(self->count > VALUES));
}

void brt_sort(brt_site site, brt_stream key_handle)
{
    brt_window *keys BRT_BORROWED = brt_borrow(site, key_handle, "streamSort", roles[KEYS]);
    if (keys)
        perform(&(sort_call){site, {keys}, 1});
}

void brt_sort_by(brt_site site, brt_stream key_handle, brt_stream value_handle)
{
    brt_window *keys BRT_BORROWED = brt_borrow(site, key_handle, "streamSortBy", roles[KEYS]);
    brt_window *values BRT_BORROWED =
        keys ? brt_borrow(site, value_handle, "streamSortBy", roles[VALUES]) : NULL;
    if (values)
        perform(&(sort_call){site, {keys, values}, 2});
}
