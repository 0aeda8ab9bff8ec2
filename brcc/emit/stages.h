/* What the files behind compile_kernels share. */
#ifndef BRCC_EMIT_STAGES_H
#define BRCC_EMIT_STAGES_H

#include "emit/pipeline.h"

typedef struct Pipeline {
    Diagnostics *diagnostics;
    FILE *dump;
    const bool *is_private; /* by parameter, in the unshared variant */
    bool is_guarded;
} Pipeline;

/* pipeline.c */
/* For one optional form, whose failure is no error and must not stop any other. */
Diagnostics *unheard(Arena *arena);
/* Verifies the result of a pass, and prints it for --dump. */
const Kernel *stage(const Pipeline *pipeline, const char *name, const Kernel *kernel);
/* What stands before the user's name is a digit, so it cannot make another kernel's name. */
const char *unique_name(const Kernel *kernel, Variant variant);
/* With one scalar form, and no SIMD ones. */
CompiledKernel scalar_only(const Kernel *form, Variant variant);
/* A form that only serves debugging is left out where it would pass a limit that the kernel itself
 * keeps. It is not optimised, so that it costs the compilers little time. */
const Kernel *optional_form(const Pipeline *pipeline, const char *name, Kernel *lowered);
const Kernel *watched_form(const Pipeline *pipeline, const Kernel *kernel, Variant variant);
/* Takes NULL for a question that need not be asked. */
const CompiledKernel *compile_question(const Pipeline *pipeline, const char *topic,
                                       const Kernel *question);
/* The first and the second half of run_passes. */
const Kernel *tidy(const Pipeline *pipeline, Kernel *lowered);
CompiledKernel optimise(const Pipeline *pipeline, const Kernel *kernel, Variant variant);
CompiledKernel run_passes(const Pipeline *pipeline, Kernel *lowered, Variant variant);

/* vectorise.c */
const Kernel *simd_form(const Pipeline *pipeline, const Kernel *kernel);
/* Gives the kernel all its SIMD forms. */
void vectorise(const Pipeline *pipeline, CompiledKernel *compiled);

/* tiled.c */
const CompiledTiles *compile_tiles(const Pipeline *pipeline, const CompiledKernel *whole);

/* reduction.c */
void add_reduction(const Pipeline *pipeline, CompiledKernels *kernels, Kernel *lowered);

/* reducers.c */
void add_reducers(const Pipeline *pipeline, CompiledKernels kernels, const Program *program);

#endif
