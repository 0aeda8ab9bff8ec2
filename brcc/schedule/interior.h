/* Splits a launch's interior from its edge. Away from the edge, no clamp bites, no index wraps
 * around, and each test of a position comes out the same way, so all those can go. */
#ifndef BRCC_SCHEDULE_INTERIOR_H
#define BRCC_SCHEDULE_INTERIOR_H

#include "schedule/bounds.h"

typedef struct Interior {
    const Kernel *kernel; /* hoisted; the one that was given, if nothing could go */
    /* Whether it does the same as that one all over the box, as a bool of the builder's. It may
     * only run there: elsewhere, even unasked, it may read past a stream. */
    Instr *holds;
} Interior;

/* Removes what follows one of the `axes`, the clamps that follow loop counters alone, and the
 * guards of scatters. For the other arguments see find_bounds. */
Interior assume_interior(Builder *builder, const Kernel *kernel, const Box *box, unsigned axes);

/* For a builder of a question: adds a constant of eight ints, the first and then the last corner.
 */
Box add_box_parameter(Builder *builder);

#endif
