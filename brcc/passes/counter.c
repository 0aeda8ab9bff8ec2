#include "passes/counter.h"

#include <math.h>

enum { MAX_STEP = 1 << 12 };

int step_of(const Instr *loop, const Instr *value)
{
    if (value->op != OP_CARRIED || value->owner != loop ||
        (value->type != IR_I32 && value->type != IR_F32))
        return 0;
    const Instr *next = arg(value, 1);
    if ((next->op != OP_ADD && next->op != OP_SUB) || arg(next, 0) != value ||
        arg(next, 1)->op != OP_CONST)
        return 0;
    double step =
        value->type == IR_F32 ? arg(next, 1)->floating : (double)ir_signed_value(arg(next, 1));
    if (!(fabs(step) <= MAX_STEP) || step != (int)step)
        return 0;
    return next->op == OP_ADD ? (int)step : -(int)step;
}

const Instr *induction_stride(const Instr *carried)
{
    const Instr *next = arg(carried, 1);
    if (carried->type != IR_I32 || (next->op != OP_ADD && next->op != OP_SUB))
        return NULL;
    int side = next->op == OP_ADD && arg(next, 1) == carried ? 1 : 0;
    const Instr *stride = arg(next, 1 - side);
    return arg(next, side) == carried && stride->id < carried->owner->id ? stride : NULL;
}

Counter find_counter(const Instr *loop)
{
    InstrList breaks = loop->control->breaks;
    if (breaks.count == 0 || arg(breaks.items[0], 0)->op != OP_NOT)
        return (Counter){0};
    const Instr *test = arg(arg(breaks.items[0], 0), 0);
    bool includes_bound = test->op == OP_LE || test->op == OP_SLE || test->op == OP_ULE;
    if (!includes_bound && test->op != OP_LT && test->op != OP_SLT && test->op != OP_ULT)
        return (Counter){0};

    int side = step_of(loop, arg(test, 0)) > 0 ? 0 : 1;
    int step = step_of(loop, arg(test, side));
    if ((side == 1 && step >= 0) || arg(test, 1 - side)->id > loop->id)
        return (Counter){0};
    return (Counter){
        .value = arg(test, side),
        .test = test,
        .bound = arg(test, 1 - side),
        .step = step,
        .includes_bound = includes_bound,
        .is_unsigned = test->op == OP_ULT || test->op == OP_ULE,
    };
}

static int64_t number_of(Counter counter, const Instr *constant)
{
    return counter.is_unsigned ? (int64_t)constant->integer : ir_signed_value(constant);
}

int64_t fixed_trips(const Instr *loop)
{
    Counter counter = find_counter(loop);
    if (!counter.step || counter.value->type != IR_I32 || loop->control->breaks.count != 1 ||
        arg(counter.value, 0)->op != OP_CONST || counter.bound->op != OP_CONST)
        return 0;
    int64_t first = number_of(counter, arg(counter.value, 0));
    int64_t trips =
        (number_of(counter, counter.bound) - first + counter_overshoot(counter)) / counter.step;
    int64_t end = first + trips * counter.step;
    bool wraps = counter.is_unsigned ? end != (uint32_t)end : end != (int32_t)end;
    return trips > 0 && !wraps ? trips : 0;
}
