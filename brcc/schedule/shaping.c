#include "schedule/shaping.h"

/* By id: whether a value comes from the launch's numbers alone. */
static const bool *find_launch_constants(const Kernel *kernel)
{
    bool *is_constant = NEW_ARRAY(kernel->arena, bool, kernel->instrs.count);
    FOR_EACH (item, kernel->instrs) {
        const Instr *instr = *item;
        is_constant[instr->id] = instr->op != OP_POSITION && !has_trait(instr, VARYING | ORDERED);
        FOR_EACH (operand, instr->args)
            is_constant[instr->id] &= is_constant[(*operand)->id];
    }
    return is_constant;
}

static bool shapes_by_operand(const Instr *instr, int index)
{
    Op op = instr->op;
    if (op == OP_SDIV || op == OP_UDIV || op == OP_SREM || op == OP_UREM)
        return index == 1;
    return op == OP_ELEMENT ||
           (index == 0 && (op == OP_BREAK || op == OP_TABLE || op == OP_LOAD || op == OP_STORE));
}

/* A float that varies stays unknown whatever went into it, and so does what is loaded. */
InstrList find_shaping_constants(const Kernel *kernel)
{
    Arena *arena = kernel->arena;
    const bool *is_constant = find_launch_constants(kernel);
    bool *is_reached = NEW_ARRAY(arena, bool, kernel->instrs.count);
    InstrList pending = {0}, found = {0};
    FOR_EACH (instr, kernel->instrs)
        for (int i = 0; i < (*instr)->args.count; i++)
            if (shapes_by_operand(*instr, i))
                LIST_ADD(arena, pending, arg(*instr, i));
    while (pending.count) {
        Instr *value = pending.items[--pending.count];
        if (is_reached[value->id] || (ir_type_is_float(value->type) && !is_constant[value->id]))
            continue;
        is_reached[value->id] = true;
        if (value->op == OP_UNIFORM)
            LIST_ADD(arena, found, value);
        for (int i = 0; i < value->args.count && !ir_touches_leaf(value); i++)
            LIST_ADD(arena, pending, arg(value, i));
    }
    return found;
}
