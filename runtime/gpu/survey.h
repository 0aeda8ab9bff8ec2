/* What the choice of a tiling needs to know of a kernel, on the job at hand. */
#ifndef BROOK_GPU_SURVEY_H
#define BROOK_GPU_SURVEY_H

#include "gpu/draft.h"
#include "gpu/sharing.h"

/* The gathers of one stream in one block that depend on the same axes. */
typedef struct Window {
    const Instr *gather; /* the first */
    Dependence axes;
    int elements;           /* that they read between them */
    int bytes;              /* of those that they read of each */
    double fresh[MAX_RANK]; /* the part of the elements that a neighbour does not read too */
    int64_t stride[MAX_RANK], trip_stride; /* in bytes, without a sign */
    bool is_steady;  /* they lie at constant distances from each other, with no clamp between */
    bool is_aligned; /* each row of the stream starts a pack */
    bool is_packed;  /* neighbours in x read on, and it is known where in a pack */
} Window;

typedef struct Survey {
    const brt_draft *draft;
    Sharing sharing;
    const brt_box *interior; /* outside which the kernel may not run; or NULL */
    const double *trips;     /* by id, of a LOOP */
    const double *times;     /* by id: how often a position runs it */
    LIST(Window) windows;
    int streamed_bytes;   /* of a position's inputs and outputs */
    double touched_bytes; /* of all streams, by the launch */
} Survey;

Survey survey_kernel(brt_draft *draft, Sharing sharing, const brt_box *interior);

static inline double extent_along(const Survey *survey, int axis)
{
    return (double)survey->draft->job->range.extent[axis];
}

#endif
