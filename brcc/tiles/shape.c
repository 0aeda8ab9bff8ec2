/* Chooses the largest tile that fits in the registers, and whose code is not too long. */
#include "tiles/tiles.h"

enum {
    MOST_ROWS = 8, /* each takes a general register for its address */
    MOST_COLUMNS = 64,
    MOST_COST = 400,
};

/* What one vector of one row takes. */
typedef struct Needs {
    int states, column_values, widest; /* registers; the last for any one value */
    int cost;
} Needs;

static int registers_for(const Instr *value)
{
    return ir_type_bits(value->type) == 64 ? 2 : 1;
}

static int larger(int a, int b)
{
    return a > b ? a : b;
}

/* The registers are those of the hungriest loop. */
static void add_needs(Needs *needs, const Nest *nest, const Instr *control)
{
    int states = 0, column_values = 0;
    FOR_EACH (carried, control->control->carried)
        if (sharers_of(nest->sides, nest->dependence[(*carried)->id]) == SHARERS_NONE)
            states += registers_for(*carried);
    for (int i = 0; i < 2; i++)
        FOR_EACH_INSTR (instr, &control->control->blocks[i]) {
            Sharers sharers = sharers_of(nest->sides, nest->dependence[instr->id]);
            needs->widest = larger(needs->widest, registers_for(instr));
            if (instr->control)
                add_needs(needs, nest, instr);
            else if (sharers == SHARERS_NONE)
                needs->cost += op_info[instr->op].cost * registers_for(instr);
            else if (sharers == SHARERS_COLUMN && nest->is_packed[instr->id])
                column_values += registers_for(instr);
        }
    needs->states = larger(needs->states, states);
    needs->column_values = larger(needs->column_values, column_values);
}

static int rows_that_fit(Needs needs, int vectors, int registers)
{
    /* One for a row's value, and temporaries, of which more operands need more. */
    int spare = needs.column_values > needs.widest ? 3 : 2, rows = MOST_ROWS;
    while (rows > 2 && (vectors * (rows * needs.states + needs.column_values) + spare > registers ||
                        vectors * rows * needs.cost > MOST_COST))
        rows--;
    return rows;
}

/* Only the innermost states need registers, since a column's value is used once. */
static int vectors_in_one_row(Needs needs, int lanes, int registers)
{
    int vectors = MOST_COLUMNS / lanes;
    while (vectors > 1 &&
           (2 * vectors * needs.widest > registers || vectors * needs.cost > MOST_COST / 2))
        vectors /= 2;
    return vectors;
}

TileShape choose_tile_shape(const Tiling *tiling, int lanes, int registers)
{
    Needs needs = {0};
    FOR_EACH (nest, tiling->nests)
        add_needs(&needs, nest, nest->loop);
    if (rows_are_trips(tiling->nests.items[0].sides))
        return (TileShape){lanes, vectors_in_one_row(needs, lanes, registers), 1, false};
    bool interleaves = needs.column_values > 3 * needs.widest;
    if (interleaves)
        needs.column_values = needs.widest;
    /* Two registers of columns halve the loads of rows' values, and more gain little. */
    int vectors = needs.states == 1 && rows_that_fit(needs, 2, registers) >= 4 ? 2 : 1;
    int rows = rows_that_fit(needs, vectors, registers);
    return (TileShape){lanes, vectors, rows < lanes ? rows : lanes, interleaves};
}
