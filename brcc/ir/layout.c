#include "ir/layout.h"

#include <string.h>

#define VECTOR(of, name, bytes, width)                                                             \
    {                                                                                              \
        name, NULL, (bytes) * (width), width,                                                      \
            (const Leaf[]){{of, 0}, {of, bytes}, {of, 2 * (bytes)}, {of, 3 * (bytes)}},            \
    }
#define VECTORS(of, name, bytes)                                                                   \
    [of] = {VECTOR(of, name, bytes, 1), VECTOR(of, name "2", bytes, 2),                            \
            VECTOR(of, name "3", bytes, 3), VECTOR(of, name "4", bytes, 4)}

static const Layout vectors[SCALAR_COUNT][MAX_WIDTH] = {
    VECTORS(SCALAR_BOOL, "bool", 1),
    VECTORS(SCALAR_CHAR, "char", 1),
    VECTORS(SCALAR_UCHAR, "uchar", 1),
    VECTORS(SCALAR_SHORT, "short", 2),
    VECTORS(SCALAR_USHORT, "ushort", 2),
    VECTORS(SCALAR_FIXED, "fixed", 1),
    VECTORS(SCALAR_SHORTFIXED, "shortfixed", 2),
    VECTORS(SCALAR_INT, "int", 4),
    VECTORS(SCALAR_UINT, "uint", 4),
    VECTORS(SCALAR_LONG, "long", 8),
    VECTORS(SCALAR_ULONG, "ulong", 8),
    VECTORS(SCALAR_LITERAL, "literal", 8),
    VECTORS(SCALAR_FLOAT, "float", 4),
    VECTORS(SCALAR_DOUBLE, "double", 8),
};

const Layout *vector_layout(Scalar scalar, int width)
{
    return &vectors[scalar][width - 1];
}

const Layout *scalar_layout(Scalar scalar)
{
    return vector_layout(scalar, 1);
}

const Layout *struct_layout(Arena *arena, const char *name, const char *letters)
{
    Layout *layout = NEW(arena, Layout);
    size_t length = strlen(letters);
    Leaf *leaves = NEW_ARRAY(arena, Leaf, length);
    *layout = (Layout){.name = name, .letters = letters, .leaf = leaves};
    for (size_t at = 0; at < length;) {
        bool pads = letters[at] == '.';
        Scalar scalar = pads ? padding_scalar(layout->size) : 0;
        while (!pads && scalar_letter(scalar) != letters[at])
            if (++scalar == SCALAR_COUNT)
                return NULL;
        leaves[layout->leaves++] = (Leaf){scalar, layout->size};
        layout->size += scalar_size(scalar);
        at += pads ? (size_t)scalar_size(scalar) : 1;
    }
    return layout;
}

bool same_layout(const Layout *a, const Layout *b)
{
    return a == b || (a->letters && b->letters && strcmp(a->name, b->name) == 0 &&
                      strcmp(a->letters, b->letters) == 0);
}
