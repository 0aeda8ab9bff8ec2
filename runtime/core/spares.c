/* Spares only fill room that buffers have had before, so that, but for a little slack, the pool
 * never raises the program's peak memory. */
#include "core/spares.h"

#include "core/shape.h"

#include <string.h>

void brt_spares_init(brt_spares *spares, size_t most_bytes, brt_discard *discard, void *owner)
{
    *spares = (brt_spares){.discard = discard, .owner = owner, .most_bytes = most_bytes};
    pthread_mutex_init(&spares->lock, NULL);
}

static brt_block remove_block(brt_spares *spares, size_t index)
{
    brt_block *place = &spares->blocks[index], block = *place;
    spares->count--;
    spares->bytes -= block.bytes;
    memmove(place, place + 1, (spares->count - index) * sizeof *place);
    return block;
}

static void shrink(brt_spares *spares, size_t most_count, size_t most_bytes)
{
    while (spares->count > most_count || spares->bytes > most_bytes)
        spares->discard(spares->owner, remove_block(spares, 0));
}

/* The newest is the likeliest to be in a cache. */
void *brt_spares_take(brt_spares *spares, size_t bytes)
{
    void *memory = NULL;
    pthread_mutex_lock(&spares->lock);
    for (size_t i = spares->count; i-- > 0 && !memory;)
        if (spares->blocks[i].bytes == bytes)
            memory = remove_block(spares, i).memory;
    spares->headroom -= brt_min(spares->headroom, bytes);
    shrink(spares, BRT_MOST_SPARES, spares->headroom + BRT_SPARE_SLACK);
    pthread_mutex_unlock(&spares->lock);
    return memory;
}

void brt_spares_keep(brt_spares *spares, brt_block block)
{
    bool fits = block.bytes <= spares->most_bytes;
    pthread_mutex_lock(&spares->lock);
    spares->headroom += block.bytes;
    if (fits) {
        shrink(spares, BRT_MOST_SPARES - 1, spares->most_bytes - block.bytes);
        spares->blocks[spares->count++] = block;
        spares->bytes += block.bytes;
    }
    pthread_mutex_unlock(&spares->lock);
    if (!fits)
        spares->discard(spares->owner, block);
}

bool brt_spares_drain(brt_spares *spares)
{
    pthread_mutex_lock(&spares->lock);
    bool had_any = spares->count > 0;
    shrink(spares, 0, 0);
    spares->headroom = 0;
    pthread_mutex_unlock(&spares->lock);
    return had_any;
}

/* If another thread was halfway through a change, the child does without the blocks. */
void brt_spares_forked(brt_spares *spares)
{
    if (pthread_mutex_trylock(&spares->lock) == 0)
        pthread_mutex_unlock(&spares->lock);
    else
        brt_spares_init(spares, spares->most_bytes, spares->discard, spares->owner);
}
