/* Part of simd_template.h: vectors that keep only the low BRT_BITS of each integer, and so have
 * more lanes. brcc uses them where those bits are all that matters, or all that there is. */

#if BRT_BITS == 16
#define BRT_SMALL(name) V(16_##name)
#define BRT_SMALL_LANE short
#else
#define BRT_SMALL(name) V(8_##name)
#define BRT_SMALL_LANE char
#endif
#define BRT_SMALL_LANES (32 / BRT_BITS * BRT_LANES)
#define vsmall BRT_SMALL(i32)
#define vsigned BRT_SMALL(s32)

typedef unsigned BRT_SMALL_LANE vsmall BRT_LANES_OF(BRT_SMALL_LANE, BRT_SMALL_LANES);
typedef signed BRT_SMALL_LANE vsigned BRT_LANES_OF(BRT_SMALL_LANE, BRT_SMALL_LANES);
typedef vsmall BRT_SMALL(bool);
typedef vsmall BRT_SMALL(stored) BRT_IN_MEMORY;
typedef unsigned char BRT_SMALL(bytes) BRT_LANES_OF(char, BRT_SMALL_LANES) BRT_IN_MEMORY;

#define BRT_SMALL_OF_TWO(name, result)                                                             \
    BRT_VECTOR vsmall BRT_SMALL(name)(vsmall a, vsmall b)                                          \
    {                                                                                              \
        return (vsmall)(result);                                                                   \
    }

BRT_VECTOR vsmall BRT_SMALL(splat_i32)(brt_i32 a)
{
    return (vsmall){0} + (unsigned BRT_SMALL_LANE)a;
}

BRT_VECTOR vsmall BRT_SMALL(splat_bool)(brt_bool a)
{
    return BRT_SMALL(splat_i32)(-(brt_i32)a);
}

BRT_VECTOR vsmall BRT_SMALL(select_i32)(vsmall mask, vsmall a, vsmall b)
{
    return (mask & a) | (~mask & b);
}

BRT_VECTOR vsmall BRT_SMALL(select_bool)(vsmall mask, vsmall a, vsmall b)
{
    return BRT_SMALL(select_i32)(mask, a, b);
}

BRT_VECTOR vsmall BRT_SMALL(not_i32)(vsmall a)
{
    return ~a;
}

BRT_VECTOR vsmall BRT_SMALL(not_bool)(vsmall a)
{
    return ~a;
}

BRT_VECTOR brt_bool BRT_SMALL(any_bool)(vsmall mask)
{
    return V(any_bool)((vbool)((vi32)mask != 0));
}

BRT_SMALL_OF_TWO(sshr_i32, (vsigned)a >> (vsigned)b)
BRT_SMALL_OF_TWO(slt_i32, (vsigned)a < (vsigned)b)
BRT_SMALL_OF_TWO(sle_i32, (vsigned)a <= (vsigned)b)
BRT_SMALL_OF_TWO(sdiv_i32, (vsigned)a / (vsigned)b)
BRT_SMALL_OF_TWO(srem_i32, (vsigned)a % (vsigned)b)
BRT_SMALL_OF_TWO(udiv_i32, a / b)
BRT_SMALL_OF_TWO(urem_i32, a % b)

#undef BRT_SMALL_EXTREME
#if !defined BRT_NATIVE_EXTREME
#define BRT_SMALL_EXTREME(instruction, a_wins) BRT_SMALL(select_i32)((vsmall)(a_wins), a, b)
#elif BRT_BITS == 16
#define BRT_SMALL_EXTREME(instruction, a_wins)                                                     \
    BRT_NATIVE_EXTREME(instruction##w, (vsigned)a, (vsigned)b)
#else
#define BRT_SMALL_EXTREME(instruction, a_wins)                                                     \
    BRT_NATIVE_EXTREME(instruction##b, (V(bytes))a, (V(bytes))b)
#endif

BRT_SMALL_OF_TWO(smin_i32, BRT_SMALL_EXTREME(pmins, (vsigned)a < (vsigned)b))
BRT_SMALL_OF_TWO(smax_i32, BRT_SMALL_EXTREME(pmaxs, (vsigned)a > (vsigned)b))
BRT_SMALL_OF_TWO(umin_i32, BRT_SMALL_EXTREME(pminu, a < b))
BRT_SMALL_OF_TWO(umax_i32, BRT_SMALL_EXTREME(pmaxu, a > b))

BRT_VECTOR vsmall BRT_SMALL(load_u8)(const char *base)
{
#if BRT_BITS == 16 && defined BRT_NATIVE_WIDEN_BYTES
    typedef char plain BRT_LANES_OF(char, BRT_SMALL_LANES);
    return (vsmall)BRT_NATIVE_WIDEN_BYTES((plain) * (const BRT_SMALL(bytes) *)base);
#else
    return __builtin_convertvector(*(const BRT_SMALL(bytes) *)base, vsmall);
#endif
}

BRT_VECTOR void BRT_SMALL(store_u8)(char *base, brt_bool streaming, vsmall value)
{
    (void)streaming;
    *(BRT_SMALL(bytes) *)base = __builtin_convertvector(value, BRT_SMALL(bytes));
}

/* Of a whole element, whose sign it extends. */
BRT_VECTOR vsmall BRT_SMALL(extract_leaf)(vsmall bits, int offset, int bytes, brt_bool is_signed)
{
    (void)offset, (void)is_signed;
    return (vsmall)((vsigned)(bits << (BRT_BITS - 8 * bytes)) >> (BRT_BITS - 8 * bytes));
}

#if BRT_BITS == 16
BRT_VECTOR vsmall BRT_SMALL(load_u16)(const char *base)
{
    return *(const BRT_SMALL(stored) *)base;
}

BRT_VECTOR void BRT_SMALL(store_u16)(char *base, brt_bool streaming, vsmall value)
{
    (void)streaming;
    *(BRT_SMALL(stored) *)base = value;
}
#endif

#undef vsmall
#undef vsigned
#undef BRT_SMALL
#undef BRT_SMALL_LANE
#undef BRT_SMALL_LANES
#undef BRT_BITS
