/* The compiler proper: one Brook file to C. */
#ifndef BRCC_DRIVER_TRANSLATE_H
#define BRCC_DRIVER_TRANSLATE_H

#include "driver/installation.h"
#include "driver/options.h"

/* Where the results are added. `opencl` may be NULL. */
typedef struct Translation {
    Text *c, *opencl;
    StringList *dependencies;
} Translation;

/* False for a faulty program. Diagnostics are printed either way. */
bool translate(Arena *arena, const Options *options, Installation installation, const char *path,
               Translation translation);

#endif
