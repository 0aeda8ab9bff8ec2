/* Part of simd_template.h: elements of 1 to 3 bytes, each in the low bytes of its lane's word. */

/* The narrow leaf of `bytes` bytes that starts `offset` bytes into each word, extended. */
BRT_VECTOR vi32 V(extract_leaf)(vi32 word, brt_size_t offset, brt_size_t bytes, brt_bool is_signed)
{
    int spare = 32 - 8 * (int)bytes;
    return is_signed ? (vi32)((vs32)(word << (spare - 8 * (int)offset)) >> spare)
                     : word >> 8 * (int)offset & ~0U >> spare;
}

typedef unsigned char V(u8) BRT_LANES_OF(char, BRT_LANES) BRT_IN_MEMORY;
typedef unsigned short V(u16) BRT_LANES_OF(short, BRT_LANES) BRT_IN_MEMORY;
typedef char V(bytes) BRT_LANES_OF(char, 4 * BRT_LANES);

/* The C compilers see that these are one instruction. */
#define BRT_LOAD_SMALL(format)                                                                     \
    BRT_VECTOR vi32 V(load_##format)(const char *base)                                             \
    {                                                                                              \
        return V(load_lanes_##format)(base, sizeof(brt_stored_##format));                          \
    }

BRT_LOAD_SMALL(i8)
BRT_LOAD_SMALL(u8)
BRT_LOAD_SMALL(i16)
BRT_LOAD_SMALL(u16)

/* They fill less than a register, and so never bypass the cache. */
BRT_VECTOR void V(store_u16)(char *base, brt_bool streaming, vi32 value)
{
    (void)streaming;
    *(V(u16) *)base = __builtin_convertvector(value, V(u16));
}

BRT_VECTOR void V(store_u8)(char *base, brt_bool streaming, vi32 value)
{
    (void)streaming;
    *(V(u8) *)base = __builtin_convertvector(__builtin_convertvector(value, V(u16)), V(u8));
}

#ifdef BRT_NATIVE_BYTE_SHUFFLE
/* Each four lanes come from one load of 8 or 16 bytes. The last of those ends with the last
 * element, and so starts `early`. */
BRT_VECTOR vi32 V(load_close)(const char *base, brt_i32 step, brt_i32 size)
{
    typedef brt_i64 pair BRT_LANES_OF(brt_i64, 2);
    brt_i32 loaded = 3 * step + size <= 8 ? 8 : 16, early = loaded - 3 * step - size;
#define BRT_CLOSE_AT(i) (base + 4 * (i)*step - ((i) == BRT_LANES / 4 - 1 ? early : 0))
#define BRT_CLOSE(i)                                                                               \
    (loaded == 8 ? (V(quad))(pair){brt_load_i64(BRT_CLOSE_AT(i), 0, 0, 0), 0}                      \
                 : (V(quad)) * (const V(stored_quad) *)BRT_CLOSE_AT(i))
    vi32 first = V(iota)() % 4 * step + ((vi32)(V(iota)() >= BRT_LANES - 4) & early);
    vi32 unused = V(splat_i32)(0x80808080U << 8 * size);
    return (vi32)BRT_NATIVE_BYTE_SHUFFLE((V(bytes))BRT_JOIN_QUADS(BRT_CLOSE),
                                         (V(bytes))((first * 0x01010101 + 0x03020100) | unused));
}

/* The bytes close up within each quad, and then the words. */
#define BRT_THREE_OF_FOUR(lane, unused) (((lane) + (lane) / 3) % BRT_LANES)

BRT_VECTOR void V(store_u24)(char *base, brt_bool streaming, vi32 value)
{
    (void)streaming;
    vi32 place = V(iota)() % 4;
    vi32 order = ((vi32)(place == 0) & 0x04020100) | ((vi32)(place == 1) & 0x09080605) |
                 ((vi32)(place == 2) & 0x0e0d0c0a);
    value = (vi32)BRT_NATIVE_BYTE_SHUFFLE((V(bytes))value, (V(bytes))order);
    value = BRT_PERMUTE(value, BRT_THREE_OF_FOUR, 0);
    typedef brt_i32 half BRT_LANES_OF(brt_i32, BRT_LANES / 2) BRT_IN_MEMORY;
    *(half *)base = __builtin_shufflevector(value, value, BRT_LOW_LANES(BRT_LANE_PLUS, 0));
    *(half *)(base + BRT_LANES) =
        __builtin_shufflevector(value, value, BRT_LOW_LANES(BRT_LANE_PLUS, BRT_LANES / 4));
}
#else
BRT_VECTOR vi32 V(load_close)(const char *base, brt_i32 step, brt_i32 size)
{
    vi32 words = size == 1 ? V(load_lanes_u8)(base, step) : V(load_lanes_u16)(base, step);
    return size == 3 ? words | V(load_lanes_u8)(base + 2, step) << 16 : words;
}

BRT_VECTOR void V(store_u24)(char *base, brt_bool streaming, vi32 value)
{
    (void)streaming;
    V(store_lanes_u16)(base, 3, value);
    V(store_lanes_u8)(base + 2, 3, value >> 16);
}
#endif
