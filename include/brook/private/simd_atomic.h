/* Part of simd_template.h: the operations of atomic.h, one lane after another. */

#define BRT_EACH_ATOMIC(operation, is_shared, is_wanted, ...)                                      \
    for (int lane = 0; lane < BRT_LANES; lane++)                                                   \
        old.lanes[lane] = operation(base, size, offset, is_shared, index[lane], value[lane],       \
                                    (brt_bool)(is_wanted)__VA_ARGS__);

/* A thread's own memory is fast enough for the tests of each lane to show, so they are saved where
 * every lane takes part. `more` is what follows the mask in a lane's call. */
#define BRT_ATOMIC_LANES(name, type, more, ...)                                                    \
    BRT_VECTOR V(type)                                                                             \
        V(atomic_##name##_##type)(char *base, brt_size_t size, brt_size_t offset,                  \
                                  brt_bool is_shared, vi32 index, V(type) value, __VA_ARGS__)      \
    {                                                                                              \
        union {                                                                                    \
            V(type) vector;                                                                        \
            brt_##type lanes[BRT_LANES];                                                           \
        } old;                                                                                     \
        if (is_shared || V(any_bool)(~mask)) {                                                     \
            BRT_EACH_ATOMIC(brt_atomic_##name##_##type, is_shared, mask[lane], more())             \
        } else {                                                                                   \
            _Pragma("GCC unroll 4") BRT_EACH_ATOMIC(brt_atomic_##name##_##type, 0, 1, more())      \
        }                                                                                          \
        return old.vector;                                                                         \
    }

#define BRT_NO_MORE()
#define BRT_EXPECTED() , expected[lane]

BRT_ATOMIC_LANES(add, i32, BRT_NO_MORE, vbool mask)
BRT_ATOMIC_LANES(smin, i32, BRT_NO_MORE, vbool mask)
BRT_ATOMIC_LANES(smax, i32, BRT_NO_MORE, vbool mask)
BRT_ATOMIC_LANES(umin, i32, BRT_NO_MORE, vbool mask)
BRT_ATOMIC_LANES(umax, i32, BRT_NO_MORE, vbool mask)
BRT_ATOMIC_LANES(exchange, i32, BRT_NO_MORE, vbool mask)
BRT_ATOMIC_LANES(replace, i32, BRT_EXPECTED, vbool mask, vi32 expected)

BRT_ATOMIC_LANES(add, f32, BRT_NO_MORE, vbool mask)
BRT_ATOMIC_LANES(min, f32, BRT_NO_MORE, vbool mask)
BRT_ATOMIC_LANES(max, f32, BRT_NO_MORE, vbool mask)
BRT_ATOMIC_LANES(exchange, f32, BRT_NO_MORE, vbool mask)
BRT_ATOMIC_LANES(replace, f32, BRT_EXPECTED, vbool mask, vf32 expected)
