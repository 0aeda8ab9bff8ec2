/* Private: the atomics of the IR, for one element. Only generated code and the runtime may use it.
 *
 * A leaf is found as in scalar.h. Memory that no other thread shares needs no locked instruction.
 */
#ifndef BROOK_PRIVATE_ATOMIC_H
#define BROOK_PRIVATE_ATOMIC_H

#include <brook/private/scalar.h>

BRT_SUPPORT_BEGIN

typedef brt_i32 brt_word __attribute__((__may_alias__));

#define BRT_BITS_i32(a) (a)
#define BRT_BITS_f32(a) brt_bits_f32_i32(a)

/* `next` is what the leaf becomes if it holds `a`. `counts` says that it is the integer sum. */
#define BRT_ATOMIC(name, type, next, counts, ...)                                                  \
    BRT_INLINE brt_##type brt_atomic_##name##_##type(char *base, brt_size_t size,                  \
                                                     brt_size_t offset, brt_bool is_shared,        \
                                                     brt_i32 index, brt_##type b, __VA_ARGS__)     \
    {                                                                                              \
        if (!is_wanted)                                                                            \
            return 0;                                                                              \
        brt_word *leaf = (brt_word *)(void *)(base + index * size + offset);                       \
        if ((counts) && is_shared)                                                                 \
            return (brt_##type)__atomic_fetch_add(leaf, (brt_i32)b, __ATOMIC_RELAXED);             \
        brt_i32 seen = is_shared ? __atomic_load_n(leaf, __ATOMIC_RELAXED) : *leaf;                \
        for (;;) {                                                                                 \
            brt_##type a = brt_load_##type((const char *)&seen, 0, 0, 0);                          \
            brt_i32 bits = BRT_BITS_##type(next);                                                  \
            if (!is_shared)                                                                        \
                *leaf = bits;                                                                      \
            if (!is_shared || bits == seen ||                                                      \
                __atomic_compare_exchange_n(leaf, &seen, bits, 1, __ATOMIC_RELAXED,                \
                                            __ATOMIC_RELAXED))                                     \
                return a;                                                                          \
        }                                                                                          \
    }

BRT_ATOMIC(add, i32, a + b, 1, brt_bool is_wanted)
BRT_ATOMIC(smin, i32, brt_smin_i32(a, b), 0, brt_bool is_wanted)
BRT_ATOMIC(smax, i32, brt_smax_i32(a, b), 0, brt_bool is_wanted)
BRT_ATOMIC(umin, i32, brt_umin_i32(a, b), 0, brt_bool is_wanted)
BRT_ATOMIC(umax, i32, brt_umax_i32(a, b), 0, brt_bool is_wanted)
BRT_ATOMIC(exchange, i32, b, 0, brt_bool is_wanted)
BRT_ATOMIC(replace, i32, a == expected ? b : a, 0, brt_bool is_wanted, brt_i32 expected)

BRT_ATOMIC(add, f32, a + b, 0, brt_bool is_wanted)
BRT_ATOMIC(min, f32, brt_min_f32(a, b), 0, brt_bool is_wanted)
BRT_ATOMIC(max, f32, brt_max_f32(a, b), 0, brt_bool is_wanted)
BRT_ATOMIC(exchange, f32, b, 0, brt_bool is_wanted)
BRT_ATOMIC(replace, f32, seen == BRT_BITS_f32(expected) ? b : a, 0, brt_bool is_wanted,
           brt_f32 expected)

BRT_SUPPORT_END

#endif
