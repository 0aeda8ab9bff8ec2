/* What goes with the call of a stager. Its output is never stored: the backend packs the pushes
 * that it holds into the targets, in order. */
#ifndef BROOK_CORE_PUSHING_H
#define BROOK_CORE_PUSHING_H

#include "core/buffer.h"

#include <brook/private/kernel.h>

typedef struct brt_outlet {
    brt_shelf shelf;
    brt_region target; /* one row, of fewer than 2^31 elements */
    size_t total;      /* set by the backend, unless the call overflows */
} brt_outlet;

typedef struct brt_pushing {
    size_t positions; /* only so many of the first push, and one at least */
    brt_outlet *outlets;
    int outlet_count;
    bool overflows; /* set by the backend if a shelf or a target is too small */
} brt_pushing;

static inline size_t brt_pushed_bytes(const brt_pushing *pushing)
{
    size_t bytes = 0;
    for (int i = 0; i < pushing->outlet_count; i++)
        bytes += pushing->outlets[i].total * pushing->outlets[i].target.element_size;
    return bytes;
}

#endif
