/* Searches a range for its interior: the box in which no clamp bites and no index wraps around. */
#ifndef BROOK_CORE_INTERIOR_H
#define BROOK_CORE_INTERIOR_H

#include "core/shape.h"

/* The first position of a box and the last, as a kernel's question takes them. */
typedef struct brt_corners {
    unsigned at[2][BRT_RANK];
} brt_corners;

typedef bool brt_interior_test(void *context, const brt_corners *);

/* Returns false if not even the range's middle passes the test. */
bool brt_find_interior(const brt_box *range, brt_interior_test *, void *context, brt_box *interior);

#endif
