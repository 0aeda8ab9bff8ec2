/* Private: the atomics of the IR, for one element. Only generated code and the runtime may use it.
 *
 * A leaf is found as in scalar.h. Memory that no other thread shares needs no locked instruction.
 */
#ifndef BROOK_PRIVATE_ATOMIC_H
#define BROOK_PRIVATE_ATOMIC_H

#include <brook/private/scalar.h>
#include <brook/private/tally.h>

BRT_SUPPORT_BEGIN

/* What a leaf of each format takes in memory. */
#define BRT_WORD(format, stored) typedef stored brt_word_##format __attribute__((__may_alias__));
BRT_WORD(i8, signed char)
BRT_WORD(u8, unsigned char)
BRT_WORD(i16, short)
BRT_WORD(u16, unsigned short)
BRT_WORD(i32, brt_i32)
BRT_WORD(f32, brt_i32)
BRT_WORD(i64, brt_i64)
BRT_WORD(f64, brt_i64)

#define BRT_BITS_i32(a) (a)
#define BRT_BITS_i64(a) (a)
#define BRT_BITS_f32(a) brt_bits_f32_i32(a)
#define BRT_BITS_f64(a) brt_bits_f64_i64(a)

/* `next` is what the leaf becomes if it holds `a`. `counts` says that it is the integer sum. */
#define BRT_ATOMIC(name, format, type, next, counts, ...)                                          \
    BRT_INLINE brt_##type brt_atomic_##name##_##format(char *base, brt_size_t size,                \
                                                       brt_size_t offset, brt_sharing sharing,     \
                                                       brt_i32 index, brt_##type b, __VA_ARGS__)   \
    {                                                                                              \
        if (!is_wanted)                                                                            \
            return 0;                                                                              \
        brt_word_##format *leaf = (brt_word_##format *)(void *)(base + index * size + offset);     \
        if ((counts) && sharing.is_shared)                                                         \
            return (brt_##type)__atomic_fetch_add(leaf, (brt_word_##format)b, __ATOMIC_RELAXED);   \
        brt_word_##format seen =                                                                   \
            sharing.is_shared ? __atomic_load_n(leaf, __ATOMIC_RELAXED) : *leaf;                   \
        for (;;) {                                                                                 \
            brt_##type a = brt_load_##format((const char *)&seen, 0, 0, 0);                        \
            brt_word_##format bits = (brt_word_##format)BRT_BITS_##type(next);                     \
            if (!sharing.is_shared)                                                                \
                *leaf = bits;                                                                      \
            if (!sharing.is_shared || bits == seen ||                                              \
                __atomic_compare_exchange_n(leaf, &seen, bits, 1, __ATOMIC_RELAXED,                \
                                            __ATOMIC_RELAXED))                                     \
                return a;                                                                          \
        }                                                                                          \
    }

BRT_ATOMIC(add, i32, i32, a + b, 1, brt_bool is_wanted)
BRT_ATOMIC(and, i32, i32, (a & b), 0, brt_bool is_wanted)
BRT_ATOMIC(or, i32, i32, a | b, 0, brt_bool is_wanted)
BRT_ATOMIC(xor, i32, i32, a ^ b, 0, brt_bool is_wanted)
BRT_ATOMIC(smin, i32, i32, brt_smin_i32(a, b), 0, brt_bool is_wanted)
BRT_ATOMIC(smax, i32, i32, brt_smax_i32(a, b), 0, brt_bool is_wanted)
BRT_ATOMIC(umin, i32, i32, brt_umin_i32(a, b), 0, brt_bool is_wanted)
BRT_ATOMIC(umax, i32, i32, brt_umax_i32(a, b), 0, brt_bool is_wanted)
BRT_ATOMIC(exchange, i32, i32, b, 0, brt_bool is_wanted)

BRT_ATOMIC(rounded_add, f32, f32, a + b, 0, brt_bool is_wanted)
BRT_ATOMIC(min, f32, f32, brt_min_f32(a, b), 0, brt_bool is_wanted)
BRT_ATOMIC(max, f32, f32, brt_max_f32(a, b), 0, brt_bool is_wanted)
BRT_ATOMIC(exchange, f32, f32, b, 0, brt_bool is_wanted)

BRT_ATOMIC(add, i64, i64, a + b, 1, brt_bool is_wanted)
BRT_ATOMIC(add, f64, f64, a + b, 0, brt_bool is_wanted)

#define BRT_REPLACE(format, type)                                                                  \
    BRT_ATOMIC(replace, format, type, BRT_BITS_##type(a) == BRT_BITS_##type(expected) ? b : a, 0,  \
               brt_bool is_wanted, brt_##type expected)
BRT_FORMATS(BRT_REPLACE)

/* What rounding took from `b` when it was added to `a`. It is exact wherever it is not negligible.
 */
#define BRT_LOST(a, b) ((b) - (((a) + (b)) - (a)))
#define BRT_NEGLIGIBLE 0x1p-18f /* as a part of `b` */

BRT_INLINE void brt_mind_loss(char *leaf, brt_losses *losses, brt_f32 a, brt_f32 b)
{
    if (brt_abs_f32(BRT_LOST(a, b)) > brt_abs_f32(b) * BRT_NEGLIGIBLE)
        losses->make_up(losses, leaf, a, b);
}

BRT_INLINE brt_f32 brt_atomic_add_f32(char *base, brt_size_t size, brt_size_t offset,
                                      brt_sharing sharing, brt_i32 index, brt_f32 b,
                                      brt_bool is_wanted)
{
    if (!sharing.losses)
        return (brt_f32)brt_atomic_add_f64(base, 2 * size, 2 * offset, sharing, index, b,
                                           is_wanted);
    brt_f32 a = brt_atomic_rounded_add_f32(base, size, offset, sharing, index, b, is_wanted);
    if (is_wanted)
        brt_mind_loss(base + index * size + offset, sharing.losses, a, b);
    return a;
}

BRT_SUPPORT_END

#endif
