/* The meaning of Brook's scalars and operators, one lane at a time. */
#ifndef BRCC_LOWER_ARITHMETIC_H
#define BRCC_LOWER_ARITHMETIC_H

#include "check/tree.h"
#include "ir/builder.h"

/* A narrow integer is held as its int, and a fixed-point number as its float. */
IrType held_type(Scalar scalar);
Instr *from_stored(Builder *builder, Scalar scalar, Instr *stored);
Instr *to_stored(Builder *builder, Scalar scalar, Instr *held);

Instr *convert_scalar(Builder *builder, Instr *value, Scalar from, Scalar to);
/* Picks among the floating, signed and unsigned forms of an operation. */
Op op_for(Scalar scalar, Op floating, Op is_signed, Op is_unsigned);
Instr *apply_unary(Builder *builder, Operator op, Instr *a);
Instr *apply_binary(Builder *builder, Operator op, Scalar scalar, Instr *a, Instr *b);

/* literal.c: these take values of SCALAR_LITERAL. The first makes one a float, and the second makes
 * both floats if those compare the same. */
Instr *round_literal(Builder *builder, Instr *value);
void narrow_comparison(Builder *builder, Instr **a, Instr **b);

/* An index of any scalar type as an i32: held within 0 to `last`, or only saturated. */
Instr *clamped_index(Builder *builder, Instr *index, Scalar scalar, Instr *last);
Instr *plain_index(Builder *builder, Instr *index, Scalar scalar);
Instr *index_is_outside(Builder *builder, Instr *index, Scalar scalar, Instr *extent);

#endif
