/* The skeletons of a reduction step. Each cuts the length of [outer][length][inner] into segments
 * and writes [outer][segments][inner]. Operands stay in order unless they commute, and no identity
 * is needed.
 *
 * The glue also defines PACK, the elements in one 16-byte load (or 1), and COMMUTES. */

#define UNALIASED restrict

#define FORWARD(kind, n) FORWARD_##kind(n)

#define FORWARD_CONSTANT(n) PASS_CONSTANT(n)
#define FORWARD_GATHER(n) , memory##n, corner##n, extent##n, pitch##n

#define FORWARD_INPUT(n) , memory##n, place##n
#define FORWARD_COLUMN(n) FORWARD_INPUT(n)
#define FORWARD_RESIZED(n) FORWARD_INPUT(n), numerator##n, denominator##n, extent##n
#define FORWARD_TEMPORARY(n)
#define FORWARD_FED(n)
#define FORWARD_EARLIER(n)
#define FORWARD_LATER(n)
#define FORWARD_RESULT(n)

/* Producers' inputs whose packs are aligned: counted from the stream's start, or within a row. */
#define TAKES_PACKED TAKES_INPUT
#define FORWARD_PACKED(n) FORWARD_INPUT(n)
#define LOAD_PACKED(n) LOAD_FROM_PACK(n, place##n.x + INDEX_OF(here))
#define PASS_PACKED(n) PASS_INPUT(n)

#define TAKES_PACKED_ROWS TAKES_INPUT
#define FORWARD_PACKED_ROWS(n) FORWARD_INPUT(n)
#define LOAD_PACKED_ROWS(n) LOAD_FROM_PACK(n, OFFSET(place##n, at))
#define PASS_PACKED_ROWS(n) PASS_INPUT(n)

/* The source and the kernels' own arguments, which go wherever values are fetched or combined. */
#ifdef PRODUCED
#define SOURCE INDEX4 shape
#define EXTRAS shape PARAMETERS(FORWARD)
#else
#define SOURCE global const value *restrict source
#define EXTRAS source PARAMETERS(FORWARD)
#endif
#define TAKES_EXTRAS SOURCE PARAMETERS(DECLARE)
#define COMBINE(earlier, later) combine(earlier, later, EXTRAS)

INLINE value combine(value earlier, value later, TAKES_EXTRAS)
{
    RETURN_COMBINATION;
}

/* A value of the source, or a distance within it. Moving a cursor takes no division. It is no
 * struct, since Mesa 22's rusticl garbles that. */
typedef INDEX8 cursor;

#define CURSOR(index, x, y, z, w) (cursor)(x, y, z, w, index, 0, 0, 0)
#define INDEX_OF(place) (place).s4
#define POSITION_OF(place) (place).lo
#define LOCATE(index) locate(index, EXTRAS)
#define MOVE(from, by) move(from, by, EXTRAS)

INLINE cursor locate(INDEX index, TAKES_EXTRAS)
{
#if DEPTH == 1
    return CURSOR(index, index, 0, 0, 0);
#elif DEPTH == 2
    return CURSOR(index, index % shape.x, index / shape.x, 0, 0);
#else
    INDEX row = index / shape.x, plane = row / shape.y;
    return CURSOR(index, index % shape.x, row % shape.y, plane % shape.z, plane / shape.z);
#endif
}

INLINE cursor move(cursor from, cursor by, TAKES_EXTRAS)
{
    INDEX4 at = POSITION_OF(from) + POSITION_OF(by);
#if DEPTH > 1
    if (at.x >= shape.x)
        at.x -= shape.x, at.y++;
#endif
#if DEPTH > 2
    if (at.y >= shape.y)
        at.y -= shape.y, at.z++;
    if (at.z >= shape.z)
        at.z -= shape.z, at.w++;
#endif
    return CURSOR(INDEX_OF(from) + INDEX_OF(by), at.x, at.y, at.z, at.w);
}

/* Fills `values` with PACK elements, in loads of 16 bytes. */
#define LOAD_PACK(type, values, address)                                                           \
    {                                                                                              \
        union {                                                                                    \
            uint4 bits[PACK * sizeof(type) / 16];                                                  \
            type elements[PACK];                                                                   \
        } pack;                                                                                    \
        _Pragma("unroll") for (uint i = 0; i < PACK * sizeof(type) / 16; i++) pack.bits[i] =       \
            *NTH(global const, uint4, address, i);                                                 \
        _Pragma("unroll") for (uint i = 0; i < PACK; i++) values[i] = pack.elements[i];            \
    }

#ifdef PRODUCED

#define HOLD(kind, n) TYPE(n) value##n[PACK];
#define LOAD_FROM_PACK(n, offset)                                                                  \
    if (count == 1)                                                                                \
        value##n[0] = memory##n[offset];                                                           \
    else if (k == 0)                                                                               \
    LOAD_PACK(TYPE(n), value##n, memory##n + (offset))

/* Computes and combines `count` values of the source: one, or an aligned pack. */
#define FETCH(elements)                                                                            \
    const uint count = elements;                                                                   \
    uint4 extent = convert_uint4(shape);                                                           \
    cursor one = CURSOR(1, 1, 0, 0, 0);                                                            \
    value total = {0};                                                                             \
    PRODUCER_PARAMETERS(HOLD)                                                                      \
    _Pragma("unroll") for (uint k = 0; k < count; k++)                                             \
    {                                                                                              \
        INDEX4 at = POSITION_OF(here);                                                             \
        PRODUCER_PARAMETERS(LOAD)                                                                  \
        PRODUCERS(CALL)                                                                            \
        value next = TEMPORARY_AS(value, PRODUCED);                                                \
        total = k == 0 ? next : COMBINE(total, next);                                              \
        here = MOVE(here, one);                                                                    \
    }                                                                                              \
    return total;

INLINE value fetch(cursor here, TAKES_EXTRAS){FETCH(1)}

INLINE value combine_pack(cursor here, TAKES_EXTRAS){FETCH(PACK)}

#else

INLINE value fetch(cursor here, TAKES_EXTRAS)
{
    return source[INDEX_OF(here)];
}

INLINE value combine_pack(cursor here, TAKES_EXTRAS)
{
#if PACK > 1
    value values[PACK];
    LOAD_PACK(value, values, source + INDEX_OF(here))
    value total = values[0];
#pragma unroll
    for (uint i = 1; i < PACK; i++)
        total = COMBINE(total, values[i]);
    return total;
#else
    return source[INDEX_OF(here)];
#endif
}

#endif

INLINE value combine_run(INDEX first, uint count, INDEX stride, TAKES_EXTRAS)
{
    cursor here = LOCATE(first), step = LOCATE(stride);
    value total = fetch(here, EXTRAS);
    for (uint i = 1; i < count; i++) {
        here = MOVE(here, step);
        total = COMBINE(total, fetch(here, EXTRAS));
    }
    return total;
}

/* Leaves in part[0] the combination of `count` values. Each of `lanes` items calls it, and every
 * item of the group with the same `lanes`. */
INLINE void combine_parts(SHARED value *part, uint count, uint stride, uint lane, uint lanes,
                          TAKES_EXTRAS)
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
SKELETON reduce_columns(INDEX source_offset, global value *restrict target, INDEX target_offset,
                        INDEX outer, INDEX length, INDEX segments, uint lanes, INDEX inner,
                        uint columns, uint run, SOURCE OPERANDS)
{
    SHARED value part[GROUP];
    UNPACK_OPERANDS
    uint item = get_local_id(0), lane = item / columns % lanes;
    uint team = item / columns / lanes, teams = GROUP / (columns * lanes);
    INDEX task = GROUP_ID * teams + team, strips = (inner + columns - 1) / columns;
    INDEX column = task % strips * columns + item % columns, piece = task / strips;
    INDEX row = piece / segments, start = piece % segments * lanes * run;

    bool has_work = team < teams && row < outer && column < inner;
    uint count = has_work ? min(length - start, (INDEX)(lanes * run)) : 0;
    if (lane * run < count) {
        INDEX first = source_offset + (row * length + start + lane * run) * inner + column;
        part[item] = combine_run(first, min(count - lane * run, run), inner, EXTRAS);
    }
    combine_parts(part + (item - lane * columns), (count + run - 1) / run, columns, lane, lanes,
                  EXTRAS);
    if (has_work && lane == 0)
        target[target_offset + piece * inner + column] = part[item];
}

#if BATCH > 1

#if COMMUTES

#define STAGED_PACKS 1

/* With a constant `count`, all the loads are in flight at once. */
INLINE value combine_packs(cursor *here, cursor step, uint count, TAKES_EXTRAS)
{
    value total = {0};
#pragma unroll
    for (uint k = 0; k < BATCH; k++)
        if (k < count) {
            value next = combine_pack(*here, EXTRAS);
            total = k == 0 ? next : COMBINE(total, next);
            *here = MOVE(*here, step);
        }
    return total;
}

/* Each of a team's lanes keeps its own total, and the team meets only once. Packs are aligned in
 * the buffer, so some loose values may lie before the first and after the last. */
INLINE value combine_segment(INDEX begin, INDEX end, uint lanes, SHARED value *part,
                             SHARED value *packs, TAKES_EXTRAS)
{
    uint item = get_local_id(0), lane = item & (lanes - 1);
    uint lead = min((PACK - begin % PACK) % PACK, end - begin);
    uint count = (end - begin - lead) / PACK, loose = end - begin - count * PACK;
    value total = {0};
    cursor here = LOCATE(begin + lead + lane * PACK), step = LOCATE(lanes * PACK);
    uint at = lane;
    for (; at + (BATCH - 1) * lanes < count; at += BATCH * lanes) {
        value run = combine_packs(&here, step, BATCH, EXTRAS);
        total = at == lane ? run : COMBINE(total, run);
    }
    for (; at < count; at += lanes) {
        value run = combine_packs(&here, step, 1, EXTRAS);
        total = at == lane ? run : COMBINE(total, run);
    }
    for (at = lane; at < loose; at += lanes) {
        value next = fetch(LOCATE(begin + at + (at < lead ? 0 : count * PACK)), EXTRAS);
        total = at == lane && lane >= count ? next : COMBINE(total, next);
    }
    uint busy = min(max(count, loose), lanes);
    if (lane < busy)
        part[item] = total;
    combine_parts(part + (item - lane), busy, 1, lane, lanes, EXTRAS);
    return part[item];
}

#else

#define TILE (GROUP * BATCH * PACK)
#define PADDED(i) ((i) + (i) / 32) /* against bank conflicts */
#define STAGED_PACKS PADDED(GROUP *BATCH)

/* Packs are aligned in the buffer, so the first and the last of a segment may be cut short. */
INLINE value combine_cut_pack(INDEX pack, INDEX begin, INDEX end, TAKES_EXTRAS)
{
    INDEX low = max(pack, begin), high = min(pack + PACK, end);
    if (high - low == PACK)
        return combine_pack(LOCATE(low), EXTRAS);
    return combine_run(low, high - low, 1, EXTRAS);
}

INLINE uint count_packs(INDEX tile, INDEX end)
{
    return (min(end - tile, (INDEX)TILE) + PACK - 1) / PACK;
}

INLINE void load_tile(SHARED value *packs, INDEX tile, INDEX begin, INDEX end, TAKES_EXTRAS)
{
    uint item = get_local_id(0);
    if (tile >= begin && end - tile >= TILE) {
        cursor here = LOCATE(tile + item * PACK), step = LOCATE(GROUP * PACK);
#pragma unroll
        for (uint k = 0; k < BATCH; k++, here = MOVE(here, step))
            packs[PADDED(k * GROUP + item)] = combine_pack(here, EXTRAS);
    } else {
        for (uint i = item; i < count_packs(tile, end); i += GROUP)
            packs[PADDED(i)] = combine_cut_pack(tile + i * PACK, begin, end, EXTRAS);
    }
}

/* The team is the group. A tile's packs change hands through local memory, so that each item then
 * holds neighbours. */
INLINE value combine_segment(INDEX begin, INDEX end, uint lanes, SHARED value *part,
                             SHARED value *packs, TAKES_EXTRAS)
{
    uint item = get_local_id(0), own = item * BATCH;
    value total = {0};
    for (INDEX tile = begin - begin % PACK; tile < end; tile += TILE) {
        uint count = count_packs(tile, end);
        load_tile(packs, tile, begin, end, EXTRAS);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < count) {
            value run = packs[PADDED(own)];
#pragma unroll
            for (uint k = 1; k < BATCH; k++)
                if (own + k < count)
                    run = COMBINE(run, packs[PADDED(own + k)]);
            part[item] = run;
        }
        combine_parts(part, (count + BATCH - 1) / BATCH, 1, item, GROUP, EXTRAS);
        if (item == 0)
            total = tile <= begin ? part[0] : COMBINE(total, part[0]);
    }
    return total;
}

#endif

/* For long rows of small elements, where `inner` is 1. A team of `lanes` items, a power of two,
 * reads one segment with coalesced loads, and its first item gets the result. */
SKELETON reduce_rows(INDEX source_offset, global value *restrict target, INDEX target_offset,
                     INDEX outer, INDEX length, INDEX segments, uint lanes, INDEX segment,
                     SOURCE OPERANDS)
{
    SHARED value part[GROUP], packs[STAGED_PACKS];
    UNPACK_OPERANDS
    uint item = get_local_id(0);
    INDEX piece = GROUP_ID;
#if COMMUTES
    piece = piece * (GROUP / lanes) + item / lanes;
#endif
    INDEX row = piece / segments, start = piece % segments * segment;
    INDEX begin = source_offset + row * length + start;
    INDEX end = begin + (row < outer ? min(segment, length - start) : 0);
    value total = combine_segment(begin, end, lanes, part, packs, EXTRAS);
    if (row < outer && (item & (lanes - 1)) == 0)
        target[target_offset + piece] = total;
}

#endif
