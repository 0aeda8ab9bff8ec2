/* Part of simd_template.h: exponentials, logarithms and powers. */

#define BRT_LN2 0.6931471805599453
#define BRT_LOG2_E 1.4426950408889634

/* Finds the whole number n, tagged, and the result r, with a = n * log(2) + r. The first part of
 * log(2) is short enough for its product to be exact. */
BRT_VECTOR vf32 V(reduce_by_ln2)(vf32 a, vf32 *tagged)
{
    *tagged = V(horner_f32)(a, V(splat_f32)((brt_f32)BRT_LOG2_E), V(tag_f32)());
    vf32 n = *tagged - V(tag_f32)();
    return V(scale_add_f32)(n, -0x1.7f7d1cp-20f, V(scale_add_f32)(n, -0x1.62e4p-1f, a));
}

/* (exp(r) - 1 - r) / r^2, for |r| <= log(2) / 2. */
BRT_VECTOR vf32 V(exp_series)(vf32 r)
{
    vf32 sum = V(horner_f32)(V(splat_f32)(0.0013870646f), r, 0.008366259f);
    sum = V(horner_f32)(sum, r, 0.041667435f);
    sum = V(horner_f32)(sum, r, 0.16666546f);
    return V(horner_f32)(sum, r, 0.49999997f);
}

/* exp(a) * 2^power. The clamp is far below the denormals, which some CPUs are slow to produce. */
BRT_VECTOR vf32 V(scaled_exp)(vf32 a, brt_s32 power)
{
    vf32 tagged, r = V(reduce_by_ln2)(V(clamp_f32)(a, -170, 170), &tagged);
    vf32 near_one = V(horner_f32)(V(horner_f32)(V(exp_series)(r), r, 1), r, 1);
    return V(scale_f32)(near_one, (vf32)((vs32)tagged + power));
}

BRT_VECTOR vf32 V(exp_f32)(vf32 a)
{
    return V(scaled_exp)(a, 0);
}

BRT_VECTOR vf32 V(exp2_f32)(vf32 a)
{
    a = V(clamp_f32)(a, -245, 245);
    vf32 tagged = a + V(tag_f32)();
    vf32 r = a - (tagged - V(tag_f32)());

    /* 2^r, for |r| <= 1/2. */
    vf32 sum = V(horner_f32)(V(splat_f32)(0.00015326461f), r, 0.0013390806f);
    sum = V(horner_f32)(sum, r, 0.009618506f);
    sum = V(horner_f32)(sum, r, 0.0555036f);
    sum = V(horner_f32)(sum, r, 0.24022648f);
    sum = V(horner_f32)(sum, r, 0.6931472f);
    return V(scale_f32)(V(horner_f32)(sum, r, 1), tagged);
}

BRT_OUTLINED vf32 V(expm1_f32)(vf32 a)
{
    vf32 tagged, r = V(reduce_by_ln2)(V(clamp_f32)(a, -20, 89), &tagged);
    vf32 small = V(fma_f32)(r * r, V(exp_series)(r), r);

    /* 2^n * small + (2^n - 1), at half the size because 2^128 is no float. */
    vf32 half_power = V(scale_f32)(V(splat_f32)(0.5f), tagged);
    vf32 result = 2 * V(fma_f32)(half_power, small, half_power - 0.5f);
    return V(select_f32)((vbool)(V(abs_f32)(a) < 0x1p-25f), a, result);
}

/* The same steps for doubles. */
BRT_VECTOR hf64 V(reduce_by_ln2_h64)(hf64 a, hf64 *tagged)
{
    *tagged = V(horner_h64)(a, V(splat_h64)(BRT_LOG2_E), V(tag_h64)());
    hf64 n = *tagged - V(tag_h64)();
    return V(scale_add_h64)(n, 0x1.8432a1b0e2634p-43, V(scale_add_h64)(n, -0x1.62e42fefa4p-1, a));
}

BRT_VECTOR hf64 V(exp_series_h64)(hf64 r)
{
    hf64 sum = V(horner_h64)(V(splat_h64)(2.510038319586702e-08), r, 2.7620085455018414e-07);
    sum = V(horner_h64)(sum, r, 2.7557268464831627e-06);
    sum = V(horner_h64)(sum, r, 2.4801521302241082e-05);
    sum = V(horner_h64)(sum, r, 0.00019841269863050506);
    sum = V(horner_h64)(sum, r, 0.001388888891720967);
    sum = V(horner_h64)(sum, r, 0.008333333333330063);
    sum = V(horner_h64)(sum, r, 0.041666666666624136);
    sum = V(horner_h64)(sum, r, 0.16666666666666669);
    return V(horner_h64)(sum, r, 0.5000000000000001);
}

BRT_VECTOR hf64 V(exp_h64)(hf64 a)
{
    hf64 tagged, r = V(reduce_by_ln2_h64)(V(clamp_h64)(a, -1400, 1400), &tagged);
    return V(scale_h64)(V(horner_h64)(V(horner_h64)(V(exp_series_h64)(r), r, 1), r, 1), tagged);
}

BRT_OUTLINED hf64 V(expm1_h64)(hf64 a)
{
    hf64 tagged, r = V(reduce_by_ln2_h64)(V(clamp_h64)(a, -40, 710), &tagged);
    hf64 small = V(fma_h64)(r * r, V(exp_series_h64)(r), r);
    hf64 half_power = V(scale_h64)(V(splat_h64)(0.5), tagged);
    hf64 result = 2 * V(fma_h64)(half_power, small, half_power - 0.5);
    return V(select_h64)((hi64)(V(abs_h64)(a) < 0x1p-54), a, result);
}

BRT_WIDE_UNARY(exp)
BRT_WIDE_UNARY(expm1)

/* log(1 + f) - f + extra, for the f that split_f32 gives. */
BRT_VECTOR vf32 V(log_series)(vf32 f, vf32 extra)
{
    vf32 sum = V(horner_f32)(V(splat_f32)(0.087374136f), f, -0.1430864f);
    sum = V(horner_f32)(sum, f, 0.14917217f);
    sum = V(horner_f32)(sum, f, -0.16570206f);
    sum = V(horner_f32)(sum, f, 0.19962141f);
    sum = V(horner_f32)(sum, f, -0.2500178f);
    sum = V(horner_f32)(sum, f, 0.33333948f);
    sum = V(horner_f32)(sum, f, -0.4999999f);
    return V(fma_f32)(sum, f * f, extra);
}

BRT_VECTOR vf32 V(log_f32)(vf32 a)
{
    vf32 exponent, f = V(split_f32)(a, &exponent);
    return V(scale_add_f32)(exponent, (brt_f32)BRT_LN2, V(log_series)(f, f));
}

BRT_VECTOR vf32 V(log2_f32)(vf32 a)
{
    vf32 exponent, f = V(split_f32)(a, &exponent);
    return V(scale_add_f32)(V(log_series)(f, f), (brt_f32)BRT_LOG2_E, exponent);
}

/* log10(2) comes in two parts, so that powers of ten give whole numbers. */
BRT_OUTLINED vf32 V(log10_f32)(vf32 a)
{
    vf32 exponent, f = V(split_f32)(a, &exponent);
    vf32 rest = V(scale_add_f32)(V(log_series)(f, f), 0.4342945f, exponent * 0x1.3509f8p-18f);
    return V(scale_add_f32)(exponent, 0x1.344p-2f, rest);
}

BRT_OUTLINED vf32 V(log1p_f32)(vf32 a)
{
    /* What rounding 1 + a loses is added back to first order. */
    vf32 sum = 1 + a, exponent, f = V(split_f32)(sum, &exponent);
    vf32 lost = V(keep_f32)((vbool)(sum > 0) & (vbool)(sum < 0x1p30f), (a - (sum - 1)) / sum);
    vf32 rest = V(log_series)(f, V(scale_add_f32)(exponent, 0x1.7f7d1cp-20f, lost));
    return V(copysign_f32)(V(scale_add_f32)(exponent, 0x1.62e4p-1f, f) + rest, a);
}

/* log(1 + f). With s = f / (2 + f) that is 2 * atanh(s), and 2 * s is f - s * f. */
BRT_VECTOR hf64 V(log_series_h64)(hf64 f)
{
    hf64 s = f / (2 + f), z = s * s;

    /* (2 * atanh(s) - 2 * s) / s^3, for |s| <= 0.1716. */
    hf64 sum = V(horner_h64)(V(splat_h64)(0.14616576421644387), z, 0.15331711346672997);
    sum = V(horner_h64)(sum, z, 0.18182889433757515);
    sum = V(horner_h64)(sum, z, 0.22222211130560726);
    sum = V(horner_h64)(sum, z, 0.28571428626001427);
    sum = V(horner_h64)(sum, z, 0.3999999999989945);
    sum = V(horner_h64)(sum, z, 0.666666666666667);
    return V(fma_h64)(s, V(fma_h64)(sum, z, -f), f);
}

BRT_VECTOR hf64 V(log_h64)(hf64 a)
{
    hf64 exponent, f = V(split_h64)(a, &exponent);
    return V(scale_add_h64)(exponent, BRT_LN2, V(log_series_h64)(f));
}

BRT_OUTLINED hf64 V(log10_h64)(hf64 a)
{
    hf64 exponent, f = V(split_h64)(a, &exponent);
    hf64 rest = exponent * 0x1.9fef311f12b36p-42;
    rest = V(scale_add_h64)(V(log_series_h64)(f), 0.4342944819032518, rest);
    return V(scale_add_h64)(exponent, 0x1.34413509f6p-2, rest);
}

BRT_WIDE_UNARY(log)
BRT_WIDE_UNARY(log10)

/* (2^exponent * (1 + f))^power, to some 30 bits within the range of floats. That is enough to round
 * to the exact float where there is one. */
BRT_VECTOR hf64 V(raise_h64)(hf64 exponent, hf64 f, hf64 power)
{
    /* log2(1 + f) / s, for |s| <= 0.1716. */
    hf64 s = f / (2 + f), z = s * s;
    hf64 sum = V(horner_h64)(V(splat_h64)(0.3407139976906581), z, 0.41167366555365853);
    sum = V(horner_h64)(sum, z, 0.5770835675908139);
    sum = V(horner_h64)(sum, z, 0.9617966734437802);
    sum = V(horner_h64)(sum, z, 2.8853900817899927);

    hf64 logarithm = V(clamp_h64)(power * V(fma_h64)(sum, s, exponent), -300, 300);
    hf64 tagged = logarithm + V(tag_h64)();
    hf64 r = logarithm - (tagged - V(tag_h64)());

    /* 2^r, for |r| <= 1/2. */
    sum = V(horner_h64)(V(splat_h64)(1.5297323760701075e-05), r, 0.0001546144469856913);
    sum = V(horner_h64)(sum, r, 0.001333350238616277);
    sum = V(horner_h64)(sum, r, 0.009618056678524637);
    sum = V(horner_h64)(sum, r, 0.055504108839096185);
    sum = V(horner_h64)(sum, r, 0.24022650922288757);
    sum = V(horner_h64)(sum, r, BRT_LN2);
    return V(scale_h64)(V(horner_h64)(sum, r, 1), tagged);
}

/* |a|^power. */
BRT_VECTOR vf32 V(raise_f32)(vf32 a, vf64 power)
{
    vf32 exponent;
    vf64 f = V(ftof_f32_f64)(V(split_f32)(V(abs_f32)(a), &exponent));
    vf64 e = V(ftof_f32_f64)(exponent);
    vf64 result = {V(raise_h64)(e.low, f.low, power.low), V(raise_h64)(e.high, f.high, power.high)};
    return V(ftof_f64_f32)(result);
}

BRT_OUTLINED vf32 V(pow_f32)(vf32 a, vf32 b)
{
    vf32 infinity = V(splat_f32)(__builtin_inff());
    vbool whole = (vbool)(V(rint_f32)(b) == b);
    vbool odd = whole & (vbool)(V(rint_f32)(b * 0.5f) != b * 0.5f);
    vbool undefined = ~whole & (vbool)(a < 0) & (vbool)(a > -infinity);
    vbool one =
        (vbool)(b == 0) | (vbool)(a == 1) | (vbool)((a == -1) & (V(abs_f32)(b) == infinity));

    vf32 result = V(flip_f32)(V(raise_f32)(a, V(ftof_f32_f64)(b)), V(sign_bit_f32)(a) & odd);
    result = V(select_f32)(undefined, V(splat_f32)(__builtin_nanf("")), result);
    return V(select_f32)(one, V(splat_f32)(1), result);
}

BRT_OUTLINED vf32 V(cbrt_f32)(vf32 a)
{
    return V(copysign_f32)(V(raise_f32)(a, V(splat_f64)(1.0 / 3)), a);
}
