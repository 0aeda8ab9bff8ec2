/* Variables that live in memory: private arrays, and tables for those that are constant. */
#include "lower/arithmetic.h"
#include "lower/lowering.h"

static Scalar leaf_scalar(const Binding *binding, int leaf)
{
    return type_leaf(binding->type, leaf).scalar;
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

Instr *load_from_array(Lowering *lowering, const Binding *binding, int leaf, Instr *shift)
{
    Builder *builder = lowering->builder;
    Scalar scalar = leaf_scalar(binding, leaf);
    int array = binding->arrays[cell_type(scalar)];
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

void store_to_array(Lowering *lowering, const Binding *binding, int leaf, Instr *shift,
                    Instr *value)
{
    Builder *builder = lowering->builder;
    Instr *cell = to_cell(builder, value);
    store(builder, binding->arrays[cell->type], cell_index(builder, leaf, shift), cell);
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

static int add_array(Lowering *lowering, IrType type, int length, bool is_table)
{
    Array array = {type, length, is_table ? NEW_ARRAY(lowering->arena, Instr *, length) : NULL};
    for (int i = 0; is_table && i < length; i++)
        array.values[i] = ir_number(lowering->builder, type, 0);
    LIST_ADD(lowering->arena, lowering->kernel->arrays, array);
    if (!is_table)
        clear(lowering->builder, lowering->kernel->arrays.count - 1);
    return lowering->kernel->arrays.count - 1;
}

Binding bind_arrays(Lowering *lowering, const Variable *variable, Value value)
{
    Binding binding = {.storage = STORAGE_ARRAYS, .type = variable->type, .stream = NO_STREAM};
    int leaves = variable->type->leaves;
    bool is_table = variable->is_const && value;
    bool has_type[IR_TYPE_COUNT] = {0};
    for (int leaf = 0; leaf < leaves; leaf++) {
        has_type[cell_type(leaf_scalar(&binding, leaf))] = true;
        is_table = is_table && value[leaf]->op == OP_CONST;
    }
    for (IrType type = 0; type < IR_TYPE_COUNT; type++)
        if (has_type[type])
            binding.arrays[type] = add_array(lowering, type, leaves, is_table);

    for (int leaf = 0; value && leaf < leaves; leaf++) {
        Instr *cell = to_cell(lowering->builder, value[leaf]);
        if (is_table)
            lowering->kernel->arrays.items[binding.arrays[cell->type]].values[leaf] = cell;
        else if (cell != ir_number(lowering->builder, cell->type, 0))
            store_to_array(lowering, &binding, leaf, NULL, cell);
    }
    return binding;
}
