/* The passes that make the IR of a SIMD form, in which one run of the body computes a gang of
 * neighbours in x. */
#ifndef BRCC_SIMD_SIMD_H
#define BRCC_SIMD_SIMD_H

#include "passes/passes.h"

enum { MAX_SPREAD_LANES = 32 };

/* The one pass that can change a result, by the order in which a loop accumulates floats. */
typedef struct Spreading {
    const Kernel *kernel;   /* NULL if it would not pay */
    const Kernel *question; /* whether it does in a call; NULL if it always does */
    bool is_ragged;         /* the loops' lengths come from data, and may be short */
} Spreading;

Spreading spread_trips(const Kernel *kernel);

/* Makes an integer that all lanes step alike the sum of its start and of one that they share. */
Kernel *share_inductions(const Kernel *kernel);
/* Says of each gather and scatter how its lanes' elements lie. The kernel must be hoisted. */
Kernel *find_runs(const Kernel *kernel);
/* Whether a gather of elements of that size can be ACROSS rows. */
static inline bool can_read_ahead(int size)
{
    return size <= 2 || (size % 4 == 0 && size <= 16);
}

/* Leaves only branches that a whole gang takes together, and masks the rest. */
Kernel *predicate(const Kernel *kernel);

#endif
