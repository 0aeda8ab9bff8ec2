/* Removes the branches that would keep neighbours from sharing the code in them. */
#ifndef BRCC_SCHEDULE_SPECULATE_H
#define BRCC_SCHEDULE_SPECULATE_H

#include "schedule/dependence.h"

/* Where a condition depends on one of the axes, runs both arms and selects their results. Arms
 * with effects stay. So do those with a loop, unless it is counted alike at all positions and the
 * condition only tests a range of them. The kernel must be hoisted, and so is the result. */
const Kernel *speculate(const Kernel *kernel, Dependence axes);

#endif
