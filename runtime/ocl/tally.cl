/* The TALLY kind of a map's parameter. A group keeps as many copies of it as fit in TALLY_BYTES of
 * local memory, and its items take them by turns, so that few meet at one word. The glue defines
 * MERGEn, the atomic of tally n, and IDENTITYn, the bits that change nothing under it. */

#define TAKES_TALLY TAKES_SCATTER
#define LOAD_TALLY(n)
#define PASS_TALLY(n) , own##n, extent##n, (uint4)(1, pitch##n.yzw)
#define STORE_TALLY(n)

#define LANES(n) (uint)(sizeof(TYPE(n)) / sizeof(uint))
#define CAPACITY(n) (uint)(TALLY_BYTES / sizeof(TYPE(n)))

static inline uint reach(uint4 extent, uint4 pitch)
{
    return extent.x + (extent.y - 1) * pitch.y + (extent.z - 1) * pitch.z +
           (extent.w - 1) * pitch.w;
}

/* An odd stride puts the copies of one word in different banks. */
#define OPEN_TALLY(n, leaf)                                                                        \
    local TYPE(n) copies##n[CAPACITY(n)];                                                          \
    uint length##n = reach(extent##n, pitch##n), stride##n = length##n | 1;                        \
    uint count##n = clamp(CAPACITY(n) / stride##n, 1u, (uint)GROUP);                               \
    local TYPE(n) *own##n = copies##n + (uint)get_local_id(0) % count##n * stride##n;              \
    for (uint i = get_local_id(0); i < CAPACITY(n) * LANES(n); i += GROUP)                         \
        *NTH(local, uint, copies##n, i) = IDENTITY##n;

/* Each word has one item, which gathers it in the first copy and then merges that. */
#define CLOSE_TALLY(n, leaf)                                                                       \
    for (uint i = get_local_id(0); i < length##n * LANES(n); i += GROUP) {                         \
        local leaf *first = NTH(local, leaf, copies##n, i);                                        \
        for (uint copy = 1; copy < count##n; copy++)                                               \
            BRT_IN(local, MERGE##n)(first, *NTH(local, leaf, copies##n + copy * stride##n, i));    \
        if (as_uint(*first) != IDENTITY##n)                                                        \
            BRT_IN(global, MERGE##n)(NTH(global, leaf, memory##n + corner##n, i), *first);         \
    }
