/* Runs a scan as launches of scan.cl. Groups cannot wait for each other, so where several share a
 * row, one launch finds the total of each share, those are scanned in turn, and a last launch scans
 * the shares from there. */
#include "ocl/operands.h"

enum {
    GROUP = 128,
    MOST_PASSED_BYTES = 64, /* of an element that is an argument, and of which items hold runs */
    MOST_LIGHT_COST = 64,
    LEAST_SHARE = 16,
    /* A group takes a whole row, and so reads it once, if that has few tiles or the device has
     * enough such rows. */
    FEW_TILES = 4,
    MOST_TILES = 16,
    ROWS_TO_FILL_UNIT = 8,
};

/* How the values are cut up; see the skeleton. */
typedef struct division {
    size_t stretch, parts, share, groups;
} division;

/* The value that an exclusive scan starts from, as the skeleton takes it. */
typedef struct opening {
    const void *bytes;
    brt_buffer *buffer; /* holds them if they are too many to pass */
} opening;

/* Each value of a run gets its own copies of the operator, so a heavy one has short runs. */
static size_t choose_batch(const brt_kernel *kernel, size_t size)
{
    if (size > MOST_PASSED_BYTES)
        return 1;
    if (size > 16 || kernel->cost > MOST_LIGHT_COST || kernel->flags & BRT_KERNEL_LOOPS)
        return 3;
    return size > 8 ? 7 : size > 4 ? 13 : 23;
}

static brt_program *find_program(const brt_record *record, const brt_scan *scan, brt_error *error)
{
    brt_ocl *ocl = (brt_ocl *)record->device;
    brt_steps steps = brt_steps_of(record);
    brt_kind kinds[steps.parameter_count];
    brt_specialisation spec = brt_spec_of(&steps, BRT_SCAN, 1, kinds);
    spec.wide |= brt_needs_wide(brt_max(scan->source_offset, scan->target_offset));
    spec.batch = choose_batch(record->kernel, scan->element_size);
    size_t item_bytes = scan->element_size * (spec.batch + 2);
    spec.group = brt_fit_group(ocl, GROUP, item_bytes);
    return brt_ocl_program(ocl, &spec, error);
}

static division divide(const brt_ocl *ocl, const brt_scan *scan, size_t tile)
{
    size_t length = scan->length, tiles = brt_divide_up(length, tile);
    bool has_enough_rows = scan->rows >= ocl->gpu.limits.compute_units * ROWS_TO_FILL_UNIT;
    size_t stretch = length * brt_max(tile / length, 1), share = stretch;
    if (tiles > (has_enough_rows ? MOST_TILES : FEW_TILES))
        share = tile * brt_divide_up(LEAST_SHARE, tile);
    size_t parts = brt_divide_up(stretch, share);
    return (division){stretch, parts, share, parts * brt_divide_up(scan->rows * length, stretch)};
}

static bool queue_pass(brt_program *program, const brt_scan *scan, const division *cut,
                       const brt_buffer *carries, const opening *first, bool stores,
                       brt_error *error)
{
    const brt_specialisation *spec = &program->spec;
    brt_launch launch = brt_launch_begin(program, BRT_ENTRY_SCAN);
    brt_pass_memory(&launch, scan->source);
    brt_pass_index(&launch, scan->source_offset);
    brt_pass_memory(&launch, scan->target);
    brt_pass_index(&launch, scan->target_offset);
    brt_pass_memory(&launch, carries);
    brt_pass_index(&launch, scan->rows * scan->length);
    brt_pass_index(&launch, cut->stretch);
    brt_pass_index(&launch, cut->parts);
    brt_pass_index(&launch, cut->share);
    brt_pass_uint(&launch, brt_min(scan->length, spec->group * spec->batch));
    brt_pass_uint(&launch, stores);
    brt_pass_uint(&launch, scan->first != NULL);
    if (first->buffer)
        brt_pass_memory(&launch, first->buffer);
    else
        brt_pass_value(&launch, scan->element_size, first->bytes);
    return brt_launch_queue(brt_ocl_of(scan->target), &launch, cut->groups, error);
}

static bool queue_scan(brt_program *program, const brt_scan *scan, const opening *first,
                       brt_error *error)
{
    brt_ocl *ocl = brt_ocl_of(scan->target);
    division cut = divide(ocl, scan, program->spec.group * program->spec.batch);
    if (cut.parts == 1)
        return queue_pass(program, scan, &cut, scan->target, first, true, error);

    size_t size = scan->element_size;
    brt_buffer *carries = brt_buffer_create(&ocl->gpu.device, cut.groups * size, NULL, error);
    brt_scan totals = {scan->rows, cut.parts, size, .source = carries, .target = carries};
    bool queued = carries && queue_pass(program, scan, &cut, carries, first, false, error) &&
                  queue_scan(program, &totals, first, error) &&
                  queue_pass(program, scan, &cut, carries, first, true, error);
    brt_buffer_release(carries);
    return queued;
}

bool brt_ocl_scan(const brt_record *record, const brt_scan *scan, brt_error *error)
{
    static const char unused[MOST_PASSED_BYTES];
    brt_ocl *ocl = (brt_ocl *)record->device;
    opening first = {scan->first ? scan->first : unused, NULL};
    if (scan->element_size > MOST_PASSED_BYTES) {
        first.buffer = brt_buffer_create(&ocl->gpu.device, scan->element_size, scan->first, error);
        if (!first.buffer)
            return false;
    }
    bool done = brt_ocl_enter(ocl, error);
    if (done) {
        brt_program *program = find_program(record, scan, error);
        done = brt_ocl_leave(ocl, program && queue_scan(program, scan, &first, error), error);
    }
    brt_buffer_release(first.buffer);
    return done;
}
