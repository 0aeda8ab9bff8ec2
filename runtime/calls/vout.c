/* A kernel that pushes is a compaction in three steps, all on the device: its counter counts each
 * element's pushes, a scan turns the counts into starting places, and its pusher stores the values
 * there. Only the totals visit the host, which needs them to size the results. */
#include "calls/calls.h"
#include "core/backend.h"
#include "core/padding.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One vout parameter. */
typedef struct outlet {
    int parameter;
    brt_window *stream; /* the caller's */
    brt_window *places; /* one for each position: first its count, then its start */
    brt_window *values; /* of rank 1, until it takes the place of the caller's */
    size_t extent[BRT_RANK];
    size_t padding;
} outlet;

typedef struct compaction {
    const brt_request *request;
    size_t launch[BRT_RANK];
    size_t idle; /* the last positions, at which an input holds padding */
    outlet *outlets;
    int outlet_count;
    brt_error error;
    bool is_reported; /* brt_submit reports its own errors */
} compaction;

static bool check_outlet(compaction *self, const outlet *out)
{
    const char *name = self->request->kernel->parameters[out->parameter].name;
    const brt_storage *storage = out->stream->storage;
    if (out->stream->is_view || storage->pinned)
        return BRT_FAIL(&self->error, "vout '%s' (stream '%s') %s, so it cannot change its size",
                        name, storage->name,
                        storage->pinned ? "shares its memory with the program" : "is a domain");
    for (const outlet *earlier = self->outlets; earlier < out; earlier++)
        if (earlier->stream == out->stream)
            return BRT_FAIL(&self->error, "stream '%s' is given to two vouts", storage->name);
    return true;
}

static bool plan(compaction *self)
{
    const brt_request *request = self->request;
    int shaper = brt_check(request, &self->error);
    if (shaper < 0)
        return false;
    brt_launch_extent(self->launch, request, shaper);
    self->idle = brt_padding_of_launch(request, shaper);

    for (int i = 0; i < request->kernel->parameter_count; i++) {
        if (request->kernel->parameters[i].role != BRT_ROLE_VOUT)
            continue;
        outlet *out = &self->outlets[self->outlet_count++];
        *out = (outlet){.parameter = i, .stream = request->arguments[i].stream};
        if (!check_outlet(self, out))
            return false;
    }
    return true;
}

static brt_window *create(const outlet *out, brt_type type, const size_t extent[BRT_RANK],
                          brt_error *error)
{
    const brt_storage *storage = out->stream->storage;
    return brt_scratch_stream(storage->buffer->device, storage->name, type, extent, NULL, error);
}

/* Runs the counter or the pusher. */
static bool submit(compaction *self, const brt_kernel *kernel)
{
    brt_request request = *self->request;
    int count = request.kernel->parameter_count;
    bool pushes = kernel == request.kernel->pusher;
    brt_given arguments[kernel->parameter_count];
    memcpy(arguments, request.arguments, (size_t)count * sizeof *arguments);
    for (int i = 0; i < self->outlet_count; i++) {
        const outlet *out = &self->outlets[i];
        arguments[pushes ? count + i : out->parameter] = (brt_given){out->places, NULL};
        if (pushes)
            arguments[out->parameter].stream = out->values;
    }
    request.kernel = kernel;
    request.arguments = arguments;
    self->is_reported = !brt_submit_map(&request);
    return !self->is_reported;
}

/* The padding of an input pushes nothing, since the pusher is not run there. */
static bool discount_padding(compaction *self, brt_window *places)
{
    places->storage->padding = 0; /* the counter may have taken it from an output's old value */
    brt_window tail = brt_row_of(places, brt_volume(self->launch) - self->idle, self->idle);
    return brt_stream_fill(&tail, &(unsigned){0}, self->request->kernel->name, self->request->site,
                           &self->error);
}

static bool count_pushes(compaction *self)
{
    for (outlet *out = self->outlets; out < self->outlets + self->outlet_count; out++) {
        out->places = create(out, BRT_TYPE_OF(uint), self->launch, &self->error);
        if (!out->places)
            return false;
    }
    return submit(self, self->request->kernel->counter);
}

/* Only the slowest extent follows the total; the others are the launch's. */
static void choose_extent(outlet *out, const size_t launch[BRT_RANK], size_t total)
{
    int slowest = out->stream->storage->rank - 1;
    for (int d = 0; d < BRT_RANK; d++)
        out->extent[d] = d < slowest ? launch[d] : 1;
    out->extent[slowest] = total > 0 ? brt_divide_up(total, brt_volume(out->extent)) : 0;
}

static void fill_padding(void *lanes, brt_type type, size_t count)
{
    if (type.scalar == BRT_FLOAT)
        for (size_t i = 0; i < count * brt_lane_count(type); i++)
            ((float *)lanes)[i] = INFINITY;
    else if (type.scalar == BRT_DOUBLE)
        for (size_t i = 0; i < count * brt_lane_count(type); i++)
            ((double *)lanes)[i] = INFINITY;
}

/* Pushes fill the elements before `total`, and this the rest, so no zeros need be stored. */
static bool pad(brt_window *values, size_t total, brt_error *error)
{
    if (!brt_buffer_overwrite(values->storage->buffer, error))
        return false;
    brt_type type = values->storage->type;
    size_t count = values->box.extent[0] - total;
    if (count == 0)
        return true;
    void *padding = calloc(count, type.size);
    if (!padding)
        return BRT_FAIL(error, "out of memory");
    fill_padding(padding, type, count);
    brt_window tail = brt_row_of(values, total, count);
    bool done = brt_stream_upload((brt_site){0}, &tail, padding, error);
    free(padding);
    return done;
}

static bool make_room(compaction *self, outlet *out)
{
    unsigned total;
    if (!discount_padding(self, out->places) || !brt_find_places(out->places, &total, &self->error))
        return false;
    choose_extent(out, self->launch, total);
    size_t room = brt_volume(out->extent);
    if (room > INT_MAX)
        return BRT_FAIL(&self->error, "vout '%s' gets 2^31 elements or more",
                        self->request->kernel->parameters[out->parameter].name);
    out->padding = room - total;
    out->values = create(out, out->stream->storage->type, (size_t[]){room, 1, 1, 1}, &self->error);
    return out->values && pad(out->values, total, &self->error);
}

/* The caller's handle takes the new storage. Domains of the old one keep that. */
static void deliver(const outlet *out)
{
    brt_storage *fresh = out->values->storage, *old = out->stream->storage;
    fresh->rank = old->rank;
    fresh->padding = out->padding;
    memcpy(fresh->extent, out->extent, sizeof fresh->extent);
    brt_dense_pitches(fresh->pitch, fresh->extent);
    memcpy(out->stream->box.extent, out->extent, sizeof out->extent);
    out->stream->storage = fresh;
    out->values->storage = old;
}

static bool compact(compaction *self)
{
    if (!count_pushes(self))
        return false;
    for (int i = 0; i < self->outlet_count; i++)
        if (!make_room(self, &self->outlets[i]))
            return false;
    if (!submit(self, self->request->kernel->pusher))
        return false;
    for (int i = 0; i < self->outlet_count; i++)
        deliver(&self->outlets[i]);
    return true;
}

bool brt_submit_vout(const brt_request *request)
{
    outlet outlets[request->kernel->parameter_count];
    compaction self = {.request = request, .outlets = outlets};
    bool is_planned = plan(&self), done = is_planned && compact(&self);
    if (is_planned && !done)
        brt_spoil_outputs(request);
    for (int i = 0; i < self.outlet_count; i++) {
        brt_window_release(outlets[i].places);
        brt_window_release(outlets[i].values);
    }
    if (!done && !self.is_reported)
        brt_report(request->site, &self.error, "kernel '%s'", request->kernel->name);
    return done;
}
