/* Each thread has a stretch of the job, and so meets the same memory in one launch after another.
 * It claims chunks from there and then from the other stretches, so uneven work balances itself.
 * The caller works too and never waits for a worker to wake: one that comes late finds nothing
 * left. A caller that finds the pool taken does its job alone. */
#include "core/pool.h"

#include "core/clock.h"
#include "core/shape.h"
#include "core/thread.h"

#include <fenv.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    LEAST_SHARED_COST = 1 << 18, /* waking a thread takes as long as this many instructions */
    LEAST_CHUNK_COST = 1 << 15,
    CHUNKS_PER_THREAD = 32,
    SPINS = 1000, /* some tens of microseconds */
    LINGER_MICROSECONDS = 1000,
    HUGE_PAGE = 2 << 20,
    MOST_STACK_SCRATCH = 48 << 10,
};

/* Counted in chunks. */
typedef struct brt_stretch {
    _Alignas(BRT_CACHE_LINE) atomic_size_t next;
    size_t end;
} stretch;

typedef struct brt_shared_job {
    const brt_job *job;
    size_t chunk;
    stretch *stretches; /* NULL if the job is not shared after all */
    size_t stretch_count;
    fenv_t environment; /* the caller's, so that no result depends on who computes it */
} shared_job;

void brt_pool_init(brt_pool *pool, int threads)
{
    *pool = (brt_pool){.threads = threads};
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
}

void brt_pool_forked(brt_pool *pool)
{
    free(pool->stretches);
    brt_pool_init(pool, pool->threads);
}

static void run_chunk(const shared_job *shared, size_t first, size_t end, char *scratch,
                      bool *has_entered)
{
    const brt_job *job = shared->job;
    if (job->enter && !*has_entered)
        job->enter(job->context, scratch, shared->stretches != NULL);
    *has_entered = true;
    job->run(job->context, first, brt_min(end, job->count), scratch);
}

static void claim_chunks(const shared_job *shared, size_t home, char *scratch, bool *has_entered)
{
    for (size_t i = 0; i < shared->stretch_count; i++) {
        stretch *from = &shared->stretches[(home + i) % shared->stretch_count];
        for (size_t chunk; atomic_load(&from->next) < from->end &&
                           (chunk = atomic_fetch_add(&from->next, 1)) < from->end;)
            run_chunk(shared, chunk * shared->chunk, (chunk + 1) * shared->chunk, scratch,
                      has_entered);
    }
}

static void run_part(const shared_job *shared, size_t home, char *scratch)
{
    const brt_job *job = shared->job;
    bool has_entered = false;
    if (shared->stretches)
        claim_chunks(shared, home, scratch, &has_entered);
    else
        run_chunk(shared, 0, job->count, scratch, &has_entered);
    if (job->leave && has_entered)
        job->leave(job->context, scratch);
}

/* Scratch memory that is too large for the stack. */
typedef struct room {
    char *memory;
    size_t bytes;
} room;

/* The copy of a large tally is touched at random, which small pages would slow down. */
static char *allocate_scratch(size_t bytes)
{
    if (bytes < HUGE_PAGE)
        return aligned_alloc(BRT_CACHE_LINE, bytes);
    char *memory = aligned_alloc(HUGE_PAGE, brt_round_up(bytes, HUGE_PAGE));
#ifdef MADV_HUGEPAGE
    if (memory)
        madvise(memory, bytes, MADV_HUGEPAGE);
#endif
    return memory;
}

static bool take_part_in(room *kept, const shared_job *shared, size_t home)
{
    size_t bytes = brt_round_up(shared->job->scratch_bytes + 1, BRT_CACHE_LINE);
    if (bytes <= MOST_STACK_SCRATCH) {
        _Alignas(BRT_CACHE_LINE) char scratch[bytes];
        run_part(shared, home, scratch);
        return true;
    }
    if (kept->bytes < bytes) {
        free(kept->memory);
        kept->memory = allocate_scratch(bytes);
        kept->bytes = kept->memory ? bytes : 0;
    }
    if (kept->memory)
        run_part(shared, home, kept->memory);
    return kept->memory != NULL;
}

static bool take_part(const shared_job *shared, size_t home)
{
    room own = {0};
    bool done = take_part_in(&own, shared, home);
    free(own.memory);
    return done;
}

static void relax(void)
{
#if defined __x86_64__
    __builtin_ia32_pause();
#elif defined __aarch64__
    __asm__ volatile("yield");
#endif
}

/* Spinning for long would starve the very thread that is awaited when cores are shared. */
static bool changes_soon(atomic_uint *word, unsigned old)
{
    for (int spin = 0; spin < SPINS; spin++) {
        if (atomic_load(word) != old)
            return true;
        relax();
    }
    return false;
}

/* Waking a thread takes tens of microseconds or more, so it first stays up for a while, giving way
 * to any other. That bridges a short stretch of host code, and the uneven end of a job. */
static void await_change(brt_pool *pool, atomic_uint *word, unsigned old)
{
    for (double end = brt_seconds() + LINGER_MICROSECONDS * 1e-6; brt_seconds() < end;
         sched_yield())
        if (changes_soon(word, old))
            return;
    pthread_mutex_lock(&pool->lock);
    atomic_fetch_add(&pool->sleepers, 1);
    while (atomic_load(word) == old)
        pthread_cond_wait(&pool->changed, &pool->lock);
    atomic_fetch_sub(&pool->sleepers, 1);
    pthread_mutex_unlock(&pool->lock);
}

static void announce_change(brt_pool *pool)
{
    if (atomic_load(&pool->sleepers) == 0)
        return;
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
}

static void *work(void *argument)
{
    brt_pool *pool = argument;
    size_t home = 1 + atomic_fetch_add(&pool->workers, 1);
    room kept = {0};
    for (;;) {
        unsigned seen = atomic_load(&pool->generation);
        atomic_fetch_add(&pool->active, 1);
        shared_job *shared = atomic_load(&pool->job);
        if (shared) {
            fesetenv(&shared->environment);
            take_part_in(&kept, shared, home);
        }
        if (atomic_fetch_sub(&pool->active, 1) == 1)
            announce_change(pool);
        await_change(pool, &pool->generation, seen);
    }
    return NULL;
}

/* If the system refuses a thread, the others do its share. */
static void start_workers(brt_pool *pool)
{
    pthread_t thread;
    for (int i = 1; i < pool->threads && brt_start_thread(&thread, work, pool); i++)
        pthread_detach(thread);
}

static void divide(brt_pool *pool, shared_job *shared)
{
    size_t chunks = brt_divide_up(shared->job->count, shared->chunk);
    size_t count = brt_min(chunks, (size_t)pool->threads);
    shared->stretches = pool->stretches;
    shared->stretch_count = count;
    for (size_t i = 0; i < count; i++) {
        atomic_store_explicit(&pool->stretches[i].next, chunks * i / count, memory_order_relaxed);
        pool->stretches[i].end = chunks * (i + 1) / count;
    }
}

static bool share(brt_pool *pool, shared_job *shared)
{
    if (!pool->stretches) {
        pool->stretches = aligned_alloc(BRT_CACHE_LINE, (size_t)pool->threads * sizeof(stretch));
        if (!pool->stretches)
            return take_part(shared, 0);
        start_workers(pool);
    }
    divide(pool, shared);
    fegetenv(&shared->environment);
    atomic_store(&pool->job, shared);
    atomic_fetch_add(&pool->generation, 1);
    announce_change(pool);
    bool done = take_part(shared, 0);
    atomic_store(&pool->job, NULL);
    for (unsigned active; (active = atomic_load(&pool->active)) != 0;)
        await_change(pool, &pool->active, active);
    return done;
}

static size_t choose_chunk(const brt_pool *pool, const brt_job *job)
{
    size_t cost;
    if (pool->threads == 1 ||
        (!__builtin_mul_overflow(job->count, job->cost, &cost) && cost < LEAST_SHARED_COST))
        return job->count;
    size_t chunk = brt_max(brt_divide_up(LEAST_CHUNK_COST, job->cost),
                           job->count / ((size_t)pool->threads * CHUNKS_PER_THREAD));
    return brt_min(brt_round_up(chunk, job->multiple), job->count);
}

bool brt_pool_run(brt_pool *pool, const brt_job *job, brt_error *error)
{
    shared_job shared = {.job = job, .chunk = choose_chunk(pool, job)};
    bool shares = shared.chunk < job->count && !atomic_exchange(&pool->taken, true);
    bool done = shares ? share(pool, &shared) : take_part(&shared, 0);
    if (shares)
        atomic_store(&pool->taken, false);
    return done ||
           BRT_FAIL(error, "cannot allocate %zu bytes of scratch memory", job->scratch_bytes);
}
