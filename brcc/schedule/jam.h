/* Unroll and jam: makes one body compute a tile of positions.
 *
 * An instruction is built once for all the positions that agree on the axes that it depends on, and
 * the builder merges whatever else turns out the same. Positions share each loop and branch on
 * whose way they agree; any other is repeated, for as many of them at a time as agree on it. Each
 * position has private arrays of its own, and its operations keep their order. */
#ifndef BRCC_SCHEDULE_JAM_H
#define BRCC_SCHEDULE_JAM_H

#include "ir/rewrite.h"
#include "schedule/dependence.h"

/* Along a side of the tile lie `count` positions, which differ in these axes. 0 counts as 1. */
typedef struct JamSide {
    Dependence axes;
    int count;
} JamSide;

typedef struct JamTile {
    JamSide sides[MAX_RANK];
    /* All positions catch up before each shared value: for code with too many to keep at once. */
    bool interleaves;
} JamTile;

/* A pass keeps its own state in a struct that starts with this. */
typedef struct Jam {
    Rewriter rewriter; /* its copies are those of the position at hand */
    int at[MAX_RANK];  /* that position's place along each side */
} Jam;

/* `dependence` is the old kernel's. The visitor gets each instruction but those of control flow,
 * for each position that builds it. It must say what POSITION, INPUT and OUTPUT become.
 *
 * Straight code is built for one position after the other, along the first side first. Shared
 * values so come just before their first use, and few are live at a time. */
Kernel *jam_kernel(Jam *jam, const Kernel *old, const Dependence *dependence, JamTile tile,
                   Visitor *visit);

#endif
