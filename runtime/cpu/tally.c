#include "cpu/tally.h"

#include "core/tally.h"
#include "cpu/carry.h"

#include <brook/private/atomic.h>
#include <stdlib.h>

enum {
    MOST_TALLY_BYTES = 4 << 20,
    MOST_LONE_TALLY_BYTES = 32 << 20,
    LINE_WORDS = BRT_CACHE_LINE / sizeof(uint64_t),
    MOST_LISTED = 256,
    /* Clearing and searching this much of a copy takes as long as a shared atomic, */
    BYTES_PER_ATOMIC = 16,
    /* and this much as long as an instruction of the kernel. */
    BYTES_PER_INSTRUCTION = 2,
    ATOMIC_COST = 32,
    /* With fewer sums for each float than this, a lone thread's losses are too rare to cost much.
     */
    LEAST_SUMS_FOR_COPY = 8,
};

typedef struct atomic_job {
    const brt_walk *walk;
    const brt_record *record; /* only the last of the fused calls can have atomics */
    brt_stretch_runner *run;
    int threads;
    brt_carries *carries; /* by parameter */
} atomic_job;

/* A thread has one for each parameter, after the walk's part of the scratch memory. The memory that
 * they point to follows. */
typedef struct target {
    brt_sharing sharing;
    char *copy; /* or NULL */
    size_t copy_bytes;
    brt_carrier carrier;
} target;

static target *targets_in(const atomic_job *job, char *scratch)
{
    return (void *)(scratch + job->walk->scratch_bytes);
}

static size_t targets_bytes(const atomic_job *job)
{
    return brt_round_up((size_t)job->record->binding_count * sizeof(target), BRT_CACHE_LINE);
}

/* At most; a loop of unknown length counts as usual. */
static size_t count_atomics(const atomic_job *job)
{
    size_t count;
    return __builtin_mul_overflow(brt_volume(job->record->range.extent),
                                  brt_max(job->walk->cost / ATOMIC_COST, 1), &count)
               ? SIZE_MAX
               : count;
}

/* A copy of float sums holds doubles. */
static brt_tally tally_of_copy(brt_tally tally)
{
    return tally == BRT_TALLY_atomic_add_f32 ? BRT_TALLY_atomic_add_f64 : tally;
}

/* 0 unless a copy costs a thread less than its share of the map would. */
static size_t copy_bytes(const atomic_job *job, int parameter, bool is_shared)
{
    size_t bytes = brt_tally_bytes(job->record, parameter);
    size_t share = brt_volume(job->record->range.extent) / (size_t)job->threads;
    bool sums = brt_takes_sums(job->record->kernel, parameter);
    bool pays = is_shared
                    ? bytes / (BYTES_PER_ATOMIC + BYTES_PER_INSTRUCTION * job->walk->cost) < share
                    : sums && bytes / sizeof(float) < count_atomics(job) / LEAST_SUMS_FOR_COPY;
    size_t most = job->threads > 1 ? MOST_TALLY_BYTES : MOST_LONE_TALLY_BYTES;
    return pays && bytes <= most ? brt_round_up(bytes << sums, BRT_CACHE_LINE) : 0;
}

static size_t carrier_bytes(const atomic_job *job, int parameter)
{
    bool sums = brt_takes_sums(job->record->kernel, parameter);
    return sums ? brt_carrier_room(count_atomics(job), job->threads) : 0;
}

/* What eight bytes of a copy start as. */
static uint64_t blank_word(brt_tally tally)
{
    uint64_t identity = brt_tally_identity(tally);
    return brt_tally_leaf_bytes(tally) == sizeof identity ? identity : identity << 32 | identity;
}

static void clear(const target *self, brt_tally tally)
{
    uint64_t blank = blank_word(tally_of_copy(tally));
    brt_word_i64 *line = (void *)self->copy;
    for (size_t done = 0; done < self->copy_bytes; done += BRT_CACHE_LINE, line += LINE_WORDS)
        for (int word = 0; word < LINE_WORDS; word++)
            line[word] = blank;
}

/* The sum is rounded once. */
static void merge_sum(void *address, double sum)
{
    brt_word_f32 *leaf = address;
    brt_word_f32 seen = __atomic_load_n(leaf, __ATOMIC_RELAXED), bits;
    do
        bits = brt_bits_f32_i32((float)(brt_load_f32((const char *)&seen, 0, 0, 0) + sum));
    while (!__atomic_compare_exchange_n(leaf, &seen, bits, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
}

static void merge_leaf(brt_tally tally, char *corner, const char *copy, size_t leaf)
{
    if (tally == BRT_TALLY_atomic_add_f32) {
        merge_sum(corner + leaf * sizeof(float), brt_load_f64(copy, sizeof(double), 0, leaf));
        return;
    }
    switch (tally) {
#define MERGE(operation, type, identity)                                                           \
    case BRT_TALLY_##operation##_##type:                                                           \
        brt_##operation##_##type(corner, sizeof(brt_##type), 0, (brt_sharing){true, NULL},         \
                                 (brt_i32)leaf,                                                    \
                                 brt_load_##type(copy, sizeof(brt_##type), 0, leaf), true);        \
        break;
        BRT_TALLIES(MERGE)
#undef MERGE
    case BRT_NO_TALLY:
        break;
    }
}

/* Appends the numbers of a line's changed leaves, and returns the new count. */
static size_t list_changes(size_t *changed, size_t count, const char *copy, size_t line,
                           brt_tally tally)
{
    uint64_t blank = blank_word(tally), changes = 0;
    for (size_t word = 0; word < LINE_WORDS; word++)
        changes |= brt_load_i64(copy, sizeof blank, line, word) ^ blank;
    if (changes == 0)
        return count;
    bool is_wide = brt_tally_leaf_bytes(tally) == sizeof blank;
    size_t shift = is_wide ? 3 : 2;
    for (size_t at = line; at < line + BRT_CACHE_LINE; at += (size_t)1 << shift) {
        changed[count] = at >> shift;
        count += is_wide ? brt_load_i64(copy, 0, at, 0) != blank
                         : brt_load_i32(copy, 0, at, 0) != (uint32_t)blank;
    }
    return count;
}

/* The changed leaves are listed first, since a branch on each would often be mispredicted. */
static void merge(const target *self, brt_tally tally, char *corner)
{
    for (size_t line = 0; line < self->copy_bytes;) {
        size_t changed[MOST_LISTED + BRT_CACHE_LINE / sizeof(float)], count = 0;
        for (; line < self->copy_bytes && count < MOST_LISTED; line += BRT_CACHE_LINE)
            count = list_changes(changed, count, self->copy, line, tally_of_copy(tally));
        for (size_t i = 0; i < count; i++)
            merge_leaf(tally, corner, self->copy, changed[i]);
    }
}

static void enter(const void *context, char *scratch, bool is_shared)
{
    const atomic_job *job = context;
    target *targets = targets_in(job, scratch);
    char *room = (char *)targets + targets_bytes(job);
    for (int i = 0; i < job->record->binding_count; i++) {
        target *own = &targets[i];
        size_t bytes = copy_bytes(job, i, is_shared);
        *own = (target){.sharing.is_shared = is_shared && bytes == 0,
                        .copy = bytes ? room : NULL,
                        .copy_bytes = bytes};
        if (own->copy) {
            clear(own, brt_tally_of(job->record->kernel, i));
        } else if ((bytes = carrier_bytes(job, i)) > 0) {
            own->carrier =
                brt_carrier_start(&job->carries[i], is_shared ? job->threads : 1, room, bytes);
            own->sharing.losses = &own->carrier.losses;
        }
        room += bytes;
    }
}

static void run_chunk(const void *context, size_t first, size_t end, char *scratch)
{
    const atomic_job *job = context;
    const brt_walk *walk = job->walk;
    brt_walker *walker = brt_walker_start(walk, scratch);
    brt_operand *operands = &walker->operands[walk->steps[walk->step_count - 1].first_operand];
    const target *targets = targets_in(job, scratch);
    for (int i = 0; i < job->record->binding_count; i++) {
        operands[i].sharing = targets[i].sharing;
        if (targets[i].copy)
            operands[i].data = targets[i].copy;
    }
    job->run(walker, first, end);
}

static void leave(const void *context, char *scratch)
{
    const atomic_job *job = context;
    const target *targets = targets_in(job, scratch);
    for (int i = 0; i < job->record->binding_count; i++)
        if (targets[i].copy)
            merge(&targets[i], brt_tally_of(job->record->kernel, i),
                  brt_host_corner(&job->record->bindings[i].region));
}

bool brt_cpu_run_with_atomics(brt_job plain, brt_stretch_runner *run, brt_error *error)
{
    const brt_walk *walk = plain.context;
    const brt_record *record = walk->records[walk->step_count - 1];
    brt_pool *pool = brt_cpu_pool(record->device);
    brt_carries carries[record->binding_count];
    atomic_job job = {walk, record, run, pool->threads, carries};
    plain.context = &job;
    plain.enter = enter;
    plain.run = run_chunk;
    plain.leave = leave;
    plain.scratch_bytes += targets_bytes(&job);
    for (int i = 0; i < record->binding_count; i++) {
        size_t bytes = brt_takes_sums(record->kernel, i) ? brt_scatter_bytes(record, i) : 0;
        carries[i] = (brt_carries){
            .corner = bytes ? brt_host_corner(&record->bindings[i].region) : NULL, .bytes = bytes};
        plain.scratch_bytes +=
            brt_max(carrier_bytes(&job, i),
                    brt_max(copy_bytes(&job, i, false), copy_bytes(&job, i, job.threads > 1)));
    }
    bool done = brt_pool_run(pool, &plain, error);
    for (int i = 0; i < record->binding_count; i++) {
        free(atomic_load(&carries[i].words));
        if (done && atomic_load(&carries[i].lacks_memory))
            done = BRT_FAIL(error, "cannot allocate %zu bytes of scratch memory", carries[i].bytes);
    }
    return done;
}
