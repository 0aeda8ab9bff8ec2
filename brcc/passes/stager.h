/* Turns the pusher of a kernel with `vout` into its *stager*: a plain map whose one output holds
 * each element's pushes and their number, for the runtime to pack. So the body runs only once. */
#ifndef BRCC_PASSES_STAGER_H
#define BRCC_PASSES_STAGER_H

#include "ir/ir.h"

/* Where one vout lies in that output: a leaf for its count, and then room for so many pushes. */
typedef struct Shelf {
    int vout; /* its slot */
    int count_leaf, capacity;
} Shelf;

typedef struct Staging {
    LIST(Shelf) shelves;  /* in the order of their slots */
    const Layout *layout; /* NULL if the kernel can have no stager */
} Staging;

/* `bounds` has for each of the kernel's own parameters the most pushes that it keeps, 0 for any
 * number, or -1 if it is no vout. */
Staging plan_staging(const Kernel *pusher, const int *bounds, int count);
/* `form` is that pusher, or another lowering of it. */
Kernel *make_stager(const Staging *staging, const Kernel *form);

#endif
