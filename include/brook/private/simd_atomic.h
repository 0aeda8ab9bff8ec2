/* Part of simd_template.h: the operations of atomic.h, one lane after another. */

#define BRT_EACH_ATOMIC(operation, is_shared, ...)                                                 \
    for (int lane = 0; lane < BRT_LANES; lane++)                                                   \
        old.lanes[lane] = operation(base, size, offset, is_shared, index[lane], __VA_ARGS__);

/* The two loops keep the test of `is_shared` out of each lane. */
#define BRT_ATOMIC_LANES(name, type, ...)                                                          \
    {                                                                                              \
        union {                                                                                    \
            V(type) vector;                                                                        \
            brt_##type lanes[BRT_LANES];                                                           \
        } old;                                                                                     \
        if (is_shared) {                                                                           \
            BRT_EACH_ATOMIC(brt_atomic_##name##_##type, 1, __VA_ARGS__)                            \
        } else {                                                                                   \
            BRT_EACH_ATOMIC(brt_atomic_##name##_##type, 0, __VA_ARGS__)                            \
        }                                                                                          \
        return old.vector;                                                                         \
    }

#define BRT_ATOMIC_HEAD(name, type, ...)                                                           \
    BRT_VECTOR V(type) V(atomic_##name##_##type)(char *base, brt_size_t size, brt_size_t offset,   \
                                                 brt_bool is_shared, vi32 index, __VA_ARGS__)

#define BRT_VECTOR_ATOMIC(name, type)                                                              \
    BRT_ATOMIC_HEAD(name, type, V(type) value, vbool mask)                                         \
    BRT_ATOMIC_LANES(name, type, value[lane], (brt_bool)mask[lane])

#define BRT_VECTOR_REPLACE(type)                                                                   \
    BRT_ATOMIC_HEAD(replace, type, V(type) value, vbool mask, V(type) expected)                    \
    BRT_ATOMIC_LANES(replace, type, value[lane], (brt_bool)mask[lane], expected[lane])

BRT_VECTOR_ATOMIC(add, i32)
BRT_VECTOR_ATOMIC(smin, i32)
BRT_VECTOR_ATOMIC(smax, i32)
BRT_VECTOR_ATOMIC(umin, i32)
BRT_VECTOR_ATOMIC(umax, i32)
BRT_VECTOR_ATOMIC(exchange, i32)
BRT_VECTOR_REPLACE(i32)

BRT_VECTOR_ATOMIC(add, f32)
BRT_VECTOR_ATOMIC(min, f32)
BRT_VECTOR_ATOMIC(max, f32)
BRT_VECTOR_ATOMIC(exchange, f32)
BRT_VECTOR_REPLACE(f32)
