/* Where a reduction's elements come from: memory, or a fused map that computes them as they are
 * asked for. */
#ifndef BROOK_CPU_FEED_H
#define BROOK_CPU_FEED_H

#include "cpu/walk.h"

/* A core gets more from memory when it reads in several distant places by turns. */
enum { BRT_WAYS = 4 };

/* `ways` runs of `width` elements, which start `gap` apart. */
typedef struct brt_block_set {
    size_t first, width, ways, gap;
} brt_block_set;

typedef struct brt_feed {
    const char *memory; /* NULL if the elements are computed */
    size_t size;
    bool prefetches;

    const brt_walk *walk;
    brt_walker *walkers[BRT_WAYS];
    char *room;
    /* The blocks that follow the last ones, and how often they can be had by repeating its spans.
     */
    brt_block_set next;
    size_t repeats;
    struct brt_move *moves;        /* for each way and track */
    void (*add)(const brt_span *); /* the last step's adder, if the reduction is a sum; else NULL */
} brt_feed;

/* In these, `walk` is NULL for `memory`. A walk that reads several streams takes fewer ways. */
size_t brt_feed_ways(const brt_walk *);
/* The scratch memory for fetches of up to `most` elements. */
size_t brt_feed_bytes(const brt_walk *, size_t ways, size_t most);
void brt_feed_start(brt_feed *, const char *memory, size_t size, const brt_walk *, size_t ways,
                    char *scratch);

/* What these return stays valid until the next fetch. */
const char *brt_fetch(brt_feed *, size_t first, size_t count);
/* Computed blocks, side by side. */
const char *brt_fetch_blocks(brt_feed *, const brt_block_set *);

/* Lets a feed of computed elements add them up, if its last step can. */
void brt_feed_allow_adding(brt_feed *);
/* Adds computed blocks to `totals` if there is a quick way, and says whether there was. */
bool brt_add_blocks(brt_feed *, const brt_block_set *, char *totals);

/* Asks for the memory that lies some way after a short block, and need not exist. */
void brt_prefetch_after(const char *block, size_t bytes);

#endif
