/* A float that grows drops more and more of what is added to it. These atomic sums make up for
 * that with an aid. */
#include "gpu/tally.h"

#include <math.h>

#define BUILD(op, a, b) ir_binary(builder, OP_##op, a, b)
#define REAL(value) ir_float(builder, IR_F32, value)
#define WORD(value) ir_integer(builder, IR_I32, value)

static Instr *change_float(Builder *builder, Op op, const brt_float_sum *sum, Instr *value,
                           Instr *when)
{
    return ir_build(builder, op, IR_F32, sum->slot, sum->leaf,
                    (Instr *[]){sum->index, value, when});
}

static Instr *add_to_aid(Builder *builder, const brt_float_sum *sum, Instr *value, Instr *when)
{
    return ir_build(builder, OP_ATOMIC_ADD, value->type, sum->aid, sum->aid_leaf,
                    (Instr *[]){sum->aid_index, value, when});
}

/* What rounding took from b in a + b, which is exact wherever it is not negligible. */
static Instr *lost(Builder *builder, Instr *a, Instr *b)
{
    return BUILD(SUB, b, BUILD(SUB, BUILD(ADD, a, b), a));
}

static Instr *loses(Builder *builder, Instr *a, Instr *b)
{
    Instr *negligible = BUILD(MUL, ir_unary(builder, OP_ABS, b), REAL(0x1p-18));
    Instr *is_finite = BUILD(NE, ir_unary(builder, OP_ABS, BUILD(ADD, a, b)), REAL(INFINITY));
    return BUILD(AND, BUILD(LT, negligible, ir_unary(builder, OP_ABS, lost(builder, a, b))),
                 is_finite);
}

/* A carry is what rounding has taken from its float, in 2^-32 of the last place. Whoever makes it
 * overflow moves the float on by that place. What is left at the end is under half a place, and so
 * needs no merging. */
Instr *brt_add_carried(Builder *builder, const brt_float_sum *sum)
{
    Instr *always = ir_bool(builder, true);
    Instr *old = change_float(builder, OP_ATOMIC_ADD, sum, sum->term, sum->when);
    Instr *loop = ir_open_loop(builder);
    Instr *a = ir_add_carried(builder, loop, old), *b = ir_add_carried(builder, loop, sum->term);
    ir_break(builder, loop, ir_unary(builder, OP_NOT, BUILD(AND, sum->when, loses(builder, a, b))),
             NULL);

    Instr *bits = ir_convert(builder, OP_BITS, IR_I32, BUILD(ADD, a, b));
    Instr *exponent = BUILD(AND, bits, WORD(0x7f800000));
    Instr *power = ir_convert(builder, OP_FROM_BITS, IR_F32, exponent);
    Instr *inverse =
        ir_convert(builder, OP_FROM_BITS, IR_F32, BUILD(SUB, WORD(0x7f000000), exponent));
    Instr *part = BUILD(MUL, BUILD(MUL, lost(builder, a, b), inverse), REAL(0x1p55));
    part = ir_convert(builder, OP_FTOS, IR_I32, ir_unary(builder, OP_RINT, part));
    Instr *carry = add_to_aid(builder, sum, part, always), *next = BUILD(ADD, carry, part);
    Instr *overflow = BUILD(AND, BUILD(XOR, next, carry), BUILD(XOR, next, part));
    ir_break(builder, loop, BUILD(SLE, WORD(0), overflow), NULL);

    Instr *place = BUILD(COPYSIGN, BUILD(MUL, power, REAL(0x1p-23)), lost(builder, a, b));
    ir_carry(a, change_float(builder, OP_ATOMIC_ADD, sum, place, always));
    ir_carry(b, place);
    ir_close_loop(builder, loop);
    return old;
}

static Instr *as_double(Builder *builder, Instr *value)
{
    return value->type == IR_F64 ? value : ir_convert(builder, OP_FTOF, IR_F64, value);
}

void brt_add_to_copy(Builder *builder, const brt_float_sum *sum)
{
    Instr *always = ir_bool(builder, true);
    Instr *old = change_float(builder, OP_ATOMIC_ADD, sum, sum->term, sum->when);
    Instr *branch = ir_open_if(builder, BUILD(AND, sum->when, loses(builder, old, sum->term)));
    Instr *held =
        as_double(builder, change_float(builder, OP_ATOMIC_EXCHANGE, sum, REAL(0), always));
    add_to_aid(builder, sum, BUILD(ADD, held, as_double(builder, lost(builder, old, sum->term))),
               always);
    ir_close_if(builder, branch);
}

void brt_add_widened(Builder *builder, const brt_float_sum *sum)
{
    add_to_aid(builder, sum, as_double(builder, sum->term), sum->when);
}
