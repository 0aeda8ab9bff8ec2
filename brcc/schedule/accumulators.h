/* The values into which a loop only accumulates, as in `t += ...` where nothing else reads `t`. Its
 * trips may then keep partial totals, as a reduction does. */
#ifndef BRCC_SCHEDULE_ACCUMULATORS_H
#define BRCC_SCHEDULE_ACCUMULATORS_H

#include "ir/builder.h"

/* The operation that combines the partial totals of a carried value; OP_CONST if it has none. */
Op accumulation_of(const Kernel *kernel, const Instr *carried);
/* What a partial total starts as. */
Instr *identity_of(Builder *builder, Op accumulation, IrType type);

#endif
