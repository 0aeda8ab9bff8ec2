/* Where a fold's elements come from: memory, or a fused map that computes them as they are asked
 * for. */
#ifndef BROOK_CPU_FEED_H
#define BROOK_CPU_FEED_H

#include "cpu/walk.h"

typedef struct brt_feed {
    const char *memory;
    size_t size;
    brt_walker *walker; /* used instead of `memory` if set */
    char *room[2];      /* for the walker's results */
    int side;
} brt_feed;

/* The elements stay valid until the second fetch after this one. */
static inline const char *brt_fetch(brt_feed *self, size_t first, size_t count)
{
    if (!self->walker)
        return self->memory + first * self->size;
    self->side ^= 1;
    brt_walker_run(self->walker, first, count, self->room[self->side]);
    return self->room[self->side];
}

#endif
