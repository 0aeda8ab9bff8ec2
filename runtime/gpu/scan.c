/* Runs a scan. Groups need not be able to wait for each other, and their order must not show in the
 * rounding. So where several share a row, one launch finds the total of each part, those are
 * scanned in turn, and a last launch scans the parts from there. */
#include "gpu/scan.h"

enum {
    GROUP = 128,
    MOST_RUN_ELEMENT = 64, /* bytes */
    MOST_LIGHT_COST = 64,
    LEAST_SHARE = 16,
    /* A group takes a whole row, and so reads it once, if that has few tiles or the device has
     * enough such rows. */
    FEW_TILES = 4,
    MOST_TILES = 16,
    ROWS_TO_FILL_UNIT = 8,
};

typedef struct launch {
    brt_gpu_job job;
    const brt_gpu_program *program;
    uint64_t numbers[BRT_SCAN_NUMBER_COUNT];
    brt_binding added[BRT_SCAN_SLOTS];
} launch;

typedef struct division {
    size_t stretch, parts, share, groups;
} division;

/* Each value of a run gets its own copies of the operator, so a heavy one has short runs. */
static size_t choose_run(const brt_kernel *kernel, size_t size)
{
    if (size > MOST_RUN_ELEMENT)
        return 1;
    if (size > 16 || kernel->cost > MOST_LIGHT_COST || kernel->flags & BRT_KERNEL_LOOPS)
        return 3;
    return size > 8 ? 7 : size > 4 ? 13 : 23;
}

static division divide(const brt_gpu *gpu, const brt_scan *scan, size_t tile)
{
    size_t length = scan->length, tiles = brt_divide_up(length, tile);
    bool has_enough_rows = scan->rows >= gpu->limits.compute_units * ROWS_TO_FILL_UNIT;
    size_t stretch = length * brt_max(tile / length, 1), share = stretch;
    if (tiles > (has_enough_rows ? MOST_TILES : FEW_TILES))
        share = tile * brt_divide_up(LEAST_SHARE, tile);
    size_t parts = brt_divide_up(stretch, share);
    return (division){stretch, parts, share, parts * brt_divide_up(scan->rows * length, stretch)};
}

static size_t tile_of(const launch *self)
{
    return self->program->group * self->job.way[BRT_SCAN_RUN];
}

static void bind_values(launch *self, const brt_scan *scan)
{
    size_t size = scan->element_size, count = scan->rows * scan->length;
    self->added[BRT_SCAN_SOURCE] = brt_bind_row(scan->source, size, scan->source_offset, count);
    self->added[BRT_SCAN_TARGET] = brt_bind_row(scan->target, size, scan->target_offset, count);
}

static bool queue_launch(launch *self, const brt_scan *scan, const division *cut,
                         const brt_buffer *carries, bool stores, brt_error *error)
{
    size_t count = scan->rows * scan->length, length = brt_min(scan->length, tile_of(self));
    const uint64_t numbers[BRT_SCAN_NUMBER_COUNT] = {
        count, cut->stretch, cut->parts, cut->share, length, stores, scan->first != NULL};
    memcpy(self->numbers, numbers, sizeof numbers);
    bind_values(self, scan);
    self->added[BRT_SCAN_CARRIES] = brt_bind_row(carries, scan->element_size, 0, cut->groups);
    return brt_gpu_launch(self->program, &self->job, cut->groups, error);
}

static bool queue_scan(launch *self, const brt_scan *scan, brt_error *error)
{
    brt_gpu *gpu = self->job.gpu;
    division cut = divide(gpu, scan, tile_of(self));
    if (cut.parts == 1)
        return queue_launch(self, scan, &cut, scan->target, true, error);

    size_t size = scan->element_size;
    brt_buffer *carries = brt_buffer_create(&gpu->device, cut.groups * size, NULL, error);
    brt_scan totals = {scan->rows, cut.parts, size, .source = carries, .target = carries};
    bool queued = carries && queue_launch(self, scan, &cut, carries, false, error) &&
                  queue_scan(self, &totals, error) &&
                  queue_launch(self, scan, &cut, carries, true, error);
    brt_buffer_release(carries);
    return queued;
}

/* One program serves all of a scan's launches, so it relies on none of their numbers. */
static void plan(launch *self, const brt_record *record, const brt_scan *scan, const void *first,
                 brt_slot *slots)
{
    size_t size = scan->element_size, run = choose_run(record->kernel, size);
    brt_gpu_job *job = &self->job;
    brt_steps steps = brt_steps_of(record);
    *job = brt_job_of((brt_gpu *)record->device, brt_schedule_scan, &steps, slots);
    brt_job_cover(job, (size_t[]){scan->rows * scan->length, 1, 1, 1});
    job->is_large = false;
    job->way[BRT_SCAN_GROUP] = brt_fit_items(job->gpu, GROUP, size * (run + 2));
    job->way[BRT_SCAN_RUN] = run;
    job->way[BRT_SCAN_MAY_BE_EXCLUSIVE] = scan->first != NULL;
    job->way[BRT_SCAN_IS_ONE_ROW] = scan->rows == 1;
    self->added[BRT_SCAN_NUMBERS] = brt_bind_numbers(self->numbers, BRT_SCAN_NUMBER_COUNT);
    self->added[BRT_SCAN_FIRST] = (brt_binding){.region.element_size = size, .host = (void *)first};
    bind_values(self, scan);
    self->added[BRT_SCAN_CARRIES] = self->added[BRT_SCAN_TARGET];
    for (int i = 0; i < BRT_SCAN_SLOTS; i++)
        brt_job_add(job, i <= BRT_SCAN_FIRST ? BRT_ROLE_CONSTANT : BRT_ROLE_SCATTER,
                    &self->added[i]);
}

bool brt_gpu_scan(const brt_record *record, const brt_scan *scan, brt_error *error)
{
    brt_gpu *gpu = (brt_gpu *)record->device;
    char unused[scan->element_size];
    brt_slot slots[record->kernel->parameter_count + BRT_SCAN_SLOTS];
    launch self = {0};
    plan(&self, record, scan, scan->first ? scan->first : memset(unused, 0, sizeof unused), slots);
    if (!gpu->driver->enter(gpu, error))
        return false;
    self.program = brt_gpu_prepare(&self.job, error);
    return gpu->driver->leave(gpu, self.program && queue_scan(&self, scan, error), error);
}
