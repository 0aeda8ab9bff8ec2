/* Keeps the float sums of atomics from stalling, where they go straight to a scatter.
 *
 * Each float has a carry: what rounding has taken from it, in 2^-32 of its last place. Whoever
 * makes a carry overflow moves the float on by that place. What is left at the end is under half a
 * place, and so needs no merging. */
#ifndef BROOK_CPU_CARRY_H
#define BROOK_CPU_CARRY_H

#include <brook/private/tally.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Of one scatter, for all threads. They take memory only once a float has lost enough to matter. */
typedef struct brt_carries {
    char *corner;
    size_t bytes;
    _Atomic(atomic_uint *) words; /* to be freed */
    atomic_bool lacks_memory;
} brt_carries;

/* A thread's part. It lets the first few losses of each float go, which spares most launches the
 * carries. Floats share the counts of those, so a count can only be too high. */
typedef struct brt_carrier {
    brt_losses losses;
    brt_carries *carries;
    bool is_shared;
    uint8_t *let_go, most_let_go;
    size_t mask;
} brt_carrier;

/* The scratch memory for the counts of one of so many threads, if together they add so often. */
size_t brt_carrier_room(size_t sums, int threads);
brt_carrier brt_carrier_start(brt_carries *, int threads, char *room, size_t room_bytes);

#endif
