/* The skeleton of a blocked gather loop. A group takes a tile of the launch, and an item XS by YS
 * of its elements, whose states stay in registers. The items together stage the tile's row and
 * column values in local memory, STAGED passes at a time, and fetch the next lot while they use
 * this one.
 *
 * The glue also defines ACROSS, the items side by side; UNROLLED, the passes to unroll; ROW_TYPE,
 * COLUMN_TYPE and STATE_TYPE, the bundles' types; HAS_COLUMNS; and ROW_FOLLOWS_PASSES and
 * COLUMN_FOLLOWS_PASSES. */

#define UNALIASED
#define HOLD(kind, n) TYPE(n) value##n[1];

#define DOWN (GROUP / ACROSS)
#define WIDTH (ACROSS * XS)
#define HEIGHT (DOWN * YS)

#define UNROLL _Pragma("unroll")
#define PRAGMA(text) _Pragma(#text)
#define UNROLL_BY(count) PRAGMA(unroll count)

/* An item's elements come in clusters of neighbours, whose staged values are one wide load. */
#define CLUSTER(count) (!HAS_COLUMNS ? 1 : count < 4 ? count : 4)
#define SPREAD(i, count, item, items)                                                              \
    ((i / CLUSTER(count) * items + item) * CLUSTER(count) + i % CLUSTER(count))
#define X(j) SPREAD(j, XS, item % ACROSS, ACROSS)
#define Y(i) SPREAD(i, YS, item / ACROSS, DOWN)
#define EACH_ELEMENT UNROLL for (uint i = 0; i < YS; i++) UNROLL for (uint j = 0; j < XS; j++)

/* Neighbouring items fetch what is next to each other in memory. Padding spreads the stores that
 * follow passes over the banks. */
#define PADDED(lines) (lines == 1 ? 1 : lines + 4)
#define FETCHES(lines) ((lines * STAGED + GROUP - 1) / GROUP)
#define EACH_FETCH(lines, follows_passes, statement)                                               \
    UNROLL for (uint n = 0; n < FETCHES(lines); n++)                                               \
    {                                                                                              \
        uint cell = item + n * GROUP;                                                              \
        uint pass = follows_passes ? cell % STAGED : cell / lines;                                 \
        uint line = follows_passes ? cell / STAGED : cell % lines;                                 \
        if (lines * STAGED % GROUP == 0 || cell < lines * STAGED)                                  \
            statement;                                                                             \
    }
#define EACH_ROW_FETCH(statement) EACH_FETCH(HEIGHT, ROW_FOLLOWS_PASSES, statement)
#if HAS_COLUMNS
#define EACH_COLUMN_FETCH(statement) EACH_FETCH(WIDTH, COLUMN_FOLLOWS_PASSES, statement)
#else
#define EACH_COLUMN_FETCH(statement)
#endif

#define ARGUMENTS(x, y) (uint4)(x, y, corner.zw), extent PARAMETERS(PASS)
#define SLICE(function, x, y, row, column, state)                                                  \
    function(ARGUMENTS(x, y), row, extent, column, extent, state, extent)

/* Past the end, a tile repeats the last row or column, so that it computes nothing unusual. */
#define CLAMPED(d, offset) min(corner.d + offset, end.d - 1)

#define FETCH(first)                                                                               \
    EACH_ROW_FETCH(SLICE(BRT_SELF(row), first + pass, CLAMPED(y, line), &next_rows[n], 0, 0))      \
    EACH_COLUMN_FETCH(                                                                             \
        SLICE(BRT_SELF(column), CLAMPED(x, line), first + pass, 0, &next_columns[n], 0))

#define STAGE(fences)                                                                              \
    EACH_ROW_FETCH(rows[side][pass][line] = next_rows[n])                                          \
    EACH_COLUMN_FETCH(columns[side][pass][line] = next_columns[n])                                 \
    barrier(fences);

#define STEP(pass)                                                                                 \
    {                                                                                              \
        ROW_TYPE row[YS];                                                                          \
        COLUMN_TYPE column[XS];                                                                    \
        UNROLL for (uint i = 0; i < YS; i++) row[i] = rows[side][pass][Y(i)];                      \
        UNROLL for (uint j = 0; HAS_COLUMNS && j < XS; j++) column[j] = columns[side][pass][X(j)]; \
        EACH_ELEMENT SLICE(BRT_SELF(step), first + pass, 0, &row[i], &column[j], &states[i][j]);   \
    }

/* `groups` counts the tiles in x, y and z. */
SKELETON map(uint4 origin, uint4 end, uint4 groups, uint4 extent, uint passes OPERANDS)
{
    local ROW_TYPE rows[2][STAGED][PADDED(HEIGHT)] __attribute__((aligned(16)));
    local COLUMN_TYPE columns[2][HAS_COLUMNS ? STAGED : 1][HAS_COLUMNS ? PADDED(WIDTH) : 1]
        __attribute__((aligned(16)));
    uint item = get_local_id(0), group = GROUP_ID, plane = group / groups.x / groups.y;
    uint4 corner = origin + (uint4)(group % groups.x * WIDTH, group / groups.x % groups.y * HEIGHT,
                                    plane % groups.z, plane / groups.z);
    const uint k = 0; /* an item holds its streams' elements one at a time */
    UNPACK_OPERANDS
    PARAMETERS(HOLD)
    ROW_TYPE next_rows[FETCHES(HEIGHT)];
    COLUMN_TYPE next_columns[FETCHES(WIDTH)];
    STATE_TYPE states[YS][XS];

    EACH_ELEMENT
    {
        INDEX4 at = (INDEX4)(CLAMPED(x, X(j)), CLAMPED(y, Y(i)), corner.z, corner.w);
        PARAMETERS(LOAD)
        SLICE(BRT_SELF(begin), at.x, at.y, 0, 0, &states[i][j]);
    }

    uint first = 0, side = 0;
    FETCH(0)
    for (; passes - first >= STAGED; first += STAGED, side ^= 1) {
        STAGE(CLK_LOCAL_MEM_FENCE)
        FETCH(first + STAGED)
        UNROLL_BY(UNROLLED) for (uint pass = 0; pass < STAGED; pass++) STEP(pass)
    }
    /* Items past the end have loaded elements that another is about to store. */
    STAGE(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
    UNROLL_BY(1)
    for (uint pass = 0; pass < passes - first; pass++)
        STEP(pass)

    EACH_ELEMENT
    {
        INDEX4 at = (INDEX4)(corner.x + X(j), corner.y + Y(i), corner.z, corner.w);
        if (at.x < end.x && at.y < end.y) {
            PARAMETERS(LOAD)
            SLICE(BRT_SELF(finish), at.x, at.y, 0, 0, &states[i][j]);
            PARAMETERS(STORE)
        }
    }
}
