/* Private: the functions on doubles that vector code leaves to the runtime. Only generated code may
 * use it. */
#ifndef BROOK_PRIVATE_MATHS_H
#define BROOK_PRIVATE_MATHS_H

#include <brook/brook.h>

/* clang-format off */
#define BRT_RUNTIME_MATHS(UNARY, BINARY)                                                           \
    UNARY(exp2) UNARY(log2) UNARY(log1p) UNARY(erf) UNARY(erfc)                                    \
    UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan)                           \
    UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh)                     \
    BINARY(atan2) BINARY(pow) BINARY(hypot)
/* clang-format on */

/* And cbrt, which is refined afterwards. */
#define BRT_ALL_RUNTIME_MATHS(UNARY, BINARY) BRT_RUNTIME_MATHS(UNARY, BINARY) UNARY(cbrt)

#define BRT_MATHS_NAME(name) brt_maths_##name,
typedef enum brt_maths { BRT_ALL_RUNTIME_MATHS(BRT_MATHS_NAME, BRT_MATHS_NAME) } brt_maths;

/* Replaces each double of `a` by the function's value. `b` has the second operands, or is NULL.
 * There are 4 lanes, or with AVX2 a larger multiple of 4. */
BRT_API void brt_apply_maths(brt_maths, int lanes, void *a, const void *b);

#endif
