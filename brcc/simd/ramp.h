/* Whether the lanes of an index probably go up in equal steps, as those of g[y][2 * x + 1] do.
 *
 * The index is followed back to the x position. Each step is redone on the first lane alone, in
 * integers, along with the test that it keeps the lanes in step: no clamp bites, no remainder wraps
 * around, and floats stay whole and exact. The tests are made as the kernel runs, so they need no
 * proof. */
#ifndef BRCC_SIMD_RAMP_H
#define BRCC_SIMD_RAMP_H

#include "passes/passes.h"

/* Lane i is first + i * stride. */
typedef struct Ramp {
    Instr *first; /* NULL for a value that is none */
    int stride;
} Ramp;

typedef struct RampFinder {
    Rewriter *rewriter;
    const Variance *variance;
    Instr *holds; /* the tests of all ramps since start_ramps */
    struct FoundRamp *found;
    int attempt;
} RampFinder;

RampFinder new_ramp_finder(Rewriter *rewriter, const Kernel *old, const Variance *variance);
void start_ramps(RampFinder *finder);
Ramp find_ramp(RampFinder *finder, const Instr *old);
/* Computes the lanes of such a value anew, so that only the branch that needs them pays. */
Instr *recompute_lanes(RampFinder *finder, const Instr *old);

#endif
