/* The host rewriter. Host code is not compiled, only edited: Brook's forms become C, and all else
 * stays as it was written. */
#ifndef BRCC_HOST_HOST_H
#define BRCC_HOST_HOST_H

#include "check/check.h"
#include "source/unit.h"

typedef struct Host Host;

/* Finds and checks the host forms. The program may be faulty. */
Host *rewrite_host(Arena *arena, Diagnostics *diagnostics, const Unit *unit,
                   const Program *program);

/* Adds the kernels' code and then the edited text. The program must be free of errors. */
void print_translation(Host *host, const Text *kernel_code, Text *output);

#endif
