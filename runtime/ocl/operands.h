/* The parameters of a launch's steps: how a skeleton treats each, and the arguments that go with
 * that. operands.cl is the other side. */
#ifndef BROOK_OCL_OPERANDS_H
#define BROOK_OCL_OPERANDS_H

#include "ocl/launch.h"

typedef struct brt_steps {
    const brt_record *records[BRT_MOST_STEPS];
    int count, parameter_count;
} brt_steps;

brt_steps brt_steps_of(const brt_record *);

/* The part of a variant that the steps decide. `kinds` has room for all their parameters. With a
 * `pack` above 1, inputs that allow it are loaded that many elements at a time. */
brt_variant brt_variant_of(const brt_steps *, brt_skeleton, size_t pack, brt_kind *kinds);

void brt_pass_operands(brt_launch *, const brt_steps *);

#endif
