/* Opens every OpenCL program: the types and operations of <brook/private/scalar.h>, in OpenCL C. */

/* brcc chooses the multiply-adds itself. */
#pragma OPENCL FP_CONTRACT OFF

/* PoCL miscompiles a kernel with barriers if the optimiser finds a path into a loop without exit,
 * even a path that is never taken. */
#ifdef POCL_DEVICE_ADDRESS_BITS
#define BRT_LOOP for (ulong brt_pass = 0; brt_pass != ULONG_MAX; brt_pass++)
#else
#define BRT_LOOP for (;;)
#endif

typedef int brt_bool;
typedef uint brt_i32;
typedef ulong brt_i64;
typedef float brt_f32;

#define BRT_DEFINE(result, name, value, ...)                                                       \
    static inline result name(__VA_ARGS__)                                                         \
    {                                                                                              \
        return value;                                                                              \
    }

BRT_DEFINE(brt_bool, brt_not_bool, !a, brt_bool a)
BRT_DEFINE(uint, brt_umulhi_i32, (uint)((ulong)a *b >> 32), uint a, uint b)
BRT_DEFINE(uint, brt_resize_i32, b == c ? a : (uint)((ulong)a * b / c), uint a, uint b, uint c)
BRT_DEFINE(ulong, brt_sext_i32_i64, (int)a, uint a)
BRT_DEFINE(ulong, brt_zext_i32_i64, a, uint a)
BRT_DEFINE(uint, brt_narrow_i64_i32, (uint)a, ulong a)

/* U and S are the unsigned and the signed type. */
#define BRT_INTEGER_OPERATIONS(type, U, S)                                                         \
    BRT_DEFINE(U, brt_not_##type, ~a, U a)                                                         \
    BRT_DEFINE(U, brt_sdiv_##type, (S)a / (S)b, U a, U b)                                          \
    BRT_DEFINE(U, brt_udiv_##type, a / b, U a, U b)                                                \
    BRT_DEFINE(U, brt_srem_##type, (S)a % (S)b, U a, U b)                                          \
    BRT_DEFINE(U, brt_urem_##type, a % b, U a, U b)                                                \
    BRT_DEFINE(U, brt_sshr_##type, (S)a >> b, U a, U b)                                            \
    BRT_DEFINE(U, brt_smin_##type, min((S)a, (S)b), U a, U b)                                      \
    BRT_DEFINE(U, brt_smax_##type, max((S)a, (S)b), U a, U b)                                      \
    BRT_DEFINE(U, brt_umin_##type, min(a, b), U a, U b)                                            \
    BRT_DEFINE(U, brt_umax_##type, max(a, b), U a, U b)                                            \
    BRT_DEFINE(brt_bool, brt_slt_##type, (S)a < (S)b, U a, U b)                                    \
    BRT_DEFINE(brt_bool, brt_sle_##type, (S)a <= (S)b, U a, U b)

BRT_INTEGER_OPERATIONS(i32, uint, int)
BRT_INTEGER_OPERATIONS(i64, ulong, long)

/* NVIDIA's saturating conversions do not all turn a NaN into 0. */
#define BRT_CONVERSIONS(real, F, type, U, S)                                                       \
    BRT_DEFINE(F, brt_stof_##type##_##real, (F)(S)a, U a)                                          \
    BRT_DEFINE(F, brt_utof_##type##_##real, (F)a, U a)                                             \
    BRT_DEFINE(U, brt_ftos_##real##_##type, a == a ? convert_##S##_sat(a) : 0, F a)                \
    BRT_DEFINE(U, brt_ftou_##real##_##type, a == a ? convert_##U##_sat(a) : 0, F a)

#define BRT_MATH1(name, real, F) BRT_DEFINE(F, brt_##name##_##real, name(a), F a)
#define BRT_MATH2(name, real, F) BRT_DEFINE(F, brt_##name##_##real, name(a, b), F a, F b)

#define BRT_FLOAT_OPERATIONS(real, F)                                                              \
    BRT_CONVERSIONS(real, F, i32, uint, int)                                                       \
    BRT_CONVERSIONS(real, F, i64, ulong, long)                                                     \
    BRT_DEFINE(F, brt_neg_##real, -a, F a)                                                         \
    BRT_DEFINE(F, brt_abs_##real, fabs(a), F a)                                                    \
    BRT_DEFINE(F, brt_min_##real, fmin(a, b), F a, F b)                                            \
    BRT_DEFINE(F, brt_max_##real, fmax(a, b), F a, F b)                                            \
    BRT_DEFINE(F, brt_fma_##real, fma(a, b, c), F a, F b, F c)                                     \
    BRT_DEFINE(F, brt_ldexp_##real, ldexp(a, clamp((int)b, -2200, 2200)), F a, uint b)             \
    BRT_DEFINE(uint, brt_exponent_##real, isfinite(a) && a != 0 ? ilogb(a) + 1 : 0, F a)           \
    BRT_MATH1(rsqrt, real, F)                                                                      \
    BRT_MATH1(sqrt, real, F)                                                                       \
    BRT_MATH1(floor, real, F)                                                                      \
    BRT_MATH1(ceil, real, F)                                                                       \
    BRT_MATH1(trunc, real, F)                                                                      \
    BRT_MATH1(rint, real, F)                                                                       \
    BRT_MATH1(round, real, F)                                                                      \
    BRT_MATH1(exp, real, F)                                                                        \
    BRT_MATH1(exp2, real, F)                                                                       \
    BRT_MATH1(expm1, real, F)                                                                      \
    BRT_MATH1(log, real, F)                                                                        \
    BRT_MATH1(log2, real, F)                                                                       \
    BRT_MATH1(log10, real, F)                                                                      \
    BRT_MATH1(log1p, real, F)                                                                      \
    BRT_MATH1(sin, real, F)                                                                        \
    BRT_MATH1(cos, real, F)                                                                        \
    BRT_MATH1(tan, real, F)                                                                        \
    BRT_MATH1(asin, real, F)                                                                       \
    BRT_MATH1(acos, real, F)                                                                       \
    BRT_MATH1(atan, real, F)                                                                       \
    BRT_MATH1(sinh, real, F)                                                                       \
    BRT_MATH1(cosh, real, F)                                                                       \
    BRT_MATH1(tanh, real, F)                                                                       \
    BRT_MATH1(asinh, real, F)                                                                      \
    BRT_MATH1(acosh, real, F)                                                                      \
    BRT_MATH1(atanh, real, F)                                                                      \
    BRT_MATH1(cbrt, real, F)                                                                       \
    BRT_MATH1(erf, real, F)                                                                        \
    BRT_MATH1(erfc, real, F)                                                                       \
    BRT_MATH2(copysign, real, F)                                                                   \
    BRT_MATH2(atan2, real, F)                                                                      \
    BRT_MATH2(pow, real, F)                                                                        \
    BRT_MATH2(fmod, real, F)                                                                       \
    BRT_MATH2(hypot, real, F)

BRT_FLOAT_OPERATIONS(f32, float)
BRT_DEFINE(uint, brt_bits_f32_i32, as_uint(a), float a)

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

typedef double brt_f64;

BRT_FLOAT_OPERATIONS(f64, double)
BRT_DEFINE(ulong, brt_bits_f64_i64, as_ulong(a), double a)
BRT_DEFINE(double, brt_ftof_f32_f64, a, float a)
BRT_DEFINE(float, brt_ftof_f64_f32, (float)a, double a)
#endif
