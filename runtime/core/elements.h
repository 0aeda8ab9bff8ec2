/* Moving elements of any size in host memory, with loops of their own for the common sizes. */
#ifndef BROOK_CORE_ELEMENTS_H
#define BROOK_CORE_ELEMENTS_H

#include "core/record.h"

#include <string.h>

/* target[i] = source[(first + i) * ratio] */
void brt_resample(char *target, const char *source, size_t first, brt_ratio, size_t count,
                  size_t size);

static inline void brt_repeat(char *target, const char *element, size_t count, size_t size)
{
    brt_resample(target, element, 0, (brt_ratio){0, 1}, count, size);
}

/* Repeats the last of `count` elements up to a whole gang. Spare lanes so compute what a real one
 * does, and meet no slow or endless case of their own. */
void brt_pad(char *elements, size_t count, size_t gang, size_t size);

/* A padded copy of elements that fill no whole gangs. Returns `staging`. */
static inline char *brt_stage(char *staging, const char *source, size_t count, size_t gang,
                              size_t size)
{
    memcpy(staging, source, count * size);
    brt_pad(staging, count, gang, size);
    return staging;
}

/* Deals the pairs of each row to `earlier` and `later`, leaving out the last of an odd length. */
void brt_split_pairs(char *earlier, char *later, const char *source, size_t rows, size_t length,
                     size_t size);

/* target[x][y] = source[y][x], for a source of `height` rows of `width`. Pitches count bytes. */
void brt_transpose(char *target, size_t target_pitch, const char *source, size_t source_pitch,
                   size_t height, size_t width, size_t size);

/* The position of the element that comes `index` places after a box's corner. */
static inline void brt_position_of(size_t position[BRT_RANK], size_t index,
                                   const size_t extent[BRT_RANK])
{
    for (int d = 0; d < BRT_RANK; d++) {
        bool carries = index >= extent[d];
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): nothing that is launched is empty */
        position[d] = carries ? index % extent[d] : index;
        index = carries ? index / extent[d] : 0;
    }
}

/* Moves a position along its row, and from the end of that to the start of the next. */
static inline void brt_step(size_t position[BRT_RANK], size_t count, const size_t extent[BRT_RANK])
{
    position[0] += count;
    for (int d = 0; d < BRT_RANK - 1 && position[d] == extent[d]; d++) {
        position[d] = 0;
        position[d + 1]++;
    }
}

#endif
