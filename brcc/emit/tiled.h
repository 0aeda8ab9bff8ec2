/* The IR of everything that runs a kernel in tiles on the CPU. */
#ifndef BRCC_EMIT_TILED_H
#define BRCC_EMIT_TILED_H

#include "emit/forms.h"

typedef struct CompiledNest {
    CompiledKernel before;                            /* without forms if there is none */
    const Kernel *routines[ISA_COUNT][ROUTINE_COUNT]; /* NULL for what is not packed */
} CompiledNest;

struct CompiledTiles {
    TileShape shapes[ISA_COUNT];
    CompiledNest *nests;
    CompiledKernel after;
};

const char *routine_name(Routine routine);

#endif
