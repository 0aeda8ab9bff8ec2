/* The floats in an index that would lead to a wrong element if they passed 2^24, where floats skip
 * whole numbers. Not every large float does: a position in metres may be divided by a cell's size.
 */
#ifndef BRCC_PASSES_SUSPECTS_H
#define BRCC_PASSES_SUSPECTS_H

#include "ir/builder.h"

typedef enum Suspicion {
    SUSPECT_INDEX,    /* the index of one dimension; harmless beyond the stream's extents */
    SUSPECT_ORDINAL,  /* split into a row and a column; harmless beyond the stream's count */
    SUSPECT_POSITION, /* steps by one with a position, and is then scaled, wrapped or reduced */
} Suspicion;

typedef struct Suspect {
    const Instr *value;
    Suspicion suspicion;
} Suspect;

typedef LIST(Suspect) Suspects;

/* `element` is the flat index of a gather or scatter, after find_whole_numbers. */
Suspects find_suspects(const Kernel *kernel, const Instr *element);
/* The i32 beyond which a suspect is harmless, unsigned. */
Instr *suspect_limit(Builder *builder, Suspicion suspicion, int slot);

#endif
