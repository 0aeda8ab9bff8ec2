/* The schedules of a map. */
#ifndef BROOK_GPU_MAP_H
#define BROOK_GPU_MAP_H

#include "gpu/draft.h"

/* For the tuner. The last ones differ only on a grid. */
enum { BRT_GRID_CHOICES = 9, BRT_LINE_CHOICES = BRT_GRID_CHOICES - 2 };

/* The words of a map's `way`. */
enum {
    BRT_COPY_BYTES, /* of local memory, for the copies of each tally */
    BRT_LONG_AXES,  /* if it has loops to spread: those along which it has several positions, */
    BRT_CROWDING,   /* and how many it has for the device, very roughly */
};

/* interior.c: where no clamp bites and no index wraps, as far as the program may know. */
typedef struct brt_interior {
    const Kernel *kernel; /* for there, with the known numbers folded in; NULL if there is none */
    brt_box box;
    bool is_everywhere;
} brt_interior;

/* Takes a kernel without those numbers, such as the draft's `general`. */
brt_interior brt_find_interior_of(brt_draft *, const Kernel *general);
/* Whether all the positions from one corner to the other do. */
Instr *brt_lies_in_box(Whole *, const brt_box *, Position first, Position last);
/* Deals the range's positions outside a box to the launch's items, one at a time. The draft must
 * know the range, and have its cut and its group's size. */
void brt_run_frame(brt_draft *, const brt_box *, const Kernel *element);

/* tiles.c: false, with nothing built, unless neighbours share enough operands to gain by it. */
bool brt_schedule_tiles(brt_draft *, const brt_interior *);

/* batches.c: suits any map. An item takes a few elements, and the items share nothing. */
void brt_schedule_batches(brt_draft *, const brt_interior *);
/* Whether that beats tiles, although neighbours may share gathers. */
bool brt_suits_batches(const brt_draft *);

/* exchange.c: for transpositions and large elements. Returns false, having built nothing, if it
 * would not pay. */
bool brt_schedule_exchange(brt_draft *, const Kernel *element);

/* rows.c: prepares the loops that walk along a row of their own for wide loads. */
bool brt_walks_own_rows(const brt_draft *, const Kernel *element);
const Kernel *brt_unroll_along_rows(const brt_draft *, const Kernel *);

#endif
