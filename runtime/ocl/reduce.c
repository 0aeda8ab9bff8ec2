/* Runs a reduction step as launches of reduce.cl. Groups cannot wait for each other, so each launch
 * shortens the length to its number of segments, and the next one goes on from there. */
#include "ocl/operands.h"

enum {
    GROUP = 256,
    MOST_ROW_ELEMENT = 32, /* bytes; a larger element fills a memory sector by itself */
    ENOUGH_GROUPS = 16384,
    LONGEST_RUN = 16, /* values combined one after another, few enough to keep a tree's accuracy */
    SHORT_RUN = 4,
    WARP = 32,
    LEAST_LANES = 8,   /* their packs fill a cache line */
    LEAST_BATCHES = 2, /* for each lane, to be worth its meeting the others */
    MOST_KEPT_BYTES = 16 << 20,
};

/* One launch. */
typedef struct stage {
    int entry;
    size_t segment, segments, groups;
    size_t lanes;
    size_t columns, run; /* of reduce_columns */
} stage;

/* Operands that must stay in order change hands once for each batch, so theirs are longer. */
static size_t choose_batch(const brt_kernel *kernel, size_t size)
{
    if (size > MOST_ROW_ELEMENT)
        return 1;
    if (size > BRT_LOAD_BYTES)
        return 2;
    return size <= sizeof(float) && !(kernel->flags & BRT_KERNEL_COMMUTES) ? 8 : 4;
}

static brt_program *find_program(const brt_steps *steps, bool wide, brt_error *error)
{
    const brt_record *record = brt_last_step(steps);
    brt_ocl *ocl = (brt_ocl *)record->device;
    size_t size = record->kernel->parameters[record->kernel->parameter_count - 1].type.size;
    brt_kind kinds[steps->parameter_count];
    brt_specialisation spec = brt_spec_of(
        steps, BRT_REDUCE, BRT_LOAD_BYTES % size == 0 ? BRT_LOAD_BYTES / size : 1, kinds);
    spec.wide |= wide;
    spec.batch = choose_batch(record->kernel, size);
    /* Each item has a part; in reduce_rows also its packs, and less than one more for padding. */
    size_t item_bytes = size * (spec.batch == 1 ? 1 : spec.batch + 2);
    spec.group = brt_fit_group(ocl, GROUP, item_bytes);
    return brt_ocl_program(ocl, &spec, error);
}

/* A producer's arrays can make the group smaller, but fusion must not change the tree. */
bool brt_ocl_builds_reduction(const brt_record *record)
{
    brt_steps steps = brt_steps_of(record);
    brt_error ignored;
    const brt_program *program = find_program(&steps, false, &ignored);
    for (int i = 0; program && i < steps.count - 1; i++)
        if (steps.records[i]->kernel->private_bytes > 0)
            return program->spec.group == program->asked.group;
    return program;
}

/* Operands that commute need no whole group, so short rows share one. */
static size_t least_lanes(const brt_specialisation *spec)
{
    bool commutes = spec->kernel->flags & BRT_KERNEL_COMMUTES;
    return commutes ? brt_min(LEAST_LANES, spec->group) : spec->group;
}

static stage plan_rows(const brt_specialisation *spec, const brt_reduction_step *reduction)
{
    stage next = {.entry = BRT_ENTRY_ROWS, .lanes = least_lanes(spec)};
    size_t share = spec->batch * spec->pack;
    while (next.lanes < spec->group && 2 * next.lanes * LEAST_BATCHES * share <= reduction->length)
        next.lanes *= 2;
    size_t tile = next.lanes * share, tiles = brt_divide_up(reduction->length, tile);
    size_t run = tiles <= SHORT_RUN ? tiles : reduction->outer * tiles / ENOUGH_GROUPS;
    next.segment = tile * brt_min(brt_max(run, 1), LONGEST_RUN);
    next.segments = brt_divide_up(reduction->length, next.segment);
    next.groups = brt_divide_up(reduction->outer * next.segments, spec->group / next.lanes);
    return next;
}

/* Where a warp cannot span the columns, its lanes take short runs, and so read close together. */
static stage plan_columns(const brt_specialisation *spec, const brt_reduction_step *reduction)
{
    stage next = {.entry = BRT_ENTRY_COLUMNS};
    next.columns = brt_min(reduction->inner / 2 < WARP ? reduction->inner : WARP, spec->group);
    next.run = reduction->element_size <= sizeof(float) ? 2 * SHORT_RUN : SHORT_RUN;
    if (next.columns >= WARP || spec->group < WARP)
        next.run = LONGEST_RUN;
    next.lanes = brt_min(brt_divide_up(reduction->length, next.run), spec->group / next.columns);
    next.segment = next.lanes * next.run;
    next.segments = brt_divide_up(reduction->length, next.segment);
    size_t teams = reduction->outer * next.segments * brt_divide_up(reduction->inner, next.columns);
    next.groups = brt_divide_up(teams, spec->group / (next.columns * next.lanes));
    return next;
}

static stage plan_stage(const brt_specialisation *spec, const brt_reduction_step *reduction)
{
    bool has_long_rows = spec->batch > 1 && reduction->inner == 1 &&
                         reduction->length >= least_lanes(spec) * spec->pack;
    return has_long_rows ? plan_rows(spec, reduction) : plan_columns(spec, reduction);
}

static bool queue_stage(const brt_steps *steps, brt_program *program,
                        const brt_reduction_step *reduction, const stage *next, brt_error *error)
{
    brt_launch launch = brt_launch_begin(program, next->entry);
    brt_pass_index(&launch, reduction->source_offset);
    brt_pass_memory(&launch, reduction->target);
    brt_pass_index(&launch, reduction->target_offset);
    brt_pass_index(&launch, reduction->outer);
    brt_pass_index(&launch, reduction->length);
    brt_pass_index(&launch, next->segments);
    brt_pass_uint(&launch, next->lanes);
    if (next->entry == BRT_ENTRY_ROWS) {
        brt_pass_index(&launch, next->segment);
    } else {
        brt_pass_index(&launch, reduction->inner);
        brt_pass_uint(&launch, next->columns);
        brt_pass_uint(&launch, next->run);
    }
    if (reduction->producer)
        brt_pass_index4(&launch, reduction->producer->extent);
    else
        brt_pass_memory(&launch, reduction->source);
    return brt_launch_steps(brt_ocl_of(reduction->target), &launch, steps, next->groups, error);
}

static const brt_buffer *reserve_partials(brt_ocl *ocl, int side, size_t bytes, brt_error *error)
{
    brt_buffer **partials = &ocl->partials[side];
    if (!*partials || (*partials)->bytes < bytes) {
        brt_buffer_release(*partials);
        *partials = brt_buffer_create(&ocl->gpu.device, bytes, NULL, error);
    }
    return *partials;
}

static void trim_partials(brt_ocl *ocl)
{
    for (int side = 0; side < 2; side++)
        if (ocl->partials[side] && ocl->partials[side]->bytes > MOST_KEPT_BYTES) {
            brt_buffer_release(ocl->partials[side]);
            ocl->partials[side] = NULL;
        }
}

static bool queue_reduction(brt_ocl *ocl, const brt_record *record,
                            const brt_reduction_step *reduction, brt_error *error)
{
    bool wide = brt_needs_wide(reduction->source_offset +
                               reduction->outer * reduction->length * reduction->inner) ||
                brt_needs_wide(reduction->target_offset + reduction->outer * reduction->inner);
    brt_steps alone = {{record}, 1, record->kernel->parameter_count};
    size_t result_bytes = reduction->outer * reduction->inner * reduction->element_size;
    brt_reduction_step rest = *reduction;
    for (int side = 0; rest.length > 1; side ^= 1) {
        brt_steps steps = rest.producer ? brt_steps_of(record) : alone;
        brt_program *program = find_program(&steps, wide, error);
        if (!program)
            return false;
        stage next = plan_stage(&program->spec, &rest);
        bool is_final = next.segments == 1 && reduction->target;
        rest.target = is_final ? reduction->target
                               : reserve_partials(ocl, side, next.segments * result_bytes, error);
        rest.target_offset = is_final ? reduction->target_offset : 0;
        if (!rest.target || !queue_stage(&steps, program, &rest, &next, error))
            return false;
        rest.source = rest.target;
        rest.source_offset = 0;
        rest.producer = NULL;
        rest.length = next.segments;
    }
    if (!reduction->host)
        return true;
    cl_int status;
    do
        status = clEnqueueReadBuffer(ocl->queue, rest.source->memory, CL_TRUE, 0, result_bytes,
                                     reduction->host, 0, NULL, NULL);
    while (brt_ocl_make_room(ocl, status));
    ocl->unflushed_work = 0;
    return brt_ocl_check(status, "copying from the device", error) &&
           brt_check_launches(&ocl->watch, error);
}

bool brt_ocl_reduce(const brt_record *record, const brt_reduction_step *reduction, brt_error *error)
{
    brt_ocl *ocl = (brt_ocl *)record->device;
    if (!brt_ocl_enter(ocl, error))
        return false;
    bool queued = queue_reduction(ocl, record, reduction, error);
    trim_partials(ocl);
    return brt_ocl_leave(ocl, queued, error);
}
