/* Runs a map, as a walk that the pool shares out. */
#include "cpu/tally.h"
#include "cpu/tiles.h"
#include "cpu/walk.h"

enum {
    LEAST_RAGGED_STREAMING_ROW = 4096, /* tails go through the cache, and the mixture is slow */
    LEAST_STRIP_WIDTH = 16,
    STRIP_HEIGHT = 256,
};

/* Where neighbours in x gather or scatter in different rows, as in a transposition, those in y
 * share the cache lines. */
static bool goes_in_strips(const brt_walk *walk)
{
    bool wants_strips = false;
    for (int i = 0; i < walk->step_count; i++)
        wants_strips |= walk->records[i]->kernel->flags & BRT_KERNEL_STRIPS;
    return wants_strips && walk->range.extent[0] > BRT_MAX_GANG && walk->range.extent[1] > 1;
}

static void run_strips(brt_walker *walker, size_t first, size_t end)
{
    size_t width = walker->walk->range.extent[0];
    size_t strip = brt_max(walker->walk->gang, LEAST_STRIP_WIDTH);
    size_t head = brt_min((width - first % width) % width, end - first);
    brt_walker_run(walker, first, head, NULL);
    first += head;
    for (size_t rows; (rows = brt_min((end - first) / width, STRIP_HEIGHT)); first += rows * width)
        for (size_t x = 0; x < width; x += strip)
            brt_walker_run_box(walker, first + x, brt_min(strip, width - x), rows);
    brt_walker_run(walker, first, end - first, NULL);
}

static void run_elements(brt_walker *walker, size_t first, size_t end)
{
    if (goes_in_strips(walker->walk))
        run_strips(walker, first, end);
    else
        brt_walker_run(walker, first, end - first, NULL);
    if (walker->walk->streaming)
        brt_fence_streaming_stores();
}

static void run_chunk(const void *walk, size_t first, size_t end, char *scratch)
{
    run_elements(brt_walker_start(walk, scratch), first, end);
}

/* Bypassing the cache pays when the outputs would not stay in it, and were not just read. */
static bool should_stream(const brt_cpu *cpu, const brt_walk *walk, size_t count)
{
    size_t row = walk->range.extent[0];
    if (!walk->joins_rows && row % BRT_MAX_GANG != 0 && row < LEAST_RAGGED_STREAMING_ROW)
        return false;
    const brt_track *end = walk->tracks + walk->track_count;
    size_t bytes = 0;
    for (const brt_track *output = walk->tracks; output < end; output++)
        bytes += output->is_written ? count * output->step[0] : 0;
    const brt_record *last = walk->records[walk->step_count - 1];
    for (int i = 0; i < last->binding_count; i++)
        if (last->kernel->parameters[i].flags & BRT_PARAMETER_FILLED)
            bytes += brt_min(count * last->bindings[i].region.element_size,
                             brt_region_bytes(&last->bindings[i].region));
    if (!brt_outgrows_cache(cpu, bytes))
        return false;
    for (const brt_track *output = walk->tracks; output < end; output++)
        for (const brt_track *input = walk->tracks; output->is_written && input < end; input++)
            if (input->is_read && input->start == output->start)
                return false;
    return true;
}

/* Tuning tries the other kind of store. */
static bool run_walk(void *context, int choice, brt_error *error)
{
    brt_walk *walk = context;
    const brt_record *record = walk->records[walk->step_count - 1];
    walk->streaming ^= choice == 1;
    brt_job job = {
        .run = run_chunk,
        .context = walk,
        .count = brt_volume(record->range.extent),
        .cost = walk->cost,
        .multiple = BRT_MAX_GANG,
        .scratch_bytes = walk->scratch_bytes,
    };
    if (goes_in_strips(walk)) {
        size_t threads = (size_t)brt_cpu_pool(record->device)->threads;
        job.multiple = brt_round_up(
            brt_min(STRIP_HEIGHT * walk->range.extent[0], brt_divide_up(job.count, 2 * threads)),
            BRT_MAX_GANG);
    }
    if (record->kernel->flags & BRT_KERNEL_ATOMICS)
        return brt_cpu_run_with_atomics(job, run_elements, error);
    return brt_pool_run(brt_cpu_pool(record->device), &job, error);
}

bool brt_cpu_map(const brt_record *record, brt_error *error)
{
    if (brt_cpu_map_if_short(record))
        return true;
    brt_tile_plan plan;
    if (brt_plan_tiles(&plan, record))
        return brt_run_tiles(&plan, error);
    size_t count = brt_volume(record->range.extent);
    brt_track tracks[brt_walk_room(record)];
    brt_walk walk;
    brt_walk_plan(&walk, record, true, tracks);
    walk.streaming = should_stream((brt_cpu *)record->device, &walk, count);
    brt_question question = {"stores", record, walk.streaming, count * walk.cost, 2, NULL};
    return brt_tune(&question, run_walk, &walk, error);
}
