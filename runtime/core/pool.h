/* A pool of threads that share out the indices of a loop with the thread that calls. */
#ifndef BROOK_CORE_POOL_H
#define BROOK_CORE_POOL_H

#include "core/error.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

enum { BRT_CACHE_LINE = 64 };

typedef struct brt_job {
    /* Runs indices `first` to `end`, with scratch memory of its own that starts a cache line. */
    void (*run)(const void *context, size_t first, size_t end, char *scratch);
    const void *context;
    size_t count;
    size_t cost;     /* roughly the instructions that one index takes */
    size_t multiple; /* a power of two that divides every `first` */
    size_t scratch_bytes;
    /* If given, these stand around all the runs of one thread. */
    void (*enter)(const void *context, char *scratch, bool is_shared);
    void (*leave)(const void *context, char *scratch);
} brt_job;

typedef struct brt_pool {
    int threads;                   /* the caller included */
    struct brt_stretch *stretches; /* one for each thread, once the workers have started */
    atomic_uint workers;
    atomic_bool taken; /* by a caller */
    _Atomic(struct brt_shared_job *) job;
    atomic_uint generation; /* counts the jobs posted */
    atomic_uint active;     /* workers that may be looking at `job` */
    atomic_uint sleepers;
    pthread_mutex_t lock;
    pthread_cond_t changed;
} brt_pool;

/* The workers start with the first job that needs them. */
void brt_pool_init(brt_pool *, int threads);

/* Runs in the child of a fork, since the workers stay with the parent. */
void brt_pool_forked(brt_pool *);

/* Returns when all of the job has run. It fails only for want of scratch memory. */
bool brt_pool_run(brt_pool *, const brt_job *, brt_error *);

#endif
