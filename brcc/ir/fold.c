/* Identities. Each holds for every value, NaNs and signed zeros included; only 1/sqrt(x) changes
 * its rounding, which the language allows. */
#include "ir/fold.h"

static bool is_constant(const Instr *instr)
{
    return instr->op == OP_CONST;
}

/* `a < b ? a : b` and its kin, on integers. */
static Instr *fold_extreme(Builder *builder, const Instr *condition, Instr *yes, Instr *no)
{
    bool is_signed = condition->op == OP_SLT || condition->op == OP_SLE;
    if (!is_signed && condition->op != OP_ULT && condition->op != OP_ULE)
        return NULL;
    if (yes == arg(condition, 0) && no == arg(condition, 1))
        return ir_binary(builder, is_signed ? OP_SMIN : OP_UMIN, yes, no);
    if (yes == arg(condition, 1) && no == arg(condition, 0))
        return ir_binary(builder, is_signed ? OP_SMAX : OP_UMAX, yes, no);
    return NULL;
}

static Instr *fold_select(Builder *builder, Instr *condition, Instr *yes, Instr *no)
{
    if (is_constant(condition) || yes == no)
        return ir_is_integer(condition, 0) ? no : yes;
    if (condition->op == OP_NOT)
        return ir_select(builder, arg(condition, 0), no, yes);
    if (yes->op == OP_SELECT && arg(yes, 0) == condition)
        return ir_select(builder, condition, arg(yes, 1), no);
    if (no->op == OP_SELECT && arg(no, 0) == condition)
        return ir_select(builder, condition, yes, arg(no, 2));
    if (yes->type != IR_BOOL)
        return fold_extreme(builder, condition, yes, no);

    if (yes == condition || ir_is_integer(yes, 1))
        return ir_binary(builder, OP_OR, condition, no);
    if (no == condition || ir_is_integer(no, 0))
        return ir_binary(builder, OP_AND, condition, yes);
    if (is_constant(yes))
        return ir_binary(builder, OP_AND, ir_unary(builder, OP_NOT, condition), no);
    if (is_constant(no))
        return ir_binary(builder, OP_OR, ir_unary(builder, OP_NOT, condition), yes);
    return NULL;
}

static Instr *fold_same_integers(Builder *builder, Op op, Instr *a)
{
    switch (op) {
    case OP_AND:
    case OP_OR:
    case OP_SMIN:
    case OP_SMAX:
    case OP_UMIN:
    case OP_UMAX:
        return a;
    case OP_SUB:
    case OP_XOR:
        return ir_integer(builder, a->type, 0);
    default:
        if (!(op_info[op].traits & COMPARES))
            return NULL;
        return ir_bool(builder, op == OP_EQ || op == OP_SLE || op == OP_ULE);
    }
}

static bool has_offset(const Instr *value)
{
    return value->op == OP_ADD && is_constant(arg(value, 1));
}

/* A constant term goes last, so that the indices of neighbours differ in that alone. */
static Instr *fold_offsets(Builder *builder, Op op, Instr *a, Instr *b)
{
    bool adds = op == OP_ADD || op == OP_SUB;
    if (op == OP_SUB && is_constant(b))
        return ir_binary(builder, OP_ADD, a,
                         ir_binary(builder, OP_SUB, ir_integer(builder, b->type, 0), b));
    if (op == OP_ADD && has_offset(a) && is_constant(b))
        return ir_binary(builder, OP_ADD, arg(a, 0), ir_binary(builder, OP_ADD, arg(a, 1), b));
    if (a->op == OP_CARRIED || b->op == OP_CARRIED) /* `k += n + 1` stays one step */
        return NULL;
    if (adds && has_offset(a))
        return ir_binary(builder, OP_ADD, ir_binary(builder, op, arg(a, 0), b), arg(a, 1));
    if (adds && has_offset(b))
        return ir_binary(builder, op, ir_binary(builder, op, a, arg(b, 0)), arg(b, 1));
    if ((op == OP_MUL || op == OP_SHL) && has_offset(a) && is_constant(b))
        return ir_binary(builder, OP_ADD, ir_binary(builder, op, arg(a, 0), b),
                         ir_binary(builder, op, arg(a, 1), b));
    return NULL;
}

static Instr *fold_unsigned_order(Builder *builder, Op op, Instr *a, Instr *b)
{
    if (op == OP_ULT)
        return ir_is_integer(b, 0) || ir_is_integer(a, -1) ? ir_bool(builder, false) : NULL;
    return ir_is_integer(b, -1) || ir_is_integer(a, 0) ? ir_bool(builder, true) : NULL;
}

static Instr *fold_integers(Builder *builder, Op op, Instr *a, Instr *b)
{
    if (a == b)
        return fold_same_integers(builder, op, a);
    bool is_zero = ir_is_integer(b, 0), is_all_ones = ir_is_integer(b, -1);
    switch (op) {
    case OP_ADD:
    case OP_SUB:
    case OP_XOR:
    case OP_SHL:
    case OP_USHR:
    case OP_SSHR:
        return is_zero ? a : NULL;
    case OP_MUL:
        return is_zero ? b : ir_is_integer(b, 1) ? a : NULL;
    case OP_SDIV:
    case OP_UDIV:
        return ir_is_integer(b, 1) || ir_is_integer(a, 0) ? a : NULL;
    case OP_SREM:
    case OP_UREM:
        return ir_is_integer(b, 1) ? ir_integer(builder, a->type, 0) : NULL;
    case OP_AND:
        return is_zero ? b : is_all_ones ? a : NULL;
    case OP_OR:
        return is_zero ? a : is_all_ones ? b : NULL;
    case OP_ULT:
    case OP_ULE:
        return fold_unsigned_order(builder, op, a, b);
    default:
        return NULL;
    }
}

static Instr *fold_floats(Builder *builder, Op op, Instr *a, Instr *b)
{
    if (((op == OP_MUL || op == OP_DIV) && ir_is_float(b, 1)) ||
        (op == OP_SUB && ir_is_float(b, 0)) || (op == OP_ADD && ir_is_float(b, -0.0)))
        return a;
    if (op == OP_DIV && ir_is_float(a, 1) && b->op == OP_SQRT && b->type == IR_F32)
        return ir_unary(builder, OP_RSQRT, arg(b, 0));
    if ((op == OP_LT || op == OP_LE) && a == b) /* which C compilers would warn of */
        return op == OP_LT ? ir_bool(builder, false) : ir_binary(builder, OP_EQ, a, a);
    return NULL;
}

/* Comparing or converting `c ? 1 : 0` is a choice between the two answers. */
static Instr *fold_choice(Builder *builder, const Instr *instr)
{
    const Instr *choice = arg(instr, 0);
    Instr *last = LIST_LAST(instr->args);
    if (!has_trait(instr, COMPARES | CONVERTS) || choice->op != OP_SELECT ||
        !is_constant(arg(choice, 1)) || !is_constant(arg(choice, 2)) ||
        (instr->args.count == 2 && !is_constant(last)))
        return NULL;
    Instr *yes = ir_build(builder, instr->op, instr->type, 0, 0, (Instr *[]){arg(choice, 1), last});
    Instr *no = ir_build(builder, instr->op, instr->type, 0, 0, (Instr *[]){arg(choice, 2), last});
    return ir_select(builder, arg(choice, 0), yes, no);
}

static bool fits_32_bits(const Instr *wide)
{
    return wide->op == OP_ZEXT || (is_constant(wide) && wide->integer <= UINT32_MAX);
}

/* Either half of a product of 32-bit factors needs no 64-bit lanes, which multiply slowly. */
static Instr *fold_narrow(Builder *builder, Instr *wide)
{
    if (wide->op == OP_ZEXT || wide->op == OP_SEXT)
        return arg(wide, 0);
    bool is_high = wide->op == OP_USHR && ir_is_integer(arg(wide, 1), 32);
    const Instr *product = is_high ? arg(wide, 0) : wide;
    if (product->op != OP_MUL || !fits_32_bits(arg(product, 0)) || !fits_32_bits(arg(product, 1)))
        return NULL;
    Instr *a = ir_convert(builder, OP_NARROW, IR_I32, arg(product, 0));
    Instr *b = ir_convert(builder, OP_NARROW, IR_I32, arg(product, 1));
    return ir_binary(builder, is_high ? OP_UMULHI : OP_MUL, a, b);
}

/* Vector units convert only signed integers in one step. */
static bool lacks_top_bit(const Instr *value)
{
    if (value->args.count != 2 || !is_constant(arg(value, 1)))
        return false;
    return value->op == OP_USHR || (value->op == OP_UDIV && arg(value, 1)->integer > 1) ||
           ((value->op == OP_AND || value->op == OP_UREM) && ir_signed_value(arg(value, 1)) >= 0);
}

Instr *fold(Builder *builder, const Instr *instr)
{
    Instr *a = arg(instr, 0);
    if (instr->op == OP_SELECT)
        return fold_select(builder, a, arg(instr, 1), arg(instr, 2));
    if (has_trait(instr, ORDERED) || instr->op == OP_ELEMENT)
        return NULL;
    bool all_constant = true;
    FOR_EACH (item, instr->args)
        all_constant &= is_constant(*item);
    if (all_constant)
        return evaluate(builder, instr);
    if ((instr->op == OP_NOT || instr->op == OP_NEG) && a->op == instr->op)
        return arg(a, 0);
    if (instr->op == OP_UTOF && a->type == IR_I32 && lacks_top_bit(a))
        return ir_convert(builder, OP_STOF, instr->type, a);
    Instr *choice = fold_choice(builder, instr);
    if (!choice && instr->op == OP_NARROW)
        return fold_narrow(builder, a);
    if (choice || instr->args.count != 2)
        return choice;
    if (ir_type_is_float(a->type))
        return fold_floats(builder, instr->op, a, arg(instr, 1));
    Instr *simpler = fold_integers(builder, instr->op, a, arg(instr, 1));
    return simpler ? simpler : fold_offsets(builder, instr->op, a, arg(instr, 1));
}
