/* Part of simd_template.h: conversions between the vector types. */

/* gcc converts well only between whole registers, so a change of width goes through a vector of
 * two registers. */
typedef brt_f64 V(joined_f64) BRT_LANES_OF(brt_f64, BRT_LANES);

typedef union {
    V(joined_f64) joined;
    vf64 halves;
} V(either_f64);

#define BRT_TO_F64(a) ((V(either_f64)){__builtin_convertvector(a, V(joined_f64))}.halves)
#define BRT_FROM_F64(a, type) __builtin_convertvector((V(either_f64)){.halves = (a)}.joined, type)

/* Shuffle indices over two vectors: their lanes in turn, and every second lane. */
#define BRT_ZIPPED(lane, start) ((start) + (lane) / 2 + (lane) % 2 * BRT_LANES)
#define BRT_UNZIPPED(lane, start) ((start) + (lane)*2)

BRT_VECTOR vi64 V(join_words)(vi32 low, vi32 high)
{
    return (vi64){
        (hi64)__builtin_shufflevector(low, high, BRT_EACH_LANE(BRT_ZIPPED, 0)),
        (hi64)__builtin_shufflevector(low, high, BRT_EACH_LANE(BRT_ZIPPED, BRT_LANES / 2))};
}

BRT_VECTOR vi64 V(zext_i32_i64)(vi32 a)
{
    return V(join_words)(a, (vi32){0});
}

BRT_VECTOR vi64 V(sext_i32_i64)(vi32 a)
{
    return V(join_words)(a, (vi32)((vs32)a >> 31));
}

BRT_VECTOR vi32 V(low_words)(hi64 low, hi64 high)
{
    return (vi32)__builtin_shufflevector((vf32)low, (vf32)high, BRT_EACH_LANE(BRT_UNZIPPED, 0));
}

BRT_VECTOR vi32 V(narrow_i64_i32)(vi64 a)
{
    return V(low_words)(a.low, a.high);
}

BRT_VECTOR vi32 V(bits_f32_i32)(vf32 a)
{
    return (vi32)a;
}

BRT_VECTOR vi64 V(bits_f64_i64)(vf64 a)
{
    return (vi64){(hi64)a.low, (hi64)a.high};
}

BRT_VECTOR vf64 V(ftof_f32_f64)(vf32 a)
{
    return BRT_TO_F64(a);
}

BRT_VECTOR vf32 V(ftof_f64_f32)(vf64 a)
{
    return BRT_FROM_F64(a, vf32);
}

BRT_VECTOR vf32 V(stof_i32_f32)(vi32 a)
{
    return __builtin_convertvector((vs32)a, vf32);
}

BRT_VECTOR vf32 V(utof_i32_f32)(vi32 a)
{
    return __builtin_convertvector(a, vf32);
}

BRT_VECTOR vf64 V(stof_i32_f64)(vi32 a)
{
    return BRT_TO_F64((vs32)a);
}

BRT_VECTOR vf64 V(utof_i32_f64)(vi32 a)
{
    vf64 lowered = V(stof_i32_f64)(a ^ 0x80000000);
    return (vf64){lowered.low + 0x1p31, lowered.high + 0x1p31};
}

/* Converting a float that is out of range is undefined, so such lanes are replaced first. */
BRT_VECTOR vi32 V(ftos_f32_i32)(vf32 a)
{
    vf32 inside = V(keep_f32)((vbool)(a < 0x1p31f), V(greater_f32)(a, V(splat_f32)(-0x1p31f)));
    return (vi32) __builtin_convertvector(inside, vs32) | (vi32)(a >= 0x1p31f) >> 1;
}

BRT_VECTOR vi32 V(ftou_f32_i32)(vf32 a)
{
    vbool top_bit = (vbool)(a >= 0x1p31f), above = (vbool)(a >= 0x1p32f);
    vf32 rest = a - V(keep_f32)(top_bit, V(splat_f32)(0x1p31f));
    rest = V(keep_f32)((vbool)(a > 0) & ~above, rest);
    return (vi32) __builtin_convertvector(rest, vs32) | top_bit << 31 | above;
}

BRT_VECTOR hf64 V(saturate_h64)(hf64 a, brt_f64 low, brt_f64 high)
{
    return V(keep_h64)((hi64)(a == a), V(clamp_h64)(a, low, high));
}

BRT_VECTOR vi32 V(ftos_f64_i32)(vf64 a)
{
    a.low = V(saturate_h64)(a.low, -0x1p31, 0x1p31 - 1);
    a.high = V(saturate_h64)(a.high, -0x1p31, 0x1p31 - 1);
    return (vi32)BRT_FROM_F64(a, vs32);
}

BRT_VECTOR vi32 V(ftou_f64_i32)(vf64 a)
{
    /* Adding 2^52 moves a whole number into the low bits. */
    return V(low_words)((hi64)(V(floor_h64)(V(saturate_h64)(a.low, 0, 0x1p32 - 1)) + 0x1p52),
                        (hi64)(V(floor_h64)(V(saturate_h64)(a.high, 0, 0x1p32 - 1)) + 0x1p52));
}

BRT_VECTOR hi64 V(ftos_h64)(hf64 a)
{
    hf64 inside = V(saturate_h64)(a, -0x1p63, 0x1p63 - 0x1p10);
    return (hi64) __builtin_convertvector(inside, hs64) | (hi64)(a >= 0x1p63) >> 1;
}

BRT_VECTOR hi64 V(ftou_h64)(hf64 a)
{
    hf64 inside = V(saturate_h64)(a, 0, 0x1p64 - 0x1p11);
    return __builtin_convertvector(inside, hi64) | (hi64)(a >= 0x1p64);
}

typedef brt_f32 V(half_f32) BRT_LANES_OF(brt_f32, BRT_LANES / 2);

#define BRT_JOIN(low, high) __builtin_shufflevector(low, high, BRT_EACH_LANE(BRT_LANE_PLUS, 0))

/* Between floats and 64-bit integers: `sign` is s or u, and `half` a half with that sign. */
#define BRT_WIDE_CONVERSIONS(sign, half)                                                           \
    BRT_VECTOR vf32 V(sign##tof_i64_f32)(vi64 a)                                                   \
    {                                                                                              \
        return BRT_JOIN(__builtin_convertvector((half)a.low, V(half_f32)),                         \
                        __builtin_convertvector((half)a.high, V(half_f32)));                       \
    }                                                                                              \
    BRT_VECTOR vf64 V(sign##tof_i64_f64)(vi64 a)                                                   \
    {                                                                                              \
        return (vf64){__builtin_convertvector((half)a.low, hf64),                                  \
                      __builtin_convertvector((half)a.high, hf64)};                                \
    }                                                                                              \
    BRT_VECTOR vi64 V(fto##sign##_f64_i64)(vf64 a)                                                 \
    {                                                                                              \
        return (vi64){V(fto##sign##_h64)(a.low), V(fto##sign##_h64)(a.high)};                      \
    }                                                                                              \
    BRT_VECTOR vi64 V(fto##sign##_f32_i64)(vf32 a)                                                 \
    {                                                                                              \
        return V(fto##sign##_f64_i64)(V(ftof_f32_f64)(a));                                         \
    }

BRT_WIDE_CONVERSIONS(s, hs64)
BRT_WIDE_CONVERSIONS(u, hi64)
