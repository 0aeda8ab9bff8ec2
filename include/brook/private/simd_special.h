/* Part of simd_template.h: the hyperbolic functions and the error function. */

BRT_OUTLINED vf32 V(sinh_f32)(vf32 a)
{
    vf32 size = V(abs_f32)(a), half = V(scaled_exp)(size, -1);

    /* (sinh(a) - a) / a^3, for |a| <= 1. */
    vf32 z = a * a;
    vf32 sum = V(horner_f32)(V(splat_f32)(0.00020376634f), z, 0.008330223f);
    sum = V(horner_f32)(sum, z, 0.16666718f);

    vf32 small = V(fma_f32)(sum * z, size, size);
    return V(copysign_f32)(V(select_f32)((vbool)(size < 1), small, half - 0.25f / half), a);
}

BRT_OUTLINED vf32 V(cosh_f32)(vf32 a)
{
    vf32 half = V(scaled_exp)(V(abs_f32)(a), -1);
    return half + 0.25f / half;
}

BRT_OUTLINED vf32 V(tanh_f32)(vf32 a)
{
    vf32 grown = V(expm1_f32)(2 * V(lesser_f32)(V(splat_f32)(10), V(abs_f32)(a)));
    return V(copysign_f32)(grown / (grown + 2), a);
}

/* log(1 + excess), where 1 + excess tends to 2 * a and may have overflowed. */
BRT_VECTOR vf32 V(inverse_hyperbolic)(vf32 a, vf32 excess)
{
    vbool large = (vbool)(a > 0x1p26f);
    vf32 logarithm = V(log1p_f32)(V(select_f32)(large, a, excess));
    return logarithm + V(keep_f32)(large, V(splat_f32)((brt_f32)BRT_LN2));
}

BRT_OUTLINED vf32 V(asinh_f32)(vf32 a)
{
    vf32 size = V(abs_f32)(a), z = a * a;
    return V(copysign_f32)(V(inverse_hyperbolic)(size, size + z / (1 + V(sqrt_f32)(1 + z))), a);
}

BRT_OUTLINED vf32 V(acosh_f32)(vf32 a)
{
    vf32 above = V(select_f32)((vbool)(a < 1), V(splat_f32)(__builtin_nanf("")), a - 1);
    return V(inverse_hyperbolic)(a, above + V(sqrt_f32)(V(fma_f32)(above, above, 2 * above)));
}

BRT_OUTLINED vf32 V(atanh_f32)(vf32 a)
{
    vf32 size = V(abs_f32)(a);
    return V(copysign_f32)(0.5f * V(log1p_f32)(2 * size / (1 - size)), a);
}

/* erf(a), for |a| <= 1. */
BRT_VECTOR vf32 V(erf_near_zero)(vf32 a)
{
    vf32 z = a * a;
    vf32 sum = V(horner_f32)(V(splat_f32)(-2.7723618e-05f), z, -0.00047893715f);
    sum = V(horner_f32)(sum, z, 0.0048213666f);
    sum = V(horner_f32)(sum, z, -0.026660467f);
    sum = V(horner_f32)(sum, z, 0.11278958f);
    sum = V(horner_f32)(sum, z, -0.37612218f);
    return V(horner_f32)(sum, z, 1.1283791f) * a;
}

/* erfc(|a|), for |a| >= 1. */
BRT_VECTOR vf32 V(erfc_tail)(vf32 a)
{
    a = V(lesser_f32)(V(splat_f32)(13), V(abs_f32)(a));

    /* erfc(a) * exp(a^2) / t, for a from 1 to 10.1, beyond which erfc(a) underflows. */
    vf32 t = 1 / (1 + a), u = t - 0.25f;
    vf32 sum = V(horner_f32)(V(splat_f32)(-1.0583507f), u, 0.7664341f);
    sum = V(horner_f32)(sum, u, 0.31267032f);
    sum = V(horner_f32)(sum, u, -0.5883871f);
    sum = V(horner_f32)(sum, u, -0.11690535f);
    sum = V(horner_f32)(sum, u, 0.6158048f);
    sum = V(horner_f32)(sum, u, 0.71600455f) * t;

    /* exp would magnify the rounding of a^2, so that is taken out to first order. */
    vf32 square = a * a, excess = V(precise_fma_f32)(-a, a, square);
    return V(fma_f32)(sum, excess, sum) * V(exp_f32)(-square);
}

BRT_OUTLINED vf32 V(erf_f32)(vf32 a)
{
    vf32 far = V(copysign_f32)(1 - V(erfc_tail)(a), a);
    return V(select_f32)((vbool)(V(abs_f32)(a) < 1), V(erf_near_zero)(a), far);
}

BRT_OUTLINED vf32 V(erfc_f32)(vf32 a)
{
    vf32 tail = V(erfc_tail)(a), far = V(select_f32)((vbool)(a < 0), 2 - tail, tail);
    return V(select_f32)((vbool)(V(abs_f32)(a) < 1), 1 - V(erf_near_zero)(a), far);
}
