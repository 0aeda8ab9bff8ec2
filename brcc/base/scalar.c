#include "base/scalar.h"

static const struct {
    const char *word;
    char letter;
    int size;
} scalars[SCALAR_COUNT] = {
    [SCALAR_BOOL] = {"bool", '?', 1},
    [SCALAR_CHAR] = {"char", 'b', 1},
    [SCALAR_UCHAR] = {"uchar", 'B', 1},
    [SCALAR_SHORT] = {"short", 'h', 2},
    [SCALAR_USHORT] = {"ushort", 'H', 2},
    [SCALAR_FIXED] = {"fixed", 'x', 1},
    [SCALAR_SHORTFIXED] = {"shortfixed", 'X', 2},
    [SCALAR_INT] = {"int", 'i', 4},
    [SCALAR_UINT] = {"uint", 'I', 4},
    [SCALAR_LONG] = {"long", 'l', 8},
    [SCALAR_ULONG] = {"ulong", 'L', 8},
    [SCALAR_LITERAL] = {"literal", 0, 8},
    [SCALAR_FLOAT] = {"float", 'f', 4},
    [SCALAR_DOUBLE] = {"double", 'd', 8},
};

const char *scalar_word(Scalar scalar)
{
    return scalars[scalar].word;
}

char scalar_letter(Scalar scalar)
{
    return scalars[scalar].letter;
}

int scalar_size(Scalar scalar)
{
    return scalars[scalar].size;
}

bool scalar_is_floating(Scalar scalar)
{
    return scalar_promoted(scalar) >= SCALAR_LITERAL;
}

bool scalar_is_signed(Scalar scalar)
{
    return scalar == SCALAR_CHAR || scalar == SCALAR_SHORT || scalar == SCALAR_INT ||
           scalar == SCALAR_LONG;
}

int scalar_fixed_steps(Scalar scalar)
{
    return scalar == SCALAR_FIXED ? 255 : scalar == SCALAR_SHORTFIXED ? 65535 : 0;
}

Scalar scalar_promoted(Scalar scalar)
{
    if (scalar_fixed_steps(scalar))
        return SCALAR_FLOAT;
    return scalar < SCALAR_INT ? SCALAR_INT : scalar;
}

Scalar padding_scalar(int offset)
{
    return offset % 2 ? SCALAR_UCHAR : offset % 4 ? SCALAR_USHORT : SCALAR_UINT;
}
