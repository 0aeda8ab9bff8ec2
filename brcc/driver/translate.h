/* The compiler proper: one Brook file to C. */
#ifndef BRCC_DRIVER_TRANSLATE_H
#define BRCC_DRIVER_TRANSLATE_H

#include "driver/installation.h"
#include "driver/options.h"
#include "source/diagnostics.h"

/* Where the results are added. `c` is NULL for a .brh file; the other texts may be too. */
typedef struct Translation {
    Text *c, *header, *opencl;
    StringList *dependencies;
    Text *manifest;
    const char *path, *header_path; /* of the chief output and the header, if they become files */
} Translation;

typedef struct Verdict {
    bool has_succeeded;
    DiagnosticList diagnostics; /* for the caller to show, either way */
} Verdict;

Verdict translate(Arena *arena, const Options *options, Installation installation, const char *path,
                  Translation translation);

#endif
