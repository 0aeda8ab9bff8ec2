/* Where a thread's atomics go in a map. A small tally gets a copy in the thread's scratch memory,
 * which takes plain instructions and keeps its cache lines to itself. */
#ifndef BROOK_CPU_TALLY_H
#define BROOK_CPU_TALLY_H

#include "cpu/walk.h"

/* The scratch memory that this takes, after the walk's own. */
size_t brt_cpu_tally_room(const brt_walk *);

/* A job's `enter` and `leave`. */
void brt_cpu_open_tallies(const void *walk, char *scratch, bool is_shared);
void brt_cpu_merge_tallies(const void *walk, char *scratch);

/* Prepares the walker's scatters for up to `most` elements, and returns for how many. */
size_t brt_cpu_aim_atomics(brt_walker *, char *scratch, size_t most);

#endif
