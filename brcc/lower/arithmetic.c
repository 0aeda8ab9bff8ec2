#include "lower/arithmetic.h"

static bool is_fixed(Scalar scalar)
{
    return scalar_fixed_steps(scalar) > 0;
}

static int bits(Scalar scalar)
{
    return 8 * scalar_type(scalar)->size;
}

/* For a scalar narrower than an int. */
static int highest(Scalar scalar)
{
    return (1 << (bits(scalar) - scalar_is_signed(scalar))) - 1;
}

static Instr *with_number(Builder *builder, Op op, Instr *a, int number)
{
    return ir_binary(builder, op, a, ir_number(builder, a->type, number));
}

IrType held_type(Scalar scalar)
{
    return scalar == SCALAR_BOOL ? IR_BOOL : is_fixed(scalar) ? IR_F32 : ir_stored_type(scalar);
}

Instr *from_stored(Builder *builder, Scalar scalar, Instr *stored)
{
    if (is_fixed(scalar))
        return with_number(builder, OP_DIV, ir_convert(builder, OP_STOF, IR_F32, stored),
                           highest(scalar));
    return scalar == SCALAR_BOOL ? with_number(builder, OP_NE, stored, 0) : stored;
}

/* Fixed-point numbers round to the nearest, so that a copy changes nothing. */
Instr *to_stored(Builder *builder, Scalar scalar, Instr *held)
{
    if (is_fixed(scalar)) {
        Instr *unit = with_number(builder, OP_MIN, with_number(builder, OP_MAX, held, 0), 1);
        Instr *scaled = with_number(builder, OP_MUL, unit, highest(scalar));
        return ir_convert(builder, OP_FTOS, IR_I32, ir_unary(builder, OP_RINT, scaled));
    }
    return scalar == SCALAR_BOOL ? convert_scalar(builder, held, scalar, SCALAR_INT) : held;
}

static Instr *float_to_integer(Builder *builder, Instr *value, Scalar to)
{
    bool is_wide_unsigned = to == SCALAR_UINT || to == SCALAR_ULONG;
    value = ir_convert(builder, is_wide_unsigned ? OP_FTOU : OP_FTOS, held_type(to), value);
    if (to >= SCALAR_INT)
        return value;
    value = with_number(builder, OP_SMAX, value, scalar_is_signed(to) ? -highest(to) - 1 : 0);
    return with_number(builder, OP_SMIN, value, highest(to));
}

static Instr *integer_to_integer(Builder *builder, Instr *value, Scalar from, Scalar to)
{
    IrType type = held_type(to);
    if (value->type != type) {
        Op op = type == IR_I32 ? OP_NARROW : scalar_is_signed(from) ? OP_SEXT : OP_ZEXT;
        value = ir_convert(builder, op, type, value);
    }
    if (to >= SCALAR_INT)
        return value;
    if (!scalar_is_signed(to))
        return with_number(builder, OP_AND, value, highest(to));
    int unused = 32 - bits(to);
    return with_number(builder, OP_SSHR, with_number(builder, OP_SHL, value, unused), unused);
}

Instr *convert_scalar(Builder *builder, Instr *value, Scalar from, Scalar to)
{
    IrType type = held_type(to);
    if (from == to)
        return value;
    if (to == SCALAR_BOOL)
        return with_number(builder, OP_NE, value, 0);
    if (from == SCALAR_BOOL)
        return ir_select(builder, value, ir_number(builder, type, 1), ir_number(builder, type, 0));
    if (!scalar_is_floating(to))
        return scalar_is_floating(from) ? float_to_integer(builder, value, to)
                                        : integer_to_integer(builder, value, from, to);
    if (from == SCALAR_LITERAL && type == IR_F32)
        return round_literal(builder, value);
    Op op = op_for(scalar_promoted(from), OP_FTOF, OP_STOF, OP_UTOF);
    return value->type == type ? value : ir_convert(builder, op, type, value);
}

Op op_for(Scalar scalar, Op floating, Op is_signed, Op is_unsigned)
{
    return scalar_is_floating(scalar) ? floating
           : scalar_is_signed(scalar) ? is_signed
                                      : is_unsigned;
}

Instr *apply_unary(Builder *builder, Operator op, Instr *a)
{
    if (op == OPERATOR_ADD)
        return a;
    if (op != OPERATOR_SUBTRACT)
        return ir_unary(builder, OP_NOT, a);
    return ir_type_is_float(a->type)
               ? ir_unary(builder, OP_NEG, a)
               : ir_binary(builder, OP_SUB, ir_number(builder, a->type, 0), a);
}

/* Dividing by 0 gives 0 and by -1 negates, both without reaching the machine's divider. */
static Instr *divide_integers(Builder *builder, bool wants_remainder, bool is_signed, Instr *a,
                              Instr *b)
{
    Instr *by_zero = with_number(builder, OP_EQ, b, 0);
    Instr *by_minus_one = is_signed ? with_number(builder, OP_EQ, b, -1) : ir_bool(builder, false);
    Instr *divisor = ir_select(builder, ir_binary(builder, OP_OR, by_zero, by_minus_one),
                               ir_number(builder, b->type, 1), b);
    if (wants_remainder)
        return ir_binary(builder, is_signed ? OP_SREM : OP_UREM, a, divisor);
    Instr *quotient = ir_binary(builder, is_signed ? OP_SDIV : OP_UDIV, a, divisor);
    quotient =
        ir_select(builder, by_minus_one, apply_unary(builder, OPERATOR_SUBTRACT, a), quotient);
    return ir_select(builder, by_zero, ir_number(builder, b->type, 0), quotient);
}

Instr *apply_binary(Builder *builder, Operator op, Scalar scalar, Instr *a, Instr *b)
{
    static const Op direct[] = {
        [OPERATOR_ADD] = OP_ADD,     [OPERATOR_SUBTRACT] = OP_SUB, [OPERATOR_MULTIPLY] = OP_MUL,
        [OPERATOR_BIT_AND] = OP_AND, [OPERATOR_BIT_OR] = OP_OR,    [OPERATOR_BIT_XOR] = OP_XOR,
        [OPERATOR_EQUAL] = OP_EQ,    [OPERATOR_NOT_EQUAL] = OP_NE, [OPERATOR_AND] = OP_AND,
        [OPERATOR_OR] = OP_OR,
    };
    if (scalar == SCALAR_LITERAL && operator_compares(op) && a->type == IR_F64)
        narrow_comparison(builder, &a, &b);
    switch (op) {
    case OPERATOR_DIVIDE:
    case OPERATOR_REMAINDER:
        if (scalar_is_floating(scalar))
            return ir_binary(builder, OP_DIV, a, b);
        return divide_integers(builder, op == OPERATOR_REMAINDER, scalar_is_signed(scalar), a, b);
    case OPERATOR_SHIFT_LEFT:
    case OPERATOR_SHIFT_RIGHT: {
        Op shift = op == OPERATOR_SHIFT_LEFT  ? OP_SHL
                   : scalar_is_signed(scalar) ? OP_SSHR
                                              : OP_USHR;
        return ir_binary(builder, shift, a, with_number(builder, OP_AND, b, bits(scalar) - 1));
    }
    case OPERATOR_LESS:
        return ir_binary(builder, op_for(scalar, OP_LT, OP_SLT, OP_ULT), a, b);
    case OPERATOR_LESS_EQUAL:
        return ir_binary(builder, op_for(scalar, OP_LE, OP_SLE, OP_ULE), a, b);
    case OPERATOR_GREATER:
        return apply_binary(builder, OPERATOR_LESS, scalar, b, a);
    case OPERATOR_GREATER_EQUAL:
        return apply_binary(builder, OPERATOR_LESS_EQUAL, scalar, b, a);
    default:
        return ir_binary(builder, direct[op], a, b);
    }
}

/* Clamping hides what the smaller bias does to -0.25. */
static Instr *biased(Builder *builder, Instr *index, bool is_clamped)
{
    Instr *bias = ir_float(builder, index->type, INDEX_BIAS);
    if (index->type == IR_F32) {
        Instr *smaller = ir_float(builder, IR_F32, SMALLER_INDEX_BIAS);
        bias = is_clamped
                   ? smaller
                   : ir_select(builder, with_number(builder, OP_LT, index, 0), bias, smaller);
    }
    return ir_binary(builder, OP_ADD, index, bias);
}

Instr *plain_index(Builder *builder, Instr *index, Scalar scalar)
{
    if (scalar_is_floating(scalar))
        return ir_convert(builder, OP_FTOS, IR_I32,
                          ir_unary(builder, OP_FLOOR, biased(builder, index, false)));
    if (scalar == SCALAR_LONG)
        index = with_number(builder, OP_SMIN, with_number(builder, OP_SMAX, index, -1), INT32_MAX);
    else if (scalar != SCALAR_INT)
        index = with_number(builder, OP_UMIN, index, INT32_MAX);
    return convert_scalar(builder, index, scalar, SCALAR_INT);
}

Instr *index_is_outside(Builder *builder, Instr *index, Scalar scalar, Instr *extent)
{
    if (!scalar_is_floating(scalar))
        return ir_binary(builder, OP_ULE, extent, plain_index(builder, index, scalar));
    index = biased(builder, index, false);
    return ir_binary(
        builder, OP_OR, with_number(builder, OP_LT, index, 0),
        ir_binary(builder, OP_ULE, extent, ir_convert(builder, OP_FTOS, IR_I32, index)));
}

Instr *clamped_index(Builder *builder, Instr *index, Scalar scalar, Instr *last)
{
    if (scalar == SCALAR_UINT)
        return ir_binary(builder, OP_UMIN, index, last);
    /* Truncation differs from the floor only below zero, which is clamped anyway. */
    index = scalar_is_floating(scalar)
                ? ir_convert(builder, OP_FTOS, IR_I32, biased(builder, index, true))
                : plain_index(builder, index, scalar);
    return ir_binary(builder, OP_SMIN, with_number(builder, OP_SMAX, index, 0), last);
}
