/* The element function of a fill, or of a copy if it COPIES, for elements of SIZE bytes. */

#if SIZE % 16 == 0
typedef uint4 word;
#elif SIZE % 8 == 0
typedef uint2 word;
#elif SIZE % 4 == 0
typedef uint word;
#elif SIZE % 2 == 0
typedef ushort word;
#else
typedef uchar word;
#endif

typedef struct {
    word words[SIZE / sizeof(word)];
} BRT_SELF(type0), BRT_SELF(type1);

#if COPIES
#define VALUE BRT_SELF(type0) value, uint4 value_extent
#else
#define VALUE BRT_SELF(type0) value
#endif

void BRT_SELF(element)(uint4 position, uint4 launch_extent, VALUE, BRT_SELF(type1) * target,
                       uint4 target_extent)
{
    *target = value;
}

#undef VALUE
