/* Gathers a job's arguments and hands them to the driver. Its room for them may be only 1024 bytes.
 * Numbers that do not fit spill into a buffer. If the pointers alone are too many, the streams are
 * copied into one pool as well, and those that are written are copied back. */
#include "gpu/job.h"

static void write_arguments(char *at, const brt_gpu_program *program, const brt_gpu_job *job,
                            size_t groups)
{
    for (int i = 0; i < program->argument_count; i++) {
        brt_number number = program->arguments[i];
        if (number.op == OP_UNIFORM || number.op == OP_MEMBER) {
            const char *constant = job->slots[number.slot].binding->host;
            memcpy(at, constant + number.part, (size_t)number.size);
        } else {
            uint64_t pair = number.op == OP_GROUP_COUNT ? groups : brt_job_number(job, number);
            uint32_t word = (uint32_t)pair;
            if (number.size == sizeof pair)
                memcpy(at, &pair, sizeof pair);
            else
                memcpy(at, &word, sizeof word);
        }
        at += number.size;
    }
}

static bool dispatch(const brt_gpu_program *program, const brt_gpu_job *job, size_t groups,
                     const brt_buffer *pool, brt_error *error)
{
    brt_gpu *gpu = job->gpu;
    char arguments[program->argument_bytes + 1];
    write_arguments(memset(arguments, 0, sizeof arguments), program, job, groups);
    const brt_buffer *buffers[program->stream_count + 2];
    brt_dispatch launch = {program->handle, buffers, 0,         arguments, program->argument_bytes,
                           program->group,  groups,  job->work, job->loops};
    for (int i = 0; !pool && i < program->stream_count; i++)
        buffers[launch.buffer_count++] = job->slots[program->streams[i]].binding->region.buffer;
    if (pool)
        buffers[launch.buffer_count++] = pool;
    if (!program->spills)
        return gpu->driver->dispatch(gpu, &launch, error);

    brt_buffer *spill = brt_buffer_create(&gpu->device, launch.argument_bytes, arguments, error);
    buffers[launch.buffer_count++] = spill;
    launch.argument_bytes = 0;
    bool is_queued = spill && gpu->driver->dispatch(gpu, &launch, error);
    brt_buffer_release(spill);
    return is_queued;
}

/* Makes each stream's binding a dense one in the pool, which is not there yet. Returns its bytes.
 */
static size_t lay_out_pool(const brt_gpu_program *program, brt_slot *slots, brt_binding *copies)
{
    size_t bytes = 0;
    for (int i = 0; i < program->stream_count; i++) {
        brt_slot *slot = &slots[program->streams[i]];
        const brt_region *home = &slot->binding->region;
        size_t size = home->element_size;
        copies[i] = *slot->binding;
        brt_region *copy = &copies[i].region;
        *copy = brt_dense_region(size, home->extent);
        copy->offset = brt_round_up(brt_divide_up(bytes, size), BRT_LOAD_BYTES);
        bytes = brt_round_up((copy->offset + brt_volume(copy->extent)) * size, sizeof(uint32_t));
        slot->binding = &copies[i];
    }
    return bytes;
}

/* Outputs go in too, as a launch may leave some of their elements alone. */
static bool copy_pool(const brt_gpu_program *program, const brt_gpu_job *job, brt_binding *copies,
                      bool is_inward, brt_error *error)
{
    for (int i = 0; i < program->stream_count; i++) {
        const brt_slot *slot = &job->slots[program->streams[i]];
        const brt_region *home = &slot->binding->region, *copy = &copies[i].region;
        if (brt_volume(home->extent) > 0 && (is_inward || brt_is_written(slot->role)) &&
            !job->gpu->driver->copy(is_inward ? copy : home, is_inward ? home : copy, error))
            return false;
    }
    return true;
}

static bool launch_pooled(const brt_gpu_program *program, const brt_gpu_job *job, size_t groups,
                          brt_error *error)
{
    brt_gpu *gpu = job->gpu;
    brt_slot slots[job->slot_count];
    brt_binding copies[job->slot_count];
    brt_gpu_job pooled = *job;
    pooled.slots = memcpy(slots, job->slots, sizeof slots);
    size_t bytes = lay_out_pool(program, slots, copies);
    if (bytes > gpu->limits.buffer_bytes)
        return BRT_FAIL(error,
                        "its %d streams are too many for %s to take one by one, and together they "
                        "have %zu bytes, but its largest buffer has %zu",
                        program->stream_count, gpu->name, bytes, gpu->limits.buffer_bytes);
    brt_buffer *pool = brt_buffer_create(&gpu->device, brt_max(bytes, 1), NULL, error);
    for (int i = 0; i < program->stream_count; i++)
        copies[i].region.buffer = pool;
    bool is_done = pool && copy_pool(program, job, copies, true, error) &&
                   dispatch(program, &pooled, groups, pool, error) &&
                   copy_pool(program, job, copies, false, error);
    brt_buffer_release(pool);
    return is_done;
}

bool brt_gpu_launch(const brt_gpu_program *program, const brt_gpu_job *job, size_t groups,
                    brt_error *error)
{
    return program->pools ? launch_pooled(program, job, groups, error)
                          : dispatch(program, job, groups, NULL, error);
}

bool brt_gpu_run(const brt_gpu_job *job, brt_error *error)
{
    const brt_gpu_program *program = brt_gpu_prepare(job, error);
    return program &&
           brt_gpu_launch(program, job, brt_count_groups(&program->cut, job->range.extent), error);
}
