#include "meaning.h"

#include <float.h>

enum { MOST_PRODUCTS = 64 };

bool is_open;

/* What this element has computed so far. */
static struct {
    struct {
        double a, b, rounded;
    } products[MOST_PRODUCTS]; /* the inexact ones */
    int product_count;
    bool has_root, is_reduction;
    double magnitude; /* of all the terms of a reduction, or of the sums in loops */
} history;

void begin_element(void)
{
    is_open = history.has_root = history.is_reduction = false;
    history.product_count = 0;
    history.magnitude = 0;
}

void begin_reduction(void)
{
    begin_element();
    history.is_reduction = true;
}

bool is_floating(Scalar type)
{
    return type >= FLOAT;
}

static bool is_signed(Scalar type)
{
    return type == CHAR || type == SHORT || type == INT || type == LONG;
}

static int bits_of(Scalar type)
{
    return 8 * (int)size_of(type);
}

Cell whole(Scalar type, uint64_t value)
{
    int spare = 64 - bits_of(type);
    if (type == BOOL)
        return (Cell){.i = value != 0};
    return is_signed(type) ? (Cell){.i = (int64_t)(value << spare) >> spare}
                           : (Cell){.u = value << spare >> spare};
}

/* A double is wide enough that rounding twice does a float's arithmetic no harm. */
Cell real(Scalar type, double value)
{
    /* OpenCL devices may flush subnormal floats. */
    is_open |= type == FLOAT && value != 0 && fabs(value) < FLT_MIN;
    return (Cell){.f = type == FLOAT ? (float)value : value};
}

static Cell truth(bool value)
{
    return (Cell){.i = value};
}

static Cell saturated(Scalar type, double value)
{
    uint64_t highest = UINT64_MAX >> (64 - bits_of(type) + is_signed(type));
    int64_t lowest = is_signed(type) ? -(int64_t)highest - 1 : 0;
    if (isnan(value))
        return (Cell){0};
    if (value >= (double)highest)
        return (Cell){.u = highest};
    if (value <= (double)lowest)
        return (Cell){.i = lowest};
    return value < 0 ? (Cell){.i = (int64_t)value} : (Cell){.u = (uint64_t)value};
}

Cell convert(Scalar from, Scalar to, Cell a)
{
    if (is_floating(from))
        return is_floating(to) ? real(to, a.f) : to == BOOL ? truth(a.f != 0) : saturated(to, a.f);
    if (to == FLOAT)
        return (Cell){.f = from == ULONG ? (float)a.u : (float)a.i};
    if (to == DOUBLE)
        return (Cell){.f = from == ULONG ? (double)a.u : (double)a.i};
    return whole(to, a.u);
}

int64_t index_of(Scalar type, Cell a)
{
    if (is_floating(type))
        return saturated(LONG, floor(a.f + 0.25)).i;
    return type == ULONG && a.i < 0 ? INT64_MAX : a.i;
}

int64_t clamped(int64_t index, int64_t extent)
{
    return index < 0 ? 0 : index < extent ? index : extent - 1;
}

static double fused(Scalar type, double a, double b, double c)
{
    return type == FLOAT ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
}

static bool is_same(double a, double b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

/* A term that equals an inexact product is taken to be that product, whichever way it came. */
static bool may_fuse_differently(Scalar type, double term, double other, double sum)
{
    for (int i = 0; i < history.product_count; i++)
        for (int sign = -1; sign <= 1; sign += 2)
            if (term == sign * history.products[i].rounded &&
                !is_same(sum,
                         fused(type, sign * history.products[i].a, history.products[i].b, other)))
                return true;
    return false;
}

/* Sixteenths add up exactly, in any order, as long as they are small. */
static bool may_depend_on_order(Scalar type, double a, double b)
{
    history.magnitude = fmax(history.magnitude, fabs(a)) + fabs(b);
    return 16 * a != floor(16 * a) || 16 * b != floor(16 * b) ||
           !(history.magnitude < (type == FLOAT ? 0x1p20 : 0x1p49));
}

Cell op_add(Scalar type, Cell a, Cell b)
{
    if (!is_floating(type))
        return whole(type, a.u + b.u);
    Cell sum = real(type, a.f + b.f);
    is_open |= may_fuse_differently(type, a.f, b.f, sum.f) ||
               may_fuse_differently(type, b.f, a.f, sum.f) ||
               (history.is_reduction && may_depend_on_order(type, a.f, b.f));
    return sum;
}

Cell op_negate(Scalar type, Cell a)
{
    return is_floating(type) ? (Cell){.f = -a.f} : whole(type, -a.u);
}

Cell op_subtract(Scalar type, Cell a, Cell b)
{
    return op_add(type, a, op_negate(type, b));
}

Cell op_accumulate(Scalar type, Cell a, Cell b)
{
    is_open |= is_floating(type) && may_depend_on_order(type, a.f, b.f);
    return op_add(type, a, b);
}

Cell op_deduct(Scalar type, Cell a, Cell b)
{
    return op_accumulate(type, a, op_negate(type, b));
}

Cell op_multiply(Scalar type, Cell a, Cell b)
{
    if (!is_floating(type))
        return whole(type, a.u * b.u);
    Cell product = real(type, a.f * b.f);
    bool may_underflow = a.f != 0 && b.f != 0 && fabs(product.f) < 0x1p-900;
    if (!isfinite(a.f) || !isfinite(b.f) || (fma(a.f, b.f, -product.f) == 0 && !may_underflow))
        return product;
    if (history.product_count == MOST_PRODUCTS) {
        is_open = true;
        return product;
    }
    int i = history.product_count++;
    history.products[i].a = a.f;
    history.products[i].b = b.f;
    history.products[i].rounded = product.f;
    return product;
}

Cell op_divide(Scalar type, Cell a, Cell b)
{
    if (is_floating(type)) {
        is_open |= a.f == 1 && history.has_root; /* it may become rsqrt */
        return real(type, a.f / b.f);
    }
    if (b.i == 0)
        return b;
    if (!is_signed(type))
        return whole(type, a.u / b.u);
    return b.i == -1 ? op_negate(type, a) : whole(type, a.i / b.i);
}

Cell op_remainder(Scalar type, Cell a, Cell b)
{
    return b.i == 0 ? b : whole(type, a.u - op_divide(type, a, b).u * b.u);
}

Cell op_right(Scalar type, Cell a, Cell b)
{
    uint64_t count = b.u % bits_of(type);
    return is_signed(type) ? (Cell){.i = a.i >> count} : (Cell){.u = a.u >> count};
}

static Cell less(Scalar type, Cell a, Cell b)
{
    return truth(is_floating(type) ? a.f < b.f : is_signed(type) ? a.i < b.i : a.u < b.u);
}

/* A reduction that selects by comparing is not associative among NaNs. */
Cell op_less(Scalar type, Cell a, Cell b)
{
    is_open |= history.is_reduction && is_floating(type) && (isnan(a.f) || isnan(b.f));
    return less(type, a, b);
}

static Cell extreme(Scalar type, Cell a, Cell b, Cell prefers_a)
{
    if (!is_floating(type))
        return prefers_a.i ? a : b;
    is_open |= a.f == b.f && a.u != b.u; /* zeros of both signs */
    return prefers_a.i || isnan(b.f) ? a : b;
}

Cell op_sqrt(Scalar type, Cell a)
{
    history.has_root = true;
    return real(type, sqrt(a.f));
}

Cell op_copysign(Scalar type, Cell a, Cell b)
{
    is_open |= isnan(b.f);
    return real(type, copysign(a.f, b.f));
}

static Cell number(Scalar type, int value)
{
    return convert(INT, type, (Cell){.i = value});
}

#define UNARY(name, result)                                                                        \
    Cell op_##name(__attribute__((unused)) Scalar type, Cell a)                                    \
    {                                                                                              \
        return result;                                                                             \
    }
#define BINARY(name, result)                                                                       \
    Cell op_##name(Scalar type, Cell a, Cell b)                                                    \
    {                                                                                              \
        return result;                                                                             \
    }
#define TERNARY(name, result)                                                                      \
    Cell op_##name(Scalar type, Cell a, Cell b, Cell c)                                            \
    {                                                                                              \
        return result;                                                                             \
    }

UNARY(complement, whole(type, ~a.u))
UNARY(not, truth(!a.i))
UNARY(abs, is_floating(type)            ? real(type, fabs(a.f))
           : is_signed(type) && a.i < 0 ? op_negate(type, a)
                                        : a)
UNARY(sign, number(type, (int)(op_less(type, (Cell){0}, a).i - op_less(type, a, (Cell){0}).i)))
UNARY(floor, real(type, floor(a.f)))
UNARY(ceil, real(type, ceil(a.f)))
UNARY(trunc, real(type, trunc(a.f)))
UNARY(rint, real(type, rint(a.f)))
UNARY(round, real(type, round(a.f)))
UNARY(frac, op_subtract(type, a, op_floor(type, a)))
UNARY(saturate, op_clamp(type, a, number(type, 0), number(type, 1)))
UNARY(isnan, truth(isnan(a.f)))
UNARY(isinf, truth(isinf(a.f)))
UNARY(isfinite, truth(isfinite(a.f)))

BINARY(and, whole(type, (a.u & b.u)))
BINARY(or, whole(type, a.u | b.u))
BINARY(xor, whole(type, a.u ^ b.u))
BINARY(left, whole(type, a.u << b.u % bits_of(type)))
BINARY(equal, truth(is_floating(type) ? a.f == b.f : a.u == b.u))
BINARY(unequal, truth(!op_equal(type, a, b).i))
BINARY(at_most, truth(op_less(type, a, b).i || op_equal(type, a, b).i))
BINARY(greater, op_less(type, b, a))
BINARY(at_least, op_at_most(type, b, a))
BINARY(min, extreme(type, a, b, less(type, a, b)))
BINARY(max, extreme(type, a, b, less(type, b, a)))
BINARY(fmod, real(type, fmod(a.f, b.f)))
BINARY(step, number(type, b.f >= a.f))

TERNARY(clamp, op_min(type, op_max(type, a, b), c))
TERNARY(lerp, op_add(type, a, op_multiply(type, c, op_subtract(type, b, a))))
TERNARY(mad, op_add(type, op_multiply(type, a, b), c))
