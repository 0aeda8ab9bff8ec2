/* Trees built from a reduction's span function, which combines two arrays element by element. */
#ifndef BROOK_CPU_COMBINE_H
#define BROOK_CPU_COMBINE_H

#include "cpu/walk.h"

/* Where the elements come from: memory, or a fused map that computes them as they are asked for. */
typedef struct brt_feed {
    const char *memory;
    brt_walker *walker; /* NULL for `memory` */
    char *room;         /* for what the walker computes, and a gang more */
    size_t size;
} brt_feed;

/* What this returns stays valid until the next fetch. */
static inline const char *brt_fetch(const brt_feed *feed, size_t first, size_t count)
{
    if (!feed->walker)
        return feed->memory + first * feed->size;
    brt_walker_run(feed->walker, first, count, feed->room);
    return feed->room;
}

/* One thread's means of calling the span function. */
typedef struct brt_combiner {
    brt_cpu_form form;
    brt_pairing pairing;
    size_t size;
    char *tail; /* room for two gangs */
} brt_combiner;

/* `operands` has room for every parameter. */
void brt_combiner_init(brt_combiner *, const brt_record *, brt_operand *operands, char *tail);

/* The result may be either operand. */
void brt_combine(brt_combiner *, char *result, const char *earlier, const char *later,
                 size_t count);

enum { BRT_MOST_STACKED_ROWS = 512, BRT_SPARE_ROWS = 5 };

/* Elements of a feed: `count` rows of `width`, which start `stride` apart. */
typedef struct brt_rows {
    const brt_feed *feed;
    size_t first, width, count, stride;
} brt_rows;

/* Combines the rows into one. `spare` has room for BRT_SPARE_ROWS of them. */
void brt_combine_rows(brt_combiner *, char *result, const brt_rows *, char *spare);

/* [rows][length][inner] becomes [rows][inner], by combining neighbours. `spare` has room for twice
 * the source. */
void brt_combine_neighbours(brt_combiner *, char *result, const char *source, size_t rows,
                            size_t length, size_t inner, char *spare);

#endif
