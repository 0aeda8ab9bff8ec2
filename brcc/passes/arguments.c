/* Lets a function use a value itself if every call passes it, such as a constant of the kernel's.
 * What the function computes from such values alone can then be hoisted out of it. */
#include "passes/passes.h"

typedef struct Sharer {
    Rewriter rewriter;
    const Instr **shared; /* by the id of an ARGUMENT: what it always is, or NULL */
} Sharer;

/* A value from before the function, in the block that holds that, is in its reach. */
static const Instr *in_reach(const Sharer *sharer, const Instr *function, const Instr *value)
{
    if (value->op == OP_ARGUMENT)
        value = sharer->shared[value->id];
    if (!value || value->op == OP_CONST)
        return value;
    return value->block == function->block && value->id < function->id ? value : NULL;
}

static void share(Sharer *sharer, const Instr *function, InstrList calls)
{
    FOR_EACH_INSTR (argument, &function->control->blocks[0]) {
        if (argument->op != OP_ARGUMENT)
            continue;
        const Instr *same = in_reach(sharer, function, arg(calls.items[0], 1 + argument->part));
        FOR_EACH (call, calls)
            if (in_reach(sharer, function, arg(*call, 1 + argument->part)) != same)
                same = NULL;
        sharer->shared[argument->id] = same;
    }
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    const Instr *same = ((const Sharer *)rewriter)->shared[old->id];
    if (!same)
        return copy_instr(rewriter, old);
    return same->op == OP_CONST ? copy_instr(rewriter, same) : copy_of(rewriter, same);
}

/* Callers come after their callees, and so first here. */
const Kernel *share_arguments(const Kernel *kernel)
{
    if (!ir_uses(kernel, OP_FUNCTION))
        return kernel;
    Sharer sharer = {.shared = NEW_ARRAY(kernel->arena, const Instr *, kernel->instrs.count)};
    InstrList *calls = NEW_ARRAY(kernel->arena, InstrList, kernel->instrs.count);
    for (int id = kernel->instrs.count; id-- > 0;) {
        Instr *instr = kernel->instrs.items[id];
        if (instr->op == OP_CALL)
            LIST_ADD(kernel->arena, calls[arg(instr, 0)->id], instr);
        else if (instr->op == OP_FUNCTION)
            share(&sharer, instr, calls[id]);
    }
    return rewrite_kernel(&sharer.rewriter, kernel, visit);
}
