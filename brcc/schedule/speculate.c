#include "schedule/speculate.h"

#include "ir/rewrite.h"
#include "passes/counter.h"
#include "passes/passes.h"

typedef struct Speculator {
    Rewriter rewriter;
    const Dependence *dependence;
    Dependence axes;
} Speculator;

/* A branch may be all that keeps a loop from an unsigned bound such as `0u - 1`. */
static bool is_counted_alike(const Speculator *speculator, const Instr *loop)
{
    Counter counter = find_counter(loop);
    return counter.value && counter.value->type == IR_I32 &&
           (!counter.is_unsigned || fixed_trips(loop) > 0) &&
           !(speculator->dependence[loop->id] & ON_AXES);
}

/* A test such as `x < width && y < height`, which most positions can be expected to pass. */
static bool is_range_test(const Speculator *speculator, const Instr *condition, int depth)
{
    Dependence on = speculator->dependence[condition->id];
    if (!(on & ON_AXES))
        return true;
    if (has_trait(condition, COMPARES))
        return condition->op != OP_EQ && condition->op != OP_NE &&
               !(on & (ON_GATHER | ON_ELEMENT | ON_LOOP));
    if (depth == 0 || has_trait(condition, ORDERED))
        return false;
    FOR_EACH (operand, condition->args)
        if (!is_range_test(speculator, *operand, depth - 1))
            return false;
    return true;
}

static bool may_run_unasked(const Speculator *speculator, const Instr *instr)
{
    if (!instr->control)
        return instr->op == OP_BREAK || !has_trait(instr, ORDERED);
    for (int i = 0; i < 2; i++)
        FOR_EACH_INSTR (inner, &instr->control->blocks[i])
            if (!may_run_unasked(speculator, inner))
                return false;
    return instr->op == OP_IF || is_counted_alike(speculator, instr);
}

static bool is_worth_running(const Speculator *speculator, const Instr *branch)
{
    enum { MAX_DEPTH = 8 };
    const Block *arms = branch->control->blocks;
    return !(arms[0].has_loop || arms[1].has_loop) ||
           is_range_test(speculator, arg(branch, 0), MAX_DEPTH);
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    const Speculator *speculator = (const Speculator *)rewriter;
    if (old->op != OP_IF || !(speculator->dependence[old->id] & speculator->axes) ||
        !is_worth_running(speculator, old) || !may_run_unasked(speculator, old))
        return copy_instr(rewriter, old);
    copy_both_arms(rewriter, old);
    return NULL;
}

const Kernel *speculate(const Kernel *kernel, Dependence axes)
{
    if (!ir_uses(kernel, OP_IF))
        return kernel;
    Speculator speculator = {.dependence = find_dependence(kernel), .axes = axes};
    return hoist(rewrite_kernel(&speculator.rewriter, kernel, visit));
}
