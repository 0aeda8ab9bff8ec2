/* Lays the pushes that a stager has left on its shelves end to end. */
#ifndef BROOK_CPU_PACK_H
#define BROOK_CPU_PACK_H

#include "cpu/cpu.h"

/* It reads so far past the elements, and writes so far past the most that they can push. */
enum { BRT_PACK_SLACK = 32 };

typedef struct brt_shelves {
    const char *elements; /* of the stager's output */
    size_t count, size;
    brt_shelf shelf;
    size_t pushed_size;
} brt_shelves;

/* Returns the end of what it has packed, or NULL if an element pushed more than its shelf holds. */
char *brt_pack(char *target, const brt_shelves *, brt_isa);

#endif
