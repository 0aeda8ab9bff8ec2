/* The state of the pass that tiles an element kernel, which tiles.c and stage.c share.
 *
 * The pass makes the kernel of one member of an item. There POSITION stands for the member's place
 * along a side, and the real position is computed from that, ITEM and GROUP. What does not depend
 * on it, such as the staging, is the item's, and `jam` then builds it once for all the members. */
#ifndef BROOK_GPU_TILER_H
#define BROOK_GPU_TILER_H

#include "gpu/sharing.h"
#include "schedule/whole.h"

typedef struct Stage Stage;

/* A place along a side of the group's tile. */
typedef struct Place {
    Instr *run, *offset;
} Place;

typedef struct Tiler {
    Whole whole; /* with its rewriter */
    Sharing sharing;
    Tiling tiling;
    const Duty *duties;

    Position corner;         /* on the axes that take no side */
    Instr *first_run[SIDES]; /* of the tile, among those of the launch */
    Instr *own_run[SIDES];   /* the item's first, within the tile */
    Place member[SIDES];
    Position position; /* the member's */
    Instr *is_live;    /* it lies in the range, and no other member has its position */
    Stage *stage;      /* while a staged loop is rewritten */
} Tiler;

/* Sets a side's axes of the position to those of a place, or of some other if that is not live.
 * Returns whether it is. */
Instr *locate(Tiler *tiler, int side, Place place, Position *position);

/* stage.c: false, and nothing built, if the loop has no staged values. */
bool stage_loop(Tiler *tiler, const Instr *loop);
/* The member's copy of one of them. */
Instr *read_staged(Tiler *tiler, const Instr *value);

#endif
