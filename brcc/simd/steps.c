#include "simd/steps.h"

#include <stdlib.h>

#include "passes/counter.h"

static bool is_clamp(const Instr *value)
{
    return value->op == OP_SMIN || value->op == OP_SMAX || value->op == OP_UMIN;
}

/* The one addend of a value that changes so, if its factor is 1 or -1. A member's index has its
 * clamp within the sum. */
static const Instr *find_addend(const Steps *steps, const Instr *value, Dependence change)
{
    while (is_clamp(value))
        value = arg(value, !(steps->dependence[arg(value, 0)->id] & change));
    const Instr *mover = NULL;
    const Sum *sum = steps->sums[value->id];
    for (const Addend *addend = sum->addends; addend < sum->addends + sum->count; addend++) {
        if (!(steps->dependence[addend->value->id] & change))
            continue;
        if (mover || llabs(addend->factor) != 1)
            return NULL;
        mover = addend->value;
    }
    return mover && is_clamp(mover) ? find_addend(steps, mover, change) : mover;
}

/* That of the column, if the row stays. */
static const Instr *find_mover(const Steps *steps, const Instr *element, Dependence change)
{
    for (int d = 1; element->op == OP_ELEMENT && d < MAX_RANK; d++)
        if (steps->dependence[arg(element, d)->id] & change)
            return NULL;
    return find_addend(steps, column_of(element), change);
}

bool may_stall(const Steps *steps, const Instr *element, int depth)
{
    const Sum *sum = steps->sums[column_of(element)->id];
    for (const Addend *addend = sum->addends; addend < sum->addends + sum->count; addend++)
        if (is_clamp(addend->value) && steps->dependence[addend->value->id] & on_trips(depth))
            return true;
    return is_clamp(column_of(element));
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
