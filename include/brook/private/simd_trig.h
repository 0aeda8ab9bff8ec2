/* Part of simd_template.h: the circular functions and their inverses. */

#define BRT_HALF_PI 1.57079637f
#define BRT_PI (2 * BRT_HALF_PI)

/* size - turns * pi / 2. The constant has enough bits for the closest that a size up to 2^17 comes
 * to a multiple of it. */
BRT_VECTOR vf32 V(subtract_quarter_turns)(vf32 size, vf32 turns)
{
#ifdef BRT_NATIVE_FMA
    size = V(scale_add_f32)(turns, -0x1.921fb6p+0f, size);
    size = V(scale_add_f32)(turns, 0x1.777a5cp-25f, size);
    return V(scale_add_f32)(turns, 0x1.ee59dap-50f, size);
#else
    vf64 n = V(ftof_f32_f64)(turns);
    vf64 rest = V(fma_f64)(n, V(splat_f64)(-0x1.921fb544p+0), V(ftof_f32_f64)(size));
    return V(ftof_f64_f32)(V(fma_f64)(n, V(splat_f64)(-0x1.0b4611a626331p-34), rest));
#endif
}

/* Takes |a| as a number of quarter turns, whose low bits it returns, plus a small angle, whose sine
 * and cosine it gives. */
BRT_VECTOR vi32 V(reduce_angle)(vf32 a, vf32 *sine, vf32 *cosine)
{
    vf32 size = V(abs_f32)(a);
    vf32 turns = V(horner_f32)(size, V(splat_f32)(1 / BRT_HALF_PI), 0x1p23f);
    vf32 r = V(subtract_quarter_turns)(size, turns - 0x1p23f), z = r * r;

    /* Both for |r| <= 0.8. */
    vf32 sum = V(horner_f32)(V(splat_f32)(-0.00019506023f), z, 0.008332098f);
    *sine = V(fma_f32)(V(horner_f32)(sum, z, -0.16666654f), z * r, r);

    sum = V(horner_f32)(V(splat_f32)(2.441208e-05f), z, -0.001388713f);
    sum = V(horner_f32)(sum, z, 0.04166664f);
    *cosine = V(horner_f32)(V(horner_f32)(sum, z, -0.5f), z, 1);
    return (vi32)turns;
}

/* The sine of a small angle plus a number of quarter turns. */
BRT_VECTOR vf32 V(turned_sine)(vi32 turns, vf32 sine, vf32 cosine)
{
    return V(flip_f32)(V(select_f32)(-(turns & 1), cosine, sine), turns >> 1 << 31);
}

/* Leaves the angles that are too large for reduce_angle to the C library. */
BRT_VECTOR vf32 V(mend_large_angles)(vf32 result, brt_f32 (*function)(brt_f32), vf32 a)
{
    vbool large = (vbool)(V(abs_f32)(a) > 0x1p17f);
    return BRT_RARELY_ANY(large) ? V(mend1_f32)(result, large, function, a) : result;
}

BRT_VECTOR vf32 V(sin_f32)(vf32 a)
{
    vf32 sine, cosine;
    vi32 turns = V(reduce_angle)(a, &sine, &cosine);
    vf32 result = V(flip_f32)(V(turned_sine)(turns, sine, cosine), V(sign_bit_f32)(a));
    return V(mend_large_angles)(result, brt_sin_f32, a);
}

BRT_VECTOR vf32 V(cos_f32)(vf32 a)
{
    vf32 sine, cosine;
    vi32 turns = V(reduce_angle)(a, &sine, &cosine);
    return V(mend_large_angles)(V(turned_sine)(turns + 1, sine, cosine), brt_cos_f32, a);
}

BRT_OUTLINED vf32 V(tan_f32)(vf32 a)
{
    vf32 sine, cosine;
    vbool odd = -(V(reduce_angle)(a, &sine, &cosine) & 1);
    vf32 result = V(select_f32)(odd, -cosine, sine) / V(select_f32)(odd, sine, cosine);
    return V(mend_large_angles)(V(flip_f32)(result, V(sign_bit_f32)(a)), brt_tan_f32, a);
}

/* asin(|a|) where |a| <= 1/2, and acos(|a|) / 2 in the lanes `near_one`. */
BRT_VECTOR vf32 V(small_arc)(vf32 a, vbool near_one)
{
    vf32 size = V(abs_f32)(a);
    vf32 z = V(select_f32)(near_one, 0.5f - 0.5f * size, a * a);
    vf32 s = V(select_f32)(near_one, V(sqrt_f32)(z), size);

    /* (asin(s) - s) / s^3, for s <= 1/2. */
    vf32 sum = V(horner_f32)(V(splat_f32)(0.042211797f), z, 0.024152093f);
    sum = V(horner_f32)(sum, z, 0.04547604f);
    sum = V(horner_f32)(sum, z, 0.07495252f);
    sum = V(horner_f32)(sum, z, 0.16666754f);
    return V(fma_f32)(sum, z * s, s);
}

BRT_OUTLINED vf32 V(asin_f32)(vf32 a)
{
    vbool near_one = (vbool)(V(abs_f32)(a) > 0.5f);
    vf32 arc = V(small_arc)(a, near_one);
    return V(copysign_f32)(V(select_f32)(near_one, BRT_HALF_PI - 2 * arc, arc), a);
}

BRT_OUTLINED vf32 V(acos_f32)(vf32 a)
{
    vbool near_one = (vbool)(V(abs_f32)(a) > 0.5f);
    vf32 arc = V(copysign_f32)(V(small_arc)(a, near_one), a);
    vf32 from_end = V(keep_f32)((vbool)(a < 0), V(splat_f32)(BRT_PI)) + 2 * arc;
    return V(select_f32)(near_one, from_end, BRT_HALF_PI - arc);
}

BRT_OUTLINED vf32 V(atan2_f32)(vf32 y, vf32 x)
{
    vf32 height = V(abs_f32)(y), width = V(abs_f32)(x);
    vbool steep = (vbool)(height > width);
    vf32 slope = V(select_f32)(steep, width, height) / V(select_f32)(steep, height, width);

    /* Two zeros make a slope of 0, and two infinities one of 1. */
    vf32 diagonal = V(keep_f32)((vbool)(width > 0), V(splat_f32)(1));
    slope = V(select_f32)((vbool)(height == width), diagonal, slope);

    /* (atan(slope) - slope) / slope^3, for slope <= 1. */
    vf32 z = slope * slope;
    vf32 sum = V(horner_f32)(V(splat_f32)(0.0029203598f), z, -0.01636652f);
    sum = V(horner_f32)(sum, z, 0.043209426f);
    sum = V(horner_f32)(sum, z, -0.075519934f);
    sum = V(horner_f32)(sum, z, 0.10665893f);
    sum = V(horner_f32)(sum, z, -0.14211024f);
    sum = V(horner_f32)(sum, z, 0.19993769f);
    sum = V(horner_f32)(sum, z, -0.33333153f);

    vf32 angle = V(fma_f32)(sum, z * slope, slope);
    angle = V(select_f32)(steep, BRT_HALF_PI - angle, angle);
    angle = V(select_f32)((vbool)((vs32)x < 0), BRT_PI - angle, angle);
    return V(copysign_f32)(angle, y);
}

BRT_VECTOR vf32 V(atan_f32)(vf32 a)
{
    return V(atan2_f32)(a, V(splat_f32)(1));
}
