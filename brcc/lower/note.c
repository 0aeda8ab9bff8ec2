/* What the two probes share: numbered notes, the values that go with them, and cells of state. */
#include "lower/lowering.h"

Instr *add_note(Lowering *lowering, Note note)
{
    LIST_ADD(lowering->arena, lowering->kernel->notes, note);
    return ir_integer(lowering->builder, IR_I32, lowering->kernel->notes.count);
}

Instr *note_bits(Builder *builder, Instr *value)
{
    if (!value)
        return ir_integer(builder, IR_I64, 0);
    if (ir_type_is_float(value->type))
        value = ir_convert(builder, OP_BITS, value->type == IR_F32 ? IR_I32 : IR_I64, value);
    return value->type == IR_I64 ? value : ir_convert(builder, OP_ZEXT, IR_I64, value);
}

int probe_parameter(const Lowering *lowering, int index)
{
    return lowering->kernel->origin->function->parameters.count + index;
}

/* An array of its own spares every loop and branch from carrying it. */
Cell new_cell(Lowering *lowering, Instr *value)
{
    LIST_ADD(lowering->arena, lowering->kernel->arrays, (Array){value->type, .length = 1});
    Cell cell = {lowering->kernel->arrays.count - 1};
    set_cell(lowering, cell, value);
    return cell;
}

Instr *get_cell(Lowering *lowering, Cell cell)
{
    Instr *index = ir_integer(lowering->builder, IR_I32, 0);
    return ir_build(lowering->builder, OP_LOAD, lowering->kernel->arrays.items[cell.array].type,
                    cell.array, 0, &index);
}

void set_cell(Lowering *lowering, Cell cell, Instr *value)
{
    Builder *builder = lowering->builder;
    ir_build(builder, OP_STORE, IR_VOID, cell.array, 0,
             (Instr *[]){ir_integer(builder, IR_I32, 0), value, ir_bool(builder, true)});
}

Instr *cell_is_zero(Lowering *lowering, Cell cell)
{
    Instr *value = get_cell(lowering, cell);
    return ir_binary(lowering->builder, OP_EQ, value, ir_number(lowering->builder, value->type, 0));
}
