/* What every skeleton shares. A launch has one kernel of its own, and may have fused maps that
 * produce its inputs. Ahead of this text stand support.cl, their element functions, and the glue,
 * which numbers all their parameters in one series and defines:
 *
 *     INDEX, INDEX4, INDEX8     uint and its vectors, or ulong where 32 bits are too few
 *     DEPTH                     the dimensions in which a position may not be 0: 1, 2 or 4
 *     GROUP                     the items in a group
 *     BATCH                     the loads that an item has in flight at once
 *     SPILLS, POOLS             whether the arguments are too many to pass; see the end
 *     typeN                     the element of parameter N
 *     OWN_PARAMETERS(X)         X(KIND, n) for each parameter of the kernel
 *     PRODUCER_PARAMETERS(X)    the same for the producers
 *     PRODUCERS(X)              X(element function, its list of parameters), in order
 *     FROMn, PRODUCED           the temporary that feeds parameter n; the last producer's
 *
 * Each kind of parameter says which pointer and values the skeleton needs for it (TAKES), how it
 * reads the k-th element that the item holds, whose position is `at` (LOAD), and what it adds to
 * the call of the element function (PASS). */

#define TYPE(n) type##n
#define SKELETON kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define GROUP_ID ((INDEX)get_global_offset(0) + (INDEX)get_group_id(0)) /* see launch.c */
#define PARAMETERS(X) PRODUCER_PARAMETERS(X) OWN_PARAMETERS(X)

/* The address of the i-th `type` from `start`, which points to something else. Mesa 22's rusticl
 * can lose an index that follows such a cast, but not one that counts bytes. */
#define NTH(space, type, start, i) ((space type *)((space char *)(start) + (i) * sizeof(type)))

#define AS_PARAMETER(type, name) , type name
#define DECLARE(kind, n) TAKES_##kind(n, AS_PARAMETER, AS_PARAMETER)
#define LOAD(kind, n) LOAD_##kind(n)
#define PASS(kind, n) PASS_##kind(n)
#define CALL(function, parameters) function(convert_uint4(at), extent parameters(PASS));

#define TAKES_CONSTANT(n, POINTER, VALUE) VALUE(TYPE(n), constant##n)
#define LOAD_CONSTANT(n)
#define PASS_CONSTANT(n) , constant##n

/* Nothing writes what a gather reads, and `restrict` lets it use the read-only cache. */
#define LAYOUT(n, VALUE) VALUE(ulong, corner##n) VALUE(uint4, extent##n) VALUE(uint4, pitch##n)
#define TAKES_GATHER(n, POINTER, VALUE)                                                            \
    POINTER(global const TYPE(n) *restrict, memory##n) LAYOUT(n, VALUE)
#define LOAD_GATHER(n)
#define PASS_GATHER(n) , memory##n + corner##n, extent##n, (uint4)(1, pitch##n.yzw)

/* A `place` holds the offset of a stream's corner in x, and its pitches in y, z and w. */
#if DEPTH == 1
#define ROW(place, at) place.x
#elif DEPTH == 2
#define ROW(place, at) (place.x + (at).y * place.y)
#else
#define ROW(place, at) (place.x + (at).y * place.y + (at).z * place.z + (at).w * place.w)
#endif
#define OFFSET(place, at) (ROW(place, at) + (at).x)

/* The skeleton defines UNALIASED, as `restrict` if it can. */
#define TAKES_INPUT(n, POINTER, VALUE)                                                             \
    POINTER(global const TYPE(n) * UNALIASED, memory##n) VALUE(INDEX4, place##n)
#define LOAD_INPUT(n) value##n[k] = memory##n[OFFSET(place##n, at)];
#define PASS_INPUT(n) , value##n[k], extent

/* One element for a whole row. */
#define TAKES_COLUMN TAKES_INPUT
#define LOAD_COLUMN(n) value##n[k] = memory##n[ROW(place##n, at)];
#define PASS_COLUMN(n) PASS_INPUT(n)

#define TAKES_RESIZED(n, POINTER, VALUE)                                                           \
    TAKES_INPUT(n, POINTER, VALUE)                                                                 \
    VALUE(INDEX4, numerator##n) VALUE(INDEX4, denominator##n) VALUE(uint4, extent##n)
#define LOAD_RESIZED(n)                                                                            \
    value##n[k] = memory##n[OFFSET(place##n, at * numerator##n / denominator##n)];
#define PASS_RESIZED(n) , value##n[k], extent##n

/* A producer's output, and an input that takes it. Their types differ only in name. */
#define TAKES_TEMPORARY(n, POINTER, VALUE)
#define LOAD_TEMPORARY(n)
#define PASS_TEMPORARY(n) , &value##n[k], extent

#define TEMPORARY_AS(type, n) REINTERPRET(type, n)
#define REINTERPRET(type, n)                                                                       \
    (union {                                                                                       \
        TYPE(n) from;                                                                              \
        type to;                                                                                   \
    }){value##n[k]}                                                                                \
        .to

#define TAKES_FED(n, POINTER, VALUE)
#define LOAD_FED(n)
#define PASS_FED(n) , TEMPORARY_AS(TYPE(n), FROM##n), extent

/* The kinds that only maps have, and how each kind of a map stores its k-th element. */
#define STORE(kind, n) STORE_##kind(n)

#define STORE_CONSTANT(n)
#define STORE_GATHER(n)
#define STORE_INPUT(n)
#define STORE_COLUMN(n)
#define STORE_RESIZED(n)
#define STORE_FED(n)

#define TAKES_OUTPUT(n, POINTER, VALUE) POINTER(global TYPE(n) *, memory##n) VALUE(INDEX4, place##n)
#define LOAD_OUTPUT(n)
#define PASS_OUTPUT(n) PASS_TEMPORARY(n)
#define STORE_OUTPUT(n) memory##n[OFFSET(place##n, at)] = value##n[k];

#define TAKES_UPDATED TAKES_OUTPUT
#define LOAD_UPDATED(n) LOAD_INPUT(n)
#define PASS_UPDATED(n) PASS_OUTPUT(n)
#define STORE_UPDATED(n) STORE_OUTPUT(n)

/* A skeleton's parameters end with OPERANDS, and its body starts with UNPACK_OPERANDS. spill.c has
 * the other side: values that are too many come in one buffer, each in slots of its own, and
 * streams that are too many lie in one pool. */
#define OMIT(type, name)
#define FROM_POOL(type, name) type name = pool;
#define FROM_SPILL(type, name)                                                                     \
    type name = *(global const type *)spill;                                                       \
    spill += (sizeof(type) + sizeof *spill - 1) / sizeof *spill;

#if POOLS
#define OPERANDS , global void *pool, global const ulong4 *restrict spill
#define UNPACK(kind, n) TAKES_##kind(n, FROM_POOL, FROM_SPILL)
#elif SPILLS
#define DECLARE_POINTER(kind, n) TAKES_##kind(n, AS_PARAMETER, OMIT)
#define OPERANDS PARAMETERS(DECLARE_POINTER), global const ulong4 *restrict spill
#define UNPACK(kind, n) TAKES_##kind(n, OMIT, FROM_SPILL)
#else
#define OPERANDS PARAMETERS(DECLARE)
#define UNPACK(kind, n)
#endif
#define UNPACK_OPERANDS PARAMETERS(UNPACK)
