/* Part of simd_real.h: what is the same for a register of floats and for one of doubles.
 *
 * BRT_REAL is the register's type, BRT_SCALAR a lane's, and BRT_BITS its view as unsigned integers,
 * which masks have too. From BRT_ALL_WHOLE upwards, numbers have no fraction. */

BRT_VECTOR BRT_REAL BRT_F(splat)(BRT_SCALAR a)
{
    return (BRT_REAL){BRT_REAL_LANES(BRT_SAME, a)};
}

BRT_VECTOR BRT_REAL BRT_F(select)(BRT_BITS mask, BRT_REAL a, BRT_REAL b)
{
#ifdef BRT_NATIVE_BLEND
    return BRT_PACKED(BRT_NATIVE_BLEND, (BRT_REAL)mask, a, b);
#else
    return (BRT_REAL)V(select_i32)((vbool)mask, (vi32)a, (vi32)b);
#endif
}

/* Zero outside the mask. */
BRT_VECTOR BRT_REAL BRT_F(keep)(BRT_BITS mask, BRT_REAL a)
{
    return (BRT_REAL)(mask & (BRT_BITS)a);
}

BRT_VECTOR BRT_BITS BRT_F(sign_bit)(BRT_REAL a)
{
    return (BRT_BITS)a & (BRT_BITS)BRT_F(splat)(-0.0f);
}

BRT_VECTOR BRT_REAL BRT_F(flip)(BRT_REAL a, BRT_BITS sign_bit)
{
    return (BRT_REAL)((BRT_BITS)a ^ sign_bit);
}

BRT_VECTOR BRT_REAL BRT_F(neg)(BRT_REAL a)
{
    return -a;
}

BRT_VECTOR BRT_REAL BRT_F(abs)(BRT_REAL a)
{
    return BRT_F(keep)(~(BRT_BITS)BRT_F(splat)(-0.0f), a);
}

BRT_VECTOR BRT_REAL BRT_F(copysign)(BRT_REAL a, BRT_REAL b)
{
    return BRT_F(flip)(BRT_F(abs)(a), BRT_F(sign_bit)(b));
}

/* These two give b if either is a NaN. */
BRT_VECTOR BRT_REAL BRT_F(lesser)(BRT_REAL a, BRT_REAL b)
{
#ifdef BRT_NATIVE_MIN
    return BRT_PACKED(BRT_NATIVE_MIN, a, b);
#else
    return BRT_F(select)((BRT_BITS)(a < b), a, b);
#endif
}

BRT_VECTOR BRT_REAL BRT_F(greater)(BRT_REAL a, BRT_REAL b)
{
#ifdef BRT_NATIVE_MAX
    return BRT_PACKED(BRT_NATIVE_MAX, a, b);
#else
    return BRT_F(select)((BRT_BITS)(a > b), a, b);
#endif
}

/* A NaN stays one. */
BRT_VECTOR BRT_REAL BRT_F(clamp)(BRT_REAL a, BRT_SCALAR low, BRT_SCALAR high)
{
    return BRT_F(lesser)(BRT_F(splat)(high), BRT_F(greater)(BRT_F(splat)(low), a));
}

/* One instruction each, if b is a constant. */
BRT_VECTOR BRT_REAL BRT_F(min)(BRT_REAL a, BRT_REAL b)
{
    return BRT_F(select)((BRT_BITS)(b != b), a, BRT_F(lesser)(a, b));
}

BRT_VECTOR BRT_REAL BRT_F(max)(BRT_REAL a, BRT_REAL b)
{
    return BRT_F(select)((BRT_BITS)(b != b), a, BRT_F(greater)(a, b));
}

BRT_VECTOR BRT_REAL BRT_F(fma)(BRT_REAL a, BRT_REAL b, BRT_REAL c)
{
#if !defined(BRT_NATIVE_FMA)
    return a * b + c;
#elif __has_builtin(__builtin_elementwise_fma)
    return __builtin_elementwise_fma(a, b, c);
#else
    return BRT_PACKED(BRT_NATIVE_FMA, a, b, c);
#endif
}

/* a * b + c with a scalar factor. */
BRT_VECTOR BRT_REAL BRT_F(scale_add)(BRT_REAL a, BRT_SCALAR b, BRT_REAL c)
{
    return BRT_F(fma)(a, BRT_F(splat)(b), c);
}

/* One step in evaluating a polynomial in x. */
BRT_VECTOR BRT_REAL BRT_F(horner)(BRT_REAL sum, BRT_REAL x, BRT_SCALAR coefficient)
{
    return BRT_F(fma)(sum, x, BRT_F(splat)(coefficient));
}

BRT_VECTOR BRT_REAL BRT_F(sqrt)(BRT_REAL a)
{
#if __has_builtin(__builtin_elementwise_sqrt)
    return __builtin_elementwise_sqrt(a);
#elif defined(BRT_NATIVE_SQRT)
    return BRT_PACKED(BRT_NATIVE_SQRT, a);
#else
    for (unsigned lane = 0; lane < sizeof a / sizeof a[0]; lane++)
        a[lane] = _Generic(a[0], brt_f32 : brt_sqrt_f32, brt_f64 : brt_sqrt_f64)(a[lane]);
    return a;
#endif
}

#ifdef BRT_NATIVE_ROUND

#define BRT_ROUNDING(name, mode)                                                                   \
    BRT_VECTOR BRT_REAL name(BRT_REAL a)                                                           \
    {                                                                                              \
        return BRT_PACKED(BRT_NATIVE_ROUND, a, mode);                                              \
    }

BRT_ROUNDING(BRT_F(rint), 8)
BRT_ROUNDING(BRT_F(floor), 9)
BRT_ROUNDING(BRT_F(ceil), 10)
BRT_ROUNDING(BRT_F(trunc), 11)

#else

BRT_VECTOR BRT_REAL BRT_F(rint)(BRT_REAL a)
{
    BRT_REAL size = BRT_F(abs)(a);
    BRT_REAL shift = BRT_F(keep)((BRT_BITS)(size < BRT_ALL_WHOLE), BRT_F(splat)(BRT_ALL_WHOLE));
    return BRT_F(flip)((size + shift) - shift, BRT_F(sign_bit)(a));
}

BRT_VECTOR BRT_REAL BRT_F(floor)(BRT_REAL a)
{
    BRT_REAL nearest = BRT_F(rint)(a);
    return nearest - BRT_F(keep)((BRT_BITS)(nearest > a), BRT_F(splat)(1));
}

BRT_VECTOR BRT_REAL BRT_F(ceil)(BRT_REAL a)
{
    return -BRT_F(floor)(-a);
}

BRT_VECTOR BRT_REAL BRT_F(trunc)(BRT_REAL a)
{
    return BRT_F(flip)(BRT_F(floor)(BRT_F(abs)(a)), BRT_F(sign_bit)(a));
}

#endif

BRT_VECTOR BRT_REAL BRT_F(round)(BRT_REAL a)
{
    /* Adding 0.5 would carry the number just below 0.5 up to 1. */
    BRT_REAL below_half = (BRT_REAL)((BRT_BITS)BRT_F(splat)(0.5f) - 1);
    return BRT_F(trunc)(a + BRT_F(flip)(below_half, BRT_F(sign_bit)(a)));
}

/* A whole number n is "tagged" once BRT_F(tag)() has been added: the low bits then hold n plus
 * twice the exponent's bias. The addition also rounds any other number to a whole one. */
BRT_VECTOR BRT_SCALAR BRT_F(tag)(void)
{
    return 1.5f * BRT_ALL_WHOLE + 2 * BRT_BIAS;
}

/* a * 2^n for a tagged n with |n| < 2 * BRT_BIAS - 2. Two factors reach denormals and infinity. */
BRT_VECTOR BRT_REAL BRT_F(scale)(BRT_REAL a, BRT_REAL tagged)
{
    BRT_BITS first = (BRT_BITS)tagged >> 1 << BRT_FRACTION_BITS;
    BRT_BITS second = ((BRT_BITS)tagged << BRT_FRACTION_BITS) - first;
    return a * (BRT_REAL)first * (BRT_REAL)second;
}

/* Splits a positive normal number into 2^exponent * (1 + result), where 1 + result lies between
 * sqrt(1/2) and sqrt(2). */
BRT_VECTOR BRT_REAL BRT_F(split_normal)(BRT_REAL a, BRT_REAL *exponent)
{
    BRT_BITS lowest = (BRT_BITS)BRT_F(splat)((BRT_SCALAR)0.7071067811865476);
    BRT_BITS moved = (BRT_BITS)a + ((BRT_BITS)BRT_F(splat)(1) - lowest);
    BRT_BITS field = moved >> BRT_FRACTION_BITS;
    BRT_BITS whole = (BRT_BITS)BRT_F(splat)(BRT_ALL_WHOLE);
    BRT_BITS fraction = moved & ((BRT_BITS)BRT_F(splat)(BRT_SMALLEST_NORMAL) - 1);
    *exponent = (BRT_REAL)(field | whole) - (BRT_ALL_WHOLE + BRT_BIAS);
    return (BRT_REAL)(fraction + lowest) - 1;
}

/* The same for any number. The result is always finite; where the logarithm is infinite or a NaN,
 * the exponent is. */
BRT_VECTOR BRT_REAL BRT_F(split)(BRT_REAL a, BRT_REAL *exponent)
{
    BRT_REAL infinity = BRT_F(splat)(__builtin_inff());
    BRT_BITS tiny = (BRT_BITS)(a < BRT_SMALLEST_NORMAL), finite = (BRT_BITS)(a < infinity);
    if (!BRT_RARELY_ANY(tiny | ~finite))
        return BRT_F(split_normal)(a, exponent);

    BRT_REAL result = BRT_F(split_normal)(BRT_F(select)(tiny, a * BRT_ALL_WHOLE, a), exponent);
    BRT_REAL special = BRT_F(select)((BRT_BITS)(a == 0), -infinity, BRT_F(sqrt)(a));
    *exponent -= BRT_F(keep)(tiny, BRT_F(splat)(BRT_FRACTION_BITS));
    *exponent = BRT_F(select)(finite & (BRT_BITS)(a > 0), *exponent, special);
    return result;
}

#undef BRT_F
#undef BRT_SCALAR
#undef BRT_REAL
#undef BRT_BITS
#undef BRT_REAL_LANES
#undef BRT_PACKED
#undef BRT_FRACTION_BITS
#undef BRT_BIAS
#undef BRT_SMALLEST_NORMAL
#undef BRT_ALL_WHOLE
