/* The loops whose trips may run apart, on the items of a GPU's group. Such a loop is counted,
 * carries only inductions and totals, and has no effect whose order could show. */
#ifndef BRCC_SCHEDULE_APART_H
#define BRCC_SCHEDULE_APART_H

#include "ir/ir.h"

/* Fewer trips than this always run in their order. */
enum { LEAST_TRIPS_APART = 32 };

/* The kernel must be hoisted for all these. */

/* Whether a loop's one exit is the test of an i32 counter, ahead of all else, and its results are
 * values that it carries. */
bool only_counts(const Instr *loop);
bool can_run_apart(const Kernel *kernel, const Instr *loop);
/* Those that stand in no other loop. In a kernel with functions none count, as each item would need
 * those in reach. */
InstrList find_outer_loops(const Kernel *kernel);
/* Whether one of them can run apart, and is not known to be short. */
bool has_loop_apart(const Kernel *kernel);

#endif
