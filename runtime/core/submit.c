/* The path of a kernel call: check, resolve, run. */
#include "core/backend.h"
#include "core/request.h"

static bool run(const brt_record *record, brt_error *error)
{
    if (brt_is_reduction(record->kernel))
        return brt_reduce(record, error);
    return record->device->backend->map(record, error);
}

static void note_writes(const brt_request *request, bool succeeded)
{
    const brt_kernel *kernel = request->kernel;
    for (int i = 0; i < brt_argument_count(kernel); i++)
        if (brt_is_written(kernel->parameters[i].role) && request->arguments[i].stream)
            brt_stream_note_write(request->arguments[i].stream, succeeded,
                                  brt_overwrites(request, i), kernel->name, request->site);
}

static bool perform(const brt_request *request, brt_error *error)
{
    int shaper = brt_check(request, error);
    if (shaper < 0)
        return false;
    const brt_box *range =
        request->range ? request->range : &request->arguments[shaper].stream->box;
    if (brt_volume(range->extent) == 0)
        return true;

    brt_record *record = __builtin_alloca(brt_record_size(request->kernel));
    bool succeeded = brt_resolve(record, request, shaper, error) && run(record, error);
    brt_record_release(record);
    note_writes(request, succeeded);
    return succeeded;
}

bool brt_submit(const brt_request *request)
{
    brt_error error;
    if (perform(request, &error))
        return true;
    brt_report(request->site, &error, "kernel '%s'", request->kernel->name);
    return false;
}
