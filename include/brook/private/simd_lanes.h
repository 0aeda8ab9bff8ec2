/* Part of simd_template.h: the operations in which lanes do meet. */

#define BRT_UNZIP(name, odd)                                                                       \
    BRT_VECTOR vf32 V(name##_f32)(vf32 a, vf32 b)                                                  \
    {                                                                                              \
        return __builtin_shufflevector(a, b, BRT_EACH_LANE(BRT_UNZIPPED, odd));                    \
    }                                                                                              \
    BRT_VECTOR vi32 V(name##_i32)(vi32 a, vi32 b)                                                  \
    {                                                                                              \
        return (vi32)V(name##_f32)((vf32)a, (vf32)b);                                              \
    }                                                                                              \
    BRT_VECTOR vbool V(name##_bool)(vbool a, vbool b)                                              \
    {                                                                                              \
        return V(name##_i32)(a, b);                                                                \
    }                                                                                              \
    BRT_VECTOR vi64 V(name##_i64)(vi64 a, vi64 b)                                                  \
    {                                                                                              \
        return (vi64){__builtin_shufflevector(a.low, a.high, BRT_LOW_LANES(BRT_UNZIPPED, odd)),    \
                      __builtin_shufflevector(b.low, b.high, BRT_LOW_LANES(BRT_UNZIPPED, odd))};   \
    }                                                                                              \
    BRT_VECTOR vf64 V(name##_f64)(vf64 a, vf64 b)                                                  \
    {                                                                                              \
        return V(f64_of_bits)(V(name##_i64)(V(bits_f64_i64)(a), V(bits_f64_i64)(b)));              \
    }

BRT_UNZIP(evens, 0)
BRT_UNZIP(odds, 1)

/* Lane l gets lane l ^ distance, which is a constant power of two. */
#define BRT_SWAPPED(lane, distance) (((lane) ^ (distance)) % BRT_LANES)

BRT_VECTOR vi32 V(swap_i32)(vi32 a, int distance)
{
    return distance == 1   ? BRT_PERMUTE(a, BRT_SWAPPED, 1)
           : distance == 2 ? BRT_PERMUTE(a, BRT_SWAPPED, 2)
           : distance == 4 ? BRT_PERMUTE(a, BRT_SWAPPED, 4)
                           : BRT_PERMUTE(a, BRT_SWAPPED, 8);
}

BRT_VECTOR vbool V(swap_bool)(vbool a, int distance)
{
    return V(swap_i32)(a, distance);
}

BRT_VECTOR vf32 V(swap_f32)(vf32 a, int distance)
{
    return (vf32)V(swap_i32)((vi32)a, distance);
}

BRT_VECTOR vi64 V(swap_i64)(vi64 a, int distance)
{
    if (distance == BRT_LANES / 2)
        return (vi64){a.high, a.low};
    return (vi64){(hi64)V(swap_i32)((vi32)a.low, 2 * distance),
                  (hi64)V(swap_i32)((vi32)a.high, 2 * distance)};
}

BRT_VECTOR vf64 V(swap_f64)(vf64 a, int distance)
{
    return V(f64_of_bits)(V(swap_i64)(V(bits_f64_i64)(a), distance));
}

/* Shuffle indices into two vectors of so many lanes, for blocks of twice `half`. */
#define BRT_HANDED_UP(lane, half, lanes)                                                           \
    ((lane) & (half) ? (lanes) + ((lane) | ((half)-1)) - (half) : (lane))
#define BRT_HANDED_WORD(lane, half) BRT_HANDED_UP(lane, half, BRT_LANES)
#define BRT_HANDED_LONG(lane, half) BRT_HANDED_UP(lane, half, BRT_LANES / 2)
#define BRT_HAND_UP(a, b, list, order, half)                                                       \
    ((half) == 1   ? __builtin_shufflevector(a, b, list(order, 1))                                 \
     : (half) == 2 ? __builtin_shufflevector(a, b, list(order, 2))                                 \
     : (half) == 4 ? __builtin_shufflevector(a, b, list(order, 4))                                 \
                   : __builtin_shufflevector(a, b, list(order, 8)))

BRT_VECTOR vf32 V(hand_up_f32)(vf32 a, vf32 b, int half)
{
    return half ? BRT_HAND_UP(a, b, BRT_EACH_LANE, BRT_HANDED_WORD, half)
                : BRT_PERMUTE(b, BRT_SAME, BRT_LANES - 1);
}

BRT_VECTOR vi32 V(hand_up_i32)(vi32 a, vi32 b, int half)
{
    return (vi32)V(hand_up_f32)((vf32)a, (vf32)b, half);
}

BRT_VECTOR vi64 V(hand_up_i64)(vi64 a, vi64 b, int half)
{
    if (half > 0 && half < BRT_LANES / 2)
        return (vi64){BRT_HAND_UP(a.low, b.low, BRT_LOW_LANES, BRT_HANDED_LONG, half),
                      BRT_HAND_UP(a.high, b.high, BRT_LOW_LANES, BRT_HANDED_LONG, half)};
    hi64 from = half ? b.low : b.high;
    hi64 last = __builtin_shufflevector(from, from, BRT_LOW_LANES(BRT_SAME, BRT_LANES / 2 - 1));
    return (vi64){half ? a.low : last, last};
}

BRT_VECTOR vf64 V(hand_up_f64)(vf64 a, vf64 b, int half)
{
    return V(f64_of_bits)(V(hand_up_i64)(V(bits_f64_i64)(a), V(bits_f64_i64)(b), half));
}

#define BRT_FIRST_bool(value) ((value)[0] != 0)
#define BRT_FIRST_i32(value) (value)[0]
#define BRT_FIRST_f32(value) (value)[0]
#define BRT_FIRST_i64(value) (value).low[0]
#define BRT_FIRST_f64(value) (value).low[0]

#define BRT_SCATTER_FIRST(format, type)                                                            \
    BRT_VECTOR void V(scatter_first_##format)(char *base, brt_size_t size, brt_size_t offset,      \
                                              vi32 index, V(type) value)                           \
    {                                                                                              \
        brt_store_##format(base, size, offset, index[0], BRT_FIRST_##type(value));                 \
    }

BRT_FORMATS(BRT_SCATTER_FIRST)

/* The elements need not exist. Of very large ones it asks for the first lines only. */
#define BRT_PREFETCH(format, type)                                                                 \
    BRT_VECTOR void V(prefetch_##format)(const char *base, brt_size_t size, brt_size_t offset,     \
                                         vi32 index)                                               \
    {                                                                                              \
        __UINTPTR_TYPE__ start = (__UINTPTR_TYPE__)base + index[0] * size + offset;                \
        _Pragma("GCC unroll 16") for (brt_size_t line = 0; line < 16; line++)                      \
        {                                                                                          \
            if (line * 64 < size * 2 * BRT_LANES)                                                  \
                __builtin_prefetch((const void *)(start + line * 64));                             \
        }                                                                                          \
    }

BRT_FORMATS(BRT_PREFETCH)
