/* A temporary folder that remembers what was put in it. */
#ifndef BRCC_SOURCE_SCRATCH_H
#define BRCC_SOURCE_SCRATCH_H

#include "source/command.h"

typedef struct Scratch {
    Arena *arena;
    const char *folder;
    StringList paths;
} Scratch;

/* Says why if it fails. */
bool scratch_open(Arena *arena, Scratch *scratch);
/* The path for a relative name without "..", whose folders are made. */
const char *scratch_path(Scratch *scratch, const char *name);
void scratch_remove(const Scratch *scratch);

#endif
