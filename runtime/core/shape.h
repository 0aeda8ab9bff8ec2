/* Arithmetic on shapes. Inside the runtime every shape has four dimensions, x first, and those
 * beyond its rank have extent 1. */
#ifndef BROOK_CORE_SHAPE_H
#define BROOK_CORE_SHAPE_H

#include <brook/brook.h>
#include <stdbool.h>
#include <stddef.h>

enum { BRT_RANK = 4 };

typedef struct brt_box {
    size_t origin[BRT_RANK];
    size_t extent[BRT_RANK];
} brt_box;

/* A short text, returned by value so that it can stand among the arguments of a message. */
typedef struct brt_label {
    char text[96];
} brt_label;

/* As a program writes it: "<3,4>". */
brt_label brt_shape_label(int rank, const size_t extent[BRT_RANK]);

bool brt_boxes_overlap(const brt_box *, const brt_box *);

static inline size_t brt_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t brt_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t brt_divide_up(size_t value, size_t divisor)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): nothing that is launched is empty */
    return (value + divisor - 1) / divisor;
}

static inline size_t brt_round_up(size_t value, size_t power_of_two)
{
    return (value + power_of_two - 1) & ~(power_of_two - 1);
}

static inline size_t brt_volume(const size_t extent[BRT_RANK])
{
    return extent[0] * extent[1] * extent[2] * extent[3];
}

static inline bool brt_same(const size_t a[BRT_RANK], const size_t b[BRT_RANK])
{
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2] && a[3] == b[3];
}

static inline size_t brt_offset(const size_t position[BRT_RANK], const size_t pitch[BRT_RANK])
{
    return position[0] + position[1] * pitch[1] + position[2] * pitch[2] + position[3] * pitch[3];
}

static inline void brt_dense_pitches(size_t pitch[BRT_RANK], const size_t extent[BRT_RANK])
{
    pitch[0] = 1;
    for (int d = 1; d < BRT_RANK; d++)
        pitch[d] = pitch[d - 1] * extent[d - 1];
}

/* The elements from a box's first corner to its last, both included. It must not be empty. */
static inline size_t brt_reach(const size_t extent[BRT_RANK], const size_t pitch[BRT_RANK])
{
    size_t last[BRT_RANK] = {extent[0] - 1, extent[1] - 1, extent[2] - 1, extent[3] - 1};
    return brt_offset(last, pitch) + 1;
}

static inline bool brt_is_dense(const size_t extent[BRT_RANK], const size_t pitch[BRT_RANK])
{
    return brt_reach(extent, pitch) == brt_volume(extent);
}

#endif
