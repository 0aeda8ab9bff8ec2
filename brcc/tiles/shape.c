/* Chooses the largest tile that fits in the registers, and whose code is not too long. */
#include "tiles/tiles.h"

enum {
    MOST_ROWS = 8,       /* each takes a general register for its address */
    SPARE_REGISTERS = 2, /* for a row's value and a temporary */
    MOST_COST = 400,
};

/* What one vector of one row takes. */
typedef struct Needs {
    int states, column_values; /* registers */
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
    int rows = MOST_ROWS;
    while (rows > 2 &&
           (vectors * (rows * needs.states + needs.column_values) + SPARE_REGISTERS > registers ||
            vectors * rows * needs.cost > MOST_COST))
        rows--;
    return rows;
}

TileShape choose_tile_shape(const Tiling *tiling, int lanes, int registers)
{
    Needs needs = {0};
    FOR_EACH (nest, tiling->nests)
        add_needs(&needs, nest, nest->loop);
    /* Two registers of columns halve the loads of rows' values, and more gain little. */
    int vectors = needs.states == 1 && rows_that_fit(needs, 2, registers) >= 4 ? 2 : 1;
    int rows = rows_that_fit(needs, vectors, registers);
    return (TileShape){lanes, vectors, rows < lanes ? rows : lanes};
}
