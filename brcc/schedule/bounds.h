/* The least and the greatest that each i32 and bool can be, over a box of positions and all trips
 * of the loops. They are IR themselves: constants if the sizes are, and else code for the host.
 *
 * Branches narrow nothing, so the bounds also hold where a value is computed unasked. */
#ifndef BRCC_SCHEDULE_BOUNDS_H
#define BRCC_SCHEDULE_BOUNDS_H

#include "ir/rewrite.h"
#include "schedule/dependence.h"
#include "schedule/sum.h"

/* Of positions or of elements, as i32 and x first. Both corners belong to it. */
typedef struct Box {
    Instr *first[MAX_RANK], *last[MAX_RANK];
} Box;

/* As signed numbers in i64; for a bool, whether it is sure to hold and whether it may. */
typedef struct Interval {
    Instr *low, *high;
    bool is_loose; /* it comes from data or from floats, and says little of any one position */
} Interval;

typedef struct Bounds {
    Builder *builder;
    const Kernel *kernel;
    const Box *box;
    const Dependence *dependence;
    /* By id. */
    const Sum **sums;
    Instr **fixed; /* the value itself, if the call's sizes and constants decide it; else NULL */
    Interval *intervals;
} Bounds;

/* The kernel must be hoisted, and the builder's own must begin with the same parameters. With a
 * NULL box the bounds are constants that hold for every call. */
Bounds find_bounds(Builder *builder, const Kernel *kernel, const Box *box);

static inline Interval interval_of(const Bounds *bounds, const Instr *value)
{
    return bounds->intervals[value->id];
}

/* Of a sum in exact arithmetic, which may pass 32 bits. */
Interval interval_of_sum(const Bounds *bounds, const Sum *sum);
/* Whether it lies from `least` to INT32_MAX, as a bool of the builder's. */
Instr *interval_fits(const Bounds *bounds, Interval interval, int64_t least);

/* The elements of a gather or scatter that the box may touch. Where there are none, `last` may lie
 * before `first`. */
Box find_footprint(const Bounds *bounds, int slot);

#endif
