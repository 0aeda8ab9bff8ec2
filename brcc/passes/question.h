/* A question is a kernel that the host runs once before a call, to learn something that follows
 * from the call's shapes and constants alone. Its position is the last one that the call runs, and
 * it adds an output of one uint for the answer. It reckons in doubles, where no index overflows. */
#ifndef BRCC_PASSES_QUESTION_H
#define BRCC_PASSES_QUESTION_H

#include "passes/passes.h"

/* Its rewriter has copies of just those values of the kernel that the host can compute. */
Rewriter start_question(const Kernel *kernel);
/* Adds its output to one that was started in another way. */
void add_answer(Kernel *question);
/* NULL if the answer is always no. */
Kernel *finish_question(Rewriter *question, Instr *answer);

/* The value as a double, if the host can compute it; else NULL. */
Instr *known_number(Rewriter *question, const Instr *old);
/* How many positions there are in a dimension, from 0 to the last. */
Instr *position_count(Rewriter *question, int dimension);

static inline Instr *number(Rewriter *question, double value)
{
    return ir_float(&question->builder, IR_F64, value);
}

/* These take the question from their surroundings. */
#define ASK1(op, a) ir_unary(&question->builder, OP_##op, a)
#define ASK2(op, a, b) ir_binary(&question->builder, OP_##op, a, b)

#endif
