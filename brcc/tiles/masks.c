/* Turns `m ? t + a * b : t` into `t + (m ? a : -0) * (m ? b : 0)`, which adds -0 and so changes
 * nothing where m fails. One select is then shared with its factor, and the other is a mere AND,
 * which unlike a blend does not hold up the multiply-add units. */
#include "ir/rewrite.h"
#include "passes/passes.h"
#include "tiles/tiles.h"

typedef struct Masker {
    Rewriter rewriter;
    const Dependence *dependence;
} Masker;

static Instr *mask_factors(Masker *masker, const Instr *fma, Instr *mask, Dependence on)
{
    Rewriter *rewriter = &masker->rewriter;
    Builder *builder = &rewriter->builder;
    int shared = on & ON_AXES & ~masker->dependence[arg(fma, 0)->id] ? 1 : 0;
    Instr *factors[2];
    for (int i = 0; i < 2; i++)
        factors[i] = ir_select(builder, mask, copied_arg(rewriter, fma, i),
                               ir_float(builder, fma->type, i == shared ? -0.0 : 0.0));
    return ir_ternary(builder, OP_FMA, factors[0], factors[1], copied_arg(rewriter, fma, 2));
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
        on |= masker->dependence[arg(select, 0)->id];
        select = arg(select, keeps ? 2 : 1);
    }
    bool is_shared = !(on & (ON_ELEMENT | on_history(0)));
    return is_shared && select->op == OP_FMA && arg(select, 2) == total
               ? mask_factors(masker, select, mask, on)
               : NULL;
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    for (int arm = 1; old->op == OP_SELECT && arm <= 2; arm++) {
        Instr *masked = mask_update((Masker *)rewriter, old, arg(old, arm));
        if (masked)
            return masked;
    }
    return copy_instr(rewriter, old);
}

const Kernel *mask_products(const Kernel *kernel)
{
    Masker masker = {.dependence = find_dependence(kernel)};
    return hoist(rewrite_kernel(&masker.rewriter, kernel, visit));
}
