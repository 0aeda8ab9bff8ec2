/* The passes that make the IR of a SIMD form, in which one run of the body computes a gang of
 * neighbours in x. */
#ifndef BRCC_SIMD_SIMD_H
#define BRCC_SIMD_SIMD_H

#include "passes/passes.h"
#include "schedule/bounds.h"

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

/* After that: whether the positions alone give each lane a line of the cache of its own. Those that
 * the next row of the launch wants are then probably the same. */
bool lanes_lie_apart(const Kernel *kernel);
/* After find_runs, for whole gangs. Gives the kernel itself unless it treats all channels alike. */
const Kernel *join_channels(const Kernel *kernel);
/* Whether all that it writes is bytes and shorts. */
bool writes_only_narrow(const Kernel *kernel);
/* After find_runs, for whole gangs within a box: the same in lanes of 8 or 16 bits, or NULL. It
 * adds to `holds`, which is of the builder's kernel, what a call's constants have to meet. */
const Kernel *narrow_lanes(const Kernel *kernel, Builder *builder, const Box *box, Instr **holds);
/* Leaves only branches that a whole gang takes together, and masks the rest. */
Kernel *predicate(const Kernel *kernel);

#endif
