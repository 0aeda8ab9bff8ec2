/* Arithmetic on constants. Floats are computed in double and rounded once. */
#include <math.h>

#include "ir/fold.h"

/* clang-format off */
static Instr *evaluate_integers(Builder *builder, const Instr *instr)
{
    const Instr *left = arg(instr, 0), *right = LIST_LAST(instr->args);
    uint64_t a = left->integer, b = right->integer, result;
    int64_t sa = ir_signed_value(left), sb = ir_signed_value(right);
    bool is_signed_division = instr->op == OP_SDIV || instr->op == OP_SREM;
    if (((is_signed_division || instr->op == OP_UDIV || instr->op == OP_UREM) && b == 0) ||
        (is_signed_division && sa == INT64_MIN && sb == -1))
        return NULL;
    switch (instr->op) {
    case OP_ADD:  result = a + b; break;
    case OP_SUB:  result = a - b; break;
    case OP_MUL:  result = a * b; break;
    case OP_AND:  result = a & b; break;
    case OP_OR:   result = a | b; break;
    case OP_XOR:  result = a ^ b; break;
    case OP_NOT:  result = ~a; break;
    case OP_SDIV: result = (uint64_t)(sa / sb); break;
    case OP_SREM: result = (uint64_t)(sa % sb); break;
    case OP_UDIV: result = a / b; break;
    case OP_UREM: result = a % b; break;
    case OP_SHL:  result = a << b; break;
    case OP_USHR: result = a >> b; break;
    case OP_SSHR: result = (uint64_t)(sa >> b); break;
    case OP_SMIN: result = sa < sb ? a : b; break;
    case OP_SMAX: result = sa < sb ? b : a; break;
    case OP_UMIN: result = a < b ? a : b; break;
    case OP_UMAX: result = a < b ? b : a; break;
    case OP_UMULHI: result = a * b >> 32; break;
    case OP_EQ:   result = a == b; break;
    case OP_NE:   result = a != b; break;
    case OP_SLT:  result = sa < sb; break;
    case OP_SLE:  result = sa <= sb; break;
    case OP_ULT:  result = a < b; break;
    case OP_ULE:  result = a <= b; break;
    case OP_SEXT: result = (uint64_t)sa; break;
    case OP_ZEXT:
    case OP_NARROW:
    case OP_ANY:  result = a; break;
    case OP_STOF: return ir_float(builder, instr->type, instr->type == IR_F32 ? (float)sa : (double)sa);
    case OP_UTOF: return ir_float(builder, instr->type, instr->type == IR_F32 ? (float)a : (double)a);
    default:      return NULL;
    }
    return ir_integer(builder, instr->type, (int64_t)result);
}
/* clang-format on */

static int64_t saturate(double value, IrType type, bool is_signed)
{
    int bits = ir_type_bits(type) - is_signed;
    double limit = ldexp(1, bits);
    uint64_t highest = UINT64_MAX >> (64 - bits);
    if (value >= limit)
        return (int64_t)highest;
    if (is_signed)
        return value <= -limit ? (int64_t)~highest : isnan(value) ? 0 : (int64_t)value;
    return value > 0 ? (int64_t)(uint64_t)value : 0;
}

static int exponent(double value)
{
    int result = 0;
    if (isfinite(value))
        frexp(value, &result);
    return result;
}

static int64_t bits(const Instr *constant)
{
    union {
        float value;
        uint32_t bits;
    } single = {(float)constant->floating};
    return constant->type == IR_F32 ? single.bits : (int64_t)constant->integer;
}

static Instr *multiply(Builder *builder, IrType type, double a, double b)
{
    Instr product = *ir_float(builder, type, a * b);
    if (isfinite(product.floating) && fma(a, b, -product.floating) != 0)
        product.part = PART_ROUNDED;
    return ir_constant(builder, &product);
}

/* clang-format off */
static Instr *evaluate_floats(Builder *builder, const Instr *instr)
{
    double a = arg(instr, 0)->floating, last = LIST_LAST(instr->args)->floating, result;
    switch (instr->op) {
    case OP_ADD:      result = a + last; break;
    case OP_SUB:      result = a - last; break;
    case OP_MUL:      return multiply(builder, instr->type, a, last);
    case OP_DIV:      result = a / last; break;
    case OP_NEG:      result = -a; break;
    case OP_ABS:      result = fabs(a); break;
    case OP_MIN:      result = fmin(a, last); break;
    case OP_MAX:      result = fmax(a, last); break;
    case OP_FMA:      result = fma(a, arg(instr, 1)->floating, last); break;
    case OP_RSQRT:    result = 1 / sqrt(a); break;
    case OP_LDEXP:    result = ldexp(a, (int)ir_signed_value(arg(instr, 1))); break;
    case OP_FTOF:     result = a; break;
    case OP_EQ:       return ir_bool(builder, a == last);
    case OP_NE:       return ir_bool(builder, a != last);
    case OP_LT:       return ir_bool(builder, a < last);
    case OP_LE:       return ir_bool(builder, a <= last);
    case OP_EXPONENT: return ir_integer(builder, IR_I32, exponent(a));
    case OP_BITS:     return ir_integer(builder, instr->type, bits(arg(instr, 0)));
    case OP_FTOS:     return ir_integer(builder, instr->type, saturate(a, instr->type, true));
    case OP_FTOU:     return ir_integer(builder, instr->type, saturate(a, instr->type, false));
#define OP(...)
#define LIBM1(NAME, name, cost) case OP_##NAME: result = name(a); break;
#define LIBM2(NAME, name, cost) case OP_##NAME: result = name(a, last); break;
#include "ir/ops.def"
    default:          return NULL;
    }
    return ir_float(builder, instr->type, result);
}
/* clang-format on */

Instr *evaluate(Builder *builder, const Instr *instr)
{
    if (instr->op == OP_TABLE) {
        const Array *table = &builder->kernel->arrays.items[instr->slot];
        uint64_t index = arg(instr, 0)->integer; /* which code that never runs may have left free */
        return index < (uint64_t)table->length ? ir_constant(builder, table->values[index]) : NULL;
    }
    return ir_type_is_float(arg(instr, 0)->type) ? evaluate_floats(builder, instr)
                                                 : evaluate_integers(builder, instr);
}
