/* Part of simd_template.h: the leaves of elements of 16 bytes or more, which move a quad at a time.
 *
 * A quad is 16 bytes of one element: four words or two longs. A register holds the quads of several
 * lanes, and a transposition within each 16 bytes turns those into leaves and back. The C compiler
 * shares the loads between the leaves of an element, as gcc would not share a gather instruction.
 */

typedef brt_f32 V(quad) BRT_LANES_OF(brt_f32, 4);
typedef V(quad) V(stored_quad) BRT_IN_MEMORY;

/* The register of QUAD(0), QUAD(1) and so on. */
#undef BRT_JOIN_QUADS
#define BRT_TWO_QUADS(QUAD, i)                                                                     \
    __builtin_shufflevector(QUAD(i), QUAD((i) + 1), 0, 1, 2, 3, 4, 5, 6, 7)
#if BRT_LANES == 4
#define BRT_JOIN_QUADS(QUAD) QUAD(0)
#elif defined BRT_NATIVE_JOIN_QUADS
#define BRT_JOIN_QUADS BRT_NATIVE_JOIN_QUADS
#elif BRT_LANES == 8
#define BRT_JOIN_QUADS(QUAD) BRT_TWO_QUADS(QUAD, 0)
#else
#define BRT_JOIN_QUADS(QUAD) BRT_JOIN(BRT_TWO_QUADS(QUAD, 0), BRT_TWO_QUADS(QUAD, 2))
#endif

/* Of the elements of lanes `first`, `first + apart` and so on. */
BRT_VECTOR vf32 V(gather_quads)(const char *base, brt_size_t size, vi32 index, int first, int apart)
{
#define BRT_GATHERED_QUAD(i) *(const V(stored_quad) *)(base + index[first + (i)*apart] * size)
    return BRT_JOIN_QUADS(BRT_GATHERED_QUAD);
}

/* Quads that lie `step` bytes apart. */
BRT_VECTOR vf32 V(load_quads)(const char *base, brt_s64 step)
{
#define BRT_SPACED_QUAD(i) *(const V(stored_quad) *)(base + (i)*step)
    return BRT_JOIN_QUADS(BRT_SPACED_QUAD);
}

BRT_VECTOR void V(store_quads)(char *base, brt_s64 step, vf32 quads)
{
#define BRT_STORE_QUAD(i)                                                                          \
    *(V(stored_quad) *)(base + (i)*step) =                                                         \
        __builtin_shufflevector(quads, quads, 4 * (i), 4 * (i) + 1, 4 * (i) + 2, 4 * (i) + 3)
    BRT_STORE_QUAD(0);
#if BRT_LANES >= 8
    BRT_STORE_QUAD(1);
#endif
#if BRT_LANES == 16
    BRT_STORE_QUAD(2);
    BRT_STORE_QUAD(3);
#endif
}

/* Shuffle indices within each quad of two vectors: every second word of one and then of the other;
 * half of the words of both in turn; and the same long of both. */
#define BRT_UNZIPPED_QUADS(lane, odd)                                                              \
    ((lane) / 4 * 4 + (lane) % 2 * 2 + (odd) + (lane) % 4 / 2 * BRT_LANES)
#define BRT_ZIPPED_QUADS(lane, half)                                                               \
    ((lane) / 4 * 4 + (half)*2 + (lane) % 4 / 2 + (lane) % 2 * BRT_LANES)
#define BRT_PAIRED_QUADS(lane, half) ((lane) / 2 * 2 + (half) + (lane) % 2 * BRT_LANES / 2)

BRT_VECTOR vf32 V(unzip_quads)(vf32 a, vf32 b, brt_size_t odd)
{
    return odd ? __builtin_shufflevector(a, b, BRT_EACH_LANE(BRT_UNZIPPED_QUADS, 1))
               : __builtin_shufflevector(a, b, BRT_EACH_LANE(BRT_UNZIPPED_QUADS, 0));
}

BRT_VECTOR vf32 V(zip_quads)(vf32 a, vf32 b, brt_size_t half)
{
    return half ? __builtin_shufflevector(a, b, BRT_EACH_LANE(BRT_ZIPPED_QUADS, 1))
                : __builtin_shufflevector(a, b, BRT_EACH_LANE(BRT_ZIPPED_QUADS, 0));
}

BRT_VECTOR hi64 V(pair_quads)(hi64 a, hi64 b, brt_size_t half)
{
    return half ? __builtin_shufflevector(a, b, BRT_LOW_LANES(BRT_PAIRED_QUADS, 1))
                : __builtin_shufflevector(a, b, BRT_LOW_LANES(BRT_PAIRED_QUADS, 0));
}

/* One column of the transposition of four rows. */
BRT_VECTOR vi32 V(word_of_quads)(vf32 a, vf32 b, vf32 c, vf32 d, brt_size_t word)
{
    return (vi32)V(unzip_quads)(V(unzip_quads)(a, b, word % 2), V(unzip_quads)(c, d, word % 2),
                                word / 2);
}

/* The quads start at `base`, and then `step` bytes apart. */
BRT_VECTOR vi32 V(load_word_in_quad)(const char *base, brt_s64 step, brt_size_t word)
{
    return V(word_of_quads)(V(load_quads)(base, 4 * step), V(load_quads)(base + step, 4 * step),
                            V(load_quads)(base + 2 * step, 4 * step),
                            V(load_quads)(base + 3 * step, 4 * step), word);
}

BRT_VECTOR hi64 V(load_half_in_quad)(const char *base, brt_s64 step, brt_size_t second)
{
    return V(pair_quads)((hi64)V(load_quads)(base, 2 * step),
                         (hi64)V(load_quads)(base + step, 2 * step), second);
}

BRT_VECTOR vi64 V(load_long_in_quad)(const char *base, brt_s64 step, brt_size_t second)
{
    return (vi64){V(load_half_in_quad)(base, step, second),
                  V(load_half_in_quad)(base + BRT_LANES / 2 * step, step, second)};
}

/* Where the quad starts that a leaf is gathered with. The last may overlap the one before. */
BRT_VECTOR brt_size_t V(quad_start)(brt_size_t size, brt_size_t offset)
{
    return offset / 16 * 16 + 16 <= size ? offset / 16 * 16 : size - 16;
}

BRT_VECTOR vi32 V(word_in_quad)(const char *base, brt_size_t size, brt_size_t offset, vi32 index)
{
    brt_size_t start = V(quad_start)(size, offset);
    return V(word_of_quads)(V(gather_quads)(base + start, size, index, 0, 4),
                            V(gather_quads)(base + start, size, index, 1, 4),
                            V(gather_quads)(base + start, size, index, 2, 4),
                            V(gather_quads)(base + start, size, index, 3, 4), (offset - start) / 4);
}

BRT_VECTOR hi64 V(half_in_quad)(const char *base, brt_size_t size, brt_size_t offset, vi32 index,
                                int first)
{
    brt_size_t start = V(quad_start)(size, offset);
    return V(pair_quads)((hi64)V(gather_quads)(base + start, size, index, first, 2),
                         (hi64)V(gather_quads)(base + start, size, index, first + 1, 2),
                         offset > start);
}

BRT_VECTOR vi64 V(long_in_quad)(const char *base, brt_size_t size, brt_size_t offset, vi32 index)
{
    return (vi64){V(half_in_quad)(base, size, offset, index, 0),
                  V(half_in_quad)(base, size, offset, index, BRT_LANES / 2)};
}

/* Two of the four rows of a transposition. */
BRT_VECTOR void V(store_zipped_quads)(char *base, brt_s64 step, vf32 even, vf32 odd)
{
    V(store_quads)(base, 4 * step, V(zip_quads)(even, odd, 0));
    V(store_quads)(base + step, 4 * step, V(zip_quads)(even, odd, 1));
}

BRT_VECTOR void V(store_quad_of_words)(char *base, brt_s64 step, vi32 a, vi32 b, vi32 c, vi32 d)
{
    V(store_zipped_quads)
    (base, step, V(zip_quads)((vf32)a, (vf32)c, 0), V(zip_quads)((vf32)b, (vf32)d, 0));
    V(store_zipped_quads)
    (base + 2 * step, step, V(zip_quads)((vf32)a, (vf32)c, 1), V(zip_quads)((vf32)b, (vf32)d, 1));
}

BRT_VECTOR void V(store_paired_quads)(char *base, brt_s64 step, hi64 a, hi64 b)
{
    V(store_quads)(base, 2 * step, (vf32)V(pair_quads)(a, b, 0));
    V(store_quads)(base + step, 2 * step, (vf32)V(pair_quads)(a, b, 1));
}

BRT_VECTOR void V(store_quad_of_longs)(char *base, brt_s64 step, vi64 a, vi64 b)
{
    V(store_paired_quads)(base, step, a.low, b.low);
    V(store_paired_quads)(base + BRT_LANES / 2 * step, step, a.high, b.high);
}
