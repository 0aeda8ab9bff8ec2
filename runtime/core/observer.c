/* Turns a backend's work into events. Each piece of work is waited for, so that its time is the
 * device's and not the queue's. */
#include "core/observer.h"

#include "core/clock.h"
#include "core/pushing.h"
#include "core/setting.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool profiles, traces;
static brt_device *observed;
static const brt_backend *real;
static double origin;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* The work that this thread has under way. */
static _Thread_local double started, build_seconds;
static _Thread_local bool is_launching;

static void publish(const brt_event *event)
{
    pthread_mutex_lock(&lock);
    if (profiles)
        brt_profile_add(event);
    if (traces)
        brt_trace_add(event);
    pthread_mutex_unlock(&lock);
}

static void begin(void)
{
    build_seconds = 0;
    started = brt_seconds();
}

static bool end(brt_event event, brt_error *error)
{
    if (!real->finish(observed, error))
        return false;
    event.seconds = brt_seconds() - started;
    event.start = started - origin;
    event.build_seconds = build_seconds;
    publish(&event);
    return true;
}

void brt_observe_build(double start)
{
    if (!observed)
        return;
    double seconds = brt_seconds() - start;
    build_seconds += seconds;
    publish(&(brt_event){"runtime", "build", .start = start - origin, .seconds = seconds});
}

static bool end_transfer(const char *name, size_t bytes, brt_error *error)
{
    return end((brt_event){"transfer", name, .bytes = bytes}, error);
}

/* A buffer that a launch makes for its own arguments is a part of that launch. */
static bool allocate(brt_buffer *buffer, const void *contents, brt_error *error)
{
    if (!contents || is_launching)
        return real->allocate(buffer, contents, error);
    begin();
    if (!real->allocate(buffer, contents, error))
        return false;
    if (end_transfer("host to stream", buffer->bytes, error))
        return true;
    real->release(buffer);
    return false;
}

static bool upload(const brt_region *target, const void *source, brt_error *error)
{
    begin();
    return real->upload(target, source, error) &&
           end_transfer("host to stream", brt_region_bytes(target), error);
}

static bool download(void *target, const brt_region *source, brt_error *error)
{
    begin();
    return real->download(target, source, error) &&
           end_transfer("stream to host", brt_region_bytes(source), error);
}

static bool copy(const brt_region *target, const brt_region *source, brt_error *error)
{
    begin();
    return real->copy(target, source, error) &&
           end_transfer("stream to stream", brt_region_bytes(source), error);
}

static bool fill(const brt_region *target, const void *element, brt_error *error)
{
    bool is_zero = *(const char *)element == 0 && brt_has_period(element, target->element_size, 1);
    begin();
    return real->fill(target, element, error) &&
           end_transfer(is_zero ? "zeros to stream" : "value to stream", brt_region_bytes(target),
                        error);
}

static bool is_read(const brt_parameter *parameter)
{
    return brt_is_input(parameter->role) || parameter->role == BRT_ROLE_GATHER;
}

/* Whether an earlier argument of the launch reads the same memory. */
static bool is_read_earlier(const brt_record *const *steps, int step, int index)
{
    const brt_region *region = &steps[step]->bindings[index].region;
    for (int s = 0; s <= step; s++)
        for (int i = 0; i < (s < step ? steps[s]->binding_count : index); i++) {
            const brt_region *other = &steps[s]->bindings[i].region;
            if (is_read(&steps[s]->kernel->parameters[i]) && other->buffer == region->buffer &&
                other->offset == region->offset && brt_same(other->extent, region->extent))
                return true;
        }
    return false;
}

/* What a launch must read and write through one argument. Fused values never reach memory. */
static size_t traffic(const brt_record *const *steps, int count, int step, int index)
{
    const brt_record *record = steps[step];
    const brt_parameter *parameter = &record->kernel->parameters[index];
    const brt_binding *binding = &record->bindings[index];
    if (!binding->region.buffer || binding->producer ||
        (is_read(parameter) ? is_read_earlier(steps, step, index) : step < count - 1))
        return 0;
    if (record->pushing && parameter->role == BRT_ROLE_OUTPUT)
        return brt_pushed_bytes(record->pushing);
    size_t bytes = brt_region_bytes(&binding->region);
    if (!brt_is_streamed(parameter->role))
        return bytes;
    bytes = brt_min(bytes, brt_volume(record->range.extent) * binding->region.element_size);
    return brt_keeps_old(parameter) ? 2 * bytes : bytes;
}

static bool end_launch(const brt_record *record, brt_error *error)
{
    const brt_record *steps[BRT_MOST_STEPS];
    int count = brt_list_steps(record, steps);
    char name[1024] = "";
    brt_event event = {count > 1 ? "fused" : "kernel", name, .site = record->site};
    for (int step = 0; step < count; step++) {
        size_t used = strlen(name);
        snprintf(name + used, sizeof name - used, "%s%s", step ? " + " : "",
                 steps[step]->kernel->name);
        for (int i = 0; i < steps[step]->binding_count; i++)
            event.bytes += traffic(steps, count, step, i);
    }
    return end(event, error);
}

static bool map(const brt_record *record, brt_error *error)
{
    begin();
    is_launching = true;
    bool done = real->map(record, error);
    is_launching = false;
    return done && end_launch(record, error);
}

static bool push(const brt_record *record, brt_error *error)
{
    begin();
    is_launching = true;
    bool done = real->push(record, error);
    is_launching = false;
    return done && end_launch(record, error);
}

/* The steps of one reduction are one event. */
static bool reduce(const brt_record *record, const brt_reduction_step *step, brt_error *error)
{
    const brt_binding *input = &record->bindings[brt_find_input(record->kernel)];
    const brt_binding *target = &record->bindings[brt_find_role(record->kernel, BRT_ROLE_REDUCE)];
    size_t results = step->outer * step->inner;
    bool is_last = results == (target->host ? 1 : brt_volume(target->region.extent));
    if (results * step->length == brt_volume(input->region.extent))
        begin();
    is_launching = true;
    bool done = real->reduce(record, step, error);
    is_launching = false;
    return done && (!is_last || end_launch(record, error));
}

static bool scan(const brt_record *record, const brt_scan *work, brt_error *error)
{
    char name[1024];
    snprintf(name, sizeof name, "scan of %s", record->kernel->name);
    brt_event event = {"kernel", name, .site = record->site,
                       .bytes = 2 * work->rows * work->length * work->element_size};
    begin();
    is_launching = true;
    bool done = real->scan(record, work, error);
    is_launching = false;
    return done && end(event, error);
}

static bool sort(const brt_sorting *sorting, brt_error *error)
{
    brt_event event = {
        "runtime", brt_sort_name(sorting->values.buffer), sorting->site,
        .bytes = 2 * (brt_region_bytes(&sorting->keys) + brt_region_bytes(&sorting->values))};
    begin();
    return real->sort(sorting, error) && end(event, error);
}

/* Another thread may have held the lock. */
static void forked(brt_device *device)
{
    pthread_mutex_init(&lock, NULL);
    origin = brt_seconds();
    brt_profile_forked();
    brt_trace_forked();
    real->forked(device);
}

bool brt_choose_observers(brt_error *error)
{
    if (!brt_read_switch("BRT_PROFILE", &profiles, error))
        return false;
    /* A set-user-ID program must not write where its caller says. */
    const char *path = secure_getenv("BRT_TRACE");
    traces = path && *path;
    return !traces || brt_trace_open(path, error);
}

void brt_observe(brt_device *device)
{
    static brt_backend timed;
    if (!profiles && !traces)
        return;
    real = device->backend;
    timed = *real;
    timed.allocate = allocate;
    timed.upload = upload;
    timed.download = download;
    timed.copy = copy;
    timed.fill = fill;
    timed.map = map;
    timed.reduce = reduce;
    timed.scan = scan;
    timed.push = push;
    timed.sort = sort;
    timed.forked = forked;
    device->backend = &timed;
    observed = device;
    origin = brt_seconds();
}

/* Runs after the exit handlers, which may still call kernels. */
__attribute__((destructor)) static void conclude(void)
{
    if (!profiles && !traces)
        return;
    pthread_mutex_lock(&lock);
    if (profiles && observed)
        brt_profile_print(observed, brt_seconds() - origin);
    brt_trace_close();
    pthread_mutex_unlock(&lock);
}
