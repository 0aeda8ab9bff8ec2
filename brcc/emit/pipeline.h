/* Takes checked kernels through lowering and the passes, to the IR of each form. */
#ifndef BRCC_EMIT_PIPELINE_H
#define BRCC_EMIT_PIPELINE_H

#include <stdio.h>

#include "check/check.h"
#include "lower/lower.h"
#include "passes/stager.h"
#include "tiles/tiles.h"

typedef struct CompiledKernel CompiledKernel;
typedef struct CompiledTiles CompiledTiles;

struct CompiledKernel {
    const char *name;
    Variant variant;
    const Kernel *plain;   /* one element at a time */
    const Kernel *simd;    /* NULL in a checker, and in a reduction with halves */
    const Kernel *watched; /* takes the place of `plain` for a debugger; or NULL */
    bool has_rows;         /* its spans may have several, whether or not it asks for its position */
    bool is_minor;         /* takes too little of the time to be worth long code */
    const char *whole_name;                       /* of the kernel itself, also in its parts */
    const char *reporter, *checker;               /* the names of its probes, or NULL */
    const char *scout, *unshared, *guarded;       /* of those variants, or NULL */
    const CompiledKernel *may_skip, *is_unshared; /* the questions that choose them */
    Map *printed; /* the functions of the file that its forms may call; or NULL */

    const CompiledKernel *interior, *is_interior; /* its leaner SIMD form, and where that may run */
    const CompiledKernel *spread, *may_spread;    /* likewise, unless `simd` is that form itself */
    bool goes_in_strips;                          /* see lanes_lie_apart */
    bool is_ragged;                               /* see Spreading */
    Tiling tiling;
    const CompiledTiles *tiles; /* if that has any nests */

    /* Of a pusher: */
    const char *stager; /* its name, or NULL */
    Staging staging;

    /* Of a reduction: */
    const char *terms, *combiner;  /* the names of its halves, or NULL */
    const unsigned char *identity; /* see reduction_identity */
    bool is_unassociative, commutes, is_strict;
    LIST(CompiledKernel) reducers; /* whose `whole_name` is that of their source, or NULL */
    int vectors_in_trip;
    const CompiledKernel *scanner; /* or NULL */
};

/* Whether its code has no #line, so that no breakpoint stops there. */
static inline bool is_unmapped(const CompiledKernel *kernel)
{
    return kernel->variant == VARIANT_CHECKER || kernel->variant == VARIANT_SCOUT;
}

typedef LIST(CompiledKernel) CompiledKernels;

/* Every variant of each kernel that the host can call. A kernel's probes and halves come before it,
 * and a counter comes just before its pusher. */
CompiledKernels compile_kernels(Arena *arena, Diagnostics *diagnostics, const Program *program,
                                FILE *dump);

#endif
