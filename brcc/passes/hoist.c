/* Computes before a loop what all its trips would compute alike. Later passes can then tell such a
 * value by its place. What stands in a branch stays there, since it may never be needed. */
#include "passes/passes.h"

static void copy_invariants(Rewriter *rewriter, const Instr *loop)
{
    FOR_EACH_INSTR (old, &loop->control->blocks[0]) {
        rewriter->builder.source = old->source;
        if (old->op == OP_LOOP)
            copy_invariants(rewriter, old);
        else if (can_copy_early(rewriter, old))
            rewriter->copies[old->id] = copy_instr(rewriter, old);
    }
    rewriter->builder.source = loop->source;
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    if (old->op == OP_LOOP || old->op == OP_FUNCTION)
        copy_invariants(rewriter, old);
    return copy_instr(rewriter, old);
}

Kernel *hoist(const Kernel *kernel)
{
    Rewriter rewriter;
    return rewrite_kernel(&rewriter, kernel, visit);
}
