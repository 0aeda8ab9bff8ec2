/* Describes a launch as a job, and reads its numbers. All this is done for every launch. */
#include "gpu/job.h"

enum { LEAST_LARGE_WORK = 1 << 16 }; /* for each compute unit */

brt_steps brt_steps_of(const brt_record *record)
{
    brt_steps steps;
    steps.count = brt_list_steps(record, steps.records);
    steps.parameter_count = 0;
    for (int i = 0; i < steps.count; i++)
        steps.parameter_count += steps.records[i]->kernel->parameter_count;
    return steps;
}

static bool has_wide_indices(const brt_gpu_job *job, const brt_slot *slot)
{
    const brt_binding *binding = slot->binding;
    const brt_region *region = &binding->region;
    for (int d = 0; brt_is_resized(slot) && d < BRT_RANK; d++)
        if (job->extent[d] * binding->ratio[d].numerator > UINT32_MAX)
            return true;
    return brt_volume(region->extent) > 0 &&
           brt_needs_wide(brt_reach(region->extent, region->pitch));
}

int brt_job_add(brt_gpu_job *job, brt_role role, const brt_binding *binding)
{
    brt_slot *slot = &job->slots[job->slot_count];
    *slot = (brt_slot){role, binding, .feeder = -1};
    job->is_wide |= brt_is_stream(slot) && has_wide_indices(job, slot);
    return job->slot_count++;
}

static int slot_of_output(const brt_steps *steps, const brt_record *producer)
{
    int slot = brt_find_role(producer->kernel, BRT_ROLE_OUTPUT);
    for (int step = 0; steps->records[step] != producer; step++)
        slot += steps->records[step]->kernel->parameter_count;
    return slot;
}

static void add_step(brt_gpu_job *job, const brt_record *record)
{
    const brt_kernel *kernel = record->kernel;
    bool reduces = brt_is_reduction(kernel), feeds = record != brt_last_step(&job->steps);
    job->is_flat &= reduces || !(kernel->flags & BRT_KERNEL_POSITION);
    for (int i = 0; i < kernel->parameter_count; i++) {
        brt_role role = kernel->parameters[i].role;
        bool is_element = role != BRT_ROLE_CONSTANT && !brt_is_indexed(role);
        const brt_binding *binding = reduces && is_element ? NULL : &record->bindings[i];
        const brt_record *producer = binding && brt_is_input(role) ? binding->producer : NULL;
        if (producer || (feeds && role == BRT_ROLE_OUTPUT))
            binding = NULL;
        int slot = brt_job_add(job, role, binding);
        if (producer)
            job->slots[slot].feeder = slot_of_output(&job->steps, producer);
        if (binding && is_element)
            job->is_flat &= binding->contiguous;
    }
}

static void weigh(brt_gpu_job *job)
{
    size_t cost = job->steps.count == 0, count = brt_volume(job->range.extent);
    for (int step = 0; step < job->steps.count; step++) {
        const brt_kernel *kernel = job->steps.records[step]->kernel;
        cost += (size_t)kernel->cost;
        job->loops |= kernel->flags & BRT_KERNEL_LOOPS;
    }
    if (__builtin_mul_overflow(count, cost * (job->loops ? BRT_ASSUMED_TRIPS : 1), &job->work))
        job->work = SIZE_MAX;
    job->is_wide |= brt_needs_wide(count);
    size_t traffic = count * BRT_LOAD_BYTES; /* which even the lightest element costs */
    job->is_large =
        brt_max(job->work, traffic) / job->gpu->limits.compute_units >= LEAST_LARGE_WORK;
}

void brt_job_cover(brt_gpu_job *job, const size_t extent[BRT_RANK])
{
    job->range = (brt_box){0};
    for (int d = 0; d < BRT_RANK; d++)
        job->extent[d] = job->range.extent[d] = extent[d];
    weigh(job);
}

brt_gpu_job brt_job_of(brt_gpu *gpu, brt_scheduler *scheduler, const brt_steps *steps,
                       brt_slot *slots)
{
    brt_gpu_job job = {gpu,
                       scheduler,
                       *steps,
                       slots,
                       .extent = {1, 1, 1, 1},
                       .range.extent = {1, 1, 1, 1},
                       .is_flat = true};
    const brt_record *map = NULL;
    for (int step = 0; step < steps->count; step++)
        if (!brt_is_reduction(steps->records[step]->kernel))
            map = steps->records[step];
    if (map)
        memcpy(job.extent, map->extent, sizeof job.extent);
    for (int step = 0; step < steps->count; step++)
        add_step(&job, steps->records[step]);
    if (map && job.is_flat)
        job.range = (brt_box){{map->first}, {brt_volume(map->range.extent), 1, 1, 1}};
    else if (map)
        job.range = map->range;
    weigh(&job);
    return job;
}

bool brt_job_pools(const brt_gpu_job *job)
{
    size_t streams = 0;
    for (int slot = 0; slot < job->slot_count; slot++)
        streams += brt_is_stream(&job->slots[slot]);
    return needs_pool(streams, job->gpu->limits.argument_bytes);
}

bool brt_is_aligned(const brt_gpu_job *job, int slot)
{
    const brt_region *region = &job->slots[slot].binding->region;
    return job->is_large && region->offset * region->element_size % BRT_LOAD_BYTES == 0;
}

bool brt_starts_buffer(const brt_gpu_job *job, int slot)
{
    return job->is_large && job->slots[slot].binding->region.offset == 0;
}

int brt_job_depth(const brt_gpu_job *job)
{
    int depth = 1;
    for (int d = 1; d < BRT_RANK; d++)
        if (job->range.origin[d] != 0 || job->range.extent[d] != 1)
            depth = d == 1 ? 2 : BRT_RANK;
    return depth;
}

unsigned brt_long_axes(const brt_gpu_job *job)
{
    unsigned axes = 0;
    for (int d = 0; d < BRT_RANK; d++)
        axes |= (unsigned)(job->range.extent[d] > 1) << d;
    return axes;
}

bool brt_starts_at_zero(const brt_gpu_job *job)
{
    return brt_same(job->range.origin, (size_t[BRT_RANK]){0});
}

static uint64_t read_bits(const char *bytes, int size)
{
    union {
        uint8_t byte;
        uint16_t half;
        uint32_t word;
        uint64_t pair;
    } value;
    memcpy(&value, bytes, (size_t)size);
    return size == 1 ? value.byte : size == 2 ? value.half : size == 4 ? value.word : value.pair;
}

uint64_t brt_job_number(const brt_gpu_job *job, brt_number number)
{
    int part = number.part;
    const brt_binding *binding = job->slots[number.slot].binding;
    switch (number.op) {
    case OP_UNIFORM:
        return read_bits((const char *)binding->host + part, number.size);
    case OP_CORNER:
        return binding->region.offset * binding->region.element_size;
    case OP_EXTENT:
        return binding->region.extent[part];
    case OP_PITCH:
        return binding->region.pitch[part];
    case OP_NUMERATOR:
        return binding->resized ? binding->ratio[part].numerator : 1;
    case OP_DENOMINATOR:
        return binding->resized ? binding->ratio[part].denominator : 1;
    case OP_RANGE_ORIGIN:
        return job->range.origin[part];
    case OP_RANGE_EXTENT:
        return job->range.extent[part];
    default:
        return job->extent[part];
    }
}

size_t brt_count_groups(const brt_cut *cut, const size_t extent[BRT_RANK])
{
    size_t apart = 1, joined[] = {1, 1};
    for (int d = 0; d < BRT_RANK; d++) {
        size_t *product = cut->joined[0].axes >> d & 1   ? &joined[0]
                          : cut->joined[1].axes >> d & 1 ? &joined[1]
                                                         : &apart;
        *product *= brt_divide_up(extent[d], cut->tile[d]);
    }
    for (int i = 0; i < 2; i++)
        if (cut->joined[i].axes)
            apart *= brt_divide_up(joined[i], cut->joined[i].tiles);
    return apart;
}
