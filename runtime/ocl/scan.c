/* Runs a scan as launches of scan.cl. Groups cannot wait for each other, so one launch finds the
 * total of each group's share, a second scans those, and a third scans the shares from there. */
#include "ocl/launch.h"

enum { GROUP = 256, BATCH = 15, MOST_GROUPS = 2048 };

static bool queue_pass(brt_program *program, const brt_buffer *values, size_t count, size_t share,
                       const brt_buffer *carries, bool stores, brt_error *error)
{
    brt_launch launch = brt_launch_begin(program, BRT_ENTRY_SCAN);
    brt_pass_memory(&launch, values);
    brt_pass_index(&launch, count);
    brt_pass_index(&launch, share);
    brt_pass_memory(&launch, carries);
    brt_pass_uint(&launch, stores);
    return brt_launch_queue(brt_ocl_of(values), &launch, brt_divide_up(count, share), error);
}

static bool queue_scan(const brt_scan *scan, const brt_buffer *carry, const brt_buffer *totals,
                       brt_error *error)
{
    static const char *const no_lines[] = {NULL};
    static const brt_kernel no_element = {.name = "scan", .opencl = no_lines};
    brt_variant variant = {
        .kernel = &no_element,
        .skeleton = BRT_SCAN,
        .wide = brt_needs_wide(scan->count),
        .kinds = (const brt_kind[1]){0},
        .group = GROUP,
        .batch = BATCH,
    };
    brt_program *program = brt_ocl_program(brt_ocl_of(carry), &variant, error);
    if (!program)
        return false;

    size_t tile = program->variant.group * BATCH, count = scan->count;
    size_t share = tile * brt_divide_up(count, tile * MOST_GROUPS);
    size_t groups = brt_divide_up(count, share);
    if (groups == 1)
        return queue_pass(program, scan->values, count, share, carry, true, error);
    return queue_pass(program, scan->values, count, share, totals, false, error) &&
           queue_pass(program, totals, groups, groups, carry, true, error) &&
           queue_pass(program, scan->values, count, share, totals, true, error);
}

bool brt_ocl_scan(const brt_scan *scan, brt_error *error)
{
    brt_ocl *ocl = brt_ocl_of(scan->values);
    size_t size = sizeof *scan->carry;
    brt_region carry = brt_dense_region(size, (size_t[]){1, 1, 1, 1});
    brt_region totals = brt_dense_region(size, (size_t[]){MOST_GROUPS, 1, 1, 1});
    bool done = brt_region_allocate(&carry, &ocl->device, scan->carry, error) &&
                brt_region_allocate(&totals, &ocl->device, NULL, error) &&
                brt_ocl_enter(ocl, error) &&
                brt_ocl_leave(ocl, queue_scan(scan, carry.buffer, totals.buffer, error), error) &&
                brt_ocl_download(scan->carry, &carry, error);
    brt_buffer_release(carry.buffer);
    brt_buffer_release(totals.buffer);
    return done;
}
