/* BRT_CHECK=compare. Each call also runs on the other backend, on copies of its arguments. Both so
 * start from the same values, and rounding does not pile up from call to call. */
#include "calls/debug.h"
#include "core/device.h"

#include <brook/private/cxx.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static _Atomic(brt_device *) other_device;
static brt_error opening_error;

static void enter_child(void)
{
    brt_device_forked(atomic_load(&other_device));
}

static void open_other_device(void)
{
    bool is_on_cpu = strcmp(brt_runtime_name(), "cpu") == 0;
    atomic_store(&other_device, brt_open_backend(is_on_cpu ? "ocl" : "cpu", &opening_error));
    pthread_atfork(NULL, NULL, enter_child);
}

brt_device *brt_other_device(brt_error *error)
{
    static pthread_once_t opened = PTHREAD_ONCE_INIT;
    pthread_once(&opened, open_other_device);
    if (!atomic_load(&other_device))
        brt_describe(error, "BRT_CHECK=compare needs both backends: %s", opening_error.text);
    return atomic_load(&other_device);
}

static bool is_floating(brt_scalar scalar)
{
    return scalar == BRT_FLOAT || scalar == BRT_DOUBLE;
}

static long double mean_magnitude(const brt_lanes *lanes)
{
    long double sum = 0;
    size_t count = 0;
    for (brt_lane lane = {0}; brt_next_lane(lanes, &lane);)
        if (is_floating(lane.scalar) && isfinite(lane.value)) {
            sum += __builtin_fabsl(lane.value);
            count++;
        }
    return count ? sum / (long double)count : 0;
}

/* A small value may be what is left of larger ones, so the error is taken relative to `scale` too.
 */
static bool agree(brt_scalar scalar, long double a, long double b, long double scale)
{
    if (a == b || (isnan(a) && isnan(b)))
        return true;
    long double difference = __builtin_fabsl(a - b);
    if (scalar == BRT_FIXED || scalar == BRT_SHORTFIXED)
        return difference < 1.5L / (scalar == BRT_FIXED ? UINT8_MAX : UINT16_MAX);
    long double tolerance = scalar == BRT_FLOAT ? 1e-4L : 1e-11L;
    return is_floating(scalar) && isfinite(difference) &&
           (difference <= tolerance * __builtin_fabsl(a) || difference <= tolerance * scale);
}

static bool describe_difference(brt_inquiry *self, int argument, const brt_lane lanes[2])
{
    const brt_parameter *parameter = &self->request->kernel->parameters[argument];
    brt_window *stream = self->request->arguments[argument].stream;
    char where[512] = "", part[48] = "";
    if (stream)
        snprintf(where, sizeof where, " (stream '%s' %s) at element %s", stream->storage->name,
                 brt_stream_label(stream).text,
                 brt_element_label(stream->storage->rank, stream->box.extent, lanes->element).text);
    if (parameter->type.scalar == BRT_STRUCT)
        snprintf(part, sizeof part, ", byte %zu", lanes->offset % parameter->type.size);
    else if (brt_lane_count(parameter->type) > 1)
        snprintf(part, sizeof part, ", lane %c", "xyzw"[lanes->index]);
    int digits = lanes->scalar == BRT_DOUBLE ? 17 : lanes->scalar >= BRT_FIXED ? 9 : 20;
    return BRT_FAIL(&self->error, "'%s'%s%s is %.*Lg on %s, but %.*Lg on %s", parameter->name,
                    where, part, digits, lanes[0].value, brt_runtime_name(), digits, lanes[1].value,
                    atomic_load(&other_device)->backend->name);
}

static bool compare_lanes(brt_inquiry *self, int argument, const brt_lanes results[2],
                          long double least_scale)
{
    if (results[0].count != results[1].count)
        return BRT_FAIL(&self->error, "vout '%s' gets %zu elements on %s, but %zu on %s",
                        self->request->kernel->parameters[argument].name, results[0].count,
                        brt_runtime_name(), results[1].count,
                        atomic_load(&other_device)->backend->name);
    long double scale = mean_magnitude(&results[0]);
    scale = scale > least_scale ? scale : least_scale;
    brt_lane lanes[2] = {{0}, {0}};
    while (brt_next_lane(&results[0], &lanes[0]) && brt_next_lane(&results[1], &lanes[1]))
        if (!agree(lanes->scalar, lanes[0].value, lanes[1].value, scale))
            return describe_difference(self, argument, lanes);
    return true;
}

/* A sum that cancels has an error that grows with its terms, and with the root of their number. */
static bool find_reduction_scale(brt_inquiry *self, const brt_request *twin,
                                 const brt_lanes *target, long double *scale)
{
    brt_lanes input;
    if (!brt_copy_lanes(&input, twin, brt_find_input(twin->kernel), &self->error))
        return false;
    *scale = mean_magnitude(&input);
    size_t terms = twin->scans ? self->launch[0] : input.count / brt_max(target->count, 1);
    for (; terms >= 4; terms /= 4)
        *scale *= 2;
    free(input.bytes);
    return true;
}

static bool compare_results(brt_inquiry *self, const brt_request *twin, int argument)
{
    brt_lanes results[2] = {{0}, {0}};
    long double scale = 0;
    bool agrees =
        brt_copy_lanes(&results[0], self->request, argument, &self->error) &&
        brt_copy_lanes(&results[1], twin, argument, &self->error) &&
        (!brt_is_reduction(twin->kernel) || find_reduction_scale(self, twin, results, &scale)) &&
        compare_lanes(self, argument, results, scale);
    free(results[0].bytes);
    free(results[1].bytes);
    if (!agrees)
        brt_report(self->request->site, &self->error, "kernel '%s'", twin->kernel->name);
    return agrees;
}

static bool copy_argument(brt_inquiry *self, int index, brt_given *copy)
{
    const brt_parameter *parameter = &self->request->kernel->parameters[index];
    brt_given argument = self->request->arguments[index];
    if (argument.stream) {
        copy->stream = brt_stream_clone(argument.stream, atomic_load(&other_device), &self->error);
        return copy->stream || brt_give_up(self);
    }
    copy->host = parameter->role == BRT_ROLE_REDUCE ? malloc(parameter->type.size) : argument.host;
    if (!copy->host)
        brt_describe(&self->error, "out of memory");
    return copy->host || brt_give_up(self);
}

bool brt_submit_comparing(brt_inquiry *self)
{
    if (!brt_other_device(&self->error))
        return brt_give_up(self);
    const brt_kernel *kernel = self->request->kernel;
    if ((kernel->pusher ? kernel->pusher : brt_form_for(self->request))->flags & BRT_KERNEL_RACES)
        return brt_submit_plainly(self->request);
    int count = brt_argument_count(kernel);
    brt_given copies[count];
    memset(copies, 0, sizeof copies);
    brt_request twin = *self->request;
    twin.arguments = copies;

    bool passed = true;
    for (int i = 0; passed && i < count; i++)
        passed = copy_argument(self, i, &copies[i]);
    passed = passed && brt_submit_plainly(self->request) && brt_submit_plainly(&twin);
    for (int i = 0; passed && i < count; i++)
        passed = !brt_is_written(kernel->parameters[i].role) || compare_results(self, &twin, i);
    for (int i = 0; i < count; i++) {
        brt_window_release(copies[i].stream);
        if (kernel->parameters[i].role == BRT_ROLE_REDUCE)
            free(copies[i].host);
    }
    return passed;
}
