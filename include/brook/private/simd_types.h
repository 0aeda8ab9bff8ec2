/* Part of simd_template.h: the vector types, and the operations on masks. */

#define BRT_LANES_OF(type, count) __attribute__((__vector_size__((count) * sizeof(type))))

typedef brt_i32 vi32 BRT_LANES_OF(brt_i32, BRT_LANES);
typedef brt_s32 vs32 BRT_LANES_OF(brt_s32, BRT_LANES);
typedef brt_f32 vf32 BRT_LANES_OF(brt_f32, BRT_LANES);
typedef vi32 vbool;

typedef brt_i64 hi64 BRT_LANES_OF(brt_i64, BRT_LANES / 2);
typedef brt_s64 hs64 BRT_LANES_OF(brt_s64, BRT_LANES / 2);
typedef brt_f64 hf64 BRT_LANES_OF(brt_f64, BRT_LANES / 2);

/* Not one vector of twice the width: gcc would compare that lane by lane. */
typedef struct {
    hi64 low, high;
} vi64;

typedef struct {
    hf64 low, high;
} vf64;

/* Lists with one entry for each lane, for initialisers and shuffles. */
#define BRT_EACH_LANE(f, x) BRT_LOW_LANES(f, x), BRT_HIGH_LANES(f, x)
#define BRT_SAME(lane, x) (x)
#define BRT_LANE_PLUS(lane, x) ((lane) + (x))

BRT_VECTOR vi32 V(iota)(void)
{
    return (vi32){BRT_EACH_LANE(BRT_LANE_PLUS, 0)};
}

BRT_VECTOR vi32 V(splat_i32)(brt_i32 a)
{
    return (vi32){BRT_EACH_LANE(BRT_SAME, a)};
}

BRT_VECTOR vbool V(splat_bool)(brt_bool a)
{
    return V(splat_i32)(-(brt_i32)a);
}

BRT_VECTOR vi32 V(select_i32)(vbool mask, vi32 a, vi32 b)
{
    return (mask & a) | (~mask & b);
}

BRT_VECTOR vbool V(select_bool)(vbool mask, vbool a, vbool b)
{
    return V(select_i32)(mask, a, b);
}

BRT_VECTOR vbool V(not_bool)(vbool a)
{
    return ~a;
}

BRT_VECTOR brt_bool V(any_bool)(vbool mask)
{
#ifdef BRT_NATIVE_ANY
    return BRT_NATIVE_ANY(mask) != 0;
#else
    return (((hi64)mask)[0] | ((hi64)mask)[1]) != 0;
#endif
}

/* Bit l is lane l. */
BRT_VECTOR brt_i32 V(mask_bits)(vbool mask)
{
#ifdef BRT_NATIVE_ANY
    return (brt_i32)BRT_NATIVE_ANY(mask);
#else
    return (mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8);
#endif
}

/* A branch for each lane would be mispredicted. */
#define BRT_FOR_EACH_SET(lane, mask)                                                               \
    for (brt_i32 left = V(mask_bits)(mask), lane; left && (lane = __builtin_ctz(left), 1);         \
         left &= left - 1)

BRT_VECTOR brt_bool V(all_bool)(vbool mask)
{
    return !V(any_bool)(~mask);
}

/* For a branch that ordinary values never take. */
#define BRT_RARELY_ANY(mask) __builtin_expect(V(any_bool)((vbool)(mask)), 0)
