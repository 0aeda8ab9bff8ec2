/* Scans a tile under a plain sum. The runtime can add by itself, so the values stay in registers
 * and need no grid. */
#include "core/type.h"
#include "cpu/scan_tile.h"

#include <stdint.h>
#include <string.h>

enum { BLOCK = 128 }; /* keeps short both the runs of vectors and the runs of blocks */

#define LANES_2(first) (first), (first) + 1
#define LANES_4(first) LANES_2(first), LANES_2((first) + 2)
#define LANES_8(first) LANES_4(first), LANES_4((first) + 4)
#define LANES_16(first) LANES_8(first), LANES_8((first) + 8)

/* Moves the lanes up, and lets in the identity, which for floats is -0. Below AVX-512 it is quicker
 * to shift in zeros first. */
#define JOIN(low, high, lanes, by)                                                                 \
    __builtin_shufflevector((bits)(low), (bits)(high), LANES_##lanes((lanes) - (by)))
#define SHIFT(v, lanes, by)                                                                        \
    (vector)(sizeof(vector) == 64                                                                  \
                 ? JOIN(none, v, lanes, by)                                                        \
                 : JOIN((bits){0}, v, lanes, by) | JOIN(none, (bits){0}, lanes, by))
#define STEP(lanes, by)                                                                            \
    if ((by) < (lanes))                                                                            \
    sums += SHIFT(sums, lanes, (by) % (lanes))

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and attributes */
/* name_block returns the block's total. */
#define SUMMER(name, Number, Bits, lanes, attributes)                                              \
    static inline __attribute__((always_inline)) attributes Number name##_block(                   \
        Number *target, const Number *source, size_t count, Number before, bool is_exclusive)      \
    {                                                                                              \
        typedef Number vector __attribute__((vector_size((lanes) * sizeof(Number))));              \
        typedef Bits bits __attribute__((vector_size(sizeof(vector))));                            \
        vector none = -(vector){0}, run = none;                                                    \
        size_t i = 0;                                                                              \
        for (; i + (lanes) <= count; i += (lanes)) {                                               \
            vector sums;                                                                           \
            memcpy(&sums, source + i, sizeof sums);                                                \
            STEP(lanes, 1);                                                                        \
            STEP(lanes, 2);                                                                        \
            STEP(lanes, 4);                                                                        \
            STEP(lanes, 8);                                                                        \
            vector results = (is_exclusive ? SHIFT(sums, lanes, 1) : sums) + (before + run);       \
            memcpy(target + i, &results, sizeof results);                                          \
            run += sums[(lanes)-1];                                                                \
        }                                                                                          \
        Number total = run[0];                                                                     \
        for (; i < count; i++) {                                                                   \
            Number next = total + source[i];                                                       \
            target[i] = before + (is_exclusive ? total : next);                                    \
            total = next;                                                                          \
        }                                                                                          \
        return total;                                                                              \
    }                                                                                              \
                                                                                                   \
    static attributes void name(const brt_summing *work)                                           \
    {                                                                                              \
        Number *target = work->target, none = -(Number)0, carry = none, total = none;              \
        const Number *source = work->source;                                                       \
        size_t length = work->length;                                                              \
        if (work->carry)                                                                           \
            memcpy(&carry, work->carry, sizeof carry);                                             \
        for (size_t row = 0; row < work->rows; row++, target += length, source += length) {        \
            total = none;                                                                          \
            for (size_t at = 0; at < length; at += BLOCK) {                                        \
                size_t count = brt_min(BLOCK, length - at);                                        \
                total +=                                                                           \
                    work->is_exclusive                                                             \
                        ? name##_block(target + at, source + at, count, carry + total, true)       \
                        : name##_block(target + at, source + at, count, carry + total, false);     \
            }                                                                                      \
        }                                                                                          \
        memcpy(work->total, &total, sizeof total);                                                 \
    }

/* The summers of one instruction set, whose registers hold so many words and so many pairs. */
#define SUMMERS(isa, words, pairs, attributes)                                                     \
    SUMMER(isa##_floats, float, uint32_t, words, attributes)                                       \
    SUMMER(isa##_doubles, double, uint64_t, pairs, attributes)                                     \
    SUMMER(isa##_ints, uint32_t, uint32_t, words, attributes)                                      \
    SUMMER(isa##_longs, uint64_t, uint64_t, pairs, attributes)                                     \
    static brt_summer *const isa[] = {                                                             \
        [BRT_FLOAT] = isa##_floats, [BRT_DOUBLE] = isa##_doubles, [BRT_INT] = isa##_ints,          \
        [BRT_UINT] = isa##_ints,    [BRT_LONG] = isa##_longs,     [BRT_ULONG] = isa##_longs};
/* NOLINTEND(bugprone-macro-parentheses) */

SUMMERS(baseline, 4, 2, )
#ifdef __x86_64__
SUMMERS(avx2, 8, 4, __attribute__((target("avx2"))))
SUMMERS(avx512, 16, 8, __attribute__((target("avx512f"))))
#endif

/* The scalar form is for debuggers, so it runs the reduction itself. */
brt_summer *brt_find_summer(const brt_kernel *kernel, brt_isa isa)
{
    brt_type type = kernel->parameters[0].type;
    if (!(kernel->flags & (BRT_KERNEL_ADDS | BRT_KERNEL_COUNTS)) ||
        type.size != brt_scalar_size(type.scalar) || isa == BRT_ISA_SCALAR)
        return NULL;
#ifdef __x86_64__
    if (isa != BRT_ISA_BASELINE)
        return (isa == BRT_ISA_AVX512 ? avx512 : avx2)[type.scalar];
#endif
    return baseline[type.scalar];
}

bool brt_counts_are_small(const brt_summing *work)
{
    typedef uint32_t words __attribute__((vector_size(16), aligned(4), may_alias));
    const uint32_t *counts = work->source;
    size_t count = work->rows * work->length, i = 0;
    words seen = {0};
    for (; i + 8 <= count; i += 8)
        seen |= *(const words *)&counts[i] | *(const words *)&counts[i + 4];
    uint64_t bound = seen[0] | seen[1] | seen[2] | seen[3];
    for (; i < count; i++)
        bound |= counts[i];
    return bound * count + (work->carry ? *(const uint32_t *)work->carry : 0) <= UINT32_MAX;
}
