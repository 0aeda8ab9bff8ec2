/* Each loop is written once for any size, then inlined for the common ones, where a memcpy becomes
 * a single move. */
#include "core/elements.h"

#include <stdint.h>
#include <string.h>

#define SIZED static inline __attribute__((always_inline)) void

#define CALL_SIZED(function, size, ...)                                                            \
    switch (size) {                                                                                \
    case 1:                                                                                        \
        function(__VA_ARGS__, 1);                                                                  \
        break;                                                                                     \
    case 2:                                                                                        \
        function(__VA_ARGS__, 2);                                                                  \
        break;                                                                                     \
    case 4:                                                                                        \
        function(__VA_ARGS__, 4);                                                                  \
        break;                                                                                     \
    case 8:                                                                                        \
        function(__VA_ARGS__, 8);                                                                  \
        break;                                                                                     \
    case 12:                                                                                       \
        function(__VA_ARGS__, 12);                                                                 \
        break;                                                                                     \
    case 16:                                                                                       \
        function(__VA_ARGS__, 16);                                                                 \
        break;                                                                                     \
    default:                                                                                       \
        function(__VA_ARGS__, size);                                                               \
    }

typedef uint32_t words __attribute__((vector_size(16)));

SIZED repeat(char *restrict target, const char *restrict element, size_t count, size_t size)
{
    size_t i = 0;
    if (size == sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, element, sizeof word);
        for (words four = {word, word, word, word}; i + 4 <= count; i += 4)
            memcpy(target + i * size, &four, sizeof four);
    }
    for (; i < count; i++)
        memcpy(target + i * size, element, size);
}

SIZED resample(char *target, const char *source, size_t first, brt_ratio ratio, size_t count,
               size_t size)
{
    if (ratio.numerator == 0) {
        repeat(target, source, count, size);
        return;
    }
    size_t stride = ratio.numerator / ratio.denominator, slip = ratio.numerator % ratio.denominator;
    size_t at = first * ratio.numerator / ratio.denominator;
    size_t remainder = first * ratio.numerator % ratio.denominator;
    for (size_t i = 0; i < count; i++) {
        memcpy(target + i * size, source + at * size, size);
        remainder += slip;
        bool carries = remainder >= ratio.denominator;
        remainder -= carries ? ratio.denominator : 0;
        at += stride + carries;
    }
}

void brt_resample(char *target, const char *source, size_t first, brt_ratio ratio, size_t count,
                  size_t size)
{
    if (ratio.numerator == ratio.denominator) {
        memcpy(target, source + first * size, count * size);
        return;
    }
    CALL_SIZED(resample, size, target, source, first, ratio, count)
}

void brt_pad(char *elements, size_t count, size_t gang, size_t size)
{
    char *end = elements + count * size;
    CALL_SIZED(repeat, size, end, end - size, brt_round_up(count, gang) - count)
}

SIZED split_row(char *earlier, char *later, const char *source, size_t pairs, size_t size)
{
    size_t i = 0;
    for (; size == sizeof(uint32_t) && i + 4 <= pairs; i += 4) {
        words a, b;
        memcpy(&a, source + 2 * i * size, sizeof a);
        memcpy(&b, source + 2 * i * size + sizeof a, sizeof b);
        words evens = {a[0], a[2], b[0], b[2]}, odds = {a[1], a[3], b[1], b[3]};
        memcpy(earlier + i * size, &evens, sizeof evens);
        memcpy(later + i * size, &odds, sizeof odds);
    }
    for (; i < pairs; i++) {
        memcpy(earlier + i * size, source + 2 * i * size, size);
        memcpy(later + i * size, source + (2 * i + 1) * size, size);
    }
}

SIZED split_rows(char *earlier, char *later, const char *source, size_t rows, size_t length,
                 size_t size)
{
    size_t pairs = length / 2;
    for (size_t row = 0; row < rows; row++)
        split_row(earlier + row * pairs * size, later + row * pairs * size,
                  source + row * length * size, pairs, size);
}

void brt_split_pairs(char *earlier, char *later, const char *source, size_t rows, size_t length,
                     size_t size)
{
    if (length % 2 == 0) { /* no pair straddles two rows */
        length *= rows;
        rows = 1;
    }
    CALL_SIZED(split_rows, size, earlier, later, source, rows, length)
}

/* Turns one element, or a square of 4-byte or 8-byte ones whose rows have 16 bytes. */
SIZED transpose_square(char *target, size_t target_pitch, const char *source, size_t source_pitch,
                       size_t side, size_t size)
{
    typedef words stored __attribute__((aligned(1), may_alias));
    if (side == 1) {
        memcpy(target, source, size);
        return;
    }
    words a = *(const stored *)source, b = *(const stored *)(source + source_pitch);
    if (side == 4) {
        words c = *(const stored *)(source + 2 * source_pitch);
        words d = *(const stored *)(source + 3 * source_pitch);
        words upper = {a[2], b[2], a[3], b[3]}, lower = {c[2], d[2], c[3], d[3]};
        a = (words){a[0], b[0], a[1], b[1]};
        b = (words){c[0], d[0], c[1], d[1]};
        *(stored *)(target + 2 * target_pitch) = (words){upper[0], upper[1], lower[0], lower[1]};
        *(stored *)(target + 3 * target_pitch) = (words){upper[2], upper[3], lower[2], lower[3]};
    }
    *(stored *)target = (words){a[0], a[1], b[0], b[1]};
    *(stored *)(target + target_pitch) = (words){a[2], a[3], b[2], b[3]};
}

/* It works through the shorter dimension first, and so through the long matrix only once. In each
 * dimension the last square may overlap the one before it. */
SIZED transpose_squares(char *target, size_t target_pitch, const char *source, size_t source_pitch,
                        size_t height, size_t width, size_t side, size_t size)
{
    bool goes_down = height < width;
    size_t strips = goes_down ? width : height, last = (goes_down ? height : width) - side;
    size_t target_step = goes_down ? size : target_pitch;
    size_t source_step = goes_down ? source_pitch : size;
    for (size_t done = 0; done < strips; done += side) {
        size_t strip = brt_min(done, strips - side);
        char *to = target + strip * (goes_down ? target_pitch : size);
        const char *from = source + strip * (goes_down ? size : source_pitch);
        for (size_t at = 0; at < last; at += side)
            transpose_square(to + at * target_step, target_pitch, from + at * source_step,
                             source_pitch, side, size);
        transpose_square(to + last * target_step, target_pitch, from + last * source_step,
                         source_pitch, side, size);
    }
}

SIZED transpose(char *target, size_t target_pitch, const char *source, size_t source_pitch,
                size_t height, size_t width, size_t size)
{
    size_t side = size == 4 ? 4 : size == 8 ? 2 : 1;
    if (side > 1 && height >= side && width >= side)
        transpose_squares(target, target_pitch, source, source_pitch, height, width, side, size);
    else
        transpose_squares(target, target_pitch, source, source_pitch, height, width, 1, size);
}

void brt_transpose(char *target, size_t target_pitch, const char *source, size_t source_pitch,
                   size_t height, size_t width, size_t size)
{
    CALL_SIZED(transpose, size, target, target_pitch, source, source_pitch, height, width)
}
