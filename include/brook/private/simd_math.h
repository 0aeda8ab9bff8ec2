/* Part of simd_template.h: the algebraic functions on floats, and calls of the C library.
 *
 * Here and in the files that follow, every function keeps OpenCL's bound on its error and C's
 * special cases, with or without a fused multiply-add. Polynomials are fitted for the least
 * relative error on the range that their comment gives. */

/* Replaces the masked lanes of `result` by a scalar function's values. */
BRT_OUTLINED vf32 V(mend1_f32)(vf32 result, vbool mask, brt_f32 (*function)(brt_f32), vf32 a)
{
    for (int lane = 0; lane < BRT_LANES; lane++)
        if (mask[lane])
            result[lane] = function(a[lane]);
    return result;
}

#define BRT_RUNTIME_UNARY(name)                                                                    \
    BRT_VECTOR vf64 V(name##_f64)(vf64 a)                                                          \
    {                                                                                              \
        brt_apply_maths(brt_maths_##name, BRT_LANES, &a, 0);                                       \
        return a;                                                                                  \
    }

#define BRT_RUNTIME_BINARY(name)                                                                   \
    BRT_VECTOR vf64 V(name##_f64)(vf64 a, vf64 b)                                                  \
    {                                                                                              \
        brt_apply_maths(brt_maths_##name, BRT_LANES, &a, &b);                                      \
        return a;                                                                                  \
    }

BRT_RUNTIME_MATHS(BRT_RUNTIME_UNARY, BRT_RUNTIME_BINARY)

/* The library's roots of cubes are not whole. Cut to 26 bits they are, and others then take one
 * step of Halley's method. */
BRT_VECTOR hf64 V(refine_cbrt_h64)(hf64 root, hf64 a)
{
    hf64 cut = (hf64)(((hi64)root + (1 << 26)) >> 27 << 27), quotient = a / (cut * cut);
    hf64 refined = cut + cut * ((quotient - cut) / (2 * cut + quotient));
    return V(select_h64)((hi64)(refined == refined), refined, root);
}

BRT_VECTOR vf64 V(cbrt_f64)(vf64 a)
{
    vf64 root = a;
    brt_apply_maths(brt_maths_cbrt, BRT_LANES, &root, 0);
    return (vf64){V(refine_cbrt_h64)(root.low, a.low), V(refine_cbrt_h64)(root.high, a.high)};
}

#define BRT_LDEXP_LANE(lane, half) brt_ldexp_f64(a.half[(lane) % (BRT_LANES / 2)], b[lane])

/* Not in place, or gcc 12 may warn that the halves are uninitialised. */
BRT_VECTOR vf64 V(ldexp_f64)(vf64 a, vi32 b)
{
    return (vf64){{BRT_LOW_LANES(BRT_LDEXP_LANE, low)}, {BRT_HIGH_LANES(BRT_LDEXP_LANE, high)}};
}

BRT_VECTOR vi32 V(exponent_f64)(vf64 a)
{
    vi32 result = {0};
    for (int lane = 0; lane < BRT_LANES / 2; lane++) {
        result[lane] = brt_exponent_f64(a.low[lane]);
        result[BRT_LANES / 2 + lane] = brt_exponent_f64(a.high[lane]);
    }
    return result;
}

/* Exact in doubles, so a denormal result is rounded only once. */
BRT_VECTOR vf32 V(ldexp_f32)(vf32 a, vi32 b)
{
    b = V(smin_i32)(V(smax_i32)(b, V(splat_i32)(-300u)), V(splat_i32)(300));
    vf64 power = V(f64_of_bits)(V(join_words)((vi32){0}, (b + 1023) << 20));
    return V(ftof_f64_f32)(V(mul_f64)(V(ftof_f32_f64)(a), power));
}

BRT_VECTOR vi32 V(exponent_f32)(vf32 a)
{
    vf32 size = V(abs_f32)(a);
    vbool tiny = (vbool)(size < 0x1p-126f);
    vi32 field = (vi32)V(select_f32)(tiny, size * 0x1p23f, size) >> 23;
    return (field - 126 - (tiny & 23)) & (vbool)(size > 0) & (vbool)(size < __builtin_inff());
}

BRT_VECTOR vf32 V(rsqrt_f32)(vf32 a)
{
#ifdef BRT_NATIVE_RSQRT14
    /* One Newton step. At 0 and infinity the estimate is exact and `error` a NaN, which is dropped.
     */
    vf32 estimate = BRT_NATIVE_RSQRT14(a);
    vf32 error = V(horner_f32)(a * estimate, -estimate, 1);
    return V(fma_f32)(estimate * 0.5f, V(lesser_f32)(error, V(splat_f32)(1)), estimate);
#else
    /* The 12-bit estimate needs more than one Newton step to come within 2 ulp, which is slower. */
    return 1 / V(sqrt_f32)(a);
#endif
}

/* a * b + c, where the product is not rounded. */
BRT_VECTOR vf32 V(precise_fma_f32)(vf32 a, vf32 b, vf32 c)
{
#ifdef BRT_NATIVE_FMA
    return V(fma_f32)(a, b, c);
#else
    return V(ftof_f64_f32)(V(fma_f64)(V(ftof_f32_f64)(a), V(ftof_f32_f64)(b), V(ftof_f32_f64)(c)));
#endif
}

BRT_OUTLINED vf32 V(fmod_f32)(vf32 a, vf32 b)
{
    /* The quotient is right or, if the division rounded up, one too large. */
    vf32 dividend = V(abs_f32)(a), divisor = V(abs_f32)(b);
    vf32 quotient = V(floor_f32)(dividend / divisor);
    vf32 rest = V(precise_fma_f32)(-quotient, divisor, dividend);
    rest += V(keep_f32)((vbool)(rest < 0), divisor);
    rest = V(flip_f32)(rest, V(sign_bit_f32)(a));

    vbool hard = ~((vbool)(quotient < 0x1p24f) & (vbool)(divisor < __builtin_inff()));
    if (BRT_RARELY_ANY(hard))
        for (int lane = 0; lane < BRT_LANES; lane++)
            if (hard[lane])
                rest[lane] = brt_fmod_f32(a[lane], b[lane]);
    return rest;
}

/* As above, but without a fused multiply-add every lane is hard. */
BRT_OUTLINED hf64 V(fmod_h64)(hf64 a, hf64 b)
{
    hf64 rest = a;
    hi64 hard = ~(hi64){0};
#ifdef BRT_NATIVE_FMA
    hf64 dividend = V(abs_h64)(a), divisor = V(abs_h64)(b);
    hf64 quotient = V(floor_h64)(dividend / divisor);
    rest = V(fma_h64)(-quotient, divisor, dividend);
    rest = V(flip_h64)(rest + V(keep_h64)((hi64)(rest < 0), divisor), V(sign_bit_h64)(a));
    hard = ~((hi64)(quotient < 0x1p53) & (hi64)(divisor < __builtin_inf()));
#endif
    if (BRT_RARELY_ANY(hard))
        for (int lane = 0; lane < BRT_LANES / 2; lane++)
            if (hard[lane])
                rest[lane] = brt_fmod_f64(a[lane], b[lane]);
    return rest;
}

BRT_WIDE_BINARY(fmod)

BRT_OUTLINED vf32 V(hypot_f32)(vf32 a, vf32 b)
{
    vf64 x = V(ftof_f32_f64)(a), y = V(ftof_f32_f64)(b);
    vf32 length = V(ftof_f64_f32)(V(sqrt_f64)(V(fma_f64)(x, x, V(mul_f64)(y, y))));
    vf32 infinity = V(splat_f32)(__builtin_inff());
    vbool infinite = (vbool)(V(abs_f32)(a) == infinity) | (vbool)(V(abs_f32)(b) == infinity);
    return V(select_f32)(infinite, infinity, length);
}
