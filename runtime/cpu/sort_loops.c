/* Each loop is written once, and inlined into a function for each kind of key. */
#include "cpu/sort_loops.h"

#include "core/ordinal.cl"
#include "core/pool.h"

#include <string.h>

#define TEMPLATE static inline __attribute__((always_inline))

enum {
    SURVEY_STEP = 64,
    BATCH = 4, /* keys loaded ahead of the stores, which a processor may take to alias them */
};

#define FOR_EACH(k, count) _Pragma("GCC unroll 4") for (size_t k = 0; (k) < (count); (k)++)

/* What is constant in one copy of the loops. */
typedef struct kind {
    size_t size;
    uint64_t infinity;
} kind;

TEMPLATE uint64_t load_key(kind key, const char *keys, size_t i)
{
    union {
        uint8_t byte;
        uint16_t half;
        uint32_t word;
        uint64_t whole;
    } bits;
    memcpy(&bits, keys + i * key.size, key.size);
    if (key.size <= sizeof bits.half)
        return key.size == sizeof bits.half ? bits.half : bits.byte;
    return key.size == sizeof bits.word ? bits.word : bits.whole;
}

TEMPLATE uint64_t ordinal_at(kind key, const brt_pairs *pairs, size_t i)
{
    uint64_t bits = load_key(key, pairs->keys, i);
    uint64_t sign = key.infinity ? (uint64_t)1 << (8 * key.size - 1) : pairs->sign;
    return BRT_ORDINAL(bits, sign, key.infinity);
}

TEMPLATE size_t digit_at(kind key, const brt_pairs *pairs, size_t i, brt_digit digit)
{
    return (size_t)(ordinal_at(key, pairs, i) >> digit.shift) & (((size_t)1 << digit.bits) - 1);
}

TEMPLATE brt_survey survey(kind key, brt_pairs pairs, uint64_t possible)
{
    brt_survey seen = {0};
    uint64_t previous = ordinal_at(key, &pairs, 0);
    for (size_t i = 1; i < pairs.count && !(seen.is_unsorted && seen.varying == possible);)
        for (size_t end = brt_min(i + SURVEY_STEP, pairs.count); i < end; i++) {
            uint64_t ordinal = ordinal_at(key, &pairs, i);
            seen.varying |= ordinal ^ previous;
            seen.is_unsorted |= ordinal < previous;
            previous = ordinal;
        }
    return seen;
}

TEMPLATE void count(kind key, brt_pairs pairs, brt_digit digit, size_t *counts)
{
    size_t i = 0, digits[BATCH];
    for (; i + BATCH <= pairs.count; i += BATCH) {
        FOR_EACH (k, BATCH)
            digits[k] = digit_at(key, &pairs, i + k, digit);
        FOR_EACH (k, BATCH)
            counts[digits[k]]++;
    }
    for (; i < pairs.count; i++)
        counts[digit_at(key, &pairs, i, digit)]++;
}

/* No processor follows hundreds of streams of stores by itself, so each asks for its next line. */
TEMPLATE void put(char *target, size_t place, const char *source, size_t i, size_t size)
{
    if (size == 0)
        return;
    char *home = target + place * size;
    memcpy(home, source + i * size, size);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the line may lie past the array */
    __builtin_prefetch((void *)((uintptr_t)home + BRT_CACHE_LINE), 1);
}

TEMPLATE void scatter_sized(kind key, size_t value_size, brt_pairs target, brt_pairs source,
                            brt_digit digit, size_t *places)
{
    size_t i = 0, at[BATCH];
    for (; i + BATCH <= source.count; i += BATCH) {
        FOR_EACH (k, BATCH)
            at[k] = digit_at(key, &source, i + k, digit);
        FOR_EACH (k, BATCH)
            at[k] = places[at[k]]++;
        FOR_EACH (k, BATCH) {
            put(target.keys, at[k], source.keys, i + k, key.size);
            put(target.values, at[k], source.values, i + k, value_size);
        }
    }
    for (; i < source.count; i++) {
        size_t place = places[digit_at(key, &source, i, digit)]++;
        put(target.keys, place, source.keys, i, key.size);
        put(target.values, place, source.values, i, value_size);
    }
}

TEMPLATE void scatter(kind key, brt_pairs target, brt_pairs source, brt_digit digit, size_t *places)
{
    if (source.value_size == 0)
        scatter_sized(key, 0, target, source, digit, places);
    else if (source.value_size == 4)
        scatter_sized(key, 4, target, source, digit, places);
    else if (source.value_size == 8)
        scatter_sized(key, 8, target, source, digit, places);
    else
        scatter_sized(key, source.value_size, target, source, digit, places);
}

/* A key's place is the number of keys that go before it. Counting them takes no branches. */
TEMPLATE void rank(kind key, brt_pairs target, brt_pairs source)
{
    uint64_t ordinals[BRT_MOST_RANKED];
    for (size_t i = 0; i < source.count; i++)
        ordinals[i] = ordinal_at(key, &source, i);
    for (size_t i = 0; i < source.count; i++) {
        size_t place = 0;
        for (size_t other = 0; other < i; other++)
            place += ordinals[other] <= ordinals[i];
        for (size_t other = i + 1; other < source.count; other++)
            place += ordinals[other] < ordinals[i];
        put(target.keys, place, source.keys, i, key.size);
        put(target.values, place, source.values, i, source.value_size);
    }
}

TEMPLATE size_t find_tie(kind key, brt_pairs pairs, unsigned shift, size_t *first)
{
    for (size_t start = *first, end; start + 1 < pairs.count; start = end) {
        uint64_t prefix = ordinal_at(key, &pairs, start) >> shift;
        for (end = start + 1; end < pairs.count && ordinal_at(key, &pairs, end) >> shift == prefix;)
            end++;
        if (end - start > 1) {
            *first = start;
            return end - start;
        }
    }
    return 0;
}

#define DEFINE_LOOPS(name, ...)                                                                    \
    static brt_survey survey_##name(const brt_pairs *pairs, uint64_t possible)                     \
    {                                                                                              \
        return survey((kind){__VA_ARGS__}, *pairs, possible);                                      \
    }                                                                                              \
    static void count_##name(const brt_pairs *pairs, brt_digit digit, size_t *counts)              \
    {                                                                                              \
        count((kind){__VA_ARGS__}, *pairs, digit, counts);                                         \
    }                                                                                              \
    static void scatter_##name(const brt_pairs *target, const brt_pairs *source, brt_digit digit,  \
                               size_t *places)                                                     \
    {                                                                                              \
        scatter((kind){__VA_ARGS__}, *target, *source, digit, places);                             \
    }                                                                                              \
    static void rank_##name(const brt_pairs *target, const brt_pairs *source)                      \
    {                                                                                              \
        rank((kind){__VA_ARGS__}, *target, *source);                                               \
    }                                                                                              \
    static size_t find_tie_##name(const brt_pairs *pairs, unsigned shift, size_t *first)           \
    {                                                                                              \
        return find_tie((kind){__VA_ARGS__}, *pairs, shift, first);                                \
    }                                                                                              \
    static const brt_sort_loops name = {survey_##name, count_##name, scatter_##name, rank_##name,  \
                                        find_tie_##name}

DEFINE_LOOPS(chars, 1, 0);
DEFINE_LOOPS(shorts, 2, 0);
DEFINE_LOOPS(ints, 4, 0);
DEFINE_LOOPS(longs, 8, 0);
DEFINE_LOOPS(floats, 4, BRT_FLOAT_INFINITY);
DEFINE_LOOPS(doubles, 8, BRT_DOUBLE_INFINITY);

const brt_sort_loops *brt_choose_sort_loops(size_t key_size, brt_key_order order)
{
    static const brt_sort_loops *const integers[] = {&chars, &shorts, &ints, &longs};
    if (order.infinity)
        return key_size == sizeof(float) ? &floats : &doubles;
    return integers[__builtin_ctzll(key_size)];
}
