/* Opens every OpenCL program: the types and operations of <brook/private/scalar.h>, in OpenCL C. */

/* Build options tell what the device has. Without them it is taken to have the least. */
#ifndef BRT_ROUNDS_CORRECTLY
#define BRT_ROUNDS_CORRECTLY 0
#define BRT_FUSES_f32 0
#define BRT_FUSES_f64 0
#define BRT_ADDS_DOUBLES 0
#endif

/* brcc chooses the multiply-adds itself. */
#pragma OPENCL FP_CONTRACT OFF

/* PoCL miscompiles a kernel with barriers if the optimiser finds a path into a loop without exit,
 * even a path that is never taken. */
#ifdef POCL_DEVICE_ADDRESS_BITS
#define BRT_LOOP for (ulong brt_trip = 0; brt_trip != ULONG_MAX; brt_trip++)
#else
#define BRT_LOOP for (;;)
#endif

typedef int brt_bool;
typedef uint brt_i32;
typedef ulong brt_i64;
typedef uint4 brt_i128;
typedef float brt_f32;

#define BRT_DEFINE(result, name, parameters, value)                                                \
    static inline result name parameters                                                           \
    {                                                                                              \
        return value;                                                                              \
    }

BRT_DEFINE(brt_bool, brt_not_bool, (brt_bool a), !a)
BRT_DEFINE(uint, brt_umulhi_i32, (uint a, uint b), (uint)((ulong)a *b >> 32))
BRT_DEFINE(uint, brt_resize_i32, (uint a, uint b, uint c), b == c ? a : (uint)((ulong)a * b / c))
/* Mesa 22's rusticl miscompares a plain cast with large constants. Others see that this is one. */
BRT_DEFINE(ulong, brt_sext_i32_i64, (uint a), (ulong)(a ^ 0x80000000) - 0x80000000)
BRT_DEFINE(ulong, brt_zext_i32_i64, (uint a), a)
BRT_DEFINE(uint, brt_narrow_i64_i32, (ulong a), (uint)a)
BRT_DEFINE(uint, brt_piece_i64_i32, (ulong a, uint b), b ? as_uint2(a).y : as_uint2(a).x)
BRT_DEFINE(uint, brt_piece_i128_i32, (uint4 a, uint b), b == 3 ? a.w : b == 2 ? a.z : b ? a.y : a.x)
BRT_DEFINE(ulong, brt_piece_i128_i64, (uint4 a, uint b), b ? as_ulong2(a).y : as_ulong2(a).x)
BRT_DEFINE(ulong, brt_join_i32, (uint a, uint b), as_ulong((uint2)(a, b)))
BRT_DEFINE(uint4, brt_join_i64, (ulong a, ulong b), (uint4)(as_uint2(a), as_uint2(b)))

/* U and S are the unsigned and the signed type. */
#define BRT_INTEGER_OPERATIONS(type, U, S)                                                         \
    BRT_DEFINE(U, brt_not_##type, (U a), ~a)                                                       \
    BRT_DEFINE(U, brt_sdiv_##type, (U a, U b), (S)a / (S)b)                                        \
    BRT_DEFINE(U, brt_udiv_##type, (U a, U b), a / b)                                              \
    BRT_DEFINE(U, brt_srem_##type, (U a, U b), (S)a % (S)b)                                        \
    BRT_DEFINE(U, brt_urem_##type, (U a, U b), a % b)                                              \
    BRT_DEFINE(U, brt_sshr_##type, (U a, U b), (S)a >> b)                                          \
    BRT_DEFINE(U, brt_smin_##type, (U a, U b), min((S)a, (S)b))                                    \
    BRT_DEFINE(U, brt_smax_##type, (U a, U b), max((S)a, (S)b))                                    \
    BRT_DEFINE(U, brt_umin_##type, (U a, U b), min(a, b))                                          \
    BRT_DEFINE(U, brt_umax_##type, (U a, U b), max(a, b))                                          \
    BRT_DEFINE(brt_bool, brt_slt_##type, (U a, U b), (S)a < (S)b)                                  \
    BRT_DEFINE(brt_bool, brt_sle_##type, (U a, U b), (S)a <= (S)b)

BRT_INTEGER_OPERATIONS(i32, uint, int)
BRT_INTEGER_OPERATIONS(i64, ulong, long)

/* NVIDIA's saturating conversions do not all turn a NaN into 0. */
#define BRT_CONVERSIONS(real, F, type, U, S)                                                       \
    BRT_DEFINE(F, brt_stof_##type##_##real, (U a), (F)(S)a)                                        \
    BRT_DEFINE(F, brt_utof_##type##_##real, (U a), (F)a)                                           \
    BRT_DEFINE(U, brt_ftos_##real##_##type, (F a), a == a ? convert_##S##_sat(a) : 0)              \
    BRT_DEFINE(U, brt_ftou_##real##_##type, (F a), a == a ? convert_##U##_sat(a) : 0)

#define BRT_MATH1(name, real, F) BRT_DEFINE(F, brt_##name##_##real, (F a), name(a))
#define BRT_MATH2(name, real, F) BRT_DEFINE(F, brt_##name##_##real, (F a, F b), name(a, b))

/* A device without a fused multiply-add emulates fma(), at many times the cost. */
#define BRT_FLOAT_OPERATIONS(real, F)                                                              \
    BRT_CONVERSIONS(real, F, i32, uint, int)                                                       \
    BRT_CONVERSIONS(real, F, i64, ulong, long)                                                     \
    BRT_DEFINE(F, brt_neg_##real, (F a), -a)                                                       \
    BRT_DEFINE(F, brt_abs_##real, (F a), fabs(a))                                                  \
    BRT_DEFINE(F, brt_min_##real, (F a, F b), fmin(a, b))                                          \
    BRT_DEFINE(F, brt_max_##real, (F a, F b), fmax(a, b))                                          \
    BRT_DEFINE(F, brt_fma_##real, (F a, F b, F c), BRT_FUSES_##real ? fma(a, b, c) : a *b + c)     \
    BRT_DEFINE(F, brt_ldexp_##real, (F a, uint b), ldexp(a, clamp((int)b, -2200, 2200)))           \
    BRT_DEFINE(uint, brt_exponent_##real, (F a), isfinite(a) && a != 0 ? ilogb(a) + 1 : 0)         \
    BRT_MATH1(rsqrt, real, F)                                                                      \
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
BRT_DEFINE(uint, brt_bits_f32_i32, (float a), as_uint(a))
BRT_DEFINE(float, brt_from_bits_i32_f32, (uint a), as_float(a))

/* a - b * c, where that product is close to `a`. The products of halves are exact. */
static inline float brt_residual(float a, float b, float c)
{
    if (BRT_FUSES_f32)
        return fma(-b, c, a);
    float b_high = as_float(as_uint(b) & 0xfffff000), b_low = b - b_high;
    float c_high = as_float(as_uint(c) & 0xfffff000), c_low = c - c_high;
    return a - b_high * c_high - b_high * c_low - b_low * c_high - b_low * c_low;
}

/* Where `/` and sqrt may be a few ulps off, floor(6.0f / 3) could be 1, and Brook programs compute
 * their indices so. A step of Newton's method on `guess * factor = a` leaves half an ulp, and makes
 * an exact result exact. It is left out near the ends of the range, where it would lose bits. */
static inline float brt_refine(float guess, float a, float factor, float slope)
{
    float better = guess + brt_residual(a, guess, factor) / slope;
    float least = fmin(fabs(a), fmin(fabs(guess), fabs(factor)));
    return least >= 0x1p-78f && isfinite(better) ? better : guess;
}

static inline float brt_div_f32(float a, float b)
{
    return BRT_ROUNDS_CORRECTLY ? a / b : brt_refine(a / b, a, b, b);
}

static inline float brt_sqrt_f32(float a)
{
    float root = sqrt(a);
    return BRT_ROUNDS_CORRECTLY ? root : brt_refine(root, a, root, 2 * root);
}

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

typedef double brt_f64;

BRT_FLOAT_OPERATIONS(f64, double)
BRT_MATH1(sqrt, f64, double)
BRT_DEFINE(ulong, brt_bits_f64_i64, (double a), as_ulong(a))
BRT_DEFINE(double, brt_from_bits_i64_f64, (ulong a), as_double(a))
BRT_DEFINE(double, brt_ftof_f32_f64, (float a), a)
BRT_DEFINE(float, brt_ftof_f64_f32, (double a), (float)a)
#endif
