/* Part of simd_template.h: loads and stores of one leaf of elements that lie at equal distances.
 *
 * There is a function for each way that they can lie, and brcc chooses it. `base` is where the
 * first lane's element or leaf lies, and `step` the bytes from there to the next lane's. Nothing
 * before the first lane's element or after the last one's is touched.
 *
 * Elements of 2 to 4 words are moved whole, as that many "rows" of one register each, and shuffled.
 * Each block of a row holds what it would if the register were one block wide, so that no shuffle
 * crosses blocks. The C compiler shares the rows between the leaves of an element. Larger ones
 * move as simd_quads.h says. */

typedef vf32 V(stored_row) BRT_IN_MEMORY;
typedef hi64 V(stored_half) BRT_IN_MEMORY;
typedef brt_f32 V(block) BRT_LANES_OF(brt_f32, BRT_BLOCK);
typedef V(block) V(stored_block) BRT_IN_MEMORY;

BRT_VECTOR vf32 V(load_row)(const char *base, brt_size_t words, brt_size_t row)
{
#if BRT_BLOCK < BRT_LANES
    const V(stored_block) *blocks = (const V(stored_block) *)base;
    if (words > 1)
        return BRT_JOIN(blocks[row], blocks[words + row]);
#endif
    (void)words;
    return ((const V(stored_row) *)base)[row];
}

BRT_VECTOR void V(store_register)(char *base, brt_bool streaming, brt_size_t index, vf32 value)
{
    char *address = base + index * sizeof value;
#if defined(__clang__) && defined(BRT_NATIVE_STREAM)
    /* The barrier keeps clang from merging the two stores into a plain one. */
    if (streaming) {
        __builtin_nontemporal_store(value, (vf32 *)address);
        __asm__ volatile("" ::: "memory");
        return;
    }
#elif defined(BRT_NATIVE_STREAM)
    if (streaming) {
        BRT_NATIVE_STREAM((brt_f32 *)address, value);
        return;
    }
#endif
    (void)streaming;
    *(V(stored_row) *)address = value;
}

/* Stores register `index` of the memory that `words` rows fill. */
BRT_VECTOR void V(store_from_rows)(char *base, brt_bool streaming, const vf32 *rows,
                                   brt_size_t words, brt_size_t index)
{
    vf32 value = rows[index];
#if BRT_BLOCK < BRT_LANES
    /* Memory holds the first blocks of all rows, then their second blocks. */
    vf32 a = rows[2 * index % words], b = rows[(2 * index + 1) % words];
    if (2 * index + 1 < words)
        value = __builtin_shufflevector(a, b, 0, 1, 2, 3, 8, 9, 10, 11);
    else if (2 * index < words)
        value = __builtin_shufflevector(a, b, 0, 1, 2, 3, 12, 13, 14, 15);
    else
        value = __builtin_shufflevector(a, b, 4, 5, 6, 7, 12, 13, 14, 15);
#endif
    (void)words;
    V(store_register)(base, streaming, index, value);
}

/* Shuffle indices. BRT_IN_BLOCK counts through the lane's block of one vector, then of another. */
#define BRT_IN_BLOCK(lane, i)                                                                      \
    ((lane) / BRT_BLOCK * BRT_BLOCK + (i) % BRT_BLOCK + (i) / BRT_BLOCK * BRT_LANES)
#define BRT_EVERY_SECOND(lane, start) BRT_IN_BLOCK(lane, (lane) % BRT_BLOCK * 2 + (start))
#define BRT_IN_TURN(lane, start)                                                                   \
    BRT_IN_BLOCK(lane, (start) + (lane) % BRT_BLOCK / 2 + (lane) % 2 * BRT_BLOCK)

BRT_VECTOR vf32 V(unzip)(vf32 a, vf32 b, brt_size_t odd)
{
    return odd ? __builtin_shufflevector(a, b, BRT_EACH_LANE(BRT_EVERY_SECOND, 1))
               : __builtin_shufflevector(a, b, BRT_EACH_LANE(BRT_EVERY_SECOND, 0));
}

BRT_VECTOR void V(zip)(vf32 a, vf32 b, vf32 *rows)
{
    rows[0] = __builtin_shufflevector(a, b, BRT_EACH_LANE(BRT_IN_TURN, 0));
    rows[1] = __builtin_shufflevector(a, b, BRT_EACH_LANE(BRT_IN_TURN, BRT_BLOCK / 2));
}

/* With three words, lane p of row r's block holds word (r + p) % 3 of some element, as BRT_BLOCK is
 * 1 modulo 3. So each word takes different lanes in the three rows: blending them collects it, and
 * one permutation puts it in order. The way back multiplies by 11, the inverse of 3 modulo both
 * 4 and 16. */
#define BRT_EVERY_THIRD(lane, word) BRT_IN_BLOCK(lane, ((lane)*3 + (word)) % BRT_BLOCK)
#define BRT_THIRDS_BACK(lane, word)                                                                \
    BRT_IN_BLOCK(lane, ((lane) + BRT_BLOCK - (word)) * 11 % BRT_BLOCK)
#define BRT_BLEND_THIRD(lane, phase) ((lane) + ((lane) % BRT_BLOCK % 3 == (phase)) * BRT_LANES)
#define BRT_PERMUTE(a, order, word) __builtin_shufflevector(a, a, BRT_EACH_LANE(order, word))
#define BRT_PERMUTE_THIRDS(a, order, word)                                                         \
    ((word) == 0   ? BRT_PERMUTE(a, order, 0)                                                      \
     : (word) == 1 ? BRT_PERMUTE(a, order, 1)                                                      \
                   : BRT_PERMUTE(a, order, 2))

/* In each block, lanes 0, 3, 6... of a, lanes 1, 4, 7... of b, and the rest of c. */
BRT_VECTOR vf32 V(blend_thirds)(vf32 a, vf32 b, vf32 c)
{
#if BRT_LANES == 4
    /* SSE2 has no blend. */
    vf32 ends = __builtin_shufflevector(a, b, 0, 0, 5, 5);
    return __builtin_shufflevector(ends, __builtin_shufflevector(c, a, 2, 2, 7, 7), 0, 2, 4, 6);
#else
    a = __builtin_shufflevector(a, b, BRT_EACH_LANE(BRT_BLEND_THIRD, 1));
    return __builtin_shufflevector(a, c, BRT_EACH_LANE(BRT_BLEND_THIRD, 2));
#endif
}

BRT_VECTOR vi32 V(load_word_of_2)(const char *base, brt_size_t word)
{
    return (vi32)V(unzip)(V(load_row)(base, 2, 0), V(load_row)(base, 2, 1), word);
}

BRT_VECTOR vi32 V(load_word_of_3)(const char *base, brt_size_t word)
{
    vf32 mixed = V(blend_thirds)(V(load_row)(base, 3, word), V(load_row)(base, 3, (word + 2) % 3),
                                 V(load_row)(base, 3, (word + 1) % 3));
    return (vi32)BRT_PERMUTE_THIRDS(mixed, BRT_EVERY_THIRD, word);
}

BRT_VECTOR vi32 V(load_word_of_4)(const char *base, brt_size_t word)
{
    vf32 low = V(unzip)(V(load_row)(base, 4, 0), V(load_row)(base, 4, 1), word % 2);
    vf32 high = V(unzip)(V(load_row)(base, 4, 2), V(load_row)(base, 4, 3), word % 2);
    return (vi32)V(unzip)(low, high, word / 2);
}

/* Leaves with nothing between them. */
BRT_VECTOR vf32 V(load_f32)(const char *base)
{
    return *(const V(stored_row) *)base;
}

BRT_VECTOR vi32 V(load_i32)(const char *base)
{
    return (vi32) * (const V(stored_row) *)base;
}

BRT_VECTOR vi64 V(load_i64)(const char *base)
{
    const V(stored_half) *halves = (const V(stored_half) *)base;
    return (vi64){halves[0], halves[1]};
}

BRT_VECTOR vf64 V(load_f64)(const char *base)
{
    return V(f64_of_bits)(V(load_i64)(base));
}

BRT_VECTOR void V(store_f32)(char *base, brt_bool streaming, vf32 value)
{
    V(store_register)(base, streaming, 0, value);
}

BRT_VECTOR void V(store_i32)(char *base, brt_bool streaming, vi32 value)
{
    V(store_register)(base, streaming, 0, (vf32)value);
}

BRT_VECTOR void V(store_i64)(char *base, brt_bool streaming, vi64 value)
{
    V(store_register)(base, streaming, 0, (vf32)value.low);
    V(store_register)(base, streaming, 1, (vf32)value.high);
}

BRT_VECTOR void V(store_f64)(char *base, brt_bool streaming, vf64 value)
{
    V(store_i64)(base, streaming, V(bits_f64_i64)(value));
}

BRT_VECTOR brt_bool V(is_aligned)(const char *base)
{
    return (__UINTPTR_TYPE__)base % sizeof(vf32) == 0;
}

#define BRT_BACKWARDS(lane, unused) (BRT_LANES - 1 - (lane))

BRT_VECTOR vi32 V(load_backwards)(const char *base)
{
    vi32 words = V(load_i32)(base - sizeof(vi32) + 4);
    return BRT_PERMUTE(words, BRT_BACKWARDS, 0);
}

/* The second register starts a word early, so as to end with the last lane's. */
#define BRT_EVEN_THEN_ODD(lane, unused)                                                            \
    BRT_IN_BLOCK(lane, (lane) % BRT_BLOCK * 2 + (lane) % BRT_BLOCK / (BRT_BLOCK / 2))

BRT_VECTOR vi32 V(load_every_second)(const char *base)
{
    return (vi32)__builtin_shufflevector(V(load_row)(base, 2, 0), V(load_row)(base - 4, 2, 1),
                                         BRT_EACH_LANE(BRT_EVEN_THEN_ODD, 0));
}

/* Any others, lane by lane. */
#define BRT_LOAD_LANE(lane, format) brt_load_##format(base + (lane)*step, 0, 0, 0)
#define BRT_STORE_LANE(lane, format) brt_store_##format(base + (lane)*step, 0, 0, 0, value[lane])
#define BRT_LANE_ACCESS(format, type)                                                              \
    BRT_VECTOR V(type) V(load_lanes_##format)(const char *base, brt_s64 step)                      \
    {                                                                                              \
        return (V(type)){BRT_EACH_LANE(BRT_LOAD_LANE, format)};                                    \
    }                                                                                              \
    BRT_VECTOR void V(store_lanes_##format)(char *base, brt_s64 step, V(type) value)               \
    {                                                                                              \
        BRT_EACH_LANE(BRT_STORE_LANE, format);                                                     \
    }

BRT_LANE_ACCESS(i8, i32)
BRT_LANE_ACCESS(u8, i32)
BRT_LANE_ACCESS(i16, i32)
BRT_LANE_ACCESS(u16, i32)
BRT_LANE_ACCESS(i32, i32)
BRT_LANE_ACCESS(f32, f32)

BRT_VECTOR vi64 V(load_lanes_i64)(const char *base, brt_s64 step)
{
    return (vi64){{BRT_LOW_LANES(BRT_LOAD_LANE, i64)}, {BRT_HIGH_LANES(BRT_LOAD_LANE, i64)}};
}

BRT_VECTOR vf64 V(load_lanes_f64)(const char *base, brt_s64 step)
{
    return V(f64_of_bits)(V(load_lanes_i64)(base, step));
}

BRT_VECTOR void V(store_lanes_h64)(char *base, brt_s64 step, hi64 value)
{
    BRT_LOW_LANES(BRT_STORE_LANE, i64);
}

BRT_VECTOR void V(store_lanes_i64)(char *base, brt_s64 step, vi64 value)
{
    V(store_lanes_h64)(base, step, value.low);
    V(store_lanes_h64)(base + BRT_LANES / 2 * step, step, value.high);
}

BRT_VECTOR void V(store_lanes_f64)(char *base, brt_s64 step, vf64 value)
{
    V(store_lanes_i64)(base, step, V(bits_f64_i64)(value));
}

/* The lanes of the mask, to the words from number `first` on. The others need not exist. */
BRT_VECTOR void V(store_masked)(char *base, brt_s64 first, vi32 value, vbool mask)
{
#ifdef BRT_NATIVE_MASKED_STORE
    BRT_NATIVE_MASKED_STORE((void *)((__UINTPTR_TYPE__)base + (brt_size_t)first * 4), (vs32)mask,
                            (vs32)value);
#else
    for (int lane = 0; lane < BRT_LANES; lane++)
        if (mask[lane])
            brt_store_i32(base, 4, 0, (brt_size_t)(first + lane), value[lane]);
#endif
}

BRT_VECTOR void V(store_words2)(char *base, brt_bool streaming, vi32 a, vi32 b)
{
    vf32 rows[2];
    V(zip)((vf32)a, (vf32)b, rows);
    V(store_from_rows)(base, streaming, rows, 2, 0);
    V(store_from_rows)(base, streaming, rows, 2, 1);
}

BRT_VECTOR void V(store_words3)(char *base, brt_bool streaming, vi32 a, vi32 b, vi32 c)
{
    vf32 x = (vf32)BRT_PERMUTE(a, BRT_THIRDS_BACK, 0);
    vf32 y = (vf32)BRT_PERMUTE(b, BRT_THIRDS_BACK, 1);
    vf32 z = (vf32)BRT_PERMUTE(c, BRT_THIRDS_BACK, 2);
    vf32 rows[] = {V(blend_thirds)(x, y, z), V(blend_thirds)(y, z, x), V(blend_thirds)(z, x, y)};
    V(store_from_rows)(base, streaming, rows, 3, 0);
    V(store_from_rows)(base, streaming, rows, 3, 1);
    V(store_from_rows)(base, streaming, rows, 3, 2);
}

BRT_VECTOR void V(store_words4)(char *base, brt_bool streaming, vi32 a, vi32 b, vi32 c, vi32 d)
{
    vf32 even[2], odd[2], rows[4];
    V(zip)((vf32)a, (vf32)c, even);
    V(zip)((vf32)b, (vf32)d, odd);
    V(zip)(even[0], odd[0], rows);
    V(zip)(even[1], odd[1], rows + 2);
    V(store_from_rows)(base, streaming, rows, 4, 0);
    V(store_from_rows)(base, streaming, rows, 4, 1);
    V(store_from_rows)(base, streaming, rows, 4, 2);
    V(store_from_rows)(base, streaming, rows, 4, 3);
}
