/* Fuses a product into the sums that use it, if nothing else needs it rounded. */
#include "passes/passes.h"

typedef struct Contractor {
    Rewriter rewriter;
    bool *is_needed_rounded; /* by id */
} Contractor;

static bool is_float_sum(const Instr *instr)
{
    return (instr->op == OP_ADD || instr->op == OP_SUB) && ir_type_is_float(instr->type);
}

static bool is_product(const Instr *value)
{
    return value->op == OP_MUL || (value->op == OP_CONST && value->part == PART_ROUNDED);
}

/* Whether a product, or a sign before one, has an odd number of minus signs. */
static bool is_negated(const Instr *value)
{
    if (value->op == OP_MUL)
        return (arg(value, 0)->op == OP_NEG) != (arg(value, 1)->op == OP_NEG);
    return value->op == OP_NEG && !is_negated(arg(value, 0));
}

/* As in `x * -0.1f` and `y * 0.1f`, where the sign has gone into the number. */
static bool have_opposite_factors(const Instr *a, const Instr *b)
{
    return a->op == OP_MUL && b->op == OP_MUL && arg(a, 1)->op == OP_CONST &&
           ir_is_float(arg(b, 1), -arg(a, 1)->floating);
}

/* With just one of them rounded, equal products would not cancel. */
static bool subtracts_products(const Instr *sum)
{
    for (int side = 0; side < 2; side++) {
        const Instr *term = arg(sum, side);
        if (!is_product(term->op == OP_NEG ? arg(term, 0) : term))
            return false;
    }
    return ((sum->op == OP_SUB) ^ is_negated(arg(sum, 0)) ^ is_negated(arg(sum, 1))) ||
           have_opposite_factors(arg(sum, 0), arg(sum, 1));
}

static bool takes_unrounded(const Instr *user)
{
    return is_float_sum(user) && user->part != PART_ROUNDED && !subtracts_products(user);
}

static bool can_fuse(const Contractor *contractor, const Instr *value)
{
    return value->op == OP_MUL && value->part != PART_ROUNDED &&
           !contractor->is_needed_rounded[value->id];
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
            contractor.is_needed_rounded[(*used)->id] |= !takes_unrounded(*user);
    return rewrite_kernel(&contractor.rewriter, kernel, visit);
}
