/* No branch depends on a count, since it would be mispredicted: whole shelves are copied, and the
 * next one overwrites what was not pushed. */
#include "cpu/pack.h"

#include <stdint.h>
#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

enum { MOVE_BYTES = 16 };

static inline __attribute__((always_inline)) char *
pack_in_moves(char *target, const brt_shelves *self, size_t first, size_t moves)
{
    const brt_shelves own = *self; /* which the stores cannot alias */
    const char *element = own.elements + first * own.size;
    for (size_t i = first; i < own.count; i++, element += own.size) {
        uint32_t count;
        memcpy(&count, element + own.shelf.count_offset, sizeof count);
        if (count > (uint32_t)own.shelf.capacity)
            return NULL;
        for (size_t at = 0; at < moves * MOVE_BYTES; at += MOVE_BYTES)
            memcpy(target + at, element + own.shelf.offset + at, MOVE_BYTES);
        target += count * own.pushed_size;
    }
    return target;
}

static char *pack_from(char *target, const brt_shelves *self, size_t first)
{
    size_t moves = brt_divide_up((size_t)self->shelf.capacity * self->pushed_size, MOVE_BYTES);
    return moves == 1   ? pack_in_moves(target, self, first, 1)
           : moves == 2 ? pack_in_moves(target, self, first, 2)
                        : pack_in_moves(target, self, first, moves);
}

#ifdef __x86_64__
/* For elements of a count and one word, four at a time. Entry i of the table lists the bits of i.
 */
__attribute__((target("avx2,popcnt"))) static char *pack_words(char *target,
                                                               const brt_shelves *self)
{
    static const _Alignas(16) int32_t pushers[16][4] = {
        {0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
        {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    const float *words = (const float *)self->elements;
    size_t whole = self->count / 4;
    __m128i seen = _mm_setzero_si128();
#pragma GCC unroll 4
    for (size_t i = 0; i < whole; i++, words += 8) {
        __m128 low = _mm_loadu_ps(words), high = _mm_loadu_ps(words + 4);
        __m128i counts = _mm_castps_si128(_mm_shuffle_ps(low, high, _MM_SHUFFLE(2, 0, 2, 0)));
        __m128 values = _mm_shuffle_ps(low, high, _MM_SHUFFLE(3, 1, 3, 1));
        unsigned mask = (unsigned)_mm_movemask_ps(_mm_castsi128_ps(_mm_slli_epi32(counts, 31)));
        _mm_storeu_ps((float *)target, _mm_permutevar_ps(values, *(const __m128i *)pushers[mask]));
        target += (size_t)__builtin_popcount(mask) * sizeof *words;
        seen = _mm_or_si128(seen, counts);
    }
    return _mm_testz_si128(seen, _mm_set1_epi32(~1)) ? pack_from(target, self, 4 * whole) : NULL;
}
#endif

char *brt_pack(char *target, const brt_shelves *self, brt_isa isa)
{
#ifdef __x86_64__
    if (isa >= BRT_ISA_AVX2 && self->size == 8 && self->pushed_size == 4)
        return pack_words(target, self);
#endif
    (void)isa;
    return pack_from(target, self, 0);
}
