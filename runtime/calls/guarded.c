/* Runs a kernel that has updates which cannot be atomic, and reports it if two of them met. */
#include "calls/calls.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void report_clash(const brt_request *request, const brt_note *note)
{
    brt_error error;
    char call[2048] = "";
    if (request->site.file)
        snprintf(call, sizeof call, "; called at %s:%d", request->site.file, request->site.line);
    brt_describe(&error, "%s%s", note->format, call);
    brt_spoil_outputs(request);
    brt_report(note->site, &error, "kernel '%s'", request->kernel->name);
}

static bool give_up(const brt_request *request, const brt_error *error)
{
    brt_spoil_outputs(request);
    brt_report(request->site, error, "kernel '%s'", request->kernel->name);
    return false;
}

static bool run_guarded(const brt_request *request, brt_window *clash)
{
    int count = request->kernel->parameter_count;
    brt_given arguments[count + 1];
    memcpy(arguments, request->arguments, (size_t)count * sizeof *arguments);
    arguments[count] = (brt_given){clash, NULL};
    brt_request guarded = *request;
    guarded.kernel = request->kernel->guarded;
    guarded.arguments = arguments;
    if (!brt_submit(&guarded))
        return false;

    brt_error error;
    unsigned *found = brt_host_copy(clash, &error);
    if (!found)
        return give_up(request, &error);
    unsigned note = *found;
    free(found);
    if (note)
        report_clash(request, &guarded.kernel->notes[note - 1]);
    return note == 0;
}

bool brt_submit_guarded(const brt_request *request)
{
    brt_error error;
    int shaper = brt_check(request, &error);
    if (shaper < 0 || brt_form_for(request) != request->kernel)
        return brt_submit(request);
    brt_window *clash =
        brt_scratch_stream(request->arguments[shaper].stream->storage->buffer->device, "clash",
                           BRT_TYPE_OF(uint), (size_t[]){1, 1, 1, 1}, NULL, &error);
    bool done = clash ? run_guarded(request, clash) : give_up(request, &error);
    brt_window_release(clash);
    return done;
}
