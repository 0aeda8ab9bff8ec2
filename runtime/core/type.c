#include "core/type.h"

#include <stdint.h>
#include <stdio.h>

/* Each one's name, how it is stored, and the stored value that stands for 1. */
#define SCALARS(X)                                                                                 \
    X(BRT_BOOL, "bool", uint8_t, 1)                                                                \
    X(BRT_CHAR, "char", int8_t, 1)                                                                 \
    X(BRT_UCHAR, "uchar", uint8_t, 1)                                                              \
    X(BRT_SHORT, "short", int16_t, 1)                                                              \
    X(BRT_USHORT, "ushort", uint16_t, 1)                                                           \
    X(BRT_INT, "int", int32_t, 1)                                                                  \
    X(BRT_UINT, "uint", uint32_t, 1)                                                               \
    X(BRT_LONG, "long", int64_t, 1)                                                                \
    X(BRT_ULONG, "ulong", uint64_t, 1)                                                             \
    X(BRT_FIXED, "fixed", uint8_t, UINT8_MAX)                                                      \
    X(BRT_SHORTFIXED, "shortfixed", uint16_t, UINT16_MAX)                                          \
    X(BRT_FLOAT, "float", float, 1)                                                                \
    X(BRT_DOUBLE, "double", double, 1)

size_t brt_scalar_size(brt_scalar scalar)
{
#define SIZE(code, name, Lane, unit) [code] = sizeof(Lane),
    static const size_t sizes[] = {SCALARS(SIZE)};
    return sizes[scalar];
}

size_t brt_lane_count(brt_type type)
{
    return type.size / brt_scalar_size(type.scalar);
}

long double brt_lane_value(brt_scalar scalar, const void *lanes, size_t index)
{
#define LOAD(code, name, Lane, unit)                                                               \
    case code:                                                                                     \
        return (long double)((const Lane *)lanes)[index] / (unit);
    switch (scalar) {
        SCALARS(LOAD)
    default:
        return 0;
    }
}

brt_label brt_type_label(brt_type type)
{
#define NAME(code, name, Lane, unit) [code] = (name),
    static const char *const names[] = {SCALARS(NAME)};
    brt_label label;
    if (type.scalar == BRT_STRUCT)
        snprintf(label.text, sizeof label.text, "a struct of %u bytes", type.size);
    else if (type.size == brt_scalar_size(type.scalar))
        snprintf(label.text, sizeof label.text, "%s", names[type.scalar]);
    else
        snprintf(label.text, sizeof label.text, "%s%zu", names[type.scalar], brt_lane_count(type));
    return label;
}
