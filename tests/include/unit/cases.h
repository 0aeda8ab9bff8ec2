/* Operands for the operations of table.h, and the judgement of their results.
 *
 * A value is kept as its bits in a uint64_t, and a bool as 0 or 1. */
#ifndef SUPPORT_CASES_H
#define SUPPORT_CASES_H

#include <brook/private/scalar.h>

#include <check.h>
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#define LENGTH_OF(array) (sizeof(array) / sizeof(array)[0])

enum { CASE_COUNT = 1 << 14 };

typedef enum Type { TYPE_bool, TYPE_i32, TYPE_i64, TYPE_f32, TYPE_f64 } Type;

/* What the compiler promises of the last operand, or the operation leaves open. */
typedef enum Domain { ANY, DIVISOR, SHIFT_COUNT, NOT_TWO_ZEROS } Domain;

typedef struct Case {
    uint64_t a, b, c, result;
} Case;

typedef struct Operation {
    const char *name;
    const char *operand_list;
    Type result, a, b, c;
    Domain domain;
    int ulps;
    long double (*reference)(const Case *, int fused);
} Operation;

#define SIGNED(a) (sizeof(a) == 4 ? (int64_t)(int32_t)(a) : (int64_t)(a))

static long double saturated(long double a, long double lowest, long double highest)
{
    return isnan(a) ? 0 : truncl(fminl(fmaxl(a, lowest), highest));
}

static uint32_t exponent_of(double a)
{
    return isfinite(a) && a != 0 ? (uint32_t)(ilogb(a) + 1) : 0;
}

/* glibc's powl gets the sign of an exponent of -2^63 wrong. */
static long double power(double a, double b)
{
    return b == -0x1p63 ? pow(a, b) : powl(a, b);
}

#define LOAD(type, name, source)                                                                   \
    type name;                                                                                     \
    memcpy(&(name), source, sizeof(name))

#define WITH_VECTOR_OPERATIONS 1

BRT_KERNELS_BEGIN
#define OPERATION(name, R, A, B, C, operands, domain, ulps, reference)                             \
    static long double reference_##name(const Case *given, int fused)                              \
    {                                                                                              \
        LOAD(brt_##A, a, &given->a);                                                               \
        LOAD(brt_##B, b, &given->b);                                                               \
        LOAD(brt_##C, c, &given->c);                                                               \
        (void)fused;                                                                               \
        return reference;                                                                          \
    }
#include "table.h"
#undef OPERATION
BRT_KERNELS_END

static const Operation operations[] = {
#define OPERATION(name, R, A, B, C, operands, domain, ulps, reference)                             \
    {#name, #operands, TYPE_##R, TYPE_##A, TYPE_##B, TYPE_##C, domain, ulps, reference_##name},
#include "table.h"
#undef OPERATION
};

#undef WITH_VECTOR_OPERATIONS

static int is_float(Type type)
{
    return type == TYPE_f32 || type == TYPE_f64;
}

static size_t size_of(Type type)
{
    return type == TYPE_i64 || type == TYPE_f64 ? 8 : 4;
}

static long double value_of(Type type, uint64_t bits)
{
    LOAD(float, narrow, &bits);
    LOAD(double, wide, &bits);
    return type == TYPE_f32 ? narrow : type == TYPE_f64 ? wide : (long double)bits;
}

static uint64_t float_bits(Type type, long double value)
{
    float narrow = (float)value;
    double wide = (double)value;
    uint64_t bits = 0;
    memcpy(&bits, type == TYPE_f32 ? (void *)&narrow : (void *)&wide, size_of(type));
    return bits;
}

static uint64_t random_bits(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return state ^ state >> 32;
}

static double random_between(double low, double high)
{
    return low + (high - low) * (double)(random_bits() >> 11) * 0x1p-53;
}

/* Each is used with both signs. */
static const double special_floats[] = {
    0,      0.5,     1,        1.5,     2,       2.5,       3,       0x1.fffffep-2, 0x1p-149,
    1e-40,  FLT_MIN, FLT_MAX,  5e-324,  1e-310,  DBL_MIN,   DBL_MAX, 88.7,          89.4,
    103.5,  709.7,   745,      8388607, 8388609, 0x1p24,    0x1p31,  0x1p31 - 0.5,  0x1p32 - 0.5,
    0x1p32, 0x1p63,  INFINITY, NAN,     0x1p64,  0x1p52 + 1};
static const uint64_t special_integers[LENGTH_OF(special_floats)] = {0,
                                                                     1,
                                                                     2,
                                                                     3,
                                                                     7,
                                                                     31,
                                                                     126,
                                                                     127,
                                                                     149,
                                                                     150,
                                                                     277,
                                                                     1023,
                                                                     1075,
                                                                     INT32_MAX,
                                                                     0x80000000,
                                                                     UINT32_MAX,
                                                                     0x1000001,
                                                                     0x80000081,
                                                                     INT64_MAX,
                                                                     0x8000000000000000,
                                                                     0x8000008000000001,
                                                                     0x20000000000001};

enum { SPECIAL_COUNT = 2 * LENGTH_OF(special_floats) };

static uint64_t cut(Type type, uint64_t bits)
{
    return type == TYPE_bool ? bits & 1 : size_of(type) == 4 ? (uint32_t)bits : bits;
}

static uint64_t special_value(Type type, size_t index)
{
    if (is_float(type))
        return float_bits(type, copysign(special_floats[index / 2], index % 2 ? -1 : 1));
    return cut(type, index % 2 ? -special_integers[index / 2] : special_integers[index / 2]);
}

static double random_float(void)
{
    switch (random_bits() % 7) {
    case 0:
        return random_between(0, 1);
    case 1:
        return random_between(0, 12);
    case 2:
        return random_between(0, 160);
    case 3:
        return exp2(random_between(-30, 70));
    case 4:
        return 1 + random_between(-1, 1) * exp2(random_between(-25, 0));
    case 5:
        return floor(random_between(0, 40)) / 2;
    default:
        return floor(exp2(random_between(0, 18))) * acos(0);
    }
}

static uint64_t random_value(Type type)
{
    uint64_t bits = random_bits() >> (random_bits() % 2 ? 0 : random_bits() % 64);
    if (!is_float(type))
        return cut(type, random_bits() % 2 ? bits : -bits);
    if (random_bits() % 4 == 0 && !isnan(value_of(type, bits)))
        return cut(type, bits);
    return float_bits(type, random_bits() % 2 ? random_float() : -random_float());
}

static uint64_t as_divisor(Type type, uint64_t bits)
{
    return bits == 0 || bits == cut(type, UINT64_MAX) ? 1 : bits;
}

/* Every pair of special values, then random ones. */
static void make_cases(const Operation *operation, Case *cases)
{
    for (size_t i = 0; i < CASE_COUNT; i++) {
        Case *next = &cases[i];
        *next = (Case){random_value(operation->a), random_value(operation->b),
                       random_value(operation->c), 0};
        if (i / SPECIAL_COUNT < SPECIAL_COUNT) {
            next->a = special_value(operation->a, i % SPECIAL_COUNT);
            next->b = special_value(operation->b, i / SPECIAL_COUNT);
        }
        if (operation->domain == DIVISOR) {
            next->b = as_divisor(operation->b, next->b);
            next->c = i < CASE_COUNT / 8 ? next->b : as_divisor(operation->c, next->c);
        }
        if (operation->domain == SHIFT_COUNT)
            next->b %= 8 * size_of(operation->b);
        if (operation->domain == NOT_TWO_ZEROS && value_of(operation->a, next->a) == 0 &&
            value_of(operation->b, next->b) == 0)
            next->b = next->a;
    }
}

/* An infinity counts as the first power of two that the type lacks. */
static long double ulps_between(Type type, long double got, long double wanted)
{
    int narrow = type == TYPE_f32;
    long double limit = ldexpl(1, narrow ? FLT_MAX_EXP : DBL_MAX_EXP);
    long double size = fminl(fmaxl(fabsl(wanted), narrow ? FLT_MIN : DBL_MIN), limit / 2);
    long double ulp = ldexpl(narrow ? FLT_EPSILON : DBL_EPSILON, ilogbl(size));
    return fabsl(fminl(fabsl(got), limit) - fminl(fabsl(wanted), limit)) / ulp;
}

static int is_acceptable(const Operation *operation, uint64_t result, long double wanted)
{
    Type type = operation->result;
    long double got = value_of(type, result);
    if (!is_float(type))
        return got == wanted;
    if (isnan(got) || isnan(wanted))
        return isnan(got) && isnan(wanted);
    uint64_t nearest = float_bits(type, wanted);
    if (operation->ulps == 0 || wanted == 0 || isinf(wanted) || got == value_of(type, nearest))
        return result == nearest; /* zeros have signs */
    int same_side = got == 0 || (got < 0) == (wanted < 0);
    return same_side && ulps_between(type, got, wanted) <= operation->ulps;
}

static void judge_cases(const Operation *operation, const Case *cases, const char *form, int fused)
{
    for (const Case *next = cases; next < cases + CASE_COUNT; next++) {
        long double wanted = operation->reference(next, fused);
        if (!is_acceptable(operation, next->result, wanted))
            ck_abort_msg("%s: %s%s is %.20Lg, not %.20Lg, for a = %.20Lg, b = %.20Lg, c = %.20Lg",
                         form, operation->name, operation->operand_list,
                         value_of(operation->result, next->result), wanted,
                         value_of(operation->a, next->a), value_of(operation->b, next->b),
                         value_of(operation->c, next->c));
    }
}

#endif
