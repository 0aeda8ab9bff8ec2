/* Part of simd_template.h: access to one leaf of a different element in each lane.
 *
 * Indices are unsigned element numbers, valid in every lane that is read or written. */

#define BRT_GATHER_LANE(lane, format) brt_load_##format(base, size, offset, index[lane])

/* For elements of two or three words, which move two at a time, much as quads do. */
BRT_VECTOR vi32 V(gather_in_pair)(const char *base, brt_size_t size, brt_size_t offset, vi32 index)
{
    brt_bool is_second = offset > 0;
    offset -= is_second ? 4 : 0;
    vf32 low = (vf32)(hi64){BRT_LOW_LANES(BRT_GATHER_LANE, i64)};
    vf32 high = (vf32)(hi64){BRT_HIGH_LANES(BRT_GATHER_LANE, i64)};
    return (vi32)(is_second ? __builtin_shufflevector(low, high, BRT_EACH_LANE(BRT_UNZIPPED, 1))
                            : __builtin_shufflevector(low, high, BRT_EACH_LANE(BRT_UNZIPPED, 0)));
}

BRT_VECTOR vi32 V(gather_i32)(const char *base, brt_size_t size, brt_size_t offset, vi32 index)
{
    if (size >= 16)
        return V(word_in_quad)(base, size, offset, index);
    if (size > 4)
        return V(gather_in_pair)(base, size, offset, index);
#ifdef BRT_NATIVE_GATHER
    /* The instruction's indices are signed, so they count from element 2^31. */
    const void *middle = (const void *)((__UINTPTR_TYPE__)base + (size << 31));
    return (vi32)BRT_NATIVE_GATHER(middle, (vs32)(index ^ 0x80000000));
#else
    return (vi32){BRT_EACH_LANE(BRT_GATHER_LANE, i32)};
#endif
}

BRT_VECTOR vi64 V(gather_i64)(const char *base, brt_size_t size, brt_size_t offset, vi32 index)
{
    if (size >= 16)
        return V(long_in_quad)(base, size, offset, index);
#ifdef BRT_NATIVE_WIDE_GATHER
    const void *first = base + offset;
    vi64 wide = V(zext_i32_i64)(index);
    return (vi64){(hi64)BRT_NATIVE_WIDE_GATHER(first, (hs64)(wide.low * size)),
                  (hi64)BRT_NATIVE_WIDE_GATHER(first, (hs64)(wide.high * size))};
#else
    return (vi64){{BRT_LOW_LANES(BRT_GATHER_LANE, i64)}, {BRT_HIGH_LANES(BRT_GATHER_LANE, i64)}};
#endif
}

BRT_VECTOR vf32 V(gather_f32)(const char *base, brt_size_t size, brt_size_t offset, vi32 index)
{
    return (vf32)V(gather_i32)(base, size, offset, index);
}

BRT_VECTOR vf64 V(gather_f64)(const char *base, brt_size_t size, brt_size_t offset, vi32 index)
{
    return V(f64_of_bits)(V(gather_i64)(base, size, offset, index));
}

#define BRT_NARROW_GATHER(format, bytes, is_signed)                                                \
    BRT_OUTLINED vi32 V(gather_lanes_##format)(const char *base, brt_size_t size,                  \
                                               brt_size_t offset, vi32 index)                      \
    {                                                                                              \
        return (vi32){BRT_EACH_LANE(BRT_GATHER_LANE, format)};                                     \
    }                                                                                              \
    BRT_VECTOR vi32 V(gather_##format)(const char *base, brt_size_t size, brt_size_t offset,       \
                                       vi32 index)                                                 \
    {                                                                                              \
        if (size % 4 != 0)                                                                         \
            return V(gather_lanes_##format)(base, size, offset, index);                            \
        vi32 word = V(gather_i32)(base, size, offset / 4 * 4, index);                              \
        return V(extract_leaf)(word, offset % 4, bytes, is_signed);                                \
    }

BRT_NARROW_GATHER(i8, 1, 1)
BRT_NARROW_GATHER(u8, 1, 0)
BRT_NARROW_GATHER(i16, 2, 1)
BRT_NARROW_GATHER(u16, 2, 0)

/* An empty scatter has no element to load for the lanes that are masked off. */
#define BRT_REREAD(format, type)                                                                   \
    BRT_VECTOR V(type) V(reread_##format)(const char *base, brt_size_t size, brt_size_t offset,    \
                                          vi32 index, vbool mask)                                  \
    {                                                                                              \
        V(type) zero = V(splat_##type)(0);                                                         \
        if (!V(any_bool)(mask))                                                                    \
            return zero;                                                                           \
        return V(select_##type)(mask, V(gather_##format)(base, size, offset, index & mask), zero); \
    }

BRT_FORMATS(BRT_REREAD)

/* In lane order, so the last of colliding writes wins. */
#define BRT_SCATTER(format, type)                                                                  \
    BRT_VECTOR void V(scatter_##format)(char *base, brt_size_t size, brt_size_t offset,            \
                                        vi32 index, V(type) value, vbool mask)                     \
    {                                                                                              \
        union {                                                                                    \
            V(type) vector;                                                                        \
            brt_##type lanes[BRT_LANES];                                                           \
        } values = {value};                                                                        \
        if (V(all_bool)(mask)) {                                                                   \
            _Pragma("GCC unroll 16") for (int lane = 0; lane < BRT_LANES; lane++)                  \
                brt_store_##format(base, size, offset, index[lane], values.lanes[lane]);           \
            return;                                                                                \
        }                                                                                          \
        BRT_FOR_EACH_SET(lane, mask)                                                               \
        brt_store_##format(base, size, offset, index[lane], values.lanes[lane]);                   \
    }

BRT_FORMATS(BRT_SCATTER)

/* A private array holds one vector for each of its elements. */
#define BRT_PRIVATE_ARRAY(type)                                                                    \
    BRT_VECTOR V(type) V(pick_##type)(const V(type) * array, vi32 index)                           \
    {                                                                                              \
        index = index * BRT_LANES + V(iota)();                                                     \
        return V(gather_##type)((const char *)array, sizeof(brt_##type), 0, index);                \
    }                                                                                              \
    BRT_VECTOR void V(put_##type)(V(type) * array, vi32 index, V(type) value, vbool mask)          \
    {                                                                                              \
        index = index * BRT_LANES + V(iota)();                                                     \
        V(scatter_##type)((char *)array, sizeof(brt_##type), 0, index, value, mask);               \
    }

BRT_PRIVATE_ARRAY(i32)
BRT_PRIVATE_ARRAY(i64)
BRT_PRIVATE_ARRAY(f32)
BRT_PRIVATE_ARRAY(f64)
