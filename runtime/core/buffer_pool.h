/* The buffer pool: blocks of a device's memory that were released, kept for the next buffer of the
 * same size. Any thread may call any of these. */
#ifndef BROOK_CORE_BUFFER_POOL_H
#define BROOK_CORE_BUFFER_POOL_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

enum { BRT_MOST_POOLED_BLOCKS = 64, BRT_POOL_SLACK = 8 << 20 };

typedef struct brt_block {
    void *memory;
    size_t bytes;
} brt_block;

/* Gives a block back to the system. */
typedef void brt_discard(void *owner, brt_block);

typedef struct brt_buffer_pool {
    brt_discard *discard;
    void *owner;
    size_t most_bytes;

    pthread_mutex_t lock;
    brt_block blocks[BRT_MOST_POOLED_BLOCKS]; /* the oldest first */
    size_t count, bytes;
    size_t headroom; /* how far the memory in use is below its peak */
} brt_buffer_pool;

void brt_buffer_pool_init(brt_buffer_pool *, size_t most_bytes, brt_discard *, void *owner);

/* Precedes every allocation. NULL means that the caller must allocate. */
void *brt_buffer_pool_take(brt_buffer_pool *, size_t bytes);

/* Takes the place of every release. */
void brt_buffer_pool_keep(brt_buffer_pool *, brt_block);

/* For when memory has run out. Returns whether there was anything to give back. */
bool brt_buffer_pool_drain(brt_buffer_pool *);

/* Runs in the child of a fork. */
void brt_buffer_pool_forked(brt_buffer_pool *);

#endif
