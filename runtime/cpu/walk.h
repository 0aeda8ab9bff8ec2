/* Computes runs of a map's elements. A fused map runs the span functions of all its steps in turn,
 * over blocks that stay in the first-level cache. */
#ifndef BROOK_CPU_WALK_H
#define BROOK_CPU_WALK_H

#include "cpu/interior.h"

/* An input or output that lies in a buffer. */
typedef struct brt_track {
    const brt_binding *binding;
    char *start;           /* the range's corner; the region's if `resampled` */
    size_t step[BRT_RANK]; /* bytes, from one position to the next; the first is the size */
    size_t staging_offset;
    int operand;
    bool is_read, is_written;
    bool repeats;   /* one element serves a whole row */
    bool resampled; /* its positions take a division */
    bool staged;    /* in every span, and not only in tails */
} brt_track;

typedef struct brt_walk_step {
    brt_split forms;
    int first_operand;
    int result; /* the operand that a later step or a reduction takes, or -1 */
    size_t result_size, result_offset; /* in scratch memory */
} brt_walk_step;

/* What all threads share. */
typedef struct brt_walk {
    const brt_record *records[BRT_MOST_STEPS];
    brt_walk_step steps[BRT_MOST_STEPS];
    int step_count, operand_count, track_count;
    brt_track *tracks;
    brt_box range;   /* the launch's, or one row if rows make no difference */
    bool joins_rows; /* spans may run across rows */
    bool has_positions;
    bool takes_rows; /* a span may have several */
    bool streaming;
    size_t gang, longest_span;
    size_t staged_rows; /* whose tails the scratch memory has room for */
    size_t cost, scratch_bytes;
} brt_walk;

/* One thread's part. It lives at the start of its scratch memory. */
typedef struct brt_walker {
    const brt_walk *walk;
    size_t index;
    size_t position[BRT_RANK]; /* of that element, from the range's corner */
    brt_span spans[BRT_MOST_STEPS];
    brt_operand operands[];
} brt_walker;

/* The room for tracks that a plan needs. */
int brt_walk_room(const brt_record *);

/* Unless it `stores`, the record has one output, and its buffer is left alone. */
void brt_walk_plan(brt_walk *, const brt_record *, bool stores, brt_track *room);

brt_walker *brt_walker_start(const brt_walk *, char *scratch);

/* Computes `count` elements from `first` on. If the walk does not store, they go to `values`, which
 * has room for a gang more. */
void brt_walker_run(brt_walker *, size_t first, size_t count, char *values);

/* Computes and stores `width` elements from `first` on, within a row, and those below them. */
void brt_walker_run_box(brt_walker *, size_t first, size_t width, size_t rows);

#endif
