/* Whether the trips of a loop can run side by side. Each value that it carries must then be an
 * induction, a total, or part of a search. */
#ifndef BRCC_SIMD_TRIPS_H
#define BRCC_SIMD_TRIPS_H

#include "passes/counter.h"
#include "simd/steps.h"

/* As in `if (v > best) { best = v; where = k; }`. */
typedef struct Search {
    const Instr *best;      /* NULL if the loop has none */
    const Instr *is_better; /* compares that with a candidate */
    const Instr *takes;     /* the same, or that and a test that knows nothing of earlier trips */
} Search;

typedef struct Trips {
    Counter counter; /* goes in ones; without a value if the trips have to keep their order */
    Op *totals;      /* for each carried value: its accumulation, or OP_CONST */
    Search search;   /* to which the others belong, unless they are inductions */
} Trips;

/* For a loop without loops within, around which stand `depth` others. */
Trips find_free_trips(const Kernel *kernel, const Steps *steps, const Instr *loop, int depth);

#endif
