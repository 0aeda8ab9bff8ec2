/* The path of a kernel call: check, plan, resolve, and run or defer. */
#include "core/backend.h"
#include "core/request.h"

void brt_spoil_outputs(const brt_request *request)
{
    const brt_kernel *kernel = request->kernel;
    for (int i = 0; i < brt_argument_count(kernel); i++)
        if (brt_is_written(kernel->parameters[i].role) && request->arguments[i].stream)
            brt_stream_spoil(request->arguments[i].stream, kernel->name, request->site);
    brt_report_late_failures();
}

static bool reads_back(const brt_request *request)
{
    return brt_is_reduction(request->kernel) &&
           !request->arguments[brt_find_role(request->kernel, BRT_ROLE_REDUCE)].stream;
}

static bool dispatch(brt_record *record, const brt_request *request, const brt_plan *plan,
                     brt_error *error)
{
    if (request->scans)
        return brt_run_scan(record, request->first, error);
    if (plan->defers && brt_defer(record, plan->weight))
        return true;
    return plan->absorbs ? brt_run_fused(record, error) : brt_run(record, error);
}

static bool perform_in_full(const brt_request *request, brt_error *error)
{
    int shaper = brt_check(request, error);
    if (shaper < 0)
        return false;
    const brt_box *range =
        request->range ? request->range : &request->arguments[shaper].stream->box;
    if (brt_volume(range->extent) == 0)
        return true;

    brt_plan plan;
    brt_tidy_recipes();
    if (!brt_plan_fusion(request, shaper, &plan, error))
        return false;
    if (reads_back(request))
        brt_flush_recipes();
    brt_record *record = __builtin_alloca(brt_record_size(request->kernel));
    bool succeeded = brt_resolve(record, request, shaper, plan.defers, error) &&
                     dispatch(record, request, &plan, error);
    brt_record_release(record);
    if (!succeeded)
        brt_spoil_outputs(request);
    if (plan.absorbs)
        brt_collect_recipes();
    return succeeded;
}

bool brt_perform(const brt_request *request, brt_error *error)
{
    size_t bindings = (size_t)request->kernel->parameter_count * sizeof(brt_binding);
    brt_record *record = __builtin_alloca(sizeof *record + bindings);
    if (!brt_resolve_plain(record, request)) {
        bool succeeded = perform_in_full(request, error);
        brt_report_late_failures();
        return succeeded;
    }
    if (record->device->backend->map(record, error))
        return true;
    brt_spoil_outputs(request);
    return false;
}

bool brt_submit(const brt_request *request)
{
    brt_error error;
    if (brt_perform(request, &error))
        return true;
    brt_report(request->site, &error, "kernel '%s'", request->kernel->name);
    return false;
}
