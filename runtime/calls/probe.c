/* Runs a kernel's probes on the arguments of a call, and puts their notes into words. */
#include "calls/debug.h"

#include <stdio.h>
#include <stdlib.h>

static const size_t single[BRT_RANK] = {1, 1, 1, 1};

brt_window *brt_probe_stream(brt_inquiry *self, const brt_parameter *parameter,
                             const size_t extent[BRT_RANK], const void *contents)
{
    return brt_scratch_stream(self->shaper->storage->buffer->device, parameter->name,
                              parameter->type, extent, contents, &self->error);
}

/* What takes the place of a stream that the kernel writes, with a count of its own. */
static brt_window *stand_in(brt_inquiry *self, const brt_kernel *probe, int index)
{
    const brt_parameter *parameter = &self->request->kernel->parameters[index];
    brt_window *stream = self->request->arguments[index].stream;
    if (!brt_keeps_old(parameter))
        return brt_probe_stream(self, parameter, single, NULL);
    if (parameter->role == BRT_ROLE_SCATTER && probe->flags & BRT_KERNEL_REREADS)
        return brt_stream_clone(stream, stream->storage->buffer->device, &self->error);
    return brt_window_retain(stream);
}

bool brt_run_probe(brt_inquiry *self, const brt_kernel *probe, brt_window *const added[2])
{
    brt_request request = *self->request;
    const brt_parameter *parameters = request.kernel->parameters;
    int count = request.kernel->parameter_count;
    brt_given arguments[count + 2];
    bool is_ready = true;
    char unused = 0;
    for (int i = 0; i < count; i++) {
        arguments[i] = request.arguments[i];
        if (parameters[i].role == BRT_ROLE_VOUT) {
            arguments[i] = (brt_given){NULL, &unused};
        } else if (brt_is_written(parameters[i].role)) {
            arguments[i].stream = is_ready ? stand_in(self, probe, i) : NULL;
            is_ready = arguments[i].stream;
        }
    }
    for (int i = 0; i < 2; i++)
        arguments[count + i] = (brt_given){added[i], NULL};
    request.kernel = probe;
    request.arguments = arguments;
    bool done = is_ready ? brt_submit(&request) : brt_give_up(self);
    if (is_ready && !done)
        brt_spoil_outputs(self->request);
    for (int i = 0; i < count; i++)
        if (brt_is_written(parameters[i].role))
            brt_window_release(arguments[i].stream);
    return done;
}

/* brcc has matched each format to its scalar. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
int brt_format_note(char *text, size_t size, const brt_note *note, uint64_t bits)
{
    union {
        uint64_t bits;
        double value;
    } wide = {bits};
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    if (note->scalar == BRT_INT)
        return snprintf(text, size, note->format, (int)narrow.bits);
    if (note->scalar == BRT_LONG)
        return snprintf(text, size, note->format, (long long)bits);
    double value = note->scalar == BRT_FLOAT ? narrow.value : wide.value;
    /* Devices differ in the sign that they give a NaN. */
    return snprintf(text, size, note->format, value == value ? value : __builtin_nan(""));
}
#pragma GCC diagnostic pop

void brt_describe_fault(brt_inquiry *self, const brt_note *note, uint64_t bits, size_t element)
{
    const brt_request *request = self->request;
    char what[1024], stream[512] = "", call[2048] = "";
    brt_format_note(what, sizeof what, note, bits);
    brt_window *subject = note->parameter < 0 ? NULL : request->arguments[note->parameter].stream;
    if (subject)
        snprintf(stream, sizeof stream, " (stream '%s' %s)", subject->storage->name,
                 brt_stream_label(subject).text);
    if (request->site.file)
        snprintf(call, sizeof call, "; called at %s:%d", request->site.file, request->site.line);
    brt_describe(&self->error, "element %s: %s%s%s",
                 brt_element_label(self->shaper->storage->rank, self->launch, element).text, what,
                 stream, call);
}
