/* Runs a map: makes a job of its record, and picks its schedule. */
#include "gpu/map.h"

#include "core/tally.h"
#include "gpu/spread.h"
#include "gpu/tally.h"
#include "passes/passes.h"
#include "schedule/flags.h"

/* The first schedule that pays. Spreading changes how sums round, and so nothing that depends on
 * the program's knowledge may come before it. */
static void choose_schedule(brt_draft *draft)
{
    brt_spreading spreading;
    if (brt_choose_spreading(draft, &spreading)) {
        brt_spread_loops(draft, &spreading);
        return;
    }
    brt_interior interior = brt_find_interior_of(draft, draft->general);
    if (!brt_suits_batches(draft) && brt_schedule_tiles(draft, &interior))
        return;
    if (!brt_schedule_exchange(draft, interior.is_everywhere ? interior.kernel : draft->element))
        brt_schedule_batches(draft, &interior);
}

static void schedule_map(brt_draft *draft)
{
    choose_schedule(draft);
    if (brt_last_step(&draft->job->steps)->kernel->flags & BRT_KERNEL_ATOMICS)
        brt_direct_atomics(draft);
    remove_dead_code(brt_drafted(draft));
    draft->whole.builder.kernel = (Kernel *)defer_flags(flatten_indices(brt_drafted(draft)));
}

typedef struct map {
    brt_gpu_job job;
    brt_binding *aids;
    size_t aid_bytes;
} map;

/* A scatter may add a slot for its aid. */
static int count_aids(const brt_record *record)
{
    return record->kernel->flags & BRT_KERNEL_ATOMICS ? record->binding_count : 0;
}

static void plan_map(map *self, const brt_steps *steps, brt_slot *slots, brt_binding *aids)
{
    self->job = brt_job_of((brt_gpu *)brt_last_step(steps)->device, schedule_map, steps, slots);
    self->aids = aids;
    brt_plan_spreading(&self->job);
    self->aid_bytes = brt_plan_tallies(&self->job, aids);
}

/* A fused loop might be spread otherwise, or not at all, and so round differently. */
bool brt_gpu_may_fuse(const brt_record *record)
{
    brt_steps steps = brt_steps_of(record);
    for (int step = 0; step < steps.count; step++)
        if (steps.records[step]->kernel->flags & BRT_KERNEL_SPREADS &&
            !brt_is_reduction(steps.records[step]->kernel))
            return false;
    return true;
}

bool brt_gpu_builds_map(const brt_record *record)
{
    brt_steps steps = brt_steps_of(record);
    brt_slot slots[steps.parameter_count + count_aids(record)];
    brt_binding aids[count_aids(record) + 1];
    map self;
    plan_map(&self, &steps, slots, aids);
    brt_error ignored;
    return brt_gpu_prepare(&self.job, &ignored);
}

static bool queue_map(const brt_gpu_job *job, brt_error *error)
{
    const brt_gpu_program *program = brt_gpu_prepare(job, error);
    return program && brt_gpu_launch(program, job, brt_count_tally_groups(job, program), error) &&
           brt_merge_aids(job, error);
}

static bool run_map(void *context, int choice, brt_error *error)
{
    map *self = context;
    brt_gpu_job *job = &self->job;
    brt_gpu *gpu = job->gpu;
    job->choice = choice;
    brt_buffer *zeros = NULL;
    if (self->aid_bytes)
        zeros = brt_buffer_promise(&gpu->device, self->aid_bytes, error);
    for (int i = 0; i < job->slot_count - job->steps.parameter_count; i++)
        self->aids[i].region.buffer = zeros;
    bool is_queued = (!self->aid_bytes || (zeros && brt_buffer_settle(zeros, error))) &&
                     gpu->driver->enter(gpu, error) &&
                     gpu->driver->leave(gpu, queue_map(job, error), error);
    brt_buffer_release(zeros);
    return is_queued;
}

static bool prepare_map(void *context, int choice)
{
    brt_gpu_job *job = &((map *)context)->job;
    job->choice = choice;
    brt_error ignored;
    return job->gpu->driver->enter(job->gpu, &ignored) &&
           job->gpu->driver->unlock(job->gpu, brt_gpu_prepare(job, &ignored));
}

/* An atomic on a narrow leaf takes the word around it, which may reach past the buffer's end. */
static int find_overhang(const brt_record *record)
{
    for (int i = 0; i < record->binding_count; i++) {
        const brt_region *region = &record->bindings[i].region;
        if (record->kernel->parameters[i].flags & BRT_PARAMETER_NARROW_ATOMICS &&
            brt_volume(region->extent) > 0 &&
            region->offset * region->element_size + brt_scatter_bytes(record, i) >
                region->buffer->bytes / sizeof(uint32_t) * sizeof(uint32_t))
            return i;
    }
    return -1;
}

static bool map_on_padded_copy(const brt_record *record, int scatter, brt_error *error)
{
    const brt_backend *backend = record->device->backend;
    size_t size = sizeof *record + (size_t)record->binding_count * sizeof(brt_binding);
    brt_record *padded = memcpy(__builtin_alloca(size), record, size);
    const brt_region *home = &record->bindings[scatter].region;
    brt_region *copy = &padded->bindings[scatter].region;
    size_t bytes = brt_round_up(brt_region_bytes(home), sizeof(uint32_t));
    brt_buffer *buffer = brt_buffer_promise(record->device, bytes, error);
    for (int i = 0; i < record->binding_count; i++) { /* the overlays of one stream stay one */
        const brt_region *other = &record->bindings[i].region;
        if (other->buffer == home->buffer &&
            record->kernel->parameters[i].role == BRT_ROLE_SCATTER &&
            other->offset * other->element_size == home->offset * home->element_size) {
            padded->bindings[i].region = brt_dense_region(other->element_size, other->extent);
            padded->bindings[i].region.buffer = buffer;
        }
    }
    bool done = copy->buffer && brt_buffer_settle(copy->buffer, error) &&
                backend->copy(copy, home, error) && brt_gpu_map(padded, error) &&
                backend->copy(home, copy, error);
    brt_buffer_release(copy->buffer);
    return done;
}

bool brt_gpu_map(const brt_record *record, brt_error *error)
{
    int overhang = record->kernel->flags & BRT_KERNEL_ATOMICS ? find_overhang(record) : -1;
    if (overhang >= 0)
        return map_on_padded_copy(record, overhang, error);
    brt_steps steps = brt_steps_of(record);
    brt_slot slots[steps.parameter_count + count_aids(record)];
    brt_binding aids[count_aids(record) + 1];
    map self;
    plan_map(&self, &steps, slots, aids);
    int depth = brt_job_depth(&self.job);
    brt_question question = {
        .topic = "map",
        .record = record,
        .kind = (uint64_t)depth,
        .work = self.job.work,
        .candidates = depth == 1 ? BRT_LINE_CHOICES : BRT_GRID_CHOICES,
        .prepare = prepare_map,
    };
    return brt_tune(&question, run_map, &self, error);
}
