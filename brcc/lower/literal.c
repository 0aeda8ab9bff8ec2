/* Unsuffixed literals beside integers make doubles. Where such an expression ends in a float, it is
 * computed in floats if an estimate of their error shows that only the rounding changes. */
#include <float.h>
#include <math.h>

#include "lower/arithmetic.h"

enum {
    MAX_OPERATIONS = 64,
    /* The result may be this many roundings of 1 off, besides those of its own size. So `2.0 * x /
     * w - 1.0` is computed in floats, and `ms / 1000.0 - 1.7e9` is not. */
    MAX_SLACK = 4,
    WRAPPED_SLACK = 3, /* of a sine whose angle has been brought within pi as a double */
};

/* What is known of a double, and of the float that would stand for it. */
typedef struct Estimate {
    double low, high;
    double least;       /* of its magnitudes other than 0 */
    double exact_up_to; /* the float is the double if it is no larger than this */
    double slack;       /* its error that is not relative, in roundings of 1 */
} Estimate;

static const Estimate unusable = {-INFINITY, INFINITY, 0, 0, INFINITY};

static Estimate estimate(const Kernel *kernel, const Instr *value, int *budget);

static double largest(Estimate a)
{
    return fmax(-a.low, a.high);
}

/* Nothing times a bound that is infinite is nothing. */
static double scaled(double amount, double factor)
{
    return amount == 0 || factor == 0 ? 0 : amount * factor;
}

static Estimate estimate_constant(double value)
{
    bool is_exact = fabs(value) <= FLT_MAX && (float)value == value;
    return (Estimate){value, value, value == 0 ? INFINITY : fabs(value), is_exact ? INFINITY : 0,
                      0};
}

static Estimate estimate_integer(const Kernel *kernel, const Instr *conversion)
{
    const Instr *integer = arg(conversion, 0);
    bool is_signed = conversion->op == OP_STOF;
    int bits = ir_type_bits(integer->type);
    if (ir_touches_leaf(integer) && scalar_type(ir_leaf(kernel, integer).scalar)->size < 4) {
        Scalar scalar = ir_leaf(kernel, integer).scalar;
        bits = 8 * scalar_type(scalar)->size;
        is_signed = scalar_is_signed(scalar);
    }
    double high = ldexp(1, bits - is_signed), low = is_signed ? -high : 0;
    if (integer->op == OP_POSITION)
        low = 0;
    if (integer->op == OP_AND && arg(integer, 1)->op == OP_CONST &&
        ir_signed_value(arg(integer, 1)) >= 0)
        return (Estimate){0, (double)ir_signed_value(arg(integer, 1)), 1, EXACT_FLOATS, 0};
    return (Estimate){low, high, 1, EXACT_FLOATS, 0};
}

static Estimate negated(Estimate a)
{
    return (Estimate){-a.high, -a.low, a.least, a.exact_up_to, a.slack};
}

/* What cancels leaves its rounding behind, unless it had none. */
static Estimate estimate_sum(Estimate a, Estimate b)
{
    double cancelled = fmax(fmax(fmin(a.high, -b.low), fmin(b.high, -a.low)), 0);
    bool is_harmless = fmin(a.exact_up_to, b.exact_up_to) >= 2 * cancelled;
    return (Estimate){a.low + b.low, a.high + b.high,
                      fmin(a.least, b.least) * (cancelled > 0 ? FLT_EPSILON / 2 : 1), 0,
                      a.slack + b.slack + (is_harmless ? 0 : cancelled)};
}

static bool is_power_of_two(Estimate a)
{
    int exponent;
    return a.low == a.high && fabs(frexp(a.low, &exponent)) == 0.5;
}

static Estimate estimate_product(Estimate a, Estimate b)
{
    double corners[] = {scaled(a.low, b.low), scaled(a.low, b.high), scaled(a.high, b.low),
                        scaled(a.high, b.high)};
    return (Estimate){
        fmin(fmin(corners[0], corners[1]), fmin(corners[2], corners[3])),
        fmax(fmax(corners[0], corners[1]), fmax(corners[2], corners[3])),
        a.least * b.least,
        is_power_of_two(b) ? a.exact_up_to * largest(b) : 0,
        scaled(a.slack, largest(b)) + scaled(b.slack, largest(a)),
    };
}

static Estimate estimate_inverse(Estimate a)
{
    if (a.slack > 0)
        return unusable;
    if (a.low == a.high)
        return estimate_constant(1 / a.low);
    return (Estimate){a.low < 0 ? -1 / a.least : 0, a.high > 0 ? 1 / a.least : 0, 1 / largest(a), 0,
                      0};
}

static Estimate estimate_either(Estimate a, Estimate b)
{
    return (Estimate){fmin(a.low, b.low), fmax(a.high, b.high), fmin(a.least, b.least),
                      fmin(a.exact_up_to, b.exact_up_to), fmax(a.slack, b.slack)};
}

/* A small power multiplies a relative error by no more than itself. */
static Estimate estimate_power(Estimate a, double power)
{
    if (a.slack > 0 || power <= 0 || power > MAX_SLACK)
        return unusable;
    double high = pow(largest(a), power);
    return (Estimate){a.low < 0 && power == trunc(power) ? -high : 0, high, pow(a.least, power), 0,
                      0};
}

static Estimate estimate_function(Op op, Estimate a)
{
    switch (op) {
    case OP_NEG:
        return negated(a);
    case OP_ABS:
        return (Estimate){0, largest(a), a.least, a.exact_up_to, a.slack};
    case OP_SQRT:
        return estimate_power(a, 0.5);
    case OP_RSQRT:
        return estimate_inverse(estimate_power(a, 0.5));
    case OP_CBRT:
    case OP_ATAN:
    case OP_TANH:
        return a.slack > 0 ? unusable
                           : (Estimate){a.low < 0 ? a.low - 1 : 0, a.high > 0 ? a.high + 1 : 0,
                                        fmin(a.least, 1) / 2, 0, 0};
    case OP_LOG:
    case OP_LOG2:
    case OP_LOG10:
        return a.slack > 0 ? unusable
                           : (Estimate){-FLT_MAX_EXP, FLT_MAX_EXP, FLT_EPSILON / 8, 0,
                                        a.exact_up_to >= 2 ? 0 : 1};
    case OP_EXP:
    case OP_EXP2:
        return a.high > 0 ? unusable : (Estimate){0, 1, 0, 0, a.slack + 1};
    case OP_SIN:
    case OP_COS:
        return (Estimate){-1, 1, 0, 0, a.slack + (a.exact_up_to >= largest(a) ? 1 : largest(a))};
    default:
        return unusable;
    }
}

static Estimate estimate_operation(const Instr *value, Estimate a, Estimate b)
{
    switch (value->op) {
    case OP_ADD:
        return estimate_sum(a, b);
    case OP_SUB:
        return estimate_sum(a, negated(b));
    case OP_MUL:
        return arg(value, 0) == arg(value, 1) ? estimate_function(OP_ABS, estimate_product(a, b))
                                              : estimate_product(a, b);
    case OP_DIV:
        return estimate_product(a, estimate_inverse(b));
    case OP_MIN:
    case OP_MAX:
    case OP_SELECT:
        return estimate_either(a, b);
    case OP_POW:
        return b.low == b.high ? estimate_power(a, b.low) : unusable;
    default:
        return unusable;
    }
}

/* Only the result itself may leave the range of floats. Beside slack, an underflow is lost. */
static Estimate estimate_operand(const Kernel *kernel, const Instr *value, int index, int *budget)
{
    Estimate a = estimate(kernel, arg(value, index), budget);
    return largest(a) <= FLT_MAX && (a.least >= FLT_MIN || a.slack > 0) ? a : unusable;
}

static bool must_wrap(Op op, Estimate angle)
{
    return (op == OP_SIN || op == OP_COS) && estimate_function(op, angle).slack > MAX_SLACK;
}

static Estimate estimate(const Kernel *kernel, const Instr *value, int *budget)
{
    if (value->op == OP_CONST)
        return estimate_constant(value->floating);
    if (value->op == OP_STOF || value->op == OP_UTOF)
        return estimate_integer(kernel, value);
    if (--*budget < 0 || has_trait(value, ORDERED) || value->op == OP_FMA)
        return unusable;
    int first = value->op == OP_SELECT;
    Estimate a = estimate_operand(kernel, value, first, budget);
    if (must_wrap(value->op, a))
        return (Estimate){-1, 1, 0, 0, WRAPPED_SLACK};
    if (isinf(a.slack))
        return unusable;
    if (value->op == OP_LDEXP)
        return (Estimate){-INFINITY, INFINITY, 0, 0, scaled(a.slack, INFINITY)};
    if (value->args.count == 1)
        return estimate_function(value->op, a);
    Estimate b = estimate_operand(kernel, value, first + 1, budget);
    return isinf(b.slack) ? unusable : estimate_operation(value, a, b);
}

static Estimate estimate_whole(const Builder *builder, const Instr *value)
{
    return estimate(builder->kernel, value, &(int){MAX_OPERATIONS});
}

/* Takes off the whole turns, in parts whose products are exact for up to 2^45 of them. */
static Instr *wrapped(Builder *builder, Instr *angle)
{
    static const double turn[] = {0x1.92p+2, 0x1.fbp-10, 0x1.5110b4611a626p-20};
    Instr *per_turn = ir_float(builder, IR_F64, 1 / (turn[0] + turn[1] + turn[2]));
    Instr *turns = ir_unary(builder, OP_RINT, ir_binary(builder, OP_MUL, angle, per_turn));
    for (size_t i = 0; i < COUNT_OF(turn); i++)
        angle = ir_binary(builder, OP_SUB, angle,
                          ir_binary(builder, OP_MUL, turns, ir_float(builder, IR_F64, turn[i])));
    return ir_convert(builder, OP_FTOF, IR_F32, angle);
}

static Instr *in_floats(Builder *builder, Instr *value)
{
    if (value->type != IR_F64)
        return value;
    if (value->op == OP_CONST)
        return ir_float(builder, IR_F32, value->floating);
    if (value->args.count == 1 && arg(value, 0)->type == IR_F64 &&
        must_wrap(value->op, estimate_operand(builder->kernel, value, 0, &(int){MAX_OPERATIONS})))
        return ir_unary(builder, value->op, wrapped(builder, arg(value, 0)));
    Instr *args[MAX_OPERANDS] = {0};
    for (int i = 0; i < value->args.count; i++)
        args[i] = in_floats(builder, arg(value, i));
    return ir_build(builder, value->op, IR_F32, 0, value->part, args);
}

Instr *round_literal(Builder *builder, Instr *value)
{
    return estimate_whole(builder, value).slack <= MAX_SLACK
               ? in_floats(builder, value)
               : ir_convert(builder, OP_FTOF, IR_F32, value);
}

/* To an integer, any fraction is as good as a half. */
static Instr *simplest_bound(Builder *builder, Instr *bound, const Instr *other)
{
    if (bound->op != OP_CONST || !has_trait(other, CONVERTS) ||
        bound->floating == floor(bound->floating))
        return bound;
    return ir_float(builder, IR_F64, floor(bound->floating) + 0.5);
}

void narrow_comparison(Builder *builder, Instr **a, Instr **b)
{
    Instr *left = simplest_bound(builder, *a, *b), *right = simplest_bound(builder, *b, *a);
    Estimate first = estimate_whole(builder, left), second = estimate_whole(builder, right);
    double meeting = fmin(largest(first), largest(second));
    if (fmin(first.exact_up_to, second.exact_up_to) <= 2 * meeting)
        return;
    *a = in_floats(builder, left);
    *b = in_floats(builder, right);
}
