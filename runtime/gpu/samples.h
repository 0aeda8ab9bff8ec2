/* Measures a kernel on the job at hand. It computes values at a position in the middle and at its
 * neighbours, and so needs indices in no particular form. Nothing but speed may rest on the
 * results. */
#ifndef BROOK_GPU_SAMPLES_H
#define BROOK_GPU_SAMPLES_H

#include "gpu/draft.h"
#include "schedule/dependence.h"

/* Those before these are a step from the middle, along that axis. */
enum { BRT_MIDDLE = MAX_RANK, BRT_NEXT_TRIP /* of each innermost loop */, BRT_SAMPLES };

typedef struct brt_samples {
    const brt_box *range;
    const Kernel *kernel;
    const Dependence *dependence;
    Whole constants;             /* its builder does the arithmetic */
    Instr **values[BRT_SAMPLES]; /* by id */
} brt_samples;

/* The kernel must be hoisted. */
brt_samples brt_start_sampling(const brt_draft *, const Kernel *);
/* A constant. */
Instr *brt_sample(brt_samples *, int sample, const Instr *value);
/* The bytes from a gather's or scatter's element in the middle to that in another sample. */
int64_t brt_stride(brt_samples *, int sample, const Instr *access);

#endif
