/* The buffer pool: blocks of a device's memory that were released, kept for the next buffer of the
 * same size. Any thread may call any of these. */
#ifndef BROOK_CORE_SPARES_H
#define BROOK_CORE_SPARES_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

enum { BRT_MOST_SPARES = 64, BRT_SPARE_SLACK = 8 << 20 };

typedef struct brt_block {
    void *memory;
    size_t bytes;
} brt_block;

/* Gives a block back to the system. */
typedef void brt_discard(void *owner, brt_block);

typedef struct brt_spares {
    brt_discard *discard;
    void *owner;
    size_t most_bytes;

    pthread_mutex_t lock;
    brt_block blocks[BRT_MOST_SPARES]; /* the oldest first */
    size_t count, bytes;
    size_t headroom; /* how far the memory in use is below its peak */
} brt_spares;

void brt_spares_init(brt_spares *, size_t most_bytes, brt_discard *, void *owner);

/* Precedes every allocation. NULL means that the caller must allocate. */
void *brt_spares_take(brt_spares *, size_t bytes);

/* Takes the place of every release. */
void brt_spares_keep(brt_spares *, brt_block);

/* For when memory has run out. Returns whether there was anything to give back. */
bool brt_spares_drain(brt_spares *);

/* Runs in the child of a fork. */
void brt_spares_forked(brt_spares *);

#endif
