/* The skeleton of a map. An item runs up to BATCH elements, and does all their loads before any of
 * their stores; that also lets an output be the very memory of an input.
 *
 * On a line, an item's elements lie a group apart, so every access is coalesced. On a grid they lie
 * in successive rows, where a stencil's gathers overlap. */

#define UNALIASED

#if DEPTH > 1
#define STEP ((INDEX4)(0, 1, 0, 0))
#define INSIDE(at) ((at).x < end.x && (at).y < end.y)
#else
#define STEP ((INDEX4)(GROUP, 0, 0, 0))
#define INSIDE(at) ((at).x < end.x)
#endif

#define HOLD(kind, n) TYPE(n) value##n[BATCH];

#define EACH(count, statements)                                                                    \
    _Pragma("unroll") for (uint k = 0; k < count; k++)                                             \
    {                                                                                              \
        INDEX4 at = first + (INDEX)k * STEP;                                                       \
        statements                                                                                 \
    }

#define RUN(count)                                                                                 \
    PARAMETERS(HOLD)                                                                               \
    EACH(count, PARAMETERS(LOAD))                                                                  \
    EACH(count, PRODUCERS(CALL) CALL(BRT_SELF(element), OWN_PARAMETERS))                           \
    EACH(count, OWN_PARAMETERS(STORE))

/* The tiles of a grid are 2^shift items wide. They are numbered in one dimension, since devices
 * allow few in the others. `tiles` counts them in x, y and z. */
static inline INDEX4 first_position(INDEX tile, INDEX4 origin, INDEX4 tiles, uint shift)
{
    INDEX item = get_local_id(0);
#if DEPTH == 1
    return (INDEX4)(origin.x + tile * GROUP * BATCH + item, 0, 0, 0);
#else
    INDEX4 at = (INDEX4)(tile % tiles.x, tile / tiles.x, 0, 0);
#if DEPTH > 2
    INDEX plane = at.y / tiles.y;
    at = (INDEX4)(at.x, at.y % tiles.y, plane % tiles.z, plane / tiles.z);
    at.zw += origin.zw;
#endif
    at.x = origin.x + (at.x << shift) + (item & ((1 << shift) - 1));
    at.y = origin.y + (at.y * (GROUP >> shift) + (item >> shift)) * BATCH;
    return at;
#endif
}

#ifdef AIDED
#define AIDS , global char *aids
#else
#define AIDS
#endif

/* A group runs one tile. With tallies it runs many, which share the work on its copies. A launch
 * without tiles merges the aids. */
SKELETON map(INDEX4 origin, INDEX4 end, INDEX4 tiles, uint4 extent, uint shift AIDS OPERANDS)
{
    UNPACK_OPERANDS
#ifdef AIDED
    AIDED(FIND_AID)
    if (tiles.w == 0) {
        AIDED(MERGE_AID)
    }
#endif
    INDEX tile = GROUP_ID;
#ifdef TALLIES
    TALLIES(OPEN_COPIES)
    barrier(CLK_LOCAL_MEM_FENCE);
    for (; tile < tiles.x * tiles.y * tiles.z * tiles.w; tile += get_num_groups(0))
#endif
    {
        INDEX4 first = first_position(tile, origin, tiles, shift);
        if (INSIDE(first + (INDEX)(BATCH - 1) * STEP)) {
            RUN(BATCH)
        } else {
#if BATCH > 1
            for (uint done = 0; done < BATCH - 1 && INSIDE(first); done++, first += STEP) {
                RUN(1)
            }
#endif
        }
    }
#ifdef TALLIES
    barrier(CLK_LOCAL_MEM_FENCE);
    TALLIES(CLOSE_COPIES)
#endif
}
