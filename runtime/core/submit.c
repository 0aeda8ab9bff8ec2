/* The path of a kernel call: check, plan, resolve, and run or defer. */
#include "core/backend.h"
#include "core/padding.h"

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

/* The call runs over its own range, and then over so many of those that follow it. */
static bool launch(const brt_request *request, int shaper, int further_ranges, brt_error *error)
{
    brt_plan plan;
    brt_tidy_recipes();
    if (!brt_plan_fusion(request, shaper, &plan, error))
        return false;
    if (reads_back(request))
        brt_flush_recipes();
    brt_record *record = __builtin_alloca(brt_record_size(request->kernel));
    bool succeeded = brt_resolve(record, request, shaper, plan.defers, error) &&
                     dispatch(record, request, &plan, error);
    for (int i = 1; succeeded && i <= further_ranges; i++) {
        record->range = request->range[i];
        brt_follow_launch(record);
        succeeded = brt_run(record, error);
    }
    brt_record_release(record);
    if (!succeeded)
        brt_spoil_outputs(request);
    if (plan.absorbs)
        brt_collect_recipes();
    return succeeded;
}

static bool gives_one_value(const brt_request *request)
{
    if (!brt_is_reduction(request->kernel))
        return false;
    brt_window *target = request->arguments[brt_find_role(request->kernel, BRT_ROLE_REDUCE)].stream;
    return !target || brt_volume(target->box.extent) == 1;
}

/* Padding may pass through to outputs, but must reach no total and no scatter. */
static bool launch_on_data(const brt_request *request, int shaper, size_t padding, brt_error *error)
{
    brt_window *shape = request->arguments[shaper].stream;
    size_t count = brt_volume(shape->box.extent) - padding;
    brt_request narrowed = *request;
    if (gives_one_value(request)) {
        brt_window data = brt_row_of(shape, 0, count);
        brt_given arguments[brt_argument_count(request->kernel)];
        memcpy(arguments, request->arguments, sizeof arguments);
        arguments[shaper].stream = &data;
        narrowed.arguments = arguments;
        return launch(&narrowed, shaper, 0, error);
    }
    if (brt_find_role(request->kernel, BRT_ROLE_SCATTER) < 0)
        return launch(request, shaper, 0, error);
    brt_box ranges[BRT_RANK];
    narrowed.range = ranges;
    return launch(&narrowed, shaper, brt_leading_boxes(ranges, shape->box.extent, count) - 1,
                  error);
}

/* Only a reduction that has an identity is let through with a target to fill. */
static bool give_identity(const brt_request *request, brt_error *error)
{
    const brt_kernel *kernel = request->kernel;
    int index = brt_find_role(kernel, BRT_ROLE_REDUCE);
    brt_given target = request->arguments[index];
    if (target.stream)
        return brt_stream_fill(target.stream, kernel->identity, kernel->name, request->site, error);
    memcpy(target.host, kernel->identity, kernel->parameters[index].type.size);
    return true;
}

static bool perform_in_full(const brt_request *request, brt_error *error)
{
    int shaper = brt_check(request, error);
    if (shaper < 0)
        return false;
    const brt_box *range =
        request->range ? request->range : &request->arguments[shaper].stream->box;
    if (brt_volume(range->extent) == 0)
        return !brt_is_reduction(request->kernel) || give_identity(request, error);

    size_t padding = brt_padding_of_launch(request, shaper);
    bool succeeded = padding > 0 ? launch_on_data(request, shaper, padding, error)
                                 : launch(request, shaper, 0, error);
    if (succeeded)
        brt_pass_on_padding(request, padding);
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
