/* What each value depends on: which axes of the launch, and which of the loops around it. Positions
 * that agree on those axes compute the same value, and so can share it. */
#ifndef BRCC_SCHEDULE_DEPENDENCE_H
#define BRCC_SCHEDULE_DEPENDENCE_H

#include "ir/ir.h"

/* A set of the bits below. */
typedef uint64_t Dependence;

enum {
    ON_AXES = (1 << MAX_RANK) - 1, /* x is the lowest */
    ON_GATHER = 1 << 4,
    ON_ELEMENT = 1 << 5, /* an input or memory that changes: a position's own, and so on all axes */
    ON_LOOP = 1 << 6,    /* the result of a loop, which must run to compute it */
};

/* Loops are named by how many loops stand around them. The deepest share their bits. */
enum { FIRST_LOOP_BIT = 8, DEEPEST_LOOP = 27 };

static inline Dependence on_axis(int axis)
{
    return (Dependence)1 << axis;
}

/* It differs from one trip of that loop to the next. */
static inline Dependence on_trips(int depth)
{
    return (Dependence)1 << (FIRST_LOOP_BIT + 2 * (depth < DEEPEST_LOOP ? depth : DEEPEST_LOOP));
}

/* It also needs what earlier trips computed, and not just their number. */
static inline Dependence on_history(int depth)
{
    return on_trips(depth) << 1;
}

/* By id, for a hoisted kernel. An IF or a LOOP depends on whatever decides the way through it. A
 * value does not depend on the conditions under which it is computed. */
const Dependence *find_dependence(const Kernel *kernel);

#endif
