/* Gives the groups of a large map their own copies of its small tallies, and gives float sums the
 * aids that keep them accurate. */
#ifndef BROOK_GPU_TALLY_H
#define BROOK_GPU_TALLY_H

#include "gpu/map.h"

/* The `way` of a scatter's slot. Each one that has sums adds a slot for its aid, in their order. */
enum {
    BRT_COPIED = 1,  /* each group works on copies in local memory, and merges them at its end */
    BRT_CARRIED = 2, /* it takes its float sums itself, and its aid has a carry for each float */
    BRT_WIDENED = 4, /* its aid gathers them in sets of doubles, which a second launch merges */
};

static inline bool brt_has_copies(const brt_gpu_job *job)
{
    return job->way[BRT_COPY_BYTES] > 0;
}

/* tally.c: sets the ways of a map's job, and adds the aids, which it lays out in `aids`. Returns
 * the bytes of the buffer of zeros that they are all to be given. */
size_t brt_plan_tallies(brt_gpu_job *, brt_binding *aids);
/* With copies, each group runs many of the cut's, and they are fewer. */
size_t brt_count_tally_groups(const brt_gpu_job *, const brt_gpu_program *);
/* After the launch. */
bool brt_merge_aids(const brt_gpu_job *, brt_error *);

/* atomics.c: after any schedule, sends the kernel's atomics where the ways say. */
void brt_direct_atomics(brt_draft *);

/* sums.c: adds to a float as `add` would, and makes up for the rounding. */
typedef struct brt_float_sum {
    int slot, leaf; /* of the float, in its scatter or in a copy */
    Instr *index, *term, *when;
    int aid, aid_leaf;
    Instr *aid_index;
} brt_float_sum;

/* Returns what the float held. */
Instr *brt_add_carried(Builder *, const brt_float_sum *);
/* A copy is emptied into the aid once it begins to lose. */
void brt_add_to_copy(Builder *, const brt_float_sum *);
/* Straight to the aid. The term may be a double. */
void brt_add_widened(Builder *, const brt_float_sum *);

#endif
