/* The CPU's schedule of a reduction along rows. A *reducer* takes pieces of neighbouring elements,
 * and keeps each piece's total in vector registers until it stores it. It computes the elements
 * with a map, its *source*. brt_reducer in <brook/private/kernel.h> gives its parameters. */
#ifndef BRCC_SCHEDULE_REDUCER_H
#define BRCC_SCHEDULE_REDUCER_H

#include "schedule/order.h"

/* The vectors that a reducer takes in each trip, or 0 if the reduction gets none. */
int vectors_in_trip(const Order *order);
/* Whether the map is fit to be a source, and so light that storing its elements would show. */
bool is_worth_inlining(const Order *order, const Kernel *map);

/* The source that only reads the elements. */
Kernel *plain_source(const Order *order);
/* Whatever the source, it combines the elements in the same way. It runs for one gang of one
 * vector, once `predicate` has seen to its branches. */
Kernel *make_reducer(const Order *order, const Kernel *source);

#endif
