/* Atomics. Each lane of the target takes one of its own. */
#include "lower/arithmetic.h"
#include "lower/lowering.h"

static Op typed_op(Op op, Scalar scalar)
{
    if (op == OP_ATOMIC_MIN)
        return op_for(scalar, op, OP_ATOMIC_SMIN, OP_ATOMIC_UMIN);
    return op == OP_ATOMIC_MAX ? op_for(scalar, op, OP_ATOMIC_SMAX, OP_ATOMIC_UMAX) : op;
}

/* Under a computed index, one of the leaves that it can pick is changed. */
static Instr *update_lane(Lowering *lowering, const Place *place, int lane, Op op, Instr *value,
                          Instr *expected)
{
    Builder *builder = lowering->builder;
    int stream = place->root.stream, leaf = leaf_of(place, lane);
    if (!place->shifts.count) {
        Address address = address_of(lowering, place, leaf);
        return ir_build(builder, op, value->type, address.slot, address.part,
                        (Instr *[]){address.element, value, place->is_in_range, expected});
    }
    Instr *old = ir_number(builder, value->type, 0);
    FOR_EACH (shift, place->shifts) {
        if (!spend(lowering, 1))
            break;
        Instr *is_picked = is_shifted_by(builder, place, *shift);
        Instr *condition = ir_binary(builder, OP_AND, is_picked, place->is_in_range);
        old = ir_select(builder, is_picked,
                        ir_build(builder, op, value->type, stream, leaf + *shift,
                                 (Instr *[]){place->element, value, condition, expected}),
                        old);
    }
    return old;
}

Value lower_atomic(Lowering *lowering, const Expr *call, Op op)
{
    const Type *type = call->type;
    Place place = lower_place(lowering, operand(call, 0));
    Value expected = op == OP_ATOMIC_REPLACE ? lower_expr(lowering, operand(call, 1)) : NULL;
    Value value = lower_stored(lowering, LIST_LAST(call->operands));
    vet_result(lowering, value, type->leaves);
    Value held = writes_scatters(lowering) ? NULL : read_place(lowering, &place);
    track_update(lowering, &place, false);
    if (held)
        return held;
    Value old = new_value(lowering, type);
    for (int lane = 0; lane < type->width; lane++)
        old[lane] = update_lane(lowering, &place, lane, typed_op(op, type->scalar), value[lane],
                                expected ? expected[lane] : NULL);
    trace_read(lowering, old, type->leaves);
    return old;
}
