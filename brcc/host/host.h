/* The host rewriter. Host code is not compiled, only edited: Brook's forms become C, and all else
 * stays as it was written. */
#ifndef BRCC_HOST_HOST_H
#define BRCC_HOST_HOST_H

#include "check/check.h"
#include "source/unit.h"

typedef struct Host Host;

typedef struct HostInput {
    const Unit *unit;
    const Program *program;
    const Unit *library; /* from read_standard_headers */
    bool is_header;      /* a .brh file */
    /* Goes before the name of each header that lies beside the source. */
    const char *way_to_source;
} HostInput;

/* What the C library of this compiler declares, or NULL. The answer takes about as long as the
 * kernels do, so it is asked for first and read after them. */
Filter ask_for_standard_headers(const Unit *program, Command compiler);
const Unit *read_standard_headers(Arena *arena, Filter request);

/* False, with errors, if host code holds C++. */
bool check_host_is_c(Arena *arena, Diagnostics *diagnostics, const Unit *unit);

/* Finds and checks the host forms. The program may be faulty. */
Host *rewrite_host(Arena *arena, Diagnostics *diagnostics, HostInput input);

/* For these the program must be free of errors. */

/* Adds the kernels' code and then the edited text. */
void print_translation(Host *host, const Text *kernel_code, Text *output);
/* Adds a header for C and C++ callers: of a .brh file its edited text, and of any other the kernels
 * that it exports and their types. It reports a type that no header can hold. */
void print_header(Host *host, Text *output);

#endif
