/* Prints IR as OpenCL C 1.2. */
#ifndef BRCC_PRINT_OPENCL_H
#define BRCC_PRINT_OPENCL_H

#include "print/printer.h"
#include "schedule/signature.h"

/* What the printed code calls. It comes first in a program, once. */
void print_opencl_support(Text *out, bool has_atomics);
/* Defines the kernel `name`, and other names that start so. Its indices are flat. */
void print_opencl_kernel(Text *out, const Kernel *whole, const Signature *signature,
                         const char *name);

#endif
