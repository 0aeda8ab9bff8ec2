/* streamScan and streamScanExclusive. Each is a call of its reduction, marked as a scan. */
#include "calls/operator.h"
#include "core/handle.h"

static bool check(brt_window *target, brt_window *source, const brt_kernel *kernel,
                  brt_error *error)
{
    if (!brt_check_operator(kernel, error) ||
        !brt_check_operand(kernel, brt_find_role(kernel, BRT_ROLE_REDUCE), "target", target,
                           error) ||
        !brt_check_operand(kernel, brt_find_input(kernel), "source", source, error))
        return false;
    return brt_same(target->box.extent, source->box.extent) ||
           BRT_FAIL(error, "target '%s' %s differs in shape from source '%s' %s",
                    target->storage->name, brt_stream_label(target).text, source->storage->name,
                    brt_stream_label(source).text);
}

static void submit(brt_site site, brt_window *target, brt_window *source, const brt_kernel *kernel,
                   const void *first)
{
    if (brt_volume(source->box.extent) == 0)
        return;
    brt_given arguments[BRT_OPERATOR_PARAMETERS] = {0};
    arguments[brt_find_role(kernel, BRT_ROLE_REDUCE)].stream = target;
    arguments[brt_find_input(kernel)].stream = source;
    brt_submit_call(&(brt_request){site, kernel, arguments, .scans = true, .first = first});
}

void brt_scan_inclusive(brt_site site, brt_stream to, brt_stream from, const brt_kernel *kernel)
{
    brt_window *target BRT_BORROWED = brt_borrow(site, to, "streamScan", "target");
    brt_window *source BRT_BORROWED =
        target ? brt_borrow(site, from, "streamScan", "source") : NULL;
    if (!source)
        return;
    brt_error error;
    if (check(target, source, kernel, &error))
        submit(site, target, source, kernel, NULL);
    else
        brt_report(site, &error, "streamScan");
}

void brt_scan_exclusive_checked(brt_site site, brt_stream to, brt_stream from,
                                const brt_kernel *kernel, brt_type type, brt_layout layout,
                                const void *value)
{
    const char *name = "streamScanExclusive";
    brt_window *target BRT_BORROWED = brt_borrow(site, to, name, "target");
    brt_window *source BRT_BORROWED = target ? brt_borrow(site, from, name, "source") : NULL;
    if (!source)
        return;
    brt_error error;
    double4 room;
    const void *first =
        check(target, source, kernel, &error)
            ? brt_convert(brt_element_in(target), type, layout, value, &room, &error)
            : NULL;
    if (first)
        submit(site, target, source, kernel, first);
    else
        brt_report(site, &error, "%s", name);
}

void brt_scan_exclusive(brt_site site, brt_stream to, brt_stream from, const brt_kernel *kernel,
                        brt_type type, const void *value)
{
    brt_scan_exclusive_checked(site, to, from, kernel, type, (brt_layout){0}, value);
}
