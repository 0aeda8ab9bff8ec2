/* The counter of a loop such as `for (k = first; k < bound; k += step)`, in a hoisted kernel. */
#ifndef BRCC_PASSES_COUNTER_H
#define BRCC_PASSES_COUNTER_H

#include "ir/ir.h"

typedef struct Counter {
    const Instr *value; /* a CARRIED of i32 or f32; NULL if the loop has no counter */
    const Instr *test;  /* compares it with the bound; the loop is left when this fails */
    const Instr *bound; /* from before the loop */
    int step;           /* towards the bound */
    bool includes_bound;
    bool is_unsigned;
} Counter;

/* What each trip adds to a value that the loop carries, or 0 if that is no small whole number. */
int step_of(const Instr *loop, const Instr *value);
/* What each trip adds to a carried integer, or takes from it, if that comes from before the loop;
 * else NULL. */
const Instr *induction_stride(const Instr *carried);

/* The one that the loop's first exit tests. */
Counter find_counter(const Instr *loop);
/* The trips that a loop is sure to make, or 0 if they are not known. */
int64_t fixed_trips(const Instr *loop);

/* The loop makes (bound - first + overshoot) / step trips, if that is positive and nothing wraps.
 */
static inline int counter_overshoot(Counter counter)
{
    return counter.step + (counter.includes_bound ? 0 : counter.step > 0 ? -1 : 1);
}

#endif
