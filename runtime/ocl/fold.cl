/* The skeletons of a fold. Each cuts the length of [outer][length][inner] into segments and writes
 * [outer][segments][inner]. Operands stay in order unless they commute, and no identity is needed.
 *
 * The glue also defines PACK, the elements in one 16-byte load (or 1), and COMMUTES. */

#define MEMBER(kind, n) MEMBER_##kind(n)
#define FORWARD(kind, n) FORWARD_##kind(n)

#define MEMBER_CONSTANT(n)
#define FORWARD_CONSTANT(n) PASS_CONSTANT(n)
#define MEMBER_GATHER(n)
#define FORWARD_GATHER(n) , memory##n, corner##n, extent##n, pitch##n

#define MEMBER_EARLIER(n) TYPE(n) as_earlier;
#define DECLARE_EARLIER(n)
#define FORWARD_EARLIER(n)
#define PASS_EARLIER(n) , earlier.as_earlier, (uint4)1

#define MEMBER_LATER(n) TYPE(n) as_later;
#define DECLARE_LATER(n)
#define FORWARD_LATER(n)
#define PASS_LATER(n) , later.as_later, (uint4)1

#define MEMBER_RESULT(n) TYPE(n) as_result;
#define DECLARE_RESULT(n)
#define FORWARD_RESULT(n)
#define PASS_RESULT(n) , &result.as_result, (uint4)1

/* The reduction's constants and gathers, which go wherever values are combined. */
#define TAKING_EXTRAS(...) (__VA_ARGS__ PARAMETERS(DECLARE))
#define WITH_EXTRAS(...) (__VA_ARGS__ PARAMETERS(FORWARD))
#define COMBINE(earlier, later) combine WITH_EXTRAS(earlier, later)

/* An element too large for local memory has a group to itself. */
#if GROUP > 1
#define SHARED local
#else
#define SHARED private
#endif

#define INLINE static inline __attribute__((always_inline))

/* Each parameter has a type of its own, but these three have one layout. */
typedef union {
    PARAMETERS(MEMBER)
} value;

INLINE value combine TAKING_EXTRAS(value earlier, value later)
{
    value result;
    BRT_SELF(element)((uint4)0, (uint4)1 PARAMETERS(PASS));
    return result;
}

INLINE value combine_run TAKING_EXTRAS(global const value *source, uint count, INDEX stride)
{
    value total = source[0];
    for (uint i = 1; i < count; i++)
        total = COMBINE(total, source[i * stride]);
    return total;
}

/* Leaves in part[0] the combination of `count` values. Each of `lanes` items calls it, and every
 * item of the group with the same `lanes`. */
INLINE void combine_parts TAKING_EXTRAS(SHARED value *part, uint count, uint stride, uint lane,
                                        uint lanes)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint step = 1; step < lanes; step *= 2) {
        uint at = 2 * step * lane;
        if (at + step < count)
            part[at * stride] = COMBINE(part[at * stride], part[(at + step) * stride]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

/* For any shape. A team of `columns` by `lanes` items takes that many columns of one segment, and
 * each lane `run` values of its column. A group holds as many teams as fit. */
SKELETON fold_columns TAKING_EXTRAS(global const value *restrict source, INDEX source_offset,
                                    global value *restrict target, INDEX target_offset,
                                    INDEX length, INDEX segments, INDEX outer, INDEX inner,
                                    uint columns, uint lanes, uint run)
{
    SHARED value part[GROUP];
    uint item = get_local_id(0), lane = item / columns % lanes;
    uint team = item / columns / lanes, teams = GROUP / (columns * lanes);
    INDEX task = (INDEX)get_group_id(0) * teams + team, strips = (inner + columns - 1) / columns;
    INDEX column = task % strips * columns + item % columns, piece = task / strips;
    INDEX row = piece / segments, start = piece % segments * lanes * run;

    bool has_work = team < teams && row < outer && column < inner;
    uint count = has_work ? min(length - start, (INDEX)(lanes * run)) : 0;
    if (lane * run < count) {
        INDEX first = source_offset + (row * length + start + lane * run) * inner + column;
        part[item] = combine_run WITH_EXTRAS(source + first, min(count - lane * run, run), inner);
    }
    combine_parts WITH_EXTRAS(part + (item - lane * columns), (count + run - 1) / run, columns,
                              lane, lanes);
    if (has_work && lane == 0)
        target[target_offset + piece * inner + column] = part[item];
}

#if BATCH > 1

#define TILE (GROUP * BATCH * PACK)

INLINE value combine_pack TAKING_EXTRAS(global const value *source)
{
#if PACK > 1
    union {
        uint4 bits;
        value values[PACK];
    } pack = {*(global const uint4 *)source};
    value total = pack.values[0];
#pragma unroll
    for (uint i = 1; i < PACK; i++)
        total = COMBINE(total, pack.values[i]);
    return total;
#else
    return *source;
#endif
}

/* Packs are aligned in the buffer, so the first and the last of a segment may be cut short. */
INLINE value combine_cut_pack TAKING_EXTRAS(global const value *source, INDEX pack, INDEX begin,
                                            INDEX end)
{
    INDEX low = max(pack, begin), high = min(pack + PACK, end);
    if (high - low == PACK)
        return combine_pack WITH_EXTRAS(source + low);
    return combine_run WITH_EXTRAS(source + low, high - low, 1);
}

INLINE uint count_packs(INDEX tile, INDEX end)
{
    return (min(end - tile, (INDEX)TILE) + PACK - 1) / PACK;
}

INLINE bool is_whole(INDEX tile, INDEX begin, INDEX end)
{
    return tile >= begin && end - tile >= TILE;
}

#if COMMUTES

#define STAGED_PACKS 1

/* Each item keeps its own total, and the group meets only once. Item 0 gets the result. */
INLINE value combine_segment TAKING_EXTRAS(global const value *source, INDEX begin, INDEX end,
                                           SHARED value *part, SHARED value *packs)
{
    uint item = get_local_id(0);
    INDEX first = begin - begin % PACK;
    value total;
    for (INDEX tile = first; tile + item * PACK < end; tile += TILE) {
        INDEX own = tile + item * PACK;
        value run;
        if (is_whole(tile, begin, end)) {
            run = combine_pack WITH_EXTRAS(source + own);
#pragma unroll
            for (uint k = 1; k < BATCH; k++)
                run = COMBINE(run, combine_pack WITH_EXTRAS(source + own + k * GROUP * PACK));
        } else {
            run = combine_cut_pack WITH_EXTRAS(source, own, begin, end);
            for (INDEX at = own + GROUP * PACK; at < min(tile + TILE, end); at += GROUP * PACK)
                run = COMBINE(run, combine_cut_pack WITH_EXTRAS(source, at, begin, end));
        }
        total = tile == first ? run : COMBINE(total, run);
    }
    uint count = min(count_packs(first, end), (uint)GROUP);
    if (item < count)
        part[item] = total;
    combine_parts WITH_EXTRAS(part, count, 1, item, GROUP);
    return part[0];
}

#else

#define PADDED(i) ((i) + (i) / 32) /* against bank conflicts */
#define STAGED_PACKS PADDED(GROUP *BATCH)

INLINE void load_tile TAKING_EXTRAS(SHARED value *packs, global const value *source, INDEX tile,
                                    INDEX begin, INDEX end)
{
    uint item = get_local_id(0);
    if (is_whole(tile, begin, end)) {
        global const value *own = source + tile + item * PACK;
#pragma unroll
        for (uint k = 0; k < BATCH; k++)
            packs[PADDED(k * GROUP + item)] = combine_pack WITH_EXTRAS(own + k * GROUP * PACK);
    } else {
        for (uint i = item; i < count_packs(tile, end); i += GROUP)
            packs[PADDED(i)] = combine_cut_pack WITH_EXTRAS(source, tile + i * PACK, begin, end);
    }
}

/* A tile's packs change hands through local memory, so that each item then holds neighbours. Item
 * 0 gets the result. */
INLINE value combine_segment TAKING_EXTRAS(global const value *source, INDEX begin, INDEX end,
                                           SHARED value *part, SHARED value *packs)
{
    uint item = get_local_id(0), own = item * BATCH;
    value total;
    for (INDEX tile = begin - begin % PACK; tile < end; tile += TILE) {
        uint count = count_packs(tile, end);
        load_tile WITH_EXTRAS(packs, source, tile, begin, end);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < count) {
            value run = packs[PADDED(own)];
#pragma unroll
            for (uint k = 1; k < BATCH; k++)
                if (own + k < count)
                    run = COMBINE(run, packs[PADDED(own + k)]);
            part[item] = run;
        }
        combine_parts WITH_EXTRAS(part, (count + BATCH - 1) / BATCH, 1, item, GROUP);
        if (item == 0)
            total = tile <= begin ? part[0] : COMBINE(total, part[0]);
    }
    return total;
}

#endif

/* For long rows of small elements, where `inner` is 1. A group takes one segment, and reads it a
 * tile at a time with coalesced loads. */
SKELETON fold_rows TAKING_EXTRAS(global const value *restrict source, INDEX source_offset,
                                 global value *restrict target, INDEX target_offset, INDEX length,
                                 INDEX segments, INDEX segment)
{
    SHARED value part[GROUP], packs[STAGED_PACKS];
    INDEX piece = get_group_id(0), start = piece % segments * segment;
    INDEX begin = source_offset + piece / segments * length + start;
    INDEX end = begin + min(segment, length - start);
    value total = combine_segment WITH_EXTRAS(source, begin, end, part, packs);
    if (get_local_id(0) == 0)
        target[target_offset + piece] = total;
}

#endif
