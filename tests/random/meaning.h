/* The language's arithmetic on scalars, written from doc/language.md.
 *
 * Results are compared bit for bit. Where the language allows more than one, as when a fused
 * multiply-add would round differently, an operation sets `is_open`. */
#ifndef MEANING_H
#define MEANING_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "tape.h"

/* Holds a value of any scalar type, exactly. */
typedef union Cell {
    int64_t i;
    uint64_t u;
    double f;
} Cell;

extern bool is_open;

void begin_element(void);
/* Until the next element, additions are those of a sum that may be taken in any order. */
void begin_reduction(void);

bool is_floating(Scalar);
Cell whole(Scalar, uint64_t);
Cell real(Scalar, double);
Cell convert(Scalar from, Scalar to, Cell);
int64_t index_of(Scalar, Cell);
int64_t clamped(int64_t index, int64_t extent);

typedef Cell Unary(Scalar, Cell);
typedef Cell Binary(Scalar, Cell, Cell);
typedef Cell Ternary(Scalar, Cell, Cell, Cell);

Unary op_negate, op_complement, op_not, op_abs, op_sign, op_floor, op_ceil, op_trunc, op_rint,
    op_round, op_sqrt, op_frac, op_saturate, op_isnan, op_isinf, op_isfinite;
Binary op_add, op_subtract, op_multiply, op_divide, op_remainder, op_and, op_or, op_xor, op_left,
    op_right, op_less, op_at_most, op_greater, op_at_least, op_equal, op_unequal, op_min, op_max,
    op_fmod, op_copysign, op_step;
/* An addition and a subtraction in a sum that may be taken in any order. */
Binary op_accumulate, op_deduct;
Ternary op_clamp, op_lerp, op_mad;

#endif
