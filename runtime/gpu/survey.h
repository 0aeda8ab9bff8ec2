/* Measures a kernel on the launch at hand, for the choice of a tiling. It computes the indices at a
 * position in the middle and at its neighbours, and so needs them in no particular form. Nothing
 * but speed may rest on the results. */
#ifndef BROOK_GPU_SURVEY_H
#define BROOK_GPU_SURVEY_H

#include "gpu/sharing.h"
#include "schedule/whole.h"

/* The launch at hand, and its device. */
typedef struct Occasion {
    int64_t origin[MAX_RANK], extent[MAX_RANK];
    Knowledge *knows; /* every number of it */
    void *context;
    int units, most_items, most_local_bytes;
} Occasion;

/* The gathers of one stream in one block that depend on the same axes. */
typedef struct Window {
    const Instr *gather; /* the first */
    Dependence axes;
    int elements;           /* that they read between them */
    int bytes;              /* of those that they read of each */
    double fresh[MAX_RANK]; /* the part of the elements that a neighbour does not read too */
    int64_t stride[MAX_RANK], trip_stride; /* in bytes, without a sign */
} Window;

typedef struct Survey {
    Sharing sharing;
    const double *trips; /* by id, of a LOOP */
    const double *times; /* by id: how often a position runs it */
    LIST(Window) windows;
    int streamed_bytes;   /* of a position's inputs and outputs */
    double touched_bytes; /* of all streams, by the launch */
} Survey;

Survey survey_kernel(Sharing sharing, const Occasion *occasion);

#endif
