/* What the two ways of running a reduction step share. Each cuts the length into segments, which
 * threads reduce independently. The cuts depend on the shape alone, never on the threads. */
#ifndef BROOK_CPU_REDUCE_H
#define BROOK_CPU_REDUCE_H

#include "cpu/cpu.h"

/* A brt_reduction_step in host memory. */
typedef struct brt_host_step {
    const brt_record *record;
    const char *source;
    const brt_record *producer; /* stands in for the source if set */
    char *target;
    size_t outer, length, inner, size;
} brt_host_step;

/* Runs a job that fills the step's target as [outer][segments][inner]. If there are several
 * segments, the job is given another target, which is then reduced in turn. */
bool brt_run_segments(brt_host_step *, size_t segments, const brt_job *, brt_error *);

/* reduce_rows.c: with the reduction's reducers, where they apply. */
bool brt_can_reduce_rows(const brt_host_step *);
bool brt_reduce_rows(const brt_host_step *, brt_error *);

/* reduce_items.c: any step, with the span function. */
bool brt_reduce_items(const brt_host_step *, brt_error *);

#endif
