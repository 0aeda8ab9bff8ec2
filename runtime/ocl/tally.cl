/* The kinds of a map's scatter that gather its atomics elsewhere, or that keep its sums accurate.
 *
 *     TALLY           has copies in local memory
 *     CARRIED         takes its float sums itself, and has carries
 *     WIDE            has its float sums gathered in doubles, which a second launch merges
 *     CARRIED_TALLY   has copies as well, with carries of their own
 *     WIDE_TALLY      has copies as well, which are emptied into the doubles
 *
 * The glue lists those with copies in TALLIES and the last four in AIDED, as X(KIND, n). For copies
 * it defines LEAFn and WORDn, a lane and an integer of its size; MERGEn, its atomic; and IDENTITYn,
 * the bits that change nothing under that. */

#define TAKES_TALLY TAKES_SCATTER
#define LOAD_TALLY(n)
#define PASS_TALLY(n) , own##n, extent##n, (uint4)(1, pitch##n.yzw)
#define STORE_TALLY(n)

#define TAKES_CARRIED TAKES_SCATTER
#define LOAD_CARRIED(n)
#define PASS_CARRIED(n) PASS_SCATTER(n), aid##n
#define STORE_CARRIED(n)

#define TAKES_WIDE TAKES_SCATTER
#define LOAD_WIDE(n)
#define PASS_WIDE(n) PASS_SCATTER(n), own_doubles##n
#define STORE_WIDE(n)

#define TAKES_CARRIED_TALLY TAKES_SCATTER
#define LOAD_CARRIED_TALLY(n)
#define PASS_CARRIED_TALLY(n) PASS_TALLY(n), (local char *)own_carries##n
#define STORE_CARRIED_TALLY(n)

#define TAKES_WIDE_TALLY TAKES_SCATTER
#define LOAD_WIDE_TALLY(n)
#define PASS_WIDE_TALLY(n) PASS_TALLY(n), own_doubles##n
#define STORE_WIDE_TALLY(n)

static inline uint reach(uint4 extent, uint4 pitch)
{
    if (any(extent == 0))
        return 0;
    return extent.x + (extent.y - 1) * pitch.y + (extent.z - 1) * pitch.z +
           (extent.w - 1) * pitch.w;
}

#define SCATTER_BYTES(n) ((size_t)reach(extent##n, pitch##n) * sizeof(TYPE(n)))
#define NTH_LEAF(type, n, i) NTH(global, type, memory##n + corner##n, i)

/* The aids lie one after another in a buffer of zeros, as tally.c has planned. Few doubles come in
 * several sets, which the groups take by turns. */
#define ALIGNED(bytes) (((bytes) + AID_ALIGNMENT - 1) / AID_ALIGNMENT * AID_ALIGNMENT)
#define SET_BYTES(n) ALIGNED(2 * SCATTER_BYTES(n))
#define SETS(n) (uint) clamp(ALL_SETS_BYTES / (ulong)SET_BYTES(n), 1ul, (ulong)MOST_SETS)

#define FIND_AID(kind, n)                                                                          \
    global char *aid##n = aids;                                                                    \
    FIND_##kind(n)
#define FIND_CARRIED(n) aids += ALIGNED(SCATTER_BYTES(n));
#define FIND_WIDE(n)                                                                               \
    global char *own_doubles##n = aids + (uint)get_group_id(0) % SETS(n) * SET_BYTES(n);           \
    aids += SETS(n) * SET_BYTES(n);
#define FIND_CARRIED_TALLY FIND_CARRIED
#define FIND_WIDE_TALLY FIND_WIDE

#define MERGE_AID(kind, n) MERGE_##kind(n)
#define MERGE_CARRIED(n)
#define MERGE_WIDE(n)                                                                              \
    for (size_t i = get_global_id(0); i < SCATTER_BYTES(n) / sizeof(float);                        \
         i += get_global_size(0)) {                                                                \
        double sum = 0;                                                                            \
        for (uint set = 0; set < SETS(n); set++)                                                   \
            sum += *NTH(global, double, aid##n + set * SET_BYTES(n), i);                           \
        if (sum != 0)                                                                              \
            *NTH_LEAF(float, n, i) = (float)(*NTH_LEAF(float, n, i) + sum);                        \
    }
#define MERGE_CARRIED_TALLY MERGE_CARRIED
#define MERGE_WIDE_TALLY MERGE_WIDE

/* A group keeps as many copies as fit in TALLY_BYTES of local memory, and its items take them by
 * turns, so that few meet at one word. An odd stride puts the copies of a word in different banks.
 */
#define LANES(n) (uint)(sizeof(TYPE(n)) / sizeof(LEAF##n))
#define CAPACITY(n) (uint)(TALLY_BYTES / sizeof(TYPE(n)))
#define OWN_START(n) ((uint)get_local_id(0) % count##n * stride##n)
#define FILL_COPIES(n, name, bits)                                                                 \
    local TYPE(n) name[CAPACITY(n)];                                                               \
    for (uint i = get_local_id(0); i < CAPACITY(n) * LANES(n); i += GROUP)                         \
        *NTH(local, WORD##n, name, i) = bits;

#define OPEN_COPIES(kind, n) OPEN_##kind(n)
#define OPEN_TALLY(n)                                                                              \
    FILL_COPIES(n, copies##n, IDENTITY##n)                                                         \
    uint length##n = reach(extent##n, pitch##n), stride##n = length##n | 1;                        \
    uint count##n = clamp(CAPACITY(n) / stride##n, 1u, (uint)GROUP);                               \
    local TYPE(n) *own##n = copies##n + OWN_START(n);
#define OPEN_CARRIED_TALLY(n)                                                                      \
    OPEN_TALLY(n)                                                                                  \
    FILL_COPIES(n, carries##n, 0)                                                                  \
    local TYPE(n) *own_carries##n = carries##n + OWN_START(n);
#define OPEN_WIDE_TALLY OPEN_TALLY

/* Each lane has one item, which gathers its copies and then merges them. */
#define CLOSE_COPIES(kind, n)                                                                      \
    for (uint i = get_local_id(0); i < length##n * LANES(n); i += GROUP) {                         \
        CLOSE_##kind(n)                                                                            \
    }
#define COPY(n, copy) NTH(local, LEAF##n, copies##n + (copy)*stride##n, i)
#define AS_WORD(word, value) AS_TYPE(word, value)
#define AS_TYPE(type, value) as_##type(value)

#define CLOSE_TALLY(n)                                                                             \
    for (uint copy = 1; copy < count##n; copy++)                                                   \
        BRT_IN(local, MERGE##n)(COPY(n, 0), *COPY(n, copy));                                       \
    if (AS_WORD(WORD##n, *COPY(n, 0)) != IDENTITY##n)                                              \
        BRT_IN(global, MERGE##n)(NTH_LEAF(LEAF##n, n, i), *COPY(n, 0));

#define CLOSE_CARRIED_TALLY(n)                                                                     \
    for (uint copy = 1; copy < count##n; copy++)                                                   \
        brt_carried_sum_local(COPY(n, 0), (local char *)carries##n, i * sizeof(float),             \
                              *COPY(n, copy));                                                     \
    if (*COPY(n, 0) != 0)                                                                          \
        brt_carried_sum_global(NTH_LEAF(float, n, i), aid##n, i * sizeof(float), *COPY(n, 0));

#define CLOSE_WIDE_TALLY(n)                                                                        \
    double sum = 0;                                                                                \
    for (uint copy = 0; copy < count##n; copy++)                                                   \
        sum += *COPY(n, copy);                                                                     \
    if (sum != 0)                                                                                  \
        BRT_WIDEN(own_doubles##n, i * sizeof(float), sum);
