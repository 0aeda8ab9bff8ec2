/* Where Brook's headers and library are. */
#ifndef BRCC_DRIVER_INSTALLATION_H
#define BRCC_DRIVER_INSTALLATION_H

#include "base/arena.h"

typedef struct Installation {
    const char *include_folder, *library_folder;
} Installation;

/* Looks around the running brcc, in a build tree or under a prefix that may have been moved, and
 * falls back on the configured folders. */
Installation find_installation(Arena *arena);

#endif
