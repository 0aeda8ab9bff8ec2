/* How a launch is cut into tiles whose positions share operands.
 *
 * A tile has two sides, and each takes some of the launch's axes. Along a side, positions come in
 * runs of neighbours, and the runs of all its axes are numbered as one line, so that only the end
 * of that line is wasted. A tile has one position on any axis that neither side takes.
 *
 * A group computes a tile. Each of its items takes some runs of either side, and keeps all the
 * positions that those span in registers: its members. */
#ifndef BROOK_GPU_TILING_H
#define BROOK_GPU_TILING_H

#include "gpu/job.h"
#include "schedule/dependence.h"

/* x lies across, and so do neighbouring items. */
enum { ACROSS, DOWN, SIDES };

enum { PACK_BYTES = 16 }; /* the widest access to memory */

typedef struct Side {
    Dependence axes;
    int items;    /* side by side */
    int runs;     /* of an item, `items` apart */
    int run;      /* positions in each */
    int run_axis; /* along which they lie */

    /* The group computes what depends on this side alone, and shares it in local memory. */
    bool is_staged;
    bool follows_trips; /* the next trip's operand lies next in memory, and not the next position's
                         */
    int pack;           /* the operands that an item fetches in a row */
} Side;

typedef struct Tiling {
    Side sides[SIDES];
    int lot; /* trips that are staged together; a power of two */
} Tiling;

static inline int members_along(const Side *side)
{
    return side->runs * side->run;
}

static inline int positions_along(const Side *side)
{
    return side->items * members_along(side);
}

static inline int run_along(const Side *side, int axis)
{
    return axis == side->run_axis ? side->run : 1;
}

static inline int group_items(const Tiling *tiling)
{
    return tiling->sides[ACROSS].items * tiling->sides[DOWN].items;
}

static inline brt_cut cut_for(const Tiling *tiling)
{
    brt_cut cut = {.tile = {1, 1, 1, 1}};
    for (int s = 0; s < SIDES; s++) {
        const Side *side = &tiling->sides[s];
        cut.tile[side->run_axis] *= (size_t)side->run;
        cut.joined[s].axes = (unsigned)side->axes;
        cut.joined[s].tiles = (size_t)side->items * (size_t)side->runs;
    }
    return cut;
}

/* The cells of local memory for one trip of so many values. A row that many items fill at once is
 * padded, which spreads the trips over the banks. */
static inline int staged_row(const Side *side, int values, int value_bytes)
{
    int cells = values * positions_along(side), pack = PACK_BYTES / value_bytes;
    return cells < pack - 1 ? cells
                            : (cells + pack - 1) / pack * pack + (cells > 2 * pack ? pack : 0);
}

#endif
