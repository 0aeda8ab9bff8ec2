/* Looking at a stream's elements on the host. */
#include "calls/calls.h"

#include <limits.h>
#include <stdint.h>
#include <stdlib.h>

void *brt_host_copy(brt_stream stream, brt_error *error)
{
    size_t bytes = brt_volume(stream->box.extent) * stream->storage->type.size;
    void *elements = malloc(brt_max(bytes, 1));
    if (!elements) {
        brt_describe(error, "cannot allocate %zu bytes", bytes);
        return NULL;
    }
    if (brt_stream_download(stream, elements, error))
        return elements;
    free(elements);
    return NULL;
}

#define SCALARS(X)                                                                                 \
    X(BRT_BOOL, uint8_t, 1)                                                                        \
    X(BRT_CHAR, int8_t, 1)                                                                         \
    X(BRT_UCHAR, uint8_t, 1)                                                                       \
    X(BRT_SHORT, int16_t, 1)                                                                       \
    X(BRT_USHORT, uint16_t, 1)                                                                     \
    X(BRT_INT, int32_t, 1)                                                                         \
    X(BRT_UINT, uint32_t, 1)                                                                       \
    X(BRT_LONG, int64_t, 1)                                                                        \
    X(BRT_ULONG, uint64_t, 1)                                                                      \
    X(BRT_FIXED, uint8_t, UCHAR_MAX)                                                               \
    X(BRT_SHORTFIXED, uint16_t, USHRT_MAX)                                                         \
    X(BRT_FLOAT, float, 1)                                                                         \
    X(BRT_DOUBLE, double, 1)

size_t brt_scalar_size(brt_scalar scalar)
{
#define SIZE(name, Lane, unit) [name] = sizeof(Lane),
    static const size_t sizes[] = {SCALARS(SIZE)};
    return sizes[scalar];
}

size_t brt_lane_count(brt_type type)
{
    return type.size / brt_scalar_size(type.scalar);
}

long double brt_lane_value(brt_scalar scalar, const void *lanes, size_t index)
{
#define LOAD(name, Lane, unit)                                                                     \
    case name:                                                                                     \
        return (long double)((const Lane *)lanes)[index] / (unit);
    switch (scalar) {
        SCALARS(LOAD)
    default:
        return 0;
    }
}
