/* A vout parameter: a variable that `push` counts, and that the pusher also stores. */
#include "lower/arithmetic.h"
#include "lower/lowering.h"

Home home_for_vout(Lowering *lowering, const Variable *parameter)
{
    Home vout = home_for_slots(lowering, parameter->type, NULL);
    new_slot(lowering, ir_integer(lowering->builder, IR_I32, 0));
    vout.slot_count++;
    vout.stream = parameter->index;
    return vout;
}

static int push_count_slot(const Home *vout)
{
    return vout->first_slot + vout->slot_count - 1;
}

Instr *push_count(const Lowering *lowering, const Home *vout)
{
    return get_slot(lowering, push_count_slot(vout));
}

/* The pusher's added inputs come in the order of the vouts. */
static Instr *first_push_position(Lowering *lowering, int vout)
{
    VariableList declared = lowering->kernel->origin->function->parameters;
    int slot = declared.count;
    for (int i = 0; i < vout; i++)
        slot += declared.items[i]->kind == PARAMETER_VOUT;
    return ir_build(lowering->builder, OP_INPUT, IR_I32, slot, 0, NULL);
}

Value lower_push(Lowering *lowering, const Expr *push)
{
    Builder *builder = lowering->builder;
    const Home *vout = &lowering->frame->homes[push->variable->index];
    Instr *count = push_count(lowering, vout);
    int bound = lowering->kernel->origin->function->parameters.items[vout->stream]->max_pushes;
    /* Without a bound the count sticks at its highest, which no stream can hold. */
    Instr *has_room =
        ir_binary(builder, OP_NE, count, ir_integer(builder, IR_I32, bound ? bound : -1));
    if (lowering->variant == VARIANT_CHECKER)
        vet_result(lowering, read_home(lowering, vout), vout->type->leaves);
    if (lowering->variant == VARIANT_PUSHER) {
        Place place = whole_place(vout);
        place.root.storage = STORAGE_STREAM;
        place.element =
            ir_binary(builder, OP_ADD, first_push_position(lowering, vout->stream), count);
        Instr *room = ir_build(builder, OP_EXTENT, IR_I32, vout->stream, 0, NULL);
        place.is_in_range =
            ir_binary(builder, OP_AND, has_room, ir_binary(builder, OP_ULT, place.element, room));
        write_place(lowering, &place, read_home(lowering, vout));
    }
    set_slot(lowering, push_count_slot(vout),
             ir_binary(builder, OP_ADD, count,
                       convert_scalar(builder, has_room, SCALAR_BOOL, SCALAR_UINT)));
    return new_value(lowering, &void_type);
}
