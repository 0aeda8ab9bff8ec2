/* `brcc --binding [FILE]` serves the Python package, and is no promise to anyone else. It prints:
 *
 *   - a line of JSON about the installation;
 *   - for a file, a line of JSON about its kernels and structs;
 *   - and then C without the file's host code. `brt_bound_kernels` has the kernels in that order.
 *
 * A type is a name such as "float4", a pair of an element type and a length, or a struct's object.
 * Strings keep the bytes that they had, in any encoding. */
#ifndef BRCC_DRIVER_BINDING_H
#define BRCC_DRIVER_BINDING_H

#include "base/text.h"
#include "check/check.h"
#include "driver/installation.h"

/* Raised whenever a package that knows only the present number would misread the output, or the
 * runtime's private headers. */
enum { BINDING_PROTOCOL = 1 };

void add_installation_binding(Text *text, Installation installation);
void add_program_binding(Text *text, const Program *program, const Text *kernel_code);

#endif
