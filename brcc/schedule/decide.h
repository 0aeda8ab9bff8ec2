/* Takes out the clamps and tests that come out the same way all over a box. Unlike the interior, it
 * guesses nothing and sets no condition. */
#ifndef BRCC_SCHEDULE_DECIDE_H
#define BRCC_SCHEDULE_DECIDE_H

#include "schedule/bounds.h"

/* Only what constants decide goes. The result may not run outside the box. For the arguments see
 * find_bounds. */
const Kernel *decide_within(Builder *builder, const Kernel *kernel, const Box *box);

#endif
