#include "simd/steps.h"

#include <stdlib.h>

#include "passes/counter.h"

/* The one addend of the column that changes so, if its factor is 1 or -1 and the row stays. */
static const Instr *find_mover(const Steps *steps, const Instr *element, Dependence change)
{
    for (int d = 1; element->op == OP_ELEMENT && d < MAX_RANK; d++)
        if (steps->dependence[arg(element, d)->id] & change)
            return NULL;
    const Instr *column = column_of(element), *mover = NULL;
    while (column->op == OP_SMIN || column->op == OP_SMAX || column->op == OP_UMIN)
        column = arg(column, !(steps->dependence[arg(column, 0)->id] & change));
    const Sum *sum = steps->sums[column->id];
    for (const Addend *addend = sum->addends; addend < sum->addends + sum->count; addend++) {
        if (!(steps->dependence[addend->value->id] & change))
            continue;
        if (mover || llabs(addend->factor) != 1)
            return NULL;
        mover = addend->value;
    }
    return mover;
}

bool steps_along_axis(const Steps *steps, const Instr *element, int axis)
{
    const Instr *mover = find_mover(steps, element, on_axis(axis));
    return mover && (mover->op == OP_POSITION || mover->op == OP_RESIZE);
}

bool steps_along_trips(const Steps *steps, const Instr *element, const Instr *loop, int depth)
{
    const Instr *mover = find_mover(steps, element, on_trips(depth));
    return mover && abs(step_of(loop, mover)) == 1;
}
