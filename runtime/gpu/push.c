/* Runs a stager. Where a group may wait for those before it, that takes one launch. Elsewhere a
 * first launch tells every tile's own count, so that in the second no news is ever missing. */
#include "gpu/push.h"

enum {
    GROUP = 128,
    LONGEST_RUN = 32,
    MOST_RUN_BYTES = 128, /* of local memory */
    MOST_RUN_COST = 2048,
    LOOP_RUN = 4,
    WORDS_FOR_OUTLET = 3, /* of local memory for each item, to scan with */
};

typedef struct launch {
    brt_gpu_job job;
    uint64_t positions;
    brt_binding *added;
    const brt_gpu_program *counter, *pusher; /* the first is NULL if groups may wait */
} launch;

/* A tile waits long for its place, so each unit should hold as many elements as it can. */
static void choose_way(brt_gpu_job *job, const brt_pushing *pushing)
{
    size_t bytes = 0, cost = 0, run = !job->is_large ? 1 : job->loops ? LOOP_RUN : LONGEST_RUN;
    for (int i = 0; i < pushing->outlet_count; i++)
        bytes +=
            (size_t)pushing->outlets[i].shelf.capacity * pushing->outlets[i].target.element_size;
    for (int step = 0; step < job->steps.count; step++)
        cost += (size_t)job->steps.records[step]->kernel->cost;
    while (run > 1 && (run * bytes > MOST_RUN_BYTES || run * cost > MOST_RUN_COST))
        run /= 2;
    bytes = run * bytes + (size_t)pushing->outlet_count * WORDS_FOR_OUTLET * sizeof(uint32_t);
    job->way[BRT_PUSH_GROUP] = brt_fit_items(job->gpu, GROUP, bytes);
    job->way[BRT_PUSH_RUN] = run;
    job->way[BRT_PUSH_STAYS_IN_ROW] = job->is_flat || job->extent[0] % run == 0;
}

/* Its news has no buffer yet. */
static void plan(launch *self, const brt_steps *steps, brt_slot *slots)
{
    const brt_record *record = brt_last_step(steps);
    const brt_pushing *pushing = record->pushing;
    brt_binding *added = self->added;
    self->job = brt_job_of((brt_gpu *)record->device, brt_schedule_pushes, steps, slots);
    choose_way(&self->job, pushing);
    self->positions = pushing->positions;
    added[BRT_PUSH_POSITIONS] = brt_bind_numbers(&self->positions, 1);
    added[BRT_PUSH_NEWS] = brt_bind_row(NULL, sizeof(uint32_t), 0, 1);
    for (int i = 0; i < pushing->outlet_count; i++)
        added[BRT_PUSH_TARGETS + i] = (brt_binding){.region = pushing->outlets[i].target};
    for (int i = 0; i < BRT_PUSH_TARGETS + pushing->outlet_count; i++)
        brt_job_add(&self->job, i == BRT_PUSH_POSITIONS ? BRT_ROLE_CONSTANT : BRT_ROLE_SCATTER,
                    &added[i]);
}

/* Both programs must have the same tiles, though the driver may allow one a smaller group. */
static bool prepare(launch *self, brt_error *error)
{
    brt_gpu_job *job = &self->job;
    for (;;) {
        job->way[BRT_PUSH_ONLY_COUNTS] = false;
        self->pusher = brt_gpu_prepare(job, error);
        if (!self->pusher || job->gpu->limits.groups_may_wait)
            return self->pusher;
        job->way[BRT_PUSH_ONLY_COUNTS] = true;
        self->counter = brt_gpu_prepare(job, error);
        if (!self->counter || self->counter->group == self->pusher->group)
            return self->counter;
        job->way[BRT_PUSH_GROUP] = brt_min(self->counter->group, self->pusher->group);
    }
}

bool brt_gpu_builds_pushes(const brt_record *record)
{
    brt_steps steps = brt_steps_of(record);
    int added = BRT_PUSH_TARGETS + record->pushing->outlet_count;
    brt_slot slots[steps.parameter_count + added];
    brt_binding bindings[added];
    launch self = {.added = bindings};
    plan(&self, &steps, slots);
    brt_error ignored;
    return prepare(&self, &ignored);
}

/* Leaves the news in a buffer, to be released. */
static bool queue(launch *self, size_t outlets, brt_error *error)
{
    const brt_gpu_job *job = &self->job;
    brt_gpu *gpu = job->gpu;
    if (!prepare(self, error))
        return false;
    size_t tiles = brt_divide_up(self->positions, self->pusher->group * job->way[BRT_PUSH_RUN]);
    brt_region *news = &self->added[BRT_PUSH_NEWS].region;
    *news = brt_dense_region(sizeof(uint32_t), (size_t[]){tiles * outlets, 1, 1, 1});
    return brt_region_allocate(news, &gpu->device, NULL, error) &&
           (self->counter ? brt_gpu_launch(self->counter, job, tiles, error)
                          : brt_gpu_queue_fill(news, &(uint32_t){0}, error)) &&
           brt_gpu_launch(self->pusher, job, tiles, error);
}

static bool read_totals(brt_gpu *gpu, brt_region news, brt_pushing *pushing, brt_error *error)
{
    size_t count = (size_t)pushing->outlet_count;
    uint32_t last[count];
    brt_binding row = brt_bind_row(news.buffer, sizeof *last, news.extent[0] - count, count);
    if (!gpu->driver->download(last, &row.region, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        brt_outlet *outlet = &pushing->outlets[i];
        outlet->total = last[i] & ~BRT_IS_WHOLE_COUNT;
        pushing->overflows |= last[i] == UINT32_MAX || outlet->total > outlet->target.extent[0];
    }
    return true;
}

bool brt_gpu_push(const brt_record *record, brt_error *error)
{
    brt_gpu *gpu = (brt_gpu *)record->device;
    brt_steps steps = brt_steps_of(record);
    int outlets = record->pushing->outlet_count;
    brt_slot slots[steps.parameter_count + BRT_PUSH_TARGETS + outlets];
    brt_binding bindings[BRT_PUSH_TARGETS + outlets];
    launch self = {.added = bindings};
    plan(&self, &steps, slots);
    bool done = gpu->driver->enter(gpu, error) &&
                gpu->driver->unlock(gpu, queue(&self, (size_t)outlets, error)) &&
                read_totals(gpu, bindings[BRT_PUSH_NEWS].region, record->pushing, error);
    brt_buffer_release(bindings[BRT_PUSH_NEWS].region.buffer);
    return done;
}
