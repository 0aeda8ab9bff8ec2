/* A kernel that pushes takes one launch if it has a stager, into streams with room for as much as
 * it is likely to push. Otherwise, or if it pushes more, it takes three steps: its counter counts
 * each element's pushes, a scan turns the counts into starting places, and its pusher stores the
 * values there. Only the totals visit the host, which needs them to size the results. */
#include "calls/calls.h"
#include "core/backend.h"
#include "core/padding.h"
#include "core/pushing.h"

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

static bool count_and_push(compaction *self)
{
    if (!count_pushes(self))
        return false;
    for (int i = 0; i < self->outlet_count; i++)
        if (!make_room(self, &self->outlets[i]))
            return false;
    return submit(self, self->request->kernel->pusher);
}

/* A whole number of launches, so that the same size serves call after call: two, or what the stream
 * holds now and some more. It is no error if that cannot be had. */
static bool guess_room(const compaction *self, outlet *out, brt_outlet *guess)
{
    size_t positions = brt_volume(self->launch);
    size_t each = brt_min((size_t)guess->shelf.capacity,
                          brt_max(brt_volume(out->stream->box.extent) / positions + 1, 2));
    brt_error ignored;
    if (positions > INT_MAX / each)
        return false;
    out->values =
        create(out, out->stream->storage->type, (size_t[]){each * positions, 1, 1, 1}, &ignored);
    if (!out->values || !brt_buffer_overwrite(out->values->storage->buffer, &ignored))
        return false;
    brt_stream_locate(out->values, &guess->target);
    return true;
}

static bool submit_stager(compaction *self, brt_pushing *pushing)
{
    static char unused;
    brt_request request = *self->request;
    int count = request.kernel->parameter_count;
    request.kernel = request.kernel->stager;
    brt_given arguments[count + 1];
    memcpy(arguments, request.arguments, (size_t)count * sizeof *arguments);
    for (int i = 0; i < self->outlet_count; i++)
        arguments[self->outlets[i].parameter] = (brt_given){NULL, &unused};
    brt_type type = request.kernel->parameters[count].type;
    arguments[count] = (brt_given){create(self->outlets, type, self->launch, &self->error), NULL};
    request.arguments = arguments;
    request.pushing = pushing;
    bool done = arguments[count].stream && brt_perform(&request, &self->error);
    brt_window_release(arguments[count].stream);
    return done;
}

/* The values stay where they are, unless that would waste most of much memory. */
static bool trim(compaction *self, outlet *out, const brt_outlet *pushed)
{
    enum { MOST_WASTE = 4, LEAST_TRIMMED_BYTES = 64 << 10 };
    choose_extent(out, self->launch, pushed->total);
    brt_region kept = pushed->target;
    size_t room = brt_volume(out->extent);
    out->padding = room - pushed->total;
    out->values->box.extent[0] = room;
    if (room < pushed->target.extent[0] / MOST_WASTE && kept.buffer->bytes >= LEAST_TRIMMED_BYTES) {
        kept.extent[0] = brt_max(room, 1);
        if (!brt_region_snapshot(&kept, &self->error))
            return false;
        out->values->storage->buffer = kept.buffer;
    }
    return pad(out->values, pushed->total, &self->error);
}

typedef enum outcome { FAILED, PUSHED, NOT_PUSHED } outcome;

/* A kernel that keeps overflowing tries ever more seldom. Kernels may share one of these, which
 * changes only their speed. */
typedef struct history {
    atomic_uint overflows, waits;
} history;

static history *history_of(const brt_kernel *kernel)
{
    static history histories[64];
    return &histories[(uintptr_t)kernel / sizeof *kernel % (sizeof histories / sizeof *histories)];
}

static bool is_worth_trying(history *past)
{
    unsigned waits = past->waits;
    if (waits > 0)
        past->waits = waits - 1;
    return waits == 0;
}

static void remember(history *past, bool overflowed)
{
    enum { MOST_DOUBLINGS = 6 };
    unsigned before = past->overflows;
    past->waits = overflowed ? (1U << before) - 1 : 0;
    past->overflows = overflowed ? before + (before < MOST_DOUBLINGS) : 0;
}

static outcome push_in_one_launch(compaction *self)
{
    const brt_kernel *kernel = self->request->kernel;
    brt_outlet outlets[self->outlet_count];
    brt_pushing pushing = {brt_volume(self->launch) - self->idle, outlets, self->outlet_count,
                           false};
    if (!kernel->stager || self->request->range || pushing.positions == 0 ||
        !is_worth_trying(history_of(kernel)))
        return NOT_PUSHED;
    for (int i = 0; i < self->outlet_count; i++) {
        outlets[i] = (brt_outlet){.shelf = kernel->shelves[i]};
        if (!guess_room(self, &self->outlets[i], &outlets[i]))
            return NOT_PUSHED;
    }
    if (!submit_stager(self, &pushing))
        return FAILED;
    remember(history_of(kernel), pushing.overflows);
    for (int i = 0; !pushing.overflows && i < self->outlet_count; i++)
        if (!trim(self, &self->outlets[i], &outlets[i]))
            return FAILED;
    return pushing.overflows ? NOT_PUSHED : PUSHED;
}

static bool compact(compaction *self)
{
    outcome first_try = push_in_one_launch(self);
    for (int i = 0; first_try == NOT_PUSHED && i < self->outlet_count; i++) {
        brt_window_release(self->outlets[i].values);
        self->outlets[i].values = NULL;
    }
    if (first_try == FAILED || (first_try == NOT_PUSHED && !count_and_push(self)))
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
