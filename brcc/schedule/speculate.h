/* Removes the branches that would keep neighbours from sharing the code in them. */
#ifndef BRCC_SCHEDULE_SPECULATE_H
#define BRCC_SCHEDULE_SPECULATE_H

#include "schedule/dependence.h"

/* Where a condition depends on one of the axes, runs both arms and selects their results. Arms
 * with effects stay, as do those with a loop that is not counted alike at all positions. The kernel
 * must be hoisted, and so is the result. */
const Kernel *speculate(const Kernel *kernel, Dependence axes);

#endif
