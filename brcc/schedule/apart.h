/* The loops whose trips may run apart, on the items of a GPU's group. Such a loop is counted, carries
 * only inductions and totals, and has no effect whose order could show. */
#ifndef BRCC_SCHEDULE_APART_H
#define BRCC_SCHEDULE_APART_H

#include "ir/ir.h"

/* Fewer trips than this always run in their order. */
enum { LEAST_TRIPS_APART = 32 };

/* The kernel must be hoisted. */
bool can_run_apart(const Kernel *kernel, const Instr *loop);
/* Those that stand in no other loop, and are not known to be short. */
InstrList find_loops_apart(const Kernel *kernel);

#endif
