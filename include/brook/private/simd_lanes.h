/* Part of simd_template.h: the operations of reducers, whose lanes do meet. */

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
