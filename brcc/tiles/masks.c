/* Spares a sweep the select in `m ? t + a * b : t`, which would halve its speed. Where m fails, a
 * becomes -0 before it is packed. It is then enough to clear b, since adding -0 changes nothing;
 * and an instruction set with masks need not even do that. */
#include "passes/passes.h"
#include "tiles/tiles.h"

typedef struct Masker {
    Rewriter rewriter;
    const Nest *nest;
} Masker;

static Instr *mask_factors(Masker *masker, const Instr *fma, Instr *mask, Dependence on)
{
    Rewriter *rewriter = &masker->rewriter;
    Builder *builder = &rewriter->builder;
    const Nest *nest = masker->nest;
    for (int i = 0; i < 2; i++) {
        if (sharers_of(nest->sides, on | nest->dependence[arg(fma, i)->id]) == SHARERS_NONE)
            continue;
        Instr *a = ir_select(builder, mask, copied_arg(rewriter, fma, i),
                             ir_float(builder, fma->type, -0.0));
        Instr *b = copied_arg(rewriter, fma, 1 - i), *total = copied_arg(rewriter, fma, 2);
        return ir_build(builder, OP_FMA_IF, fma->type, 0, 0, (Instr *[]){a, b, total, mask});
    }
    return NULL;
}

/* Follows selects that keep `total` in one arm, to a multiply-add to it. NULL if there is none. */
static Instr *mask_update(Masker *masker, const Instr *select, const Instr *total)
{
    Builder *builder = &masker->rewriter.builder;
    Instr *mask = ir_bool(builder, true);
    Dependence on = 0;
    while (select->op == OP_SELECT && (arg(select, 1) == total || arg(select, 2) == total)) {
        bool keeps = arg(select, 1) == total;
        Instr *condition = copied_arg(&masker->rewriter, select, 0);
        mask = ir_binary(builder, OP_AND, mask,
                         keeps ? ir_unary(builder, OP_NOT, condition) : condition);
        on |= masker->nest->dependence[arg(select, 0)->id];
        select = arg(select, keeps ? 2 : 1);
    }
    return select->op == OP_FMA && arg(select, 2) == total ? mask_factors(masker, select, mask, on)
                                                           : NULL;
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    Masker *masker = (Masker *)rewriter;
    bool is_own_select =
        old->op == OP_SELECT &&
        sharers_of(masker->nest->sides, masker->nest->dependence[old->id]) == SHARERS_NONE;
    for (int arm = 1; is_own_select && arm <= 2; arm++) {
        Instr *masked = mask_update(masker, old, arg(old, arm));
        if (masked)
            return masked;
    }
    return copy_instr(rewriter, old);
}

const Kernel *mask_products(const Nest *nest)
{
    Masker masker = {.nest = nest};
    return hoist(rewrite_kernel(&masker.rewriter, nest->kernel, visit));
}
