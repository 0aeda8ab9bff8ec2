/* Part of simd_template.h: gathers that guess how their lanes' elements lie, and are right whatever
 * the indices are. `last` is the number of the stream's last element. */

/* The lanes probably lie within one vector of the first. */
#ifdef BRT_NATIVE_PERMUTE
#define BRT_GATHER_NEAR(format)                                                                    \
    BRT_VECTOR vi32 V(gather_near_##format)(const char *base, brt_i32 last, vi32 index)            \
    {                                                                                              \
        brt_i32 first = brt_umin_i32(index[0], last - (BRT_LANES - 1));                            \
        vi32 place = index - first;                                                                \
        if (__builtin_expect(last < BRT_LANES - 1, 0) || BRT_RARELY_ANY(place >= BRT_LANES))       \
            return V(gather_##format)(base, sizeof(brt_stored_##format), 0, index);                \
        vi32 row = V(load_##format)(base + first * sizeof(brt_stored_##format));                   \
        return (vi32)BRT_NATIVE_PERMUTE((vs32)row, (vs32)place);                                   \
    }
#else
#define BRT_GATHER_NEAR(format)                                                                    \
    BRT_VECTOR vi32 V(gather_near_##format)(const char *base, brt_i32 last, vi32 index)            \
    {                                                                                              \
        (void)last;                                                                                \
        return V(gather_##format)(base, sizeof(brt_stored_##format), 0, index);                    \
    }
#endif

BRT_GATHER_NEAR(u8)
BRT_GATHER_NEAR(u16)
BRT_GATHER_NEAR(i32)
#undef BRT_GATHER_NEAR

/* Each lane probably goes along a row of its own, word by word. So a line of the cache is read from
 * each at once, and transposed. */
#define BRT_AHEAD 16

typedef struct {
    vi32 columns[BRT_AHEAD];
    vi32 first;    /* the indices of the first column */
    brt_i32 count; /* of the columns; 0 after a miss that read none, and then `first` is that */
} V(ahead);

BRT_VECTOR void V(start_ahead)(V(ahead) * ahead)
{
    ahead->first = (vi32){0};
    ahead->count = 0;
}

BRT_OUTLINED vi32 V(read_ahead)(V(ahead) * ahead, const char *base, brt_i32 last, vi32 index)
{
    vi32 way = index - ahead->first;
    brt_i32 column = ((__UINTPTR_TYPE__)base / 4 + index[0]) % BRT_AHEAD;
    vi32 first = index - column;
    brt_bool goes_on = V(all_bool)((vbool)(way == way[0])) && way[0] + 1 <= BRT_AHEAD + 1;
    if (!goes_on || index[1] - index[0] + BRT_AHEAD / 2 <= BRT_AHEAD || last < BRT_AHEAD ||
        V(any_bool)((vbool)(first > last - (BRT_AHEAD - 1)))) {
        ahead->first = index;
        ahead->count = 0;
        return V(gather_i32)(base, 4, 0, index);
    }
    for (brt_size_t quad = 0; quad < BRT_AHEAD / 4; quad++) {
        vf32 a = V(gather_quads)(base + 16 * quad, 4, first, 0, 4);
        vf32 b = V(gather_quads)(base + 16 * quad, 4, first, 1, 4);
        vf32 c = V(gather_quads)(base + 16 * quad, 4, first, 2, 4);
        vf32 d = V(gather_quads)(base + 16 * quad, 4, first, 3, 4);
        vi32 *columns = ahead->columns + 4 * quad;
        columns[0] = V(word_of_quads)(a, b, c, d, 0);
        columns[1] = V(word_of_quads)(a, b, c, d, 1);
        columns[2] = V(word_of_quads)(a, b, c, d, 2);
        columns[3] = V(word_of_quads)(a, b, c, d, 3);
    }
    brt_s64 onward = way[0] + 1 == 0 ? -2 * BRT_AHEAD : 2 * BRT_AHEAD;
    for (int lane = 0; lane < BRT_LANES; lane++)
        __builtin_prefetch((const void *)((__UINTPTR_TYPE__)base + 4 * (first[lane] + onward)));
    ahead->first = first;
    ahead->count = BRT_AHEAD;
    return ahead->columns[column];
}

BRT_VECTOR vi32 V(gather_across)(V(ahead) * ahead, const char *base, brt_i32 last, vi32 index)
{
    vi32 column = index - ahead->first;
    if (__builtin_expect(column[0] >= ahead->count, 0) || BRT_RARELY_ANY(column != column[0]))
        return V(read_ahead)(ahead, base, last, index);
    return ahead->columns[column[0]];
}
