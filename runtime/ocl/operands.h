/* The parameters of a launch's steps: how a skeleton treats each, and the arguments that go with
 * that. operands.cl is the other side. */
#ifndef BROOK_OCL_OPERANDS_H
#define BROOK_OCL_OPERANDS_H

#include "ocl/launch.h"

/* The part of a specialisation that the steps decide. `kinds` has room for all their parameters.
 * With a `pack` above 1, inputs that allow it are loaded that many elements at a time. */
brt_specialisation brt_spec_of(const brt_steps *, brt_skeleton, size_t pack, brt_kind *kinds);

/* Passes the OPERANDS of a launch that has its other arguments, and queues it. */
bool brt_launch_steps(brt_ocl *, brt_launch *, const brt_steps *, size_t groups, brt_error *);

/* The parts of that: what one operand takes besides its pointer, and the way of spill.c. */
void brt_pass_values(brt_launch *, const brt_parameter *, const brt_binding *, brt_kind);
bool brt_launch_spilled(brt_ocl *, brt_launch *, const brt_steps *, size_t groups, brt_error *);

#endif
