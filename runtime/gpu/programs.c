/* Finds a job's program, and decides when one more is worth building.
 *
 * Jobs of one kind are a family. Its first large job gets an exact program, which relies on all its
 * shapes and constants. A job that differs gets one that relies only on what has never changed, so
 * a counter of time steps costs one build and keeps the shapes. Numbers that come back often
 * enough, as those of a network's layers do, get an exact program too. Both sorts are limited in
 * number. */
#include "core/clock.h"
#include "core/hash.h"
#include "core/observer.h"
#include "core/unload.h"
#include "gpu/draft.h"

#include <stdlib.h>

enum {
    MOST_EXACT = 8,
    MOST_LOOSE = 3, /* the last of which relies on nothing */
    REMEMBERED_JOBS = 16,
    VISITS_WORTH_A_BUILD = 8,
};

/* Both are compared as bytes. */
typedef struct slot_kind {
    uint32_t added_size;
    int16_t feeder;
    uint16_t resizing; /* three bits for each dimension */
    uint8_t role, way, is_aligned, starts_buffer;
} slot_kind;

typedef struct kind {
    brt_scheduler *scheduler;
    const brt_kernel *kernels[BRT_MOST_STEPS];
    size_t way[BRT_WAY_WORDS];
    int choice, slot_count;
    uint8_t depth, starts_at_zero, is_flat, is_wide, is_large;
    uint8_t volume, extent[BRT_RANK]; /* very roughly, if it is large */
} kind;

typedef struct brt_family {
    struct brt_family *next;
    brt_gpu_program *programs; /* the youngest first */
    int exact_count, loose_count;

    brt_gpu_program *eldest; /* whose first facts are those that every job has agreed with */
    int steady_count;

    struct {
        uint64_t hash; /* of the numbers of those facts */
        int visits;
    } recent[REMEMBERED_JOBS];
    unsigned strangers; /* that have been put there */

    kind kind;
    slot_kind slots[];
} family;

/* The number of bounds that a size reaches, each `factor` times the one before. */
static uint8_t size_class(size_t size, size_t bound, size_t factor, int bounds)
{
    uint8_t reached = 0;
    for (; reached < bounds && size >= bound; bound *= factor)
        reached++;
    return reached;
}

static void find_kind(const brt_gpu_job *job, kind *own)
{
    memset(own, 0, sizeof *own);
    own->scheduler = job->scheduler;
    for (int step = 0; step < job->steps.count; step++)
        own->kernels[step] = job->steps.records[step]->kernel;
    memcpy(own->way, job->way, sizeof own->way);
    own->choice = job->choice;
    own->slot_count = job->slot_count;
    own->depth = (uint8_t)brt_job_depth(job);
    own->starts_at_zero = brt_starts_at_zero(job);
    own->is_flat = job->is_flat;
    own->is_wide = job->is_wide;
    own->is_large = job->is_large;
    if (!job->is_large)
        return;
    size_t for_unit = brt_volume(job->range.extent) / job->gpu->limits.compute_units;
    own->volume = size_class(for_unit, 512, 4, 3);
    for (int d = 0; own->depth > 1 && d < BRT_RANK; d++)
        own->extent[d] = size_class(job->range.extent[d], 4, 8, 2);
}

static slot_kind find_slot_kind(const brt_gpu_job *job, int index)
{
    const brt_slot *slot = &job->slots[index];
    const brt_binding *binding = slot->binding;
    slot_kind own = {
        .feeder = (int16_t)slot->feeder, .role = (uint8_t)slot->role, .way = slot->way};
    if (index >= job->steps.parameter_count)
        own.added_size = (uint32_t)binding->region.element_size;
    if (!brt_is_stream(slot))
        return own;
    own.is_aligned = brt_is_aligned(job, index);
    own.starts_buffer = brt_starts_buffer(job, index);
    for (int d = 0; brt_is_resized(slot) && d < BRT_RANK; d++) {
        brt_ratio ratio = binding->ratio[d];
        unsigned bits = (ratio.numerator > 1) | (ratio.numerator == 0) << 1;
        own.resizing |= (uint16_t)((bits | (ratio.denominator > 1) << 2) << 3 * d);
    }
    return own;
}

static family *find_family(const brt_gpu_job *job)
{
    kind own;
    slot_kind slots[job->slot_count];
    find_kind(job, &own);
    for (int slot = 0; slot < job->slot_count; slot++)
        slots[slot] = find_slot_kind(job, slot);
    uintptr_t last = job->steps.count ? (uintptr_t)own.kernels[job->steps.count - 1] : 0;
    family **bucket = &job->gpu->families[last / sizeof(brt_kernel) % BRT_PROGRAM_BUCKETS];
    for (family *known = *bucket; known; known = known->next)
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-*): the padding is zeros */
        if (memcmp(&known->kind, &own, sizeof own) == 0 &&
            memcmp(known->slots, slots, sizeof slots) == 0)
            return known;

    family *fresh = calloc(1, sizeof *fresh + sizeof slots);
    if (!fresh)
        return NULL;
    memcpy(&fresh->kind, &own, sizeof own);
    memcpy(fresh->slots, slots, sizeof slots);
    fresh->next = *bucket;
    return *bucket = fresh;
}

static bool holds(const brt_gpu_job *job, brt_fact fact)
{
    return brt_job_number(job, fact.number) == fact.bits;
}

/* The one that knows most; NULL if none can run the job. */
static const brt_gpu_program *find_best(const family *self, const brt_gpu_job *job)
{
    const brt_gpu_program *best = NULL;
    for (const brt_gpu_program *program = self->programs; program; program = program->next) {
        int held = 0;
        while (held < program->fact_count && holds(job, program->facts[held]))
            held++;
        if (held == program->fact_count && program->is_exact)
            return program;
        if (held == program->fact_count && (!best || held > best->fact_count))
            best = program;
    }
    return best;
}

/* Returns how often its numbers have come lately. */
static int note_visit(family *self, const brt_gpu_job *job)
{
    brt_fact *facts = self->eldest->facts;
    uint64_t hash = 0; /* in any order, as they are about to move */
    for (int i = 0; i < self->eldest->fact_count; i++)
        hash += brt_hash_number(brt_hash(BRT_HASH_START, &facts[i].number, sizeof(brt_number)),
                                brt_job_number(job, facts[i].number));
    for (int i = self->steady_count; i-- > 0;) {
        brt_fact fact = facts[i];
        if (!holds(job, fact)) {
            facts[i] = facts[--self->steady_count];
            facts[self->steady_count] = fact;
        }
    }
    for (int i = 0; i < REMEMBERED_JOBS; i++)
        if (self->recent[i].hash == hash)
            return ++self->recent[i].visits;
    unsigned oldest = self->strangers++ % REMEMBERED_JOBS;
    self->recent[oldest].hash = hash;
    return self->recent[oldest].visits = 1;
}

static bool check_abilities(const brt_gpu *gpu, const brt_kernel *kernel, brt_error *error)
{
    if (kernel->flags & BRT_KERNEL_DOUBLE && !gpu->limits.has_doubles)
        return BRT_FAIL(error, "it uses doubles, which %s lacks", gpu->name);
    if (kernel->flags & BRT_KERNEL_LONG_ATOMICS && !gpu->limits.has_long_atomics)
        return BRT_FAIL(
            error,
            "it updates a long or double in a scatter that its positions may share, but "
            "%s lacks 64-bit atomics; keep 32 bits there, or index by instance()",
            gpu->name);
    return true;
}

static const brt_gpu_program *add_program(family *self, const brt_gpu_job *job, brt_trust trust,
                                          brt_error *error)
{
    for (int step = 0; step < job->steps.count; step++)
        if (!check_abilities(job->gpu, job->steps.records[step]->kernel, error))
            return NULL;
    double start = brt_seconds();
    brt_gpu_program *program = brt_gpu_build(job, trust, error);
    brt_observe_build(start);
    if (!program)
        return NULL;
    ++*(trust.is_full ? &self->exact_count : &self->loose_count);
    program->next = self->programs;
    self->programs = program;
    if (!self->eldest) {
        self->eldest = program;
        self->steady_count = program->fact_count;
    }
    return program;
}

const brt_gpu_program *brt_gpu_prepare(const brt_gpu_job *job, brt_error *error)
{
    family *self = find_family(job);
    if (!self) {
        brt_describe(error, "out of memory");
        return NULL;
    }
    const brt_gpu_program *best = find_best(self, job);
    if (best && (best->is_exact || !self->eldest->is_exact))
        return best;
    if (!self->eldest) /* a pool has other pitches than the job */
        return add_program(self, job, (brt_trust){job->is_large && !brt_job_pools(job), NULL, 0},
                           error);
    if (note_visit(self, job) == VISITS_WORTH_A_BUILD && self->exact_count < MOST_EXACT)
        return add_program(self, job, (brt_trust){.is_full = true}, error);
    int trusted = self->loose_count + 1 < MOST_LOOSE ? self->steady_count : 0;
    brt_trust trust = {false, self->eldest->facts, trusted};
    return best ? best : add_program(self, job, trust, error);
}

/* Kernels are known by their addresses. Queued launches are not disturbed. */
void brt_gpu_drop_stale_programs(brt_gpu *gpu)
{
    unsigned unloads = brt_count_unloads();
    if (gpu->unloads == unloads)
        return;
    gpu->unloads = unloads;
    for (int i = 0; i < BRT_PROGRAM_BUCKETS; i++) {
        for (family *self; (self = gpu->families[i]);) {
            for (brt_gpu_program *program; (program = self->programs);) {
                self->programs = program->next;
                gpu->driver->release(program->handle);
                free(program);
            }
            gpu->families[i] = self->next;
            free(self);
        }
    }
}
