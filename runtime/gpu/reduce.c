/* Runs a reduction step. Groups need not be able to wait for each other, so each launch shortens
 * the length to its number of segments, and the next one goes on from there. The plan rests on the
 * sizes, the operator and the device, and never on what is fused. */
#include "gpu/reduce.h"

enum {
    GROUP = 256,
    PLACE_BYTES = 4,        /* for each choice of a partial */
    MOST_PACKED_BYTES = 32, /* of an element; a larger one fills a sector of memory by itself */
    MOST_LIGHT_COST = 64,
    LEAST_PACKED = 8 << 10,  /* elements; fewer all share one program */
    LEAST_LARGE = 512 << 10, /* elements that are worth a program for their shape */
    LEAST_PACK = 4,
    BATCH = 4,
    CLOSE_BYTES = 64, /* loads of neighbouring items may lie so far apart at little cost */
    LEAST_TRIPS = 2,  /* of a lane, to be worth its meeting the others */
    FEW_TRIPS = 4,
    LONGEST_RUN = 16, /* values combined one after another: few enough for a tree's accuracy */
    WAVES = 2,        /* of groups, which longer lanes must leave the device */
    ENOUGH_GROUPS = 16384,
};

typedef struct launch {
    brt_gpu_job job;
    uint64_t numbers[BRT_REDUCE_NUMBER_COUNT];
    brt_binding added[BRT_REDUCE_SLOTS];
    size_t groups;
} launch;

static void choose_way(size_t *way, const brt_kernel *kernel, const brt_reduction_step *step)
{
    size_t size = step->element_size, count = step->outer * step->length * step->inner;
    way[BRT_REDUCE_PACK] = way[BRT_REDUCE_BATCH] = 1;
    if (size > MOST_PACKED_BYTES || kernel->cost > MOST_LIGHT_COST ||
        kernel->flags & BRT_KERNEL_LOOPS)
        return;
    size_t pack = BRT_LOAD_BYTES % size ? LEAST_PACK : brt_max(BRT_LOAD_BYTES / size, LEAST_PACK);
    if (count < LEAST_PACKED || step->inner > 1 || (step->outer > 1 && step->length % pack != 0)) {
        bool is_long = count >= LEAST_LARGE && step->length >= (size_t)FEW_TRIPS * LONGEST_RUN;
        way[BRT_REDUCE_BATCH] = is_long && size <= sizeof(uint64_t) ? LONGEST_RUN : BATCH;
        return;
    }
    way[BRT_REDUCE_PACK] = pack;
    way[BRT_REDUCE_BATCH] = kernel->flags & BRT_KERNEL_STRICT
                                ? brt_max(CLOSE_BYTES / (pack * size), 1)
                            : size > BRT_LOAD_BYTES ? BATCH / 2
                                                    : BATCH;
}

/* Fewer lanes spend less time meeting, but need enough teams, and their loads lie further apart. */
static size_t choose_lanes(const brt_gpu_job *job, size_t packs, size_t teams, size_t columns,
                           size_t trips)
{
    size_t group = job->way[BRT_REDUCE_GROUP], batch = job->way[BRT_REDUCE_BATCH], lanes = 1;
    size_t enough = WAVES * brt_groups_to_fill(job->gpu) * group;
    size_t close = job->way[BRT_REDUCE_PACK] > 1 ? CLOSE_BYTES / BRT_LOAD_BYTES : 1;
    for (; 2 * lanes * columns <= group; lanes *= 2) {
        size_t most = trips > 1 && teams * columns * lanes >= enough ? FEW_TRIPS : trips;
        if (lanes * batch * most >= packs && (lanes >= close || packs <= close))
            break;
    }
    return lanes;
}

/* Under a strict order a lane makes one trip if it can, since more would spread a warp's loads. */
static void divide(launch *self, const brt_kernel *kernel, const brt_reduction_step *step)
{
    const size_t *way = self->job.way;
    size_t group = way[BRT_REDUCE_GROUP], pack = way[BRT_REDUCE_PACK],
           batch = way[BRT_REDUCE_BATCH];
    size_t columns = brt_min(step->inner / 2 < BRT_WARP ? step->inner : BRT_WARP, group);
    size_t strips = brt_divide_up(step->inner, columns), packs = brt_divide_up(step->length, pack);
    bool is_short = kernel->flags & BRT_KERNEL_STRICT && columns < BRT_WARP && pack * batch > 1;
    size_t lanes =
        choose_lanes(&self->job, packs, step->outer * strips, columns, is_short ? 1 : LEAST_TRIPS);
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): nothing that is launched is empty */
    size_t teams = group / (lanes * columns), trips = brt_divide_up(packs, lanes * batch);
    if (trips > FEW_TRIPS) {
        size_t spare = step->outer * strips * trips / teams / ENOUGH_GROUPS;
        trips = is_short ? 1 : brt_min(brt_min(trips, spare), LONGEST_RUN);
    }
    size_t run = brt_max(trips * batch, is_short ? batch : brt_max(batch, BATCH));
    size_t segments = brt_divide_up(packs, lanes * run);
    const uint64_t numbers[BRT_REDUCE_NUMBER_COUNT] = {
        step->outer, step->length, step->inner, segments, strips, teams, columns, lanes, run};
    memcpy(self->numbers, numbers, sizeof numbers);
    self->groups = brt_divide_up(step->outer * segments * strips, teams);
}

static size_t choose_group(const brt_gpu *gpu, const brt_reduction_step *step)
{
    return brt_fit_items(
        gpu, GROUP, step->element_size + brt_min(step->element_size, MAX_CHOICES) * PLACE_BYTES);
}

/* Its target has no buffer yet. */
static void plan(launch *self, const brt_record *record, const brt_reduction_step *step,
                 size_t group, brt_slot *slots)
{
    size_t size = step->element_size, count = step->outer * step->length * step->inner;
    brt_steps steps = step->producer ? brt_steps_of(record)
                                     : (brt_steps){{record}, 1, record->kernel->parameter_count};
    brt_gpu_job *job = &self->job;
    *job = brt_job_of((brt_gpu *)record->device, brt_schedule_reduction, &steps, slots);
    if (!step->producer)
        brt_job_cover(job, (size_t[]){count, 1, 1, 1});
    job->is_large &= count >= LEAST_LARGE;
    job->way[BRT_REDUCE_GROUP] = group;
    choose_way(job->way, record->kernel, step);
    job->way[BRT_REDUCE_STAYS_IN_ROW] =
        job->is_flat || job->extent[0] % job->way[BRT_REDUCE_PACK] == 0;
    divide(self, record->kernel, step);

    size_t segments = self->numbers[BRT_REDUCE_SEGMENTS];
    brt_binding *added = self->added;
    added[BRT_REDUCE_NUMBERS] = brt_bind_numbers(self->numbers, BRT_REDUCE_NUMBER_COUNT);
    added[BRT_REDUCE_TARGET] = brt_bind_row(NULL, size, segments == 1 ? step->target_offset : 0,
                                            step->outer * segments * step->inner);
    added[BRT_REDUCE_SOURCE] = brt_bind_row(step->source, size, step->source_offset, count);
    brt_job_add(job, BRT_ROLE_CONSTANT, &added[BRT_REDUCE_NUMBERS]);
    brt_job_add(job, BRT_ROLE_OUTPUT, &added[BRT_REDUCE_TARGET]);
    if (!step->producer)
        brt_job_add(job, BRT_ROLE_GATHER, &added[BRT_REDUCE_SOURCE]);
}

/* Queues one launch, and makes `step` what is left to do. `kept` holds the results, unless they are
 * in the step's own target. */
static bool queue_launch(const brt_record *record, brt_reduction_step *step, brt_buffer **kept,
                         brt_error *error)
{
    brt_slot slots[brt_steps_of(record).parameter_count + BRT_REDUCE_SLOTS];
    launch self;
    const brt_gpu_program *program;
    size_t group = choose_group((brt_gpu *)record->device, step);
    do {
        plan(&self, record, step, group, slots);
        if (!(program = brt_gpu_prepare(&self.job, error)))
            return false;
        group = program->group;
    } while (group != self.job.way[BRT_REDUCE_GROUP]);

    brt_region *target = &self.added[BRT_REDUCE_TARGET].region;
    step->length = self.numbers[BRT_REDUCE_SEGMENTS];
    bool is_final = step->length == 1 && step->target;
    brt_buffer *partials =
        is_final ? NULL : brt_buffer_create(record->device, brt_region_bytes(target), NULL, error);
    step->source = target->buffer = is_final ? (brt_buffer *)step->target : partials;
    step->source_offset = 0;
    step->producer = NULL;
    bool is_queued = target->buffer && brt_gpu_launch(program, &self.job, self.groups, error);
    brt_buffer_release(*kept);
    *kept = partials;
    return is_queued;
}

bool brt_gpu_reduce(const brt_record *record, const brt_reduction_step *step, brt_error *error)
{
    brt_gpu *gpu = (brt_gpu *)record->device;
    if (!gpu->driver->enter(gpu, error))
        return false;
    brt_reduction_step rest = *step;
    brt_buffer *results = NULL;
    bool done = true;
    while (done && rest.length > 1)
        done = queue_launch(record, &rest, &results, error);
    brt_binding row = brt_bind_row(results, step->element_size, 0, step->outer * step->inner);
    done = step->host ? gpu->driver->unlock(gpu, done) &&
                            gpu->driver->download(step->host, &row.region, error)
                      : gpu->driver->leave(gpu, done, error);
    brt_buffer_release(results);
    return done;
}

/* A producer's arrays can make the group smaller, but fusion must not change the tree. */
bool brt_gpu_builds_reduction(const brt_record *record)
{
    brt_reduction_step step = brt_first_reduction_step(record);
    brt_slot slots[brt_steps_of(record).parameter_count + BRT_REDUCE_SLOTS];
    size_t group = choose_group((brt_gpu *)record->device, &step);
    launch self;
    plan(&self, record, &step, group, slots);
    brt_error ignored;
    const brt_gpu_program *program = brt_gpu_prepare(&self.job, &ignored);
    return program && program->group == group;
}
