/* Part of simd_template.h: the operations of atomic.h, one lane after another. */

#define BRT_AS_LANES(type)                                                                         \
    union {                                                                                        \
        V(type) vector;                                                                            \
        brt_##type lanes[BRT_LANES];                                                               \
    }

#define BRT_LANE_ATOMIC(operation, sharing, ...)                                                   \
    old.lanes[lane] = operation(base, size, offset, sharing, indices.lanes[lane],                  \
                                values.lanes[lane], 1 __VA_ARGS__)

/* A thread's own memory is fast enough for the tests of each lane to show, so they are saved where
 * every lane takes part. `more` is what follows the mask in a lane's call. */
#define BRT_ATOMIC_LANES(name, format, type, more, ...)                                            \
    BRT_VECTOR V(type)                                                                             \
        V(atomic_##name##_##format)(char *base, brt_size_t size, brt_size_t offset,                \
                                    brt_sharing sharing, vi32 index, V(type) value, __VA_ARGS__)   \
    {                                                                                              \
        BRT_AS_LANES(type) old = {V(splat_##type)(0)}, values = {value};                           \
        BRT_AS_LANES(i32) indices = {index};                                                       \
        if (sharing.is_shared || V(any_bool)(~mask)) {                                             \
            BRT_FOR_EACH_SET(lane, mask)                                                           \
            BRT_LANE_ATOMIC(brt_atomic_##name##_##format, sharing, more(type));                    \
        } else {                                                                                   \
            _Pragma("GCC unroll 4") for (int lane = 0; lane < BRT_LANES; lane++)                   \
                BRT_LANE_ATOMIC(brt_atomic_##name##_##format, (brt_sharing){0}, more(type));       \
        }                                                                                          \
        return old.vector;                                                                         \
    }

#define BRT_NO_MORE(type)
#define BRT_EXPECTED(type) , brt_load_##type((const char *)&expected, sizeof(brt_##type), 0, lane)
#define BRT_REPLACE_LANES(format, type)                                                            \
    BRT_ATOMIC_LANES(replace, format, type, BRT_EXPECTED, vbool mask, V(type) expected)

BRT_ATOMIC_LANES(add, i32, i32, BRT_NO_MORE, vbool mask)
BRT_ATOMIC_LANES(and, i32, i32, BRT_NO_MORE, vbool mask)
BRT_ATOMIC_LANES(or, i32, i32, BRT_NO_MORE, vbool mask)
BRT_ATOMIC_LANES(xor, i32, i32, BRT_NO_MORE, vbool mask)
BRT_ATOMIC_LANES(smin, i32, i32, BRT_NO_MORE, vbool mask)
BRT_ATOMIC_LANES(smax, i32, i32, BRT_NO_MORE, vbool mask)
BRT_ATOMIC_LANES(umin, i32, i32, BRT_NO_MORE, vbool mask)
BRT_ATOMIC_LANES(umax, i32, i32, BRT_NO_MORE, vbool mask)
BRT_ATOMIC_LANES(exchange, i32, i32, BRT_NO_MORE, vbool mask)

BRT_ATOMIC_LANES(rounded_add, f32, f32, BRT_NO_MORE, vbool mask)
BRT_ATOMIC_LANES(min, f32, f32, BRT_NO_MORE, vbool mask)
BRT_ATOMIC_LANES(max, f32, f32, BRT_NO_MORE, vbool mask)
BRT_ATOMIC_LANES(exchange, f32, f32, BRT_NO_MORE, vbool mask)

BRT_ATOMIC_LANES(add, i64, i64, BRT_NO_MORE, vbool mask)
BRT_ATOMIC_LANES(add, f64, f64, BRT_NO_MORE, vbool mask)

BRT_FORMATS(BRT_REPLACE_LANES)

BRT_OUTLINED void V(mind_losses)(char *first, brt_size_t size, brt_losses *losses, vi32 index,
                                 vf32 old, vf32 value, vbool mask)
{
    BRT_FOR_EACH_SET(lane, mask)
    losses->make_up(losses, first + index[lane] * size, old[lane], value[lane]);
}

/* The three steps of brt_atomic_add_f32. A locked instruction waits for its own miss alone. */
#define BRT_SUM_OPERANDS                                                                           \
    char *base, brt_size_t size, brt_size_t offset, brt_sharing sharing, vi32 index, vf32 value,   \
        vbool mask

BRT_VECTOR void V(start_sum_f32)(BRT_SUM_OPERANDS)
{
    (void)value;
    index &= mask;
    for (int lane = 0; sharing.is_shared && lane < BRT_LANES; lane++)
        __builtin_prefetch(base + index[lane] * size + offset, 1);
}

BRT_VECTOR vf32 V(sum_f32)(BRT_SUM_OPERANDS)
{
    if (sharing.losses)
        return V(atomic_rounded_add_f32)(base, size, offset, sharing, index, value, mask);
    vf64 wide = V(ftof_f32_f64)(value);
    (void)V(atomic_add_f64)(base, 2 * size, 2 * offset, (brt_sharing){0}, index, wide, mask);
    return value; /* nobody reads a tally's results */
}

BRT_VECTOR vf32 V(finish_sum_f32)(BRT_SUM_OPERANDS, vf32 old)
{
    if (!sharing.losses)
        return old;
    mask &= (vbool)(V(abs_f32)(BRT_LOST(old, value)) > V(abs_f32)(value) * BRT_NEGLIGIBLE);
    if (V(any_bool)(mask))
        V(mind_losses)(base + offset, size, sharing.losses, index, old, value, mask);
    return old;
}
