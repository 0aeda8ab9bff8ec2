/* Which constants give a kernel its shape: the lengths of its loops, its indices and its divisors.
 * Knowing those pays, and knowing the others does not. */
#ifndef BRCC_SCHEDULE_SHAPING_H
#define BRCC_SCHEDULE_SHAPING_H

#include "ir/ir.h"

/* Their UNIFORM instructions. */
InstrList find_shaping_constants(const Kernel *kernel);

#endif
