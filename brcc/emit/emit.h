/* Turns checked kernels into the code that the runtime runs. */
#ifndef BRCC_EMIT_EMIT_H
#define BRCC_EMIT_EMIT_H

#include <stdio.h>

#include "base/text.h"
#include "check/check.h"

typedef struct KernelCode {
    /* Includes its own headers and uses nothing of the user's, so it can open the generated file.
     * It defines `static const brt_kernel brt_kernel_NAME` for each definition that the host can
     * call, and ends under a #line of some kernel. */
    Text c;
    /* What was vectorised and tiled in each kernel, and what stood in the way. */
    Text report;
} KernelCode;

/* The program must be free of errors; a kernel past brcc's limits adds one. The IR goes to `dump`
 * after each stage, and whole kernels in OpenCL C go to `opencl`; either may be NULL. */
KernelCode emit_kernels(Arena *arena, Diagnostics *diagnostics, const Program *program, FILE *dump,
                        Text *opencl);

#endif
