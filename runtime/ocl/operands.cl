/* What every skeleton shares. A launch has one kernel of its own, and may have fused maps that
 * produce its inputs. Ahead of this text stand support.cl, their element functions, and the glue,
 * which numbers all their parameters in one series and defines:
 *
 *     INDEX, INDEX4             uint and uint4, or ulong and ulong4 where 32 bits are too few
 *     DEPTH                     the dimensions in which a position may not be 0: 1, 2 or 4
 *     GROUP                     the items in a group
 *     BATCH                     the loads that an item has in flight at once
 *     typeN                     the element of parameter N
 *     OWN_PARAMETERS(X)         X(KIND, n) for each parameter of the kernel
 *     PRODUCER_PARAMETERS(X)    the same for the producers
 *     PRODUCERS(X)              X(element function, its list of parameters), in order
 *     FROMn, PRODUCED           the temporary that feeds parameter n; the last producer's
 *
 * Each kind of parameter says what it adds to the skeleton's parameters (DECLARE), how it reads
 * the k-th element that the item holds, whose position is `at` (LOAD), and what it adds to the call
 * of the element function (PASS). */

#define TYPE(n) type##n
#define SKELETON kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define PARAMETERS(X) PRODUCER_PARAMETERS(X) OWN_PARAMETERS(X)

#define DECLARE(kind, n) DECLARE_##kind(n)
#define LOAD(kind, n) LOAD_##kind(n)
#define PASS(kind, n) PASS_##kind(n)
#define CALL(function, parameters) function(convert_uint4(at), extent parameters(PASS));

#define DECLARE_CONSTANT(n) , TYPE(n) constant##n
#define LOAD_CONSTANT(n)
#define PASS_CONSTANT(n) , constant##n

/* Nothing writes what a gather reads, and `restrict` lets it use the read-only cache. */
#define DECLARE_LAYOUT(n) , ulong corner##n, uint4 extent##n, uint4 pitch##n
#define DECLARE_GATHER(n) , global const TYPE(n) *restrict memory##n DECLARE_LAYOUT(n)
#define LOAD_GATHER(n)
#define PASS_GATHER(n) , memory##n + corner##n, extent##n, (uint4)(1, pitch##n.yzw)

/* A small dense gather whose shape is built in, so that the clamps of constant indices fold. */
#define DECLARE_FILTER(n) DECLARE_GATHER(n)
#define LOAD_FILTER(n)
#define PASS_FILTER(n)                                                                             \
    , memory##n + corner##n, (uint4)(FILTER_WIDTH, FILTER_HEIGHT, 1, 1),                           \
        (uint4)(1, FILTER_WIDTH, 0, 0)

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
#define DECLARE_INPUT(n) , global const TYPE(n) * UNALIASED memory##n, INDEX4 place##n
#define LOAD_INPUT(n) value##n[k] = memory##n[OFFSET(place##n, at)];
#define PASS_INPUT(n) , value##n[k], extent

/* One element for a whole row. */
#define DECLARE_COLUMN(n) DECLARE_INPUT(n)
#define LOAD_COLUMN(n) value##n[k] = memory##n[ROW(place##n, at)];
#define PASS_COLUMN(n) PASS_INPUT(n)

#define DECLARE_RESIZED(n)                                                                         \
    DECLARE_INPUT(n), INDEX4 numerator##n, INDEX4 denominator##n, uint4 extent##n
#define LOAD_RESIZED(n)                                                                            \
    value##n[k] = memory##n[OFFSET(place##n, at * numerator##n / denominator##n)];
#define PASS_RESIZED(n) , value##n[k], extent##n

/* A producer's output, and an input that takes it. Their types differ only in name. */
#define DECLARE_TEMPORARY(n)
#define LOAD_TEMPORARY(n)
#define PASS_TEMPORARY(n) , &value##n[k], extent

#define TEMPORARY_AS(type, n) REINTERPRET(type, n)
#define REINTERPRET(type, n)                                                                       \
    (union {                                                                                       \
        TYPE(n) from;                                                                              \
        type to;                                                                                   \
    }){value##n[k]}                                                                                \
        .to

#define DECLARE_FED(n)
#define LOAD_FED(n)
#define PASS_FED(n) , TEMPORARY_AS(TYPE(n), FROM##n), extent

/* The kinds that only maps have, and how each kind of a map stores its k-th element. */
#define STORE(kind, n) STORE_##kind(n)

#define STORE_CONSTANT(n)
#define STORE_GATHER(n)
#define STORE_FILTER(n)
#define STORE_INPUT(n)
#define STORE_COLUMN(n)
#define STORE_RESIZED(n)
#define STORE_FED(n)

#define DECLARE_SCATTER(n) , global TYPE(n) * memory##n DECLARE_LAYOUT(n)
#define LOAD_SCATTER(n)
#define PASS_SCATTER(n) PASS_GATHER(n)
#define STORE_SCATTER(n)

#define DECLARE_OUTPUT(n) , global TYPE(n) * memory##n, INDEX4 place##n
#define LOAD_OUTPUT(n)
#define PASS_OUTPUT(n) PASS_TEMPORARY(n)
#define STORE_OUTPUT(n) memory##n[OFFSET(place##n, at)] = value##n[k];

#define DECLARE_UPDATED(n) DECLARE_OUTPUT(n)
#define LOAD_UPDATED(n) LOAD_INPUT(n)
#define PASS_UPDATED(n) PASS_OUTPUT(n)
#define STORE_UPDATED(n) STORE_OUTPUT(n)
