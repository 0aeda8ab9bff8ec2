/* Where a thread's atomics go in a map. A small tally gets a copy in the thread's scratch memory,
 * which takes plain instructions and keeps its cache lines to itself. */
#ifndef BROOK_CPU_TALLY_H
#define BROOK_CPU_TALLY_H

#include "cpu/walk.h"

typedef void brt_stretch_runner(brt_walker *, size_t first, size_t end);

/* Runs the job of a walk with atomics, through `run` in place of the job's own function. */
bool brt_cpu_run_with_atomics(brt_job, brt_stretch_runner *run, brt_error *);

#endif
