/* Part of simd_template.h: arithmetic on 64-bit lanes, done on each half in turn. */

BRT_VECTOR vi64 V(splat_i64)(brt_i64 a)
{
    hi64 half = {BRT_LOW_LANES(BRT_SAME, a)};
    return (vi64){half, half};
}

BRT_VECTOR vf64 V(splat_f64)(brt_f64 a)
{
    return (vf64){V(splat_h64)(a), V(splat_h64)(a)};
}

BRT_VECTOR vf64 V(f64_of_bits)(vi64 a)
{
    return (vf64){(hf64)a.low, (hf64)a.high};
}

BRT_VECTOR vi64 V(select_i64)(vbool mask, vi64 a, vi64 b)
{
    vi64 wide = V(join_words)(mask, mask);
    return (vi64){(hi64)V(select_i32)((vbool)wide.low, (vi32)a.low, (vi32)b.low),
                  (hi64)V(select_i32)((vbool)wide.high, (vi32)a.high, (vi32)b.high)};
}

BRT_VECTOR vf64 V(select_f64)(vbool mask, vf64 a, vf64 b)
{
    return V(f64_of_bits)(V(select_i64)(mask, V(bits_f64_i64)(a), V(bits_f64_i64)(b)));
}

BRT_VECTOR vi64 V(not_i64)(vi64 a)
{
    return (vi64){~a.low, ~a.high};
}

/* C's operator, on halves seen as `half`. */
#define BRT_WIDE_OPERATOR(name, type, half, op)                                                    \
    BRT_VECTOR type V(name)(type a, type b)                                                        \
    {                                                                                              \
        return (type){(__typeof__(a.low))((half)a.low op(half) b.low),                             \
                      (__typeof__(a.low))((half)a.high op(half) b.high)};                          \
    }

#define BRT_WIDE_COMPARISON(name, type, half, op)                                                  \
    BRT_VECTOR vbool V(name)(type a, type b)                                                       \
    {                                                                                              \
        return V(low_words)((hi64)((half)a.low op(half) b.low),                                    \
                            (hi64)((half)a.high op(half) b.high));                                 \
    }

#define BRT_WIDE_EXTREME(name, a_wins)                                                             \
    BRT_VECTOR vi64 V(name)(vi64 a, vi64 b)                                                        \
    {                                                                                              \
        return V(select_i64)(a_wins, a, b);                                                        \
    }

BRT_WIDE_OPERATOR(add_i64, vi64, hi64, +)
BRT_WIDE_OPERATOR(sub_i64, vi64, hi64, -)
BRT_WIDE_OPERATOR(mul_i64, vi64, hi64, *)
BRT_WIDE_OPERATOR(and_i64, vi64, hi64, &)
BRT_WIDE_OPERATOR(or_i64, vi64, hi64, |)
BRT_WIDE_OPERATOR(xor_i64, vi64, hi64, ^)
BRT_WIDE_OPERATOR(sdiv_i64, vi64, hs64, /)
BRT_WIDE_OPERATOR(udiv_i64, vi64, hi64, /)
BRT_WIDE_OPERATOR(srem_i64, vi64, hs64, %)
BRT_WIDE_OPERATOR(urem_i64, vi64, hi64, %)
BRT_WIDE_OPERATOR(shl_i64, vi64, hi64, <<)
BRT_WIDE_OPERATOR(ushr_i64, vi64, hi64, >>)
BRT_WIDE_OPERATOR(sshr_i64, vi64, hs64, >>)
BRT_WIDE_COMPARISON(eq_i64, vi64, hi64, ==)
BRT_WIDE_COMPARISON(ne_i64, vi64, hi64, !=)
BRT_WIDE_COMPARISON(slt_i64, vi64, hs64, <)
BRT_WIDE_COMPARISON(sle_i64, vi64, hs64, <=)
BRT_WIDE_COMPARISON(ult_i64, vi64, hi64, <)
BRT_WIDE_COMPARISON(ule_i64, vi64, hi64, <=)
BRT_WIDE_EXTREME(smin_i64, V(slt_i64)(a, b))
BRT_WIDE_EXTREME(smax_i64, V(slt_i64)(b, a))
BRT_WIDE_EXTREME(umin_i64, V(ult_i64)(a, b))
BRT_WIDE_EXTREME(umax_i64, V(ult_i64)(b, a))

BRT_WIDE_OPERATOR(add_f64, vf64, hf64, +)
BRT_WIDE_OPERATOR(sub_f64, vf64, hf64, -)
BRT_WIDE_OPERATOR(mul_f64, vf64, hf64, *)
BRT_WIDE_OPERATOR(div_f64, vf64, hf64, /)
BRT_WIDE_COMPARISON(eq_f64, vf64, hf64, ==)
BRT_WIDE_COMPARISON(ne_f64, vf64, hf64, !=)
BRT_WIDE_COMPARISON(lt_f64, vf64, hf64, <)
BRT_WIDE_COMPARISON(le_f64, vf64, hf64, <=)

/* NAME_f64, from NAME_h64. */
#define BRT_WIDE_UNARY(name)                                                                       \
    BRT_VECTOR vf64 V(name##_f64)(vf64 a)                                                          \
    {                                                                                              \
        return (vf64){V(name##_h64)(a.low), V(name##_h64)(a.high)};                                \
    }

#define BRT_WIDE_BINARY(name)                                                                      \
    BRT_VECTOR vf64 V(name##_f64)(vf64 a, vf64 b)                                                  \
    {                                                                                              \
        return (vf64){V(name##_h64)(a.low, b.low), V(name##_h64)(a.high, b.high)};                 \
    }

BRT_WIDE_UNARY(neg)
BRT_WIDE_UNARY(abs)
BRT_WIDE_UNARY(sqrt)
BRT_WIDE_UNARY(floor)
BRT_WIDE_UNARY(ceil)
BRT_WIDE_UNARY(trunc)
BRT_WIDE_UNARY(rint)
BRT_WIDE_UNARY(round)
BRT_WIDE_BINARY(min)
BRT_WIDE_BINARY(max)
BRT_WIDE_BINARY(copysign)

BRT_VECTOR vf64 V(fma_f64)(vf64 a, vf64 b, vf64 c)
{
    return (vf64){V(fma_h64)(a.low, b.low, c.low), V(fma_h64)(a.high, b.high, c.high)};
}

BRT_VECTOR vf64 V(rsqrt_f64)(vf64 a)
{
    return V(div_f64)(V(splat_f64)(1), V(sqrt_f64)(a));
}
