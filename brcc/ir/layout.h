/* How the leaves of a stream's element, or of a constant, lie in memory. */
#ifndef BRCC_IR_LAYOUT_H
#define BRCC_IR_LAYOUT_H

#include "base/arena.h"
#include "base/scalar.h"

/* Padding is made of leaves too, so they have no gaps between them. */
typedef struct Layout {
    const char *name; /* as the program spells it */
    /* Of a struct or an array: a scalar_letter for each leaf, and a '.' for each byte of padding.
     * NULL for a scalar or a vector. */
    const char *letters;
    int size, leaves;
    const Leaf *leaf;
} Layout;

const Layout *vector_layout(Scalar scalar, int width);
const Layout *scalar_layout(Scalar scalar);
/* NULL if one of the letters is none. */
const Layout *struct_layout(Arena *arena, const char *name, const char *letters);
bool same_layout(const Layout *a, const Layout *b);

#endif
