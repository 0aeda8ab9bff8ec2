/* Every operation of the support code, with its reference value in plain C.
 *
 * The includer defines OPERATION(name, result, A, B, C, operands, domain, ulps, reference). A float
 * result may be `ulps` away from the reference; the bounds are OpenCL's. Operations that only
 * vectors have come last, and are left out unless WITH_VECTOR_OPERATIONS is set. */

#define UNARY(name, R, A, ulps, reference) OPERATION(name, R, A, A, A, (a), ANY, ulps, reference)
#define BINARY(name, R, A, domain, ulps, reference)                                                \
    OPERATION(name, R, A, A, A, (a, b), domain, ulps, reference)

#define INTEGER(name, domain, reference)                                                           \
    BINARY(name##_i32, i32, i32, domain, 0, (uint32_t)(reference))                                 \
    BINARY(name##_i64, i64, i64, domain, 0, (uint64_t)(reference))
#define MATH1(name, ulps, function)                                                                \
    UNARY(name##_f32, f32, f32, ulps, function(a)) UNARY(name##_f64, f64, f64, ulps, function(a))
#define MATH2(name, domain, ulps, function)                                                        \
    BINARY(name##_f32, f32, f32, domain, ulps, function(a, b))                                     \
    BINARY(name##_f64, f64, f64, domain, ulps, function(a, b))
#define CONVERSIONS(real, integer, lowest, highest, highest_unsigned)                              \
    UNARY(stof_##integer##_##real, real, integer, 0, SIGNED(a))                                    \
    UNARY(utof_##integer##_##real, real, integer, 0, a)                                            \
    UNARY(ftos_##real##_##integer, integer, real, 0,                                               \
          (brt_##integer)(int64_t)saturated(a, lowest, highest))                                   \
    UNARY(ftou_##real##_##integer, integer, real, 0, saturated(a, 0, highest_unsigned))

UNARY(not_bool, bool, bool, 0, !a)
UNARY(not_i32, i32, i32, 0, ~a)
UNARY(not_i64, i64, i64, 0, ~a)
INTEGER(sdiv, DIVISOR, SIGNED(a) / SIGNED(b))
INTEGER(udiv, DIVISOR, a / b)
INTEGER(srem, DIVISOR, SIGNED(a) % SIGNED(b))
INTEGER(urem, DIVISOR, a % b)
INTEGER(sshr, SHIFT_COUNT, SIGNED(a) >> b)
INTEGER(smin, ANY, SIGNED(a) < SIGNED(b) ? a : b)
INTEGER(smax, ANY, SIGNED(a) < SIGNED(b) ? b : a)
INTEGER(umin, ANY, a < b ? a : b)
INTEGER(umax, ANY, a < b ? b : a)
BINARY(slt_i32, bool, i32, ANY, 0, SIGNED(a) < SIGNED(b))
BINARY(slt_i64, bool, i64, ANY, 0, SIGNED(a) < SIGNED(b))
BINARY(sle_i32, bool, i32, ANY, 0, SIGNED(a) <= SIGNED(b))
BINARY(sle_i64, bool, i64, ANY, 0, SIGNED(a) <= SIGNED(b))
BINARY(umulhi_i32, i32, i32, ANY, 0, (uint32_t)((uint64_t)a *b >> 32))
OPERATION(resize_i32, i32, i32, i32, i32, (a, b, c), DIVISOR, 0, (uint32_t)((uint64_t)a *b / c))

UNARY(sext_i32_i64, i64, i32, 0, (uint64_t)SIGNED(a))
UNARY(zext_i32_i64, i64, i32, 0, a)
UNARY(narrow_i64_i32, i32, i64, 0, (uint32_t)a)
UNARY(ftof_f32_f64, f64, f32, 0, a)
UNARY(ftof_f64_f32, f32, f64, 0, a)
CONVERSIONS(f32, i32, INT32_MIN, INT32_MAX, UINT32_MAX)
CONVERSIONS(f64, i32, INT32_MIN, INT32_MAX, UINT32_MAX)
CONVERSIONS(f32, i64, INT64_MIN, INT64_MAX, UINT64_MAX)
CONVERSIONS(f64, i64, INT64_MIN, INT64_MAX, UINT64_MAX)

OPERATION(fma_f32, f32, f32, f32, f32, (a, b, c), ANY, 0, fused ? fmaf(a, b, c) : a *b + c)
OPERATION(fma_f64, f64, f64, f64, f64, (a, b, c), ANY, 0, fused ? fma(a, b, c) : a *b + c)
OPERATION(ldexp_f32, f32, f32, i32, i32, (a, b), ANY, 0, ldexpf(a, (int)b))
OPERATION(ldexp_f64, f64, f64, i32, i32, (a, b), ANY, 0, ldexp(a, (int)b))
UNARY(exponent_f32, i32, f32, 0, exponent_of(a))
UNARY(exponent_f64, i32, f64, 0, exponent_of(a))
UNARY(sqrt_f32, f32, f32, 0, sqrtf(a))
UNARY(sqrt_f64, f64, f64, 0, sqrt(a))
MATH1(neg, 0, -)
MATH1(abs, 0, fabs)
MATH1(floor, 0, floor)
MATH1(ceil, 0, ceil)
MATH1(trunc, 0, trunc)
MATH1(rint, 0, rint)
MATH1(round, 0, round)
MATH1(rsqrt, 2, 1 / sqrtl)
MATH1(exp, 3, expl)
MATH1(exp2, 3, exp2l)
MATH1(expm1, 3, expm1l)
MATH1(log, 3, logl)
MATH1(log2, 3, log2l)
MATH1(log10, 3, log10l)
MATH1(log1p, 2, log1pl)
MATH1(sin, 4, sinl)
MATH1(cos, 4, cosl)
MATH1(tan, 5, tanl)
MATH1(asin, 4, asinl)
MATH1(acos, 4, acosl)
MATH1(atan, 5, atanl)
MATH1(sinh, 4, sinhl)
MATH1(cosh, 4, coshl)
MATH1(tanh, 5, tanhl)
MATH1(asinh, 4, asinhl)
MATH1(acosh, 4, acoshl)
MATH1(atanh, 5, atanhl)
MATH1(cbrt, 2, cbrtl)
MATH1(erf, 16, erfl)
MATH1(erfc, 16, erfcl)
MATH2(min, NOT_TWO_ZEROS, 0, fmin)
MATH2(max, NOT_TWO_ZEROS, 0, fmax)
MATH2(copysign, ANY, 0, copysign)
MATH2(fmod, ANY, 0, fmodl)
MATH2(atan2, ANY, 6, atan2l)
MATH2(pow, ANY, 16, power)
MATH2(hypot, ANY, 4, hypotl)

#if WITH_VECTOR_OPERATIONS

#define SELECT(type) OPERATION(select_##type, type, bool, type, type, (a, b, c), ANY, 0, a ? b : c)

SELECT(bool)
SELECT(i32)
SELECT(i64)
SELECT(f32)
SELECT(f64)
BINARY(add_i64, i64, i64, ANY, 0, a + b)
BINARY(sub_i64, i64, i64, ANY, 0, a - b)
BINARY(mul_i64, i64, i64, ANY, 0, (a) * (b))
BINARY(and_i64, i64, i64, ANY, 0, (a) & (b))
BINARY(or_i64, i64, i64, ANY, 0, a | b)
BINARY(xor_i64, i64, i64, ANY, 0, a ^ b)
BINARY(shl_i64, i64, i64, SHIFT_COUNT, 0, a << b)
BINARY(ushr_i64, i64, i64, SHIFT_COUNT, 0, a >> b)
BINARY(eq_i64, bool, i64, ANY, 0, a == b)
BINARY(ne_i64, bool, i64, ANY, 0, a != b)
BINARY(ult_i64, bool, i64, ANY, 0, a < b)
BINARY(ule_i64, bool, i64, ANY, 0, a <= b)
BINARY(add_f64, f64, f64, ANY, 0, a + b)
BINARY(sub_f64, f64, f64, ANY, 0, a - b)
BINARY(mul_f64, f64, f64, ANY, 0, (a) * (b))
BINARY(div_f64, f64, f64, ANY, 0, a / b)
BINARY(eq_f64, bool, f64, ANY, 0, a == b)
BINARY(ne_f64, bool, f64, ANY, 0, a != b)
BINARY(lt_f64, bool, f64, ANY, 0, a < b)
BINARY(le_f64, bool, f64, ANY, 0, a <= b)

/* Small kernels, which support_operations.c defines. */
UNARY(constant_divisions, i32, i32, 0, (uint32_t)(SIGNED(a) / -7 + SIGNED(a) % 8) + a / 10 + a % 3)
UNARY(product_then_sum, f32, f32, 0, a * 0.1f + a)

#endif
