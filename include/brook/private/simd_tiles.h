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

BRT_VECTOR brt_bool V(is_run)(vi32 index)
{
    return V(all_bool)((vbool)(index - V(iota)() == index[0]));
}
