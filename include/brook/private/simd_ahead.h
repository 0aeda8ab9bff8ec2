/* Part of simd_template.h: gathers that guess how their lanes' elements lie, and are right whatever
 * the indices are. `last` is the number of the stream's last element. */

/* Words that probably lie within one vector of the first lane's or of the last's: across the end of
 * a row, at a clamp, or with a stride of two. */
BRT_OUTLINED vi32 V(gather_from_ends)(const char *base, brt_i32 last, vi32 index)
{
#ifdef BRT_NATIVE_PERMUTE
    brt_i32 low = brt_umin_i32(index[0], last - (BRT_LANES - 1));
    brt_i32 high = brt_umax_i32(index[BRT_LANES - 1], BRT_LANES - 1) - (BRT_LANES - 1);
    vbool is_low = (vbool)(index - low < BRT_LANES);
    if (last >= BRT_LANES && V(all_bool)(is_low | (vbool)(index - high < BRT_LANES))) {
        vs32 lows = (vs32)V(load_i32)(base + (brt_size_t)4 * low);
        vs32 highs = (vs32)V(load_i32)(base + (brt_size_t)4 * high);
        return V(select_i32)(is_low, (vi32)BRT_NATIVE_PERMUTE(lows, (vs32)(index - low)),
                             (vi32)BRT_NATIVE_PERMUTE(highs, (vs32)(index - high)));
    }
#endif
    (void)last;
    return V(gather_i32)(base, 4, 0, index);
}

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

/* Each lane probably goes along a row of its own. So a line of the cache is read from each at once,
 * and transposed. Elements have 1, 2, 4, 8, 12 or 16 bytes. */
#define BRT_AHEAD 64

typedef struct {
    vi32 words[BRT_AHEAD / 4];
    vi32 first;    /* the indices of the first column */
    brt_i32 count; /* of the columns; only 1 if the guess seemed wrong */
} V(ahead);

BRT_VECTOR void V(start_ahead)(V(ahead) * ahead)
{
    ahead->first = (vi32){0};
    ahead->count = 0;
}

BRT_OUTLINED void V(read_column)(V(ahead) * ahead, const char *base, vi32 index, brt_size_t size)
{
    brt_i32 places[BRT_LANES];
    __builtin_memcpy(places, &index, sizeof places);
    if (size == 4)
        ahead->words[0] = V(gather_i32)(base, 4, 0, index);
    for (int lane = 0; size != 4 && lane < BRT_LANES; lane++)
        for (brt_size_t at = 0; at < size; at += 4)
            ahead->words[at / 4][lane] = size == 1   ? brt_load_u8(base, 1, 0, places[lane])
                                         : size == 2 ? brt_load_u16(base, 2, 0, places[lane])
                                                     : brt_load_i32(base, size, at, places[lane]);
    ahead->first = index;
    ahead->count = 1;
}

/* Returns the column that the indices then have. */
BRT_OUTLINED brt_i32 V(read_ahead)(V(ahead) * ahead, const char *base, brt_i32 last, vi32 index,
                                   brt_size_t size)
{
    brt_i32 count = BRT_AHEAD / (brt_i32)size, reach = (BRT_AHEAD - 1) / (brt_i32)size;
    brt_i32 column = (brt_i32)((__UINTPTR_TYPE__)base / size + index[0]) % count;
    vi32 way = index - ahead->first, first = index - column;
    brt_bool goes_on = V(all_bool)((vbool)(way == way[0])) && way[0] + count <= 2 * count + 16;
    if (!goes_on || index[1] - index[0] + count / 2 <= count || last <= reach ||
        V(any_bool)((vbool)(first > last - reach))) {
        V(read_column)(ahead, base, index, size);
        return 0;
    }
    for (brt_size_t quad = 0; quad < BRT_AHEAD / 16; quad++) {
        vf32 a = V(gather_quads)(base + 16 * quad, size, first, 0, 4);
        vf32 b = V(gather_quads)(base + 16 * quad, size, first, 1, 4);
        vf32 c = V(gather_quads)(base + 16 * quad, size, first, 2, 4);
        vf32 d = V(gather_quads)(base + 16 * quad, size, first, 3, 4);
        vi32 *words = ahead->words + 4 * quad;
        words[0] = V(word_of_quads)(a, b, c, d, 0);
        words[1] = V(word_of_quads)(a, b, c, d, 1);
        words[2] = V(word_of_quads)(a, b, c, d, 2);
        words[3] = V(word_of_quads)(a, b, c, d, 3);
    }
    brt_s64 onward = (brt_s32)way[0] < 0 ? -2 * BRT_AHEAD : 2 * BRT_AHEAD;
    for (int lane = 0; lane < BRT_LANES; lane++)
        __builtin_prefetch((const void *)((__UINTPTR_TYPE__)base + first[lane] * size + onward));
    ahead->first = first;
    ahead->count = count;
    return column;
}

/* Where the lanes' elements start in what was read ahead, in bytes. */
BRT_VECTOR brt_size_t V(find_ahead)(V(ahead) * ahead, const char *base, brt_i32 last, vi32 index,
                                    brt_size_t size)
{
    vi32 column = index - ahead->first;
    if (__builtin_expect(column[0] >= ahead->count, 0) || BRT_RARELY_ANY(column != column[0]))
        return V(read_ahead)(ahead, base, last, index, size) * size;
    return column[0] * size;
}

/* One word of each element, or a whole element that is smaller. */
BRT_VECTOR vi32 V(gather_words_across)(V(ahead) * ahead, const char *base, brt_i32 last, vi32 index,
                                       brt_size_t size, brt_size_t word)
{
    brt_size_t at = V(find_ahead)(ahead, base, last, index, size);
    vi32 words = ahead->words[at / 4 + word];
    return size < 4 ? words >> (brt_i32)(at % 4 * 8) & (size == 1 ? 0xff : 0xffff) : words;
}

BRT_VECTOR vi64 V(gather_longs_across)(V(ahead) * ahead, const char *base, brt_i32 last, vi32 index,
                                       brt_size_t size, brt_size_t word)
{
    const vi32 *words = ahead->words + V(find_ahead)(ahead, base, last, index, size) / 4 + word;
    return V(join_words)(words[0], words[1]);
}
