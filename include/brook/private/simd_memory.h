/* Part of simd_template.h: loads and stores of one leaf of neighbouring elements.
 *
 * Lane l's leaf lies at base + l * size + offset. Size and offset are constants, so all but one
 * branch of each function folds away. Nothing outside the lanes' elements is touched. A leaf's size
 * divides both, so an element that holds a long and more has 16 bytes at least.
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

BRT_VECTOR vf32 V(load_word_of_three)(const char *base, brt_size_t word)
{
    vf32 mixed = V(blend_thirds)(V(load_row)(base, 3, word), V(load_row)(base, 3, (word + 2) % 3),
                                 V(load_row)(base, 3, (word + 1) % 3));
    return BRT_PERMUTE_THIRDS(mixed, BRT_EVERY_THIRD, word);
}

BRT_VECTOR vf32 V(load_word_of_four)(const char *base, brt_size_t word)
{
    return V(unzip)(V(unzip)(V(load_row)(base, 4, 0), V(load_row)(base, 4, 1), word % 2),
                    V(unzip)(V(load_row)(base, 4, 2), V(load_row)(base, 4, 3), word % 2), word / 2);
}

#define BRT_LOAD_LANE(lane, format) brt_load_##format(base, size, offset, lane)

BRT_VECTOR vf32 V(load_f32)(const char *base, brt_size_t size, brt_size_t offset)
{
    switch (size) {
    case 4:
        return V(load_row)(base, 1, 0);
    case 8:
        return V(unzip)(V(load_row)(base, 2, 0), V(load_row)(base, 2, 1), offset / 4);
    case 12:
        return V(load_word_of_three)(base, offset / 4);
    case 16:
        return V(load_word_of_four)(base, offset / 4);
    default:
        return (vf32)V(word_in_quad)(base, size, offset, V(iota)());
    }
}

BRT_VECTOR vi32 V(load_i32)(const char *base, brt_size_t size, brt_size_t offset)
{
    return (vi32)V(load_f32)(base, size, offset);
}

BRT_VECTOR vi64 V(load_i64)(const char *base, brt_size_t size, brt_size_t offset)
{
    const V(stored_half) *halves = (const V(stored_half) *)base;
    if (size == 8)
        return (vi64){halves[0], halves[1]};
    return V(long_in_quad)(base, size, offset, V(iota)());
}

BRT_VECTOR vf64 V(load_f64)(const char *base, brt_size_t size, brt_size_t offset)
{
    return V(f64_of_bits)(V(load_i64)(base, size, offset));
}

BRT_VECTOR void V(store_words1)(char *base, brt_bool streaming, vi32 a)
{
    V(store_register)(base, streaming, 0, (vf32)a);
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

#define BRT_STORE_LANE(lane, format) brt_store_##format(base, size, offset, lane, value[lane])

BRT_VECTOR void V(store_i32)(char *base, brt_size_t size, brt_size_t offset, vi32 value)
{
    if (size == 4)
        V(store_words1)(base, 0, value);
    else
        BRT_EACH_LANE(BRT_STORE_LANE, i32);
}

BRT_VECTOR void V(store_f32)(char *base, brt_size_t size, brt_size_t offset, vf32 value)
{
    V(store_i32)(base, size, offset, (vi32)value);
}

BRT_VECTOR void V(store_half)(char *base, brt_size_t size, brt_size_t offset, hi64 value)
{
    if (size == 8)
        *(V(stored_half) *)base = value;
    else
        BRT_LOW_LANES(BRT_STORE_LANE, i64);
}

BRT_VECTOR void V(store_i64)(char *base, brt_size_t size, brt_size_t offset, vi64 value)
{
    V(store_half)(base, size, offset, value.low);
    V(store_half)(base + BRT_LANES / 2 * size, size, offset, value.high);
}

BRT_VECTOR void V(store_f64)(char *base, brt_size_t size, brt_size_t offset, vf64 value)
{
    V(store_i64)(base, size, offset, V(bits_f64_i64)(value));
}

/* The narrow leaf of `bytes` bytes that starts `offset` bytes into each word, extended. */
BRT_VECTOR vi32 V(extract_leaf)(vi32 word, brt_size_t offset, brt_size_t bytes, brt_bool is_signed)
{
    int spare = 32 - 8 * (int)bytes;
    vi32 top = word << (spare - 8 * (int)offset);
    return is_signed ? (vi32)((vs32)top >> spare) : top >> spare;
}

typedef unsigned char V(u8) BRT_LANES_OF(char, BRT_LANES) BRT_IN_MEMORY;
typedef unsigned short V(u16) BRT_LANES_OF(short, BRT_LANES) BRT_IN_MEMORY;

/* Elements of 1 or 2 bytes, one to a word. */
BRT_VECTOR vi32 V(load_small_elements)(const char *base, brt_size_t size)
{
    brt_size_t offset = 0;
    if (size == 1)
        return (vi32){BRT_EACH_LANE(BRT_LOAD_LANE, u8)};
    return (vi32){BRT_EACH_LANE(BRT_LOAD_LANE, u16)};
}

BRT_VECTOR void V(store_small_elements)(char *base, brt_size_t size, vi32 value)
{
    V(u16) shorts = __builtin_convertvector(value, V(u16));
    if (size == 1)
        *(V(u8) *)base = __builtin_convertvector(shorts, V(u8));
    else
        *(V(u16) *)base = shorts;
}

#define BRT_NARROW_ACCESS(format, bytes, is_signed)                                                \
    BRT_VECTOR vi32 V(load_##format)(const char *base, brt_size_t size, brt_size_t offset)         \
    {                                                                                              \
        if (size > 2 && size % 4 != 0)                                                             \
            return (vi32){BRT_EACH_LANE(BRT_LOAD_LANE, format)};                                   \
        vi32 word = size <= 2 ? V(load_small_elements)(base, size)                                 \
                              : V(load_i32)(base, size, offset / 4 * 4);                           \
        return V(extract_leaf)(word, offset % 4, bytes, is_signed);                                \
    }                                                                                              \
    BRT_VECTOR void V(store_##format)(char *base, brt_size_t size, brt_size_t offset, vi32 value)  \
    {                                                                                              \
        if (size == (bytes))                                                                       \
            V(store_small_elements)(base, size, value);                                            \
        else                                                                                       \
            BRT_EACH_LANE(BRT_STORE_LANE, format);                                                 \
    }

BRT_NARROW_ACCESS(i8, 1, 1)
BRT_NARROW_ACCESS(u8, 1, 0)
BRT_NARROW_ACCESS(i16, 2, 1)
BRT_NARROW_ACCESS(u16, 2, 0)
