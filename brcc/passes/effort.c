/* Estimates what one element costs, with loops of a fixed length counted in full. */
#include "passes/counter.h"
#include "passes/passes.h"

enum { MAX_EFFORT = 1 << 20 };

static Effort bounded(int64_t cost, bool is_lower_bound)
{
    return cost > MAX_EFFORT ? (Effort){MAX_EFFORT, true} : (Effort){(int)cost, is_lower_bound};
}

static Effort instr_effort(const Instr *instr)
{
    Effort own = {op_info[instr->op].cost, false};
    if (instr->op == OP_CALL) /* whose loops and calls are not followed */
        return bounded(own.cost + arg(instr, 0)->control->blocks[0].cost, true);
    if (!instr->control || instr->op == OP_FUNCTION)
        return own;
    Effort first = block_effort(&instr->control->blocks[0]);
    Effort second = block_effort(&instr->control->blocks[1]);
    int64_t trips = instr->op == OP_LOOP ? fixed_trips(instr) : 0;
    if (trips)
        return bounded(trips * first.cost, first.is_lower_bound);
    return bounded(own.cost + first.cost + second.cost,
                   instr->op == OP_LOOP || first.is_lower_bound || second.is_lower_bound);
}

Effort block_effort(const Block *block)
{
    Effort total = {0, false};
    FOR_EACH_INSTR (instr, block) {
        Effort effort = instr_effort(instr);
        total = bounded(total.cost + effort.cost, total.is_lower_bound || effort.is_lower_bound);
    }
    return total;
}
