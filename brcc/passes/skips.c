/* Spells out a scout's tests of whether an index may have skipped its element. */
#include "passes/passes.h"
#include "passes/suspects.h"

enum { MAX_DEPTH = 4 };

static Instr *as_long(Builder *builder, Instr *value)
{
    return ir_convert(builder, OP_FTOS, IR_I64, value);
}

static Instr *is_whole(Builder *builder, Instr *value)
{
    return ir_binary(builder, OP_EQ, ir_unary(builder, OP_FLOOR, value), value);
}

static Instr *is_exact(Rewriter *rewriter, const Instr *old, int depth);

static Instr *is_exact_arithmetic(Rewriter *rewriter, const Instr *old, int depth)
{
    Builder *builder = &rewriter->builder;
    Instr *sides[2], *holds = ir_bool(builder, true);
    for (int i = 0; i < 2; i++) {
        Instr *side = copied_arg(rewriter, old, i);
        holds = ir_binary(builder, OP_AND, holds, is_whole(builder, side));
        holds = ir_binary(builder, OP_AND, holds, is_exact(rewriter, arg(old, i), depth + 1));
        sides[i] = as_long(builder, side);
    }
    return ir_binary(builder, OP_AND, holds,
                     ir_binary(builder, OP_EQ, ir_binary(builder, old->op, sides[0], sides[1]),
                               as_long(builder, copy_of(rewriter, old))));
}

/* A large float that was read, or given at the call, may stand for any of its neighbours. */
static Instr *is_exact(Rewriter *rewriter, const Instr *old, int depth)
{
    Builder *builder = &rewriter->builder;
    Instr *value = copy_of(rewriter, old), *shown = ir_bool(builder, old->op == OP_CONST);
    if ((old->op == OP_ADD || old->op == OP_SUB || old->op == OP_MUL) && depth < MAX_DEPTH)
        shown = is_exact_arithmetic(rewriter, old, depth);
    else if (old->op == OP_STOF)
        shown = ir_binary(builder, OP_EQ, ir_convert(builder, OP_FTOS, arg(old, 0)->type, value),
                          copied_arg(rewriter, old, 0));
    Instr *is_small = ir_binary(builder, OP_LT, ir_unary(builder, OP_ABS, value),
                                ir_float(builder, IR_F32, EXACT_FLOATS));
    return ir_binary(builder, OP_OR, is_small, shown);
}

static Instr *has_skipped(Rewriter *rewriter, Suspect suspect, int slot)
{
    Builder *builder = &rewriter->builder;
    Instr *value = copy_of(rewriter, suspect.value);
    Instr *limit = suspect_limit(builder, suspect.suspicion, slot);
    if (suspect.suspicion == SUSPECT_POSITION)
        value = ir_unary(builder, OP_ABS, value);
    Instr *is_inside =
        ir_binary(builder, OP_AND, ir_binary(builder, OP_LT, ir_float(builder, IR_F32, 0), value),
                  ir_binary(builder, OP_LE, value, ir_convert(builder, OP_UTOF, IR_F32, limit)));
    Instr *is_large = ir_binary(builder, OP_ULT, ir_integer(builder, IR_I32, EXACT_FLOATS), limit);
    return ir_binary(builder, OP_AND, ir_binary(builder, OP_AND, is_large, is_inside),
                     ir_unary(builder, OP_NOT, is_exact(rewriter, suspect.value, 0)));
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    if (old->op != OP_SKIPS)
        return copy_instr(rewriter, old);
    Builder *builder = &rewriter->builder;
    Instr *any = ir_bool(builder, false);
    Suspects suspects = find_suspects(builder->kernel, arg(old, 0));
    FOR_EACH (suspect, suspects)
        any = ir_binary(builder, OP_OR, any, has_skipped(rewriter, *suspect, old->slot));
    return any;
}

Kernel *spell_out_skips(const Kernel *kernel)
{
    Rewriter rewriter;
    return simplify(rewrite_kernel(&rewriter, kernel, visit));
}
