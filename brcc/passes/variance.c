/* Finds the values that neighbours in x share.
 *
 * A loop's carried value stays uniform even if lanes leave at different times, because those that
 * have left no longer look at it. Only the loop's results then differ. */
#include "passes/passes.h"

static Variance higher(Variance a, Variance b)
{
    return a > b ? a : b;
}

static Variance variance_of(const Kernel *kernel, const Variance *variance, const Instr *instr)
{
    if (instr->op == OP_ARGUMENT) /* its calls raise it */
        return higher(VARIANCE_UNIFORM, variance[instr->id]);
    bool is_x = instr->op == OP_POSITION && instr->part == 0;
    bool is_by_position = is_x || (ir_touches_leaf(instr) && has_trait(instr, VARYING));
    if (is_by_position ? !kernel->spreads_trips : has_trait(instr, VARYING))
        return VARIANCE_LANES;
    if (instr->op == OP_ANY || instr->op == OP_FIRST_LANE || instr->op == OP_GANG_START)
        return VARIANCE_UNIFORM;
    Variance result =
        is_by_position || has_trait(instr, ORDERED) ? VARIANCE_UNIFORM : VARIANCE_NONE;
    FOR_EACH (item, instr->args)
        result = higher(result, variance[(*item)->id]);
    if (instr->op == OP_PHI)
        result = higher(result, variance[instr->owner->id]);
    if (instr->op == OP_LOOP)
        FOR_EACH (exit, instr->control->breaks)
            result = higher(result, variance[(*exit)->id]);
    return result;
}

static bool pass_arguments(Variance *variance, const Instr *call)
{
    bool changed = false;
    FOR_EACH_INSTR (argument, &arg(call, 0)->control->blocks[0])
        if (argument->op == OP_ARGUMENT &&
            variance[arg(call, 1 + argument->part)->id] > variance[argument->id]) {
            variance[argument->id] = variance[arg(call, 1 + argument->part)->id];
            changed = true;
        }
    return changed;
}

const Variance *find_variance(const Kernel *kernel)
{
    Variance *variance = NEW_ARRAY(kernel->arena, Variance, kernel->instrs.count);
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH (instr, kernel->instrs) {
            Variance found = variance_of(kernel, variance, *instr);
            changed |= found != variance[(*instr)->id];
            variance[(*instr)->id] = found;
            changed |= (*instr)->op == OP_CALL && pass_arguments(variance, *instr);
        }
    }
    return variance;
}
