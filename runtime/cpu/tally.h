/* Where a thread's atomics go in a map that is shared out. A small tally gets a copy in the
 * thread's scratch memory, which takes plain instructions and keeps its cache lines to itself. */
#ifndef BROOK_CPU_TALLY_H
#define BROOK_CPU_TALLY_H

#include "cpu/walk.h"

/* The scratch memory that the copies take, which follows the walk's own. */
size_t brt_cpu_tally_room(const brt_walk *);

/* A job's `enter` and `leave`, whose context is the walk. */
void brt_cpu_open_tallies(const void *context, char *scratch);
void brt_cpu_merge_tallies(const void *context, char *scratch);

/* Prepares the walker of a chunk that runs beside others. */
void brt_cpu_share_scatters(const brt_walk *, brt_walker *, char *scratch);

#endif
