/* Part of simd_template.h: what the routines of tiles.h read and write. Addresses are integers. */

#define BRT_AT(type, address) (*(type *)(__UINTPTR_TYPE__)(address))

/* `lane` is the type that one lane has in memory, and `test` makes a scalar of it. */
#define BRT_PANEL_ACCESS(type, lane, test)                                                         \
    BRT_VECTOR brt_##type V(peek_##type)(brt_i64 address)                                          \
    {                                                                                              \
        return brt_load_##lane(&BRT_AT(char, address), 0, 0, 0) test;                              \
    }                                                                                              \
    BRT_VECTOR V(type) V(peek_lanes_##type)(brt_i64 address)                                       \
    {                                                                                              \
        return V(load_##lane)(&BRT_AT(char, address));                                             \
    }                                                                                              \
    BRT_VECTOR void V(poke_##type)(brt_i64 address, V(type) value)                                 \
    {                                                                                              \
        V(store_##lane)(&BRT_AT(char, address), 0, value);                                         \
    }

BRT_PANEL_ACCESS(bool, i32, != 0)
BRT_PANEL_ACCESS(i32, i32, )
BRT_PANEL_ACCESS(i64, i64, )
BRT_PANEL_ACCESS(f32, f32, )
BRT_PANEL_ACCESS(f64, f64, )

/* mask ? a * b + c : c, given that a is -0 outside the mask. */
BRT_VECTOR vf32 V(fma_if_f32)(vf32 a, vf32 b, vf32 c, vbool mask)
{
#ifdef BRT_NATIVE_MASKED_FMA
    return BRT_NATIVE_MASKED_FMA(a, b, c, mask);
#else
    return V(fma_f32)(a, V(keep_f32)(mask, b), c);
#endif
}

BRT_VECTOR vf64 V(fma_if_f64)(vf64 a, vf64 b, vf64 c, vbool mask)
{
    return V(fma_f64)(a, V(select_f64)(mask, b, V(splat_f64)(0)), c);
}

BRT_VECTOR brt_bool V(is_run)(vi32 index)
{
    return V(all_bool)((vbool)(index - V(iota)() == index[0]));
}
