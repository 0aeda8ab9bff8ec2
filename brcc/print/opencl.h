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

/* A leaf's type in memory. */
const char *opencl_type(Scalar scalar);
Dialect opencl_dialect(Access *access);
void print_opencl_struct(Printer *printer, int slot, const char *name);

/* element.c: for the runtime's skeletons. It also defines the types from `first_type` on, which is
 * 0 but for the slices of a blocked loop. */
void print_element_function(Text *out, const Kernel *kernel, const char *name, int first_type);

#endif
