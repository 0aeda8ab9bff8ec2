/* Spreads the long loops of an element over a team of items. A sparse row or a dot product is then
 * read side by side, and a launch of few elements still fills the device.
 *
 * Each lane of the team keeps partial totals. Which trips go into which depends only on the kernel,
 * the job's way and the number of trips, so that the bits never depend on the program chosen. */
#ifndef BROOK_GPU_SPREAD_H
#define BROOK_GPU_SPREAD_H

#include "gpu/map.h"

/* A loop that may be spread has a `slot` that is 1 more than the number of its plan. */
typedef struct brt_loop_plan {
    bool is_segment;     /* the group fetches for it, and the rest does not count */
    int least_trips;     /* with fewer, its owner runs it as written */
    int run;             /* the trips that a lane takes at a time */
    bool has_close_runs; /* they are neighbours; else they lie a team apart */
} brt_loop_plan;

typedef struct brt_spreading {
    const Kernel *kernel;
    const brt_loop_plan *plans;
    int loops, group, lanes;
    int owners;          /* the first items of a group, each of which has an element */
    bool is_interleaved; /* neighbouring items belong to different teams */
} brt_spreading;

/* spread_choice.c. The first sets the way; the second returns false if nothing is to be spread. */
void brt_plan_spreading(brt_gpu_job *);
bool brt_choose_spreading(brt_draft *, brt_spreading *);

/* spread.c */
void brt_spread_loops(brt_draft *, const brt_spreading *);

/* ---- team.c: one loop, within the kernel that spread.c is rewriting ---- */

typedef struct brt_spreader {
    Whole whole;
    const brt_spreading *spreading;
    size_t local_bytes; /* for each loop */
    Position position;
} brt_spreader;

/* Every item of the group comes here, and those for which `is_long` holds have their loop run. For
 * them it returns the carried values as they end up. */
Instr **brt_run_in_teams(brt_spreader *, const Instr *loop, Instr *is_long, Instr *trips);

/* ---- segments.c: likewise, a loop that the owner runs on what its group has fetched ---- */

/* By id: whether a value follows from the loop's counter and the launch alone. */
bool *brt_find_fetchable(const Kernel *, const Instr *loop);
bool brt_suits_segments(const Kernel *, const Instr *loop);
/* It leaves `is_served` true for those whose loop it has run. */
Instr **brt_run_in_lots(brt_spreader *, const Instr *loop, Instr **is_served, Instr *trips);

#endif
