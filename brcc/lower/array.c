/* Variables that live in memory: private arrays, tables for those whose values are known, and
 * large constant parameters, which are read where they lie. */
#include "lower/arithmetic.h"
#include "lower/lowering.h"

static Scalar leaf_scalar(const Home *home, int leaf)
{
    return type_leaf(home->type, leaf).scalar;
}

/* Truth values are kept as ints; every other leaf as it is held. */
static IrType cell_type(Scalar scalar)
{
    return scalar == SCALAR_BOOL ? IR_I32 : held_type(scalar);
}

static Instr *to_cell(Builder *builder, Instr *value)
{
    return value->type == IR_BOOL ? to_stored(builder, SCALAR_BOOL, value) : value;
}

static Instr *cell_index(Builder *builder, int leaf, Instr *shift)
{
    Instr *index = ir_integer(builder, IR_I32, leaf);
    return shift ? ir_binary(builder, OP_ADD, shift, index) : index;
}

static Instr *load_member(Builder *builder, const Place *place, int leaf)
{
    Scalar scalar = leaf_scalar(&place->root, leaf);
    Instr *index = place->shift ? shift_in(builder, place, scalar_size(scalar)) : NULL;
    return from_stored(builder, scalar,
                       ir_build(builder, index ? OP_MEMBER : OP_UNIFORM, ir_stored_type(scalar),
                                place->root.stream, leaf, &index));
}

Instr *load_from_array(Lowering *lowering, const Place *place, int leaf)
{
    Builder *builder = lowering->builder;
    const Home *home = &place->root;
    if (home->storage == STORAGE_MEMBER)
        return load_member(builder, place, leaf);
    Scalar scalar = leaf_scalar(home, leaf);
    int array = home->arrays[cell_type(scalar)];
    Op op = lowering->kernel->arrays.items[array].values ? OP_TABLE : OP_LOAD;
    Instr *index = cell_index(builder, leaf, place->shift);
    Instr *cell = ir_build(builder, op, cell_type(scalar), array, 0, &index);
    return scalar == SCALAR_BOOL ? from_stored(builder, scalar, cell) : cell;
}

static void store(Builder *builder, int array, Instr *index, Instr *cell)
{
    ir_build(builder, OP_STORE, IR_VOID, array, 0,
             (Instr *[]){index, cell, ir_bool(builder, true)});
}

void store_to_array(Lowering *lowering, const Home *home, int leaf, Instr *shift, Instr *value)
{
    Builder *builder = lowering->builder;
    Instr *cell = to_cell(builder, value);
    store(builder, home->arrays[cell->type], cell_index(builder, leaf, shift), cell);
}

static void clear(Builder *builder, int array)
{
    Array shape = builder->kernel->arrays.items[array];
    Instr *loop = ir_open_loop(builder);
    Instr *index = ir_add_carried(builder, loop, ir_integer(builder, IR_I32, 0));
    Instr *is_inside = ir_binary(builder, OP_SLT, index, ir_integer(builder, IR_I32, shape.length));
    ir_break(builder, loop, ir_unary(builder, OP_NOT, is_inside), NULL);
    store(builder, array, index, ir_number(builder, shape.type, 0));
    ir_carry(index, cell_index(builder, 1, index));
    ir_close_loop(builder, loop);
}

/* Each call that takes a table by value makes it anew. */
static int add_table(Lowering *lowering, Array table, Value value)
{
    Builder *builder = lowering->builder;
    table.values = NEW_ARRAY(lowering->arena, Instr *, table.length);
    for (int i = 0; i < table.length; i++) {
        Instr *cell = to_cell(builder, value[i]);
        table.values[i] = cell->type == table.type ? cell : ir_number(builder, table.type, 0);
    }
    int slot = 0;
    for (; slot < lowering->kernel->arrays.count; slot++) {
        const Array *other = &lowering->kernel->arrays.items[slot];
        if (other->values && other->length == table.length &&
            memcmp(other->values, table.values, sizeof(Instr *) * (size_t)table.length) == 0)
            return slot;
    }
    LIST_ADD(lowering->arena, lowering->kernel->arrays, table);
    return slot;
}

static int add_private_array(Lowering *lowering, Array array)
{
    LIST_ADD(lowering->arena, lowering->kernel->arrays, array);
    clear(lowering->builder, lowering->kernel->arrays.count - 1);
    return lowering->kernel->arrays.count - 1;
}

static void add_leaf(Array *array, Scalar scalar)
{
    const Layout *layout = scalar_layout(scalar);
    int size = layout->size;
    bool is_alike = array->declared_bytes == 0 || array->narrow == layout;
    array->narrow = is_alike && size < 4 && array->type == IR_I32 ? layout : NULL;
    array->declared_bytes += size;
}

Home home_for_arrays(Lowering *lowering, const Variable *variable, Value value)
{
    Home home = {.storage = STORAGE_ARRAYS,
                 .type = variable->type,
                 .stream = NO_STREAM,
                 .is_fixed = !variable->is_assigned};
    int leaves = variable->type->leaves;
    bool is_table = !variable->is_assigned && value;
    Array arrays[IR_TYPE_COUNT] = {0};
    for (int leaf = 0; leaf < leaves; leaf++) {
        Scalar scalar = leaf_scalar(&home, leaf);
        Array *array = &arrays[cell_type(scalar)];
        array->type = cell_type(scalar);
        array->length = leaves;
        add_leaf(array, scalar);
        is_table = is_table && value[leaf]->op == OP_CONST;
    }
    for (IrType type = 0; type < IR_TYPE_COUNT; type++)
        home.arrays[type] = !arrays[type].length ? NO_ARRAY
                            : is_table           ? add_table(lowering, arrays[type], value)
                                                 : add_private_array(lowering, arrays[type]);

    for (int leaf = 0; value && !is_table && leaf < leaves; leaf++) {
        Instr *cell = to_cell(lowering->builder, value[leaf]);
        if (cell != ir_number(lowering->builder, cell->type, 0))
            store_to_array(lowering, &home, leaf, NULL, cell);
    }
    return home;
}
