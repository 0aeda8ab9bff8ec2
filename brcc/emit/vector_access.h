/* How a SIMD form moves its lanes from and to memory: the support code has a function for each way
 * that elements can lie, and these choose among them. */
#ifndef BRCC_EMIT_VECTOR_ACCESS_H
#define BRCC_EMIT_VECTOR_ACCESS_H

#include "print/printer.h"

/* The elements of one vector's lanes, which lie `stride` elements apart. */
typedef struct Spacing {
    const char *address; /* of the first lane's */
    int size, stride;
} Spacing;

/* Of an INPUT or an OUTPUT, or of an access whose index is a RUN. */
Spacing spacing_of(Printer *printer, const Instr *access, int copy);
/* The lanes of a RUN, as flat indices. */
const char *run_indices(Printer *printer, const Instr *run, int copy);

/* vector_loads.c: an INPUT, a GATHER or a REREAD. NULL if it has no quicker way than by its
 * indices.
 */
const char *load_vector(Printer *printer, const Instr *load, int copy);
const char *load_spaced(Printer *printer, Spacing from, Leaf leaf);
/* The memory that each gather ACROSS rows reads ahead into. */
void print_row_buffers(Printer *printer);
void lend_row_buffers(Printer *printer, Borrower *borrower, const Instr *gather);

/* vector_stores.c: stores that together fill their elements are made at once, by the last of them.
 * This gives by id that last one, or NULL for a store that is alone. */
const Instr **find_store_groups(const Kernel *kernel);
/* For an OUTPUT, or a SCATTER to a RUN. */
void print_vector_store(Printer *printer, const Instr *const *groups, const Instr *store, int copy);
/* Whether the store can bypass the cache. */
bool may_stream(const Kernel *kernel, const Instr *const *groups, const Instr *store);

#endif
