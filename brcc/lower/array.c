/* Variables that live in memory: private arrays, tables for those whose values are known, and
 * large constant parameters, which are read where they lie. */
#include <strings.h>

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

static Instr *load_member(Builder *builder, const Home *home, int leaf, Instr *bytes)
{
    Scalar scalar = leaf_scalar(home, leaf);
    const Instr *first = home->first_member;
    Instr *index = bytes
                       ? ir_binary(builder, OP_USHR, bytes,
                                   ir_integer(builder, IR_I32, ffs(scalar_type(scalar)->size) - 1))
                       : NULL;
    return from_stored(builder, scalar,
                       ir_build(builder, index ? OP_MEMBER : OP_UNIFORM, ir_stored_type(scalar),
                                first->slot, first->part + leaf, &index));
}

Instr *load_from_array(Lowering *lowering, const Home *home, int leaf, Instr *shift)
{
    Builder *builder = lowering->builder;
    if (home->storage == STORAGE_MEMBER)
        return load_member(builder, home, leaf, shift);
    Scalar scalar = leaf_scalar(home, leaf);
    int array = home->arrays[cell_type(scalar)];
    Op op = lowering->kernel->arrays.items[array].values ? OP_TABLE : OP_LOAD;
    Instr *index = cell_index(builder, leaf, shift);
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
    ir_break(builder, loop,
             ir_binary(builder, OP_EQ, index, ir_integer(builder, IR_I32, shape.length)), NULL);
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

bool home_for_member(Builder *builder, Home *home, Value value)
{
    const Instr *first = value[0];
    while (first->args.count && !has_trait(first, ORDERED))
        first = arg(first, 0);
    if (first->op != OP_UNIFORM)
        return false;
    const Layout *whole = ir_layout(builder->kernel, first->slot);
    home->first_member = first;
    for (int leaf = 0; leaf < home->type->leaves; leaf++)
        if (first->part + leaf == whole->leaves ||
            whole->leaf[first->part + leaf].scalar != leaf_scalar(home, leaf) ||
            value[leaf] != load_member(builder, home, leaf, NULL))
            return false;
    home->storage = STORAGE_MEMBER;
    return true;
}

Home home_for_arrays(Lowering *lowering, const Variable *variable, Value value)
{
    Home home = {.storage = STORAGE_ARRAYS, .type = variable->type, .stream = NO_STREAM};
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
        if (arrays[type].length)
            home.arrays[type] = is_table ? add_table(lowering, arrays[type], value)
                                         : add_private_array(lowering, arrays[type]);

    for (int leaf = 0; value && !is_table && leaf < leaves; leaf++) {
        Instr *cell = to_cell(lowering->builder, value[leaf]);
        if (cell != ir_number(lowering->builder, cell->type, 0))
            store_to_array(lowering, &home, leaf, NULL, cell);
    }
    return home;
}
