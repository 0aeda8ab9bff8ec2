/* A temporary folder. No interrupt ends brcc while one exists. */
#ifndef BRCC_SOURCE_SCRATCH_H
#define BRCC_SOURCE_SCRATCH_H

#include "base/arena.h"

/* Returns its path, or NULL after saying why not. */
const char *scratch_open(Arena *arena);
/* The path for a relative name without "..", whose folders are made. */
const char *scratch_path(Arena *arena, const char *folder, const char *name);
/* With all that it holds. */
void scratch_remove(const char *folder);

#endif
