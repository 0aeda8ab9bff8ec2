/* Which way a gather or a scatter goes through memory. Clamps are taken not to bite. */
#ifndef BRCC_SIMD_STEPS_H
#define BRCC_SIMD_STEPS_H

#include "schedule/dependence.h"
#include "schedule/sum.h"

typedef struct Steps {
    const Dependence *dependence;
    const Sum **sums;
} Steps;

static inline Steps find_steps(const Kernel *kernel)
{
    return (Steps){find_dependence(kernel), find_sums(kernel)};
}

/* An access's index may also be flat already. */
static inline const Instr *column_of(const Instr *element)
{
    return element->op == OP_ELEMENT ? arg(element, 0) : element;
}

/* Whether the next position on that axis takes the element beside this one. */
bool steps_along_axis(const Steps *steps, const Instr *element, int axis);
/* Or the next trip of the loop around it, around which stand `depth` others. */
bool steps_along_trips(const Steps *steps, const Instr *element, const Instr *loop, int depth);
/* Whether a clamp may keep several trips of that loop on one element. */
bool may_stall(const Steps *steps, const Instr *element, int depth);

#endif
