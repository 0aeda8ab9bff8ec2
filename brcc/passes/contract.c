/* Fuses a product into the sums that use it, if nothing else needs it rounded. */
#include "passes/rewrite.h"

typedef struct Contractor {
    Rewriter rewriter;
    bool *is_needed_rounded; /* by id */
} Contractor;

static bool is_float_sum(const Instr *instr)
{
    return (instr->op == OP_ADD || instr->op == OP_SUB) && ir_type_is_float(instr->type);
}

static bool can_fuse(const Contractor *contractor, const Instr *value)
{
    return value->op == OP_MUL && !contractor->is_needed_rounded[value->id];
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    const Contractor *contractor = (const Contractor *)rewriter;
    Builder *builder = &rewriter->builder;
    if (!is_float_sum(old) || arg(old, 0) == arg(old, 1))
        return copy_instr(rewriter, old);
    int side = can_fuse(contractor, arg(old, 0)) ? 0 : 1;
    const Instr *product = arg(old, side);
    if (!can_fuse(contractor, product))
        return copy_instr(rewriter, old);

    Instr *factor = copied_arg(rewriter, product, 1), *addend = copied_arg(rewriter, old, 1 - side);
    if (old->op == OP_SUB && side == 0)
        addend = ir_unary(builder, OP_NEG, addend);
    else if (old->op == OP_SUB)
        factor = ir_unary(builder, OP_NEG, factor);
    return ir_ternary(builder, OP_FMA, copied_arg(rewriter, product, 0), factor, addend);
}

Kernel *contract(const Kernel *kernel)
{
    Contractor contractor = {.is_needed_rounded =
                                 NEW_ARRAY(kernel->arena, bool, kernel->instrs.count)};
    FOR_EACH (user, kernel->instrs)
        FOR_EACH (used, (*user)->args)
            contractor.is_needed_rounded[(*used)->id] |= !is_float_sum(*user);
    return rewrite_kernel(&contractor.rewriter, kernel, visit);
}
