/* `brcc --manifest [FILE]` serves the Python package, and is no promise to anyone else. It prints:
 *
 *   - a line of JSON about the installation;
 *   - for a file, a line of JSON about its kernels and structs;
 *   - and then C without the file's host code. `brt_manifest_kernels` has the kernels in that
 * order.
 *
 * A type is a name such as "float4", a pair of an element type and a length, or a struct's object.
 * Strings keep the bytes that they had, in any encoding. */
#ifndef BRCC_DRIVER_MANIFEST_H
#define BRCC_DRIVER_MANIFEST_H

#include "base/text.h"
#include "check/check.h"
#include "driver/installation.h"

/* Raised whenever a package that knows only the present number would misread the output, or the
 * runtime's private headers. */
enum { MANIFEST_PROTOCOL = 2 };

void add_installation_manifest(Text *text, Installation installation);
void add_program_manifest(Text *text, const Program *program, const Text *kernel_code);

#endif
