/* Kept blocks only fill room that buffers have had before, so that, but for a little slack, the
 * pool never raises the program's peak memory. */
#include "core/buffer_pool.h"

#include "core/shape.h"

#include <string.h>

void brt_buffer_pool_init(brt_buffer_pool *pool, size_t most_bytes, brt_discard *discard,
                          void *owner)
{
    *pool = (brt_buffer_pool){.discard = discard, .owner = owner, .most_bytes = most_bytes};
    pthread_mutex_init(&pool->lock, NULL);
}

static brt_block remove_block(brt_buffer_pool *pool, size_t index)
{
    brt_block *place = &pool->blocks[index], block = *place;
    pool->count--;
    pool->bytes -= block.bytes;
    memmove(place, place + 1, (pool->count - index) * sizeof *place);
    return block;
}

static void shrink(brt_buffer_pool *pool, size_t most_count, size_t most_bytes)
{
    while (pool->count > most_count || pool->bytes > most_bytes)
        pool->discard(pool->owner, remove_block(pool, 0));
}

/* The newest is the likeliest to be in a cache. */
void *brt_buffer_pool_take(brt_buffer_pool *pool, size_t bytes)
{
    void *memory = NULL;
    pthread_mutex_lock(&pool->lock);
    for (size_t i = pool->count; i-- > 0 && !memory;)
        if (pool->blocks[i].bytes == bytes)
            memory = remove_block(pool, i).memory;
    pool->headroom -= brt_min(pool->headroom, bytes);
    shrink(pool, BRT_MOST_POOLED_BLOCKS, pool->headroom + BRT_POOL_SLACK);
    pthread_mutex_unlock(&pool->lock);
    return memory;
}

void brt_buffer_pool_keep(brt_buffer_pool *pool, brt_block block)
{
    bool fits = block.bytes <= pool->most_bytes;
    pthread_mutex_lock(&pool->lock);
    pool->headroom += block.bytes;
    if (fits) {
        shrink(pool, BRT_MOST_POOLED_BLOCKS - 1, pool->most_bytes - block.bytes);
        pool->blocks[pool->count++] = block;
        pool->bytes += block.bytes;
    }
    pthread_mutex_unlock(&pool->lock);
    if (!fits)
        pool->discard(pool->owner, block);
}

bool brt_buffer_pool_drain(brt_buffer_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    bool had_any = pool->count > 0;
    shrink(pool, 0, 0);
    pool->headroom = 0;
    pthread_mutex_unlock(&pool->lock);
    return had_any;
}

/* If another thread was halfway through a change, the child does without the blocks. */
void brt_buffer_pool_forked(brt_buffer_pool *pool)
{
    if (pthread_mutex_trylock(&pool->lock) == 0)
        pthread_mutex_unlock(&pool->lock);
    else
        brt_buffer_pool_init(pool, pool->most_bytes, pool->discard, pool->owner);
}
