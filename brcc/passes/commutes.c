/* Proves that a reduction commutes, by matching its result against its own mirror image. */
#include "passes/passes.h"

/* Gives up on larger bodies, since trying both orders of operands can take exponential time. */
enum { MAX_COMPARISONS = 4096 };

/* Whether `a` becomes `b` when the two streams trade places. */
static bool mirrors(const Instr *a, const Instr *b, int *budget)
{
    if (--*budget < 0 || a->op != b->op || a->type != b->type || a->part != b->part ||
        a->integer != b->integer || has_trait(a, ORDERED))
        return false;
    if (a->op == OP_INPUT || a->slot != b->slot)
        return a->op == OP_INPUT && a->slot != b->slot;

    bool in_order = true;
    for (int i = 0; in_order && i < a->args.count; i++)
        in_order = mirrors(arg(a, i), arg(b, i), budget);
    return in_order || (has_trait(a, COMMUTES) && mirrors(arg(a, 0), arg(b, 1), budget) &&
                        mirrors(arg(a, 1), arg(b, 0), budget));
}

bool reduction_commutes(const Kernel *kernel)
{
    int budget = MAX_COMPARISONS;
    FOR_EACH_INSTR (instr, kernel->body)
        if (instr->op == OP_OUTPUT && !mirrors(arg(instr, 0), arg(instr, 0), &budget))
            return false;
    return true;
}
