/* Private: the operations of a kernel on one element. Only generated code may use it.
 *
 * Operation NAME of the compiler's IR on values of TYPE is brt_NAME_TYPE, and a conversion is
 * brt_NAME_FROM_TO; what C has an operator for is left out. Integers are unsigned, so that they
 * wrap. The compiler keeps divisors from 0, signed ones from -1 too, and shift counts in range. */
#ifndef BROOK_PRIVATE_SCALAR_H
#define BROOK_PRIVATE_SCALAR_H

#if defined(__x86_64__)
#define BRT_X86 1
#else
#define BRT_X86 0
#endif

/* Between these two the C compiler computes floats as written, whatever the user's flags: brcc
 * chooses the multiply-adds itself, and the math functions count on each rounding.
 * Following every nameless value for a debugger would take gcc half as long again under -g. */
#if !defined(__clang__)
#define BRT_KERNELS_BEGIN                                                                          \
    _Pragma("GCC push_options") _Pragma("GCC optimize(\"no-fast-math\", \"fp-contract=off\")")     \
        _Pragma("GCC optimize(\"no-var-tracking-assignments\")")
#define BRT_KERNELS_END _Pragma("GCC pop_options")
#elif BRT_X86
#define BRT_KERNELS_BEGIN                                                                          \
    _Pragma("float_control(precise, on, push)") _Pragma("clang fp contract(off)")
#define BRT_KERNELS_END _Pragma("float_control(pop)")
#else
#define BRT_KERNELS_BEGIN _Pragma("STDC FP_CONTRACT OFF")
#define BRT_KERNELS_END _Pragma("STDC FP_CONTRACT DEFAULT")
#endif

/* The same, around these headers. gcc takes long over each function under its pragma, and contracts
 * only after inlining, so there it is enough to mark the functions that are not inlined. */
#if defined(__clang__) || __GCC_IEC_559 == 0
#define BRT_SUPPORT_BEGIN BRT_KERNELS_BEGIN
#define BRT_SUPPORT_END BRT_KERNELS_END
#define BRT_UNCONTRACTED
#else
#define BRT_SUPPORT_BEGIN
#define BRT_SUPPORT_END
#define BRT_UNCONTRACTED __attribute__((__optimize__("fp-contract=off")))
#endif

/* gcc spends less on the kernels after each of these: the baseline of an x86, which few machines
 * run, and then the scalar forms. At -O1 the other forms would lose up to a tenth of their speed.
 * -Os stays, since gcc would not give the host code its __OPTIMIZE_SIZE__ back. */
#if defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__) && !defined(__clang__)
#define BRT_LIGHTLY_OPTIMISED _Pragma("GCC optimize(\"O1\")")
#define BRT_BARELY_OPTIMISED _Pragma("GCC optimize(\"Og\")")
#else
#define BRT_LIGHTLY_OPTIMISED
#define BRT_BARELY_OPTIMISED
#endif

/* For code that a debugger steps through, or that runs too seldom to be worth the compiler's time.
 */
#if defined(__clang__)
#define BRT_UNOPTIMISED __attribute__((__optnone__, __noinline__))
#else
#define BRT_UNOPTIMISED __attribute__((__optimize__("O0", "no-fast-math", "fp-contract=off")))
#endif

/* Whether the scalar forms keep the user's variables for a debugger. */
#ifndef BRT_WATCHING
#ifdef __OPTIMIZE__
#define BRT_WATCHING 0
#else
#define BRT_WATCHING 1
#endif
#endif

/* Gives a line an instruction for a breakpoint. */
#define BRT_STEP __asm__ __volatile__("nop")

#define BRT_INLINE static inline __attribute__((__always_inline__, __unused__))

/* A type as it lies in a stream: at any address, and an alias of anything. */
#define BRT_IN_MEMORY __attribute__((__may_alias__, __aligned__(1)))

typedef int brt_bool;
typedef unsigned brt_i32;
typedef unsigned long long brt_i64;
typedef float brt_f32;
typedef double brt_f64;

typedef int brt_s32;
typedef long long brt_s64;
typedef __SIZE_TYPE__ brt_size_t;

BRT_SUPPORT_BEGIN

BRT_INLINE brt_bool brt_not_bool(brt_bool a)
{
    return !a;
}

BRT_INLINE brt_i32 brt_umulhi_i32(brt_i32 a, brt_i32 b)
{
    return (brt_i32)((brt_i64)a * b >> 32);
}

BRT_INLINE brt_i32 brt_resize_i32(brt_i32 a, brt_i32 b, brt_i32 c)
{
    return b == c ? a : (brt_i32)((brt_i64)a * b / c);
}

#define BRT_UNARY(result, name, operand, value)                                                    \
    BRT_INLINE result name(operand a)                                                              \
    {                                                                                              \
        return (result)(value);                                                                    \
    }

#define BRT_BINARY(result, name, operand, value)                                                   \
    BRT_INLINE result name(operand a, operand b)                                                   \
    {                                                                                              \
        return (result)(value);                                                                    \
    }

#define BRT_INTEGER_OPERATIONS(type, signed_type)                                                  \
    BRT_UNARY(brt_##type, brt_not_##type, brt_##type, ~a)                                          \
    BRT_BINARY(brt_##type, brt_udiv_##type, brt_##type, a / b)                                     \
    BRT_BINARY(brt_##type, brt_urem_##type, brt_##type, a % b)                                     \
    BRT_BINARY(brt_##type, brt_umin_##type, brt_##type, a < b ? a : b)                             \
    BRT_BINARY(brt_##type, brt_umax_##type, brt_##type, a < b ? b : a)                             \
    BRT_BINARY(brt_bool, brt_slt_##type, brt_##type, (signed_type)a < (signed_type)b)              \
    BRT_BINARY(brt_bool, brt_sle_##type, brt_##type, (signed_type)a <= (signed_type)b)             \
    BRT_BINARY(brt_##type, brt_sdiv_##type, brt_##type, (signed_type)a / (signed_type)b)           \
    BRT_BINARY(brt_##type, brt_srem_##type, brt_##type, (signed_type)a % (signed_type)b)           \
    BRT_BINARY(brt_##type, brt_sshr_##type, brt_##type, (signed_type)a >> b)                       \
    BRT_BINARY(brt_##type, brt_smin_##type, brt_##type, brt_slt_##type(a, b) ? a : b)              \
    BRT_BINARY(brt_##type, brt_smax_##type, brt_##type, brt_slt_##type(a, b) ? b : a)

BRT_INTEGER_OPERATIONS(i32, brt_s32)
BRT_INTEGER_OPERATIONS(i64, brt_s64)

/* The C library's sqrt sets errno, so it stays a call; the instruction does not. */
#if __has_builtin(__builtin_elementwise_sqrt)
#define BRT_SQRT(type, builtin, instruction, a) __builtin_elementwise_sqrt(a)
#elif BRT_X86
/* NOLINTBEGIN(bugprone-macro-parentheses): one argument is a type */
#define BRT_SQRT(type, builtin, instruction, a)                                                    \
    __builtin_ia32_##instruction((type __attribute__((__vector_size__(16)))){a})[0]
/* NOLINTEND(bugprone-macro-parentheses) */
#else
#define BRT_SQRT(type, builtin, instruction, a) __builtin_##builtin(a)
#endif

BRT_UNARY(brt_f32, brt_sqrt_f32, brt_f32, BRT_SQRT(float, sqrtf, sqrtss, a))
BRT_UNARY(brt_f64, brt_sqrt_f64, brt_f64, BRT_SQRT(double, sqrt, sqrtsd, a))

#define BRT_FLOAT_OPERATIONS(type, suffix)                                                         \
    BRT_UNARY(brt_##type, brt_neg_##type, brt_##type, -a)                                          \
    BRT_UNARY(brt_##type, brt_abs_##type, brt_##type, __builtin_fabs##suffix(a))                   \
    BRT_UNARY(brt_##type, brt_rsqrt_##type, brt_##type, 1 / brt_sqrt_##type(a))                    \
    BRT_BINARY(brt_##type, brt_min_##type, brt_##type, b != b || a < b ? a : b)                    \
    BRT_BINARY(brt_##type, brt_max_##type, brt_##type, b != b || a > b ? a : b)                    \
    BRT_INLINE brt_##type brt_fma_##type(brt_##type a, brt_##type b, brt_##type c)                 \
    {                                                                                              \
        return a * b + c;                                                                          \
    }                                                                                              \
    BRT_INLINE brt_##type brt_ldexp_##type(brt_##type a, brt_i32 b)                                \
    {                                                                                              \
        return __builtin_ldexp##suffix(a, (brt_s32)b);                                             \
    }                                                                                              \
    BRT_INLINE brt_i32 brt_exponent_##type(brt_##type a)                                           \
    {                                                                                              \
        int exponent;                                                                              \
        return __builtin_frexp##suffix(a, &exponent) * 0 == 0 ? (brt_i32)exponent : 0;             \
    }

BRT_FLOAT_OPERATIONS(f32, f)
BRT_FLOAT_OPERATIONS(f64, )

/* The C library's functions. Vector code takes their addresses, so they are not forced inline. */
#define BRT_LIBRARY_CALL(type, name, function, operands, ...)                                      \
    static inline __attribute__((__unused__)) type name(__VA_ARGS__)                               \
    {                                                                                              \
        return (type)function operands;                                                            \
    }
#define BRT_LIBM1(f32_name, f64_name, f32_function, f64_function)                                  \
    BRT_LIBRARY_CALL(brt_f32, f32_name, f32_function, (a), brt_f32 a)                              \
    BRT_LIBRARY_CALL(brt_f64, f64_name, f64_function, (a), brt_f64 a)
#define BRT_LIBM_UNARY(name)                                                                       \
    BRT_LIBM1(brt_##name##_f32, brt_##name##_f64, __builtin_##name##f, __builtin_##name)
#define BRT_LIBM_BINARY(name)                                                                      \
    BRT_LIBRARY_CALL(brt_f32, brt_##name##_f32, __builtin_##name##f, (a, b), brt_f32 a, brt_f32 b) \
    BRT_LIBRARY_CALL(brt_f64, brt_##name##_f64, __builtin_##name, (a, b), brt_f64 a, brt_f64 b)

BRT_LIBM_UNARY(floor)
BRT_LIBM_UNARY(ceil)
BRT_LIBM_UNARY(trunc)
BRT_LIBM_UNARY(rint)
BRT_LIBM_UNARY(round)
BRT_LIBM_UNARY(exp)
BRT_LIBM_UNARY(exp2)
BRT_LIBM_UNARY(expm1)
BRT_LIBM_UNARY(log)
BRT_LIBM_UNARY(log2)
BRT_LIBM_UNARY(log10)
BRT_LIBM_UNARY(log1p)
BRT_LIBM_UNARY(sin)
BRT_LIBM_UNARY(cos)
BRT_LIBM_UNARY(tan)
BRT_LIBM_UNARY(asin)
BRT_LIBM_UNARY(acos)
BRT_LIBM_UNARY(atan)
BRT_LIBM_UNARY(sinh)
BRT_LIBM_UNARY(cosh)
BRT_LIBM_UNARY(tanh)
BRT_LIBM_UNARY(asinh)
BRT_LIBM_UNARY(acosh)
BRT_LIBM_UNARY(atanh)
BRT_LIBM_UNARY(erf)
BRT_LIBM_UNARY(erfc)
BRT_LIBM_BINARY(copysign)
BRT_LIBM_BINARY(atan2)
BRT_LIBM_BINARY(pow)
BRT_LIBM_BINARY(fmod)
BRT_LIBM_BINARY(hypot)

/* glibc's cbrt misses OpenCL's bound of 2 ulp on doubles. */
BRT_LIBM1(brt_cbrt_f32, brt_cbrt_f64, __builtin_cbrtf, __builtin_cbrtl)

BRT_UNARY(brt_i64, brt_sext_i32_i64, brt_i32, (brt_s32)a)
BRT_UNARY(brt_i64, brt_zext_i32_i64, brt_i32, a)
BRT_UNARY(brt_i32, brt_narrow_i64_i32, brt_i64, a)
BRT_UNARY(brt_f64, brt_ftof_f32_f64, brt_f32, a)
BRT_UNARY(brt_f32, brt_ftof_f64_f32, brt_f64, a)

#define BRT_REINTERPRET(real, type)                                                                \
    BRT_INLINE brt_##type brt_bits_##real##_##type(brt_##real a)                                   \
    {                                                                                              \
        brt_##type bits;                                                                           \
        __builtin_memcpy(&bits, &a, sizeof bits);                                                  \
        return bits;                                                                               \
    }

BRT_REINTERPRET(f32, i32)
BRT_REINTERPRET(f64, i64)

/* `limit` is the first number above the signed type. */
#define BRT_CONVERSIONS(real, type, signed_type, limit)                                            \
    BRT_UNARY(brt_##real, brt_stof_##type##_##real, brt_##type, (signed_type)a)                    \
    BRT_UNARY(brt_##real, brt_utof_##type##_##real, brt_##type, a)                                 \
    BRT_INLINE brt_##type brt_ftos_##real##_##type(brt_##real a)                                   \
    {                                                                                              \
        brt_##type largest = ~(brt_##type)0 >> 1;                                                  \
        if (brt_abs_##real(a) < (limit))                                                           \
            return (brt_##type)(signed_type)a;                                                     \
        return a > 0 ? largest : a < 0 ? ~largest : 0;                                             \
    }                                                                                              \
    BRT_INLINE brt_##type brt_ftou_##real##_##type(brt_##real a)                                   \
    {                                                                                              \
        return a >= 2 * (limit) ? ~(brt_##type)0 : a > 0 ? (brt_##type)a : 0;                      \
    }

BRT_CONVERSIONS(f32, i32, brt_s32, 0x1p31f)
BRT_CONVERSIONS(f64, i32, brt_s32, 0x1p31f)
BRT_CONVERSIONS(f32, i64, brt_s64, 0x1p63f)
BRT_CONVERSIONS(f64, i64, brt_s64, 0x1p63f)

/* X(a leaf's format in memory, the type that it is loaded as) */
#define BRT_FORMATS(X)                                                                             \
    X(i8, i32) X(u8, i32) X(i16, i32) X(u16, i32) X(i32, i32) X(f32, f32) X(i64, i64) X(f64, f64)

/* Access to the leaf at `offset` in element `index`, where elements take `size` bytes. */
#define BRT_LEAF_ACCESS(format, stored, type)                                                      \
    typedef stored brt_stored_##format BRT_IN_MEMORY;                                              \
    BRT_INLINE type brt_load_##format(const char *base, brt_size_t size, brt_size_t offset,        \
                                      brt_size_t index)                                            \
    {                                                                                              \
        return (type)(*(const brt_stored_##format *)(base + index * size + offset));               \
    }                                                                                              \
    BRT_INLINE void brt_store_##format(char *base, brt_size_t size, brt_size_t offset,             \
                                       brt_size_t index, type value)                               \
    {                                                                                              \
        *(brt_stored_##format *)(base + index * size + offset) = (stored)value;                    \
    }

BRT_LEAF_ACCESS(i8, signed char, brt_i32)
BRT_LEAF_ACCESS(u8, unsigned char, brt_i32)
BRT_LEAF_ACCESS(i16, short, brt_i32)
BRT_LEAF_ACCESS(u16, unsigned short, brt_i32)
BRT_LEAF_ACCESS(i32, brt_i32, brt_i32)
BRT_LEAF_ACCESS(i64, brt_i64, brt_i64)
BRT_LEAF_ACCESS(f32, brt_f32, brt_f32)
BRT_LEAF_ACCESS(f64, brt_f64, brt_f64)

BRT_SUPPORT_END

#endif
