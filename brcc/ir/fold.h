/* What the builder does in place of adding an instruction. Both return NULL when they cannot. */
#ifndef BRCC_IR_FOLD_H
#define BRCC_IR_FOLD_H

#include "ir/builder.h"

/* Something simpler of the same value. A commuting operation has its constant second. */
Instr *fold(Builder *builder, const Instr *instr);
/* The value of an instruction whose operands are all constants. */
Instr *evaluate(Builder *builder, const Instr *instr);

#endif
