/* Part of simd_template.h: the operations on 32-bit integers that C has no operator for. */

BRT_VECTOR vi32 V(not_i32)(vi32 a)
{
    return ~a;
}

BRT_VECTOR vi32 V(sshr_i32)(vi32 a, vi32 b)
{
    return (vi32)((vs32)a >> (vs32)b);
}

BRT_VECTOR vbool V(slt_i32)(vi32 a, vi32 b)
{
    return (vbool)((vs32)a < (vs32)b);
}

BRT_VECTOR vbool V(sle_i32)(vi32 a, vi32 b)
{
    return (vbool)((vs32)a <= (vs32)b);
}

#undef BRT_EXTREME
#ifdef BRT_NATIVE_EXTREME
#define BRT_EXTREME(instruction, a_wins) (vi32) BRT_NATIVE_EXTREME(instruction, (vs32)a, (vs32)b)
#else
#define BRT_EXTREME(instruction, a_wins) V(select_i32)((vbool)(a_wins), a, b)
#endif

BRT_VECTOR vi32 V(smin_i32)(vi32 a, vi32 b)
{
    return BRT_EXTREME(pminsd, (vs32)a < (vs32)b);
}

BRT_VECTOR vi32 V(smax_i32)(vi32 a, vi32 b)
{
    return BRT_EXTREME(pmaxsd, (vs32)a > (vs32)b);
}

BRT_VECTOR vi32 V(umin_i32)(vi32 a, vi32 b)
{
    return BRT_EXTREME(pminud, a < b);
}

BRT_VECTOR vi32 V(umax_i32)(vi32 a, vi32 b)
{
    return BRT_EXTREME(pmaxud, a > b);
}

/* The products of the low words. */
BRT_VECTOR hi64 V(wide_product)(hi64 a, hi64 b)
{
#ifdef BRT_NATIVE_WIDE_PRODUCT
    return (hi64)BRT_NATIVE_WIDE_PRODUCT((vs32)a, (vs32)b);
#else
    return (a & 0xffffffff) * (b & 0xffffffff);
#endif
}

BRT_VECTOR vi32 V(umulhi_i32)(vi32 a, vi32 b)
{
    hi64 even = V(wide_product)((hi64)a, (hi64)b);
    hi64 odd = V(wide_product)((hi64)a >> 32, (hi64)b >> 32);
    return (vi32)(even >> 32 | (odd & 0xffffffff00000000));
}

/* Moved away from zero by a half, a quotient of 32-bit integers is never near enough to a whole
 * number for doubles to round past it. The C compiler hoists the reciprocal of a fixed divisor. */
BRT_VECTOR hf64 V(nudged_quotient)(hf64 a, hf64 b)
{
    hf64 half = (hf64)(((hi64)a & 1ULL << 63) | (hi64)((hf64){0} + 0.5));
    return (a + half) * (1 / b);
}

BRT_VECTOR vi32 V(truncated_quotient)(vf64 a, vf64 b)
{
    vf64 quotient = {V(nudged_quotient)(a.low, b.low), V(nudged_quotient)(a.high, b.high)};
    return (vi32)BRT_FROM_F64(quotient, vs32);
}

/* The C compiler turns division by a constant into multiplications. */
BRT_VECTOR vi32 V(sdiv_i32)(vi32 a, vi32 b)
{
    if (__builtin_constant_p(b[0]))
        return (vi32)((vs32)a / (vs32)b);
    return V(truncated_quotient)(V(stof_i32_f64)(a), V(stof_i32_f64)(b));
}

BRT_VECTOR vi32 V(udiv_i32)(vi32 a, vi32 b)
{
    if (__builtin_constant_p(b[0]))
        return a / b;
    /* Only a division by 1 can leave the signed range. */
    vbool by_one = (vbool)(b == 1);
    return V(truncated_quotient)(V(utof_i32_f64)(a & ~by_one), V(utof_i32_f64)(b)) | (a & by_one);
}

BRT_VECTOR vi32 V(srem_i32)(vi32 a, vi32 b)
{
    return a - V(sdiv_i32)(a, b) * b;
}

BRT_VECTOR vi32 V(urem_i32)(vi32 a, vi32 b)
{
    return a - V(udiv_i32)(a, b) * b;
}

BRT_OUTLINED vi32 V(resize_each_lane)(vi32 a, vi32 b, vi32 c)
{
    for (int lane = 0; lane < BRT_LANES; lane++)
        a[lane] = brt_resize_i32(a[lane], b[lane], c[lane]);
    return a;
}

BRT_VECTOR vi32 V(resize_i32)(vi32 a, vi32 b, vi32 c)
{
    return BRT_RARELY_ANY(b != c) ? V(resize_each_lane)(a, b, c) : a;
}
