/* Where the atomics of one chunk of a shared map go. A small tally gets a copy in the thread's
 * scratch memory, which takes plain instructions and keeps its cache lines to itself. */
#ifndef BROOK_CPU_TALLY_H
#define BROOK_CPU_TALLY_H

#include "cpu/cpu.h"

/* The scratch memory that the copies can take. */
size_t brt_cpu_tally_room(const brt_record *);

/* These stand around a chunk of `count` elements that runs beside others. */
void brt_cpu_open_tallies(const brt_record *, size_t count, brt_operand *, char *room);
void brt_cpu_merge_tallies(const brt_record *, const brt_operand *);

#endif
