/* Trees built from a reduction's span function, which combines two arrays element by element. */
#ifndef BROOK_CPU_COMBINE_H
#define BROOK_CPU_COMBINE_H

#include "cpu/feed.h"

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

/* Elements of a feed: in each way, `count` rows that start `stride` apart. */
typedef struct brt_rows {
    brt_feed *feed;
    brt_block_set top; /* the first rows */
    size_t count, stride;
} brt_rows;

/* Combines each way's rows into one, so the result is [ways][width]. `spare` has room for
 * BRT_SPARE_ROWS such results. */
void brt_combine_rows(brt_combiner *, char *result, const brt_rows *, char *spare);

/* [rows][length][inner] becomes [rows][inner], by combining neighbours. `spare` has room for twice
 * the source. */
void brt_combine_neighbours(brt_combiner *, char *result, const char *source, size_t rows,
                            size_t length, size_t inner, char *spare);

#endif
