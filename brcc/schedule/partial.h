/* Builds the arithmetic of a reduction on values in registers, for the schedules of both backends.
 *
 * A *partial* is the total of some elements: its leaves, and then for each of the order's choices
 * the place of the element that it has picked. */
#ifndef BRCC_SCHEDULE_PARTIAL_H
#define BRCC_SCHEDULE_PARTIAL_H

#include "ir/builder.h"
#include "schedule/order.h"

typedef Instr **Partial;

static inline int partial_size(const Order *order)
{
    return order->layout->leaves + order->choices.count;
}

Partial new_partial(const Order *order);
/* Of one element. A later one has a higher place, which is an i32. */
Partial lone_partial(const Order *order, Instr *const *leaves, Instr *place);

/* Every element of `later` comes after those of `earlier`; if the order is strict, right after. */
Partial combine_in_order(Builder *builder, const Order *order, Partial earlier, Partial later);
/* The same if the order is strict. Otherwise their elements may be mixed in any way. */
Partial combine_freely(Builder *builder, const Order *order, Partial a, Partial b);
Partial select_partial(Builder *builder, const Order *order, Instr *condition, Partial if_true,
                       Partial if_false);

/* A loop that carries `count` values. Each of these calls finds them in `state` and leaves them
 * there: as they are in a trip, when it ends, and after the loop. */
typedef struct StateLoop {
    Instr *loop;
    Instr **state;
    int count;
} StateLoop;

StateLoop open_state_loop(Builder *builder, Instr **state, int count);
void repeat_while(Builder *builder, const StateLoop *loop, Instr *condition);
void close_state_loop(Builder *builder, const StateLoop *loop);

/* Gives the value of a leaf without operands, such as an INPUT, or NULL to keep it. */
typedef Instr *LeafSource(void *context, Builder *builder, const Instr *leaf);

/* Builds a copy of a kernel with one output, and returns the leaves that this would hold. */
Instr **inline_kernel(Builder *builder, const Kernel *kernel, LeafSource *source, void *context);

#endif
